// Sculpt makes the playground's meshes, texture and sounds, and writes them into
// the folder that its argument names. "go generate" runs it.
package main

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"log"
	"math"
	"os"
	"path/filepath"

	"github.com/atoll/atoll/kit/audio"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: sculpt FOLDER")
	}
	for name, contents := range map[string][]byte{
		"island.obj": island().obj(), "lighthouse.obj": lighthouse().obj(), "palm.obj": palm().obj(),
		"rock.obj": rock().obj(), "block.obj": block().obj(),
		"palette.png": palette(),
		"knock.wav":   struck(0.12, 420, 1130, 1970),
		"bell.wav":    struck(0.8, 660, 1320, 1584, 1980),
	} {
		check(os.WriteFile(filepath.Join(os.Args[1], name), contents, 0o666))
	}
}

// A paint is a stripe of the palette. Each face of a mesh has one.
type paint int

const (
	coral paint = iota
	cream
	teal
	amber
	sand
	wetSand
	stone
	slate
	bark
	darkBark
	leaf
	darkLeaf
	paints
)

func palette() []byte {
	const stripe = 32
	picture := image.NewRGBA(image.Rect(0, 0, stripe*int(paints), stripe))
	for i, rgb := range [paints]uint32{
		coral: 0xd8402f, cream: 0xf4ecdc, teal: 0x14808c, amber: 0xf0a82a, sand: 0xe6c896, wetSand: 0xd2b07c,
		stone: 0x8c8488, slate: 0x2c3848, bark: 0x96704c, darkBark: 0x7a5638, leaf: 0x62a038, darkLeaf: 0x36803a,
	} {
		fill := image.NewUniform(color.RGBA{uint8(rgb >> 16), uint8(rgb >> 8), uint8(rgb), 255})
		draw.Draw(picture, image.Rect(i*stripe, 0, (i+1)*stripe, stripe), fill, image.Point{}, draw.Src)
	}
	var file bytes.Buffer
	check(png.Encode(&file, picture))
	return file.Bytes()
}

// struck returns the WAV of a thing that rings at some frequencies, of which the
// higher ones are weaker and die sooner.
func struck(seconds float64, hertz ...float64) []byte {
	const rate = 12_000
	samples := make([]float32, 2*int(seconds*rate))
	for i := range samples {
		t := float64(i/2) / rate
		for k, f := range hertz {
			rank := float64(k + 1)
			samples[i] += float32(0.4 / rank * math.Cos(2*math.Pi*f*t) * math.Exp(-(5+rank)*t/seconds))
		}
	}
	// Only in a file that can seek does the header get the length.
	file, err := os.CreateTemp("", "sculpt")
	check(err)
	defer os.Remove(file.Name())
	writer, err := audio.NewWriter(file, audio.Config{Rate: rate})
	check(err)
	check(errors.Join(writer.Write(samples), writer.Close(), file.Close()))
	contents, err := os.ReadFile(file.Name())
	check(err)
	return contents
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
