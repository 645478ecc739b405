package wgsl_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/examples/nbody"
	"github.com/atoll/atoll/examples/nbody/wgsl"
)

// In float32, the energy stays near that of the CPU.
func Example() {
	program := cli.Program{Models: []cli.AnyModel{nbody.Model().On(wgsl.Backend())}}
	run := func(backend string) cli.Summary {
		job := cli.Job{Backend: backend, Settings: []string{"model=nbody", "ticks=5", "clock.step=0.001", "params.bodies=64"}}
		summary, err := program.Run(context.Background(), job)
		if err != nil {
			log.Fatal(err)
		}
		return summary
	}
	fmt.Println("near:", math.Abs(run("gpu").Metrics["energy"]-run("cpu").Metrics["energy"]) < 1e-5)
	// Output: near: true
}
