package wgsl_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/examples/circles"
	"github.com/atoll/atoll/examples/circles/wgsl"
)

// The GPU finds the neighbours that the CPU does.
func Example() {
	program := cli.Program{Models: []cli.AnyModel{circles.Model().On(wgsl.Backend())}}
	run := func(backend string) cli.Summary {
		job := cli.Job{Backend: backend, Settings: []string{"model=circles", "ticks=1", "params.agents=1000"}}
		summary, err := program.Run(context.Background(), job)
		if err != nil {
			log.Fatal(err)
		}
		return summary
	}
	fmt.Println("near:", math.Abs(run("gpu").Metrics["neighbors"]-run("cpu").Metrics["neighbors"]) < 0.01)
	// Output: near: true
}
