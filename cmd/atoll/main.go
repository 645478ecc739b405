// Atoll runs the models that ship with the framework.
//
//	atoll run examples/nbody/world.toml
//
// "atoll run --help" lists the flags. Package cli gives the same command line
// to a model of your own.
package main

import (
	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/examples/life"
	"github.com/atoll/atoll/examples/nbody"
)

func main() {
	cli.Program{
		Name:        "atoll",
		Description: "Run a simulation on all cores, with the same result on any number of them.",
		Models:      []cli.AnyModel{life.Model(), nbody.Model()},
	}.Main()
}
