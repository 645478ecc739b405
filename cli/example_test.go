package cli_test

import (
	"context"
	"fmt"
	"log"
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
		return ecs.SpawnN(run.World, run.Params.Balloons, Height{})
	},
	Metrics: cli.Metrics[Params]{
		"highest": func(run *cli.Run[Params]) (highest float64, err error) {
			for _, height := range ecs.EntitiesWith[Height](run.World) {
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

func ExampleProgram_Run() {
	program := cli.Program{Models: []cli.AnyModel{balloons}}
	job := cli.Job{Settings: []string{"model=balloons", "ticks=4", "clock.step=0.5"}}
	summary, err := program.Run(context.Background(), job.With("params.speed=3"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Metrics["highest"])
	// Output: 6
}
