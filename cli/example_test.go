package cli_test

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/ecs"
)

type Height struct{ Metres float64 }

type Params struct {
	Balloons int     `toml:"balloons"`
	Speed    float64 `toml:"speed" help:"metres a second"`
}

var balloons = cli.Model[Params]{
	Name:     "balloons",
	Help:     "Balloons rise at a steady speed.",
	Defaults: Params{Balloons: 10, Speed: 1},
	Setup: func(run *cli.Run[Params]) error {
		return run.Engine.Add(ecs.Each1("rise", func(t *ecs.Tick, heights ecs.Write[Height]) {
			for i := range heights {
				heights[i].Metres += run.Params.Speed * t.Step
			}
		}))
	},
	Generate: func(run *cli.Run[Params]) error {
		_, err := ecs.SpawnAll(run.World, make([]Height, run.Params.Balloons))
		return err
	},
	Metrics: cli.Metrics[Params]{
		"highest": func(run *cli.Run[Params]) (highest float64, err error) {
			for balloon := range run.World.Entities() {
				height, _ := ecs.Get[Height](run.World, balloon)
				highest = max(highest, height.Metres)
			}
			return highest, nil
		},
	},
}

func Example() {
	program := cli.Program{Name: "sim", Models: []cli.AnyModel{balloons}}

	// A real program calls program.Main() instead.
	var summary strings.Builder
	arguments := []string{"run", "testdata/balloons.toml", "--set", "params.speed=3"}
	status := program.Execute(context.Background(), arguments, &summary, os.Stderr)

	_, highest, _ := strings.Cut(summary.String(), "highest")
	fmt.Println("status", status, "highest", strings.TrimSpace(highest))
	// Output: status 0 highest 15
}
