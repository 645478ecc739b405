package wasm_test

import (
	"context"
	"fmt"
	"log"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/examples/nbody"
	"github.com/atoll/atoll/examples/nbody/wasm"
)

// The guest gives the checksum of the Go code.
func Example() {
	program := cli.Program{Models: []cli.AnyModel{nbody.Model().On(wasm.Backend())}}
	run := func(backend string) cli.Summary {
		job := cli.Job{Backend: backend, Settings: []string{"model=nbody", "ticks=5", "clock.step=0.001", "params.bodies=64"}}
		summary, err := program.Run(context.Background(), job)
		if err != nil {
			log.Fatal(err)
		}
		return summary
	}
	fmt.Println("same bits:", run("wasm").Checksum == run("cpu").Checksum)
	// Output: same bits: true
}
