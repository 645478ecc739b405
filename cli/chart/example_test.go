package chart_test

import (
	"bytes"
	"fmt"
	"image/png"
	"log"

	"github.com/atoll/atoll/cli/chart"
)

// For --plot, a program lists chart.Flag() among its Extensions. This plots figures of its own.
func Example() {
	ideal, amdahl := chart.Line{Name: "ideal"}, chart.Line{Name: "5% serial"}
	for shards := 1.0; shards <= 16; shards *= 2 {
		ideal.Points = append(ideal.Points, chart.Point{X: shards, Y: shards})
		amdahl.Points = append(amdahl.Points, chart.Point{X: shards, Y: 1 / (0.05 + 0.95/shards)})
	}
	scaling := chart.Chart{Title: "Amdahl's law", X: "shards", Panels: []chart.Panel{{Name: "speed-up", Lines: []chart.Line{amdahl, ideal}}}}

	var file bytes.Buffer
	if err := scaling.WritePNG(&file); err != nil {
		log.Fatal(err)
	}
	config, err := png.DecodeConfig(&file)
	fmt.Println(config.Width, config.Height, err)
	// Output: 1200 600 <nil>
}
