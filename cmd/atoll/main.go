// Atoll runs the models that ship with the framework, and inspects files.
//
//	atoll init nbody
//	atoll run world.toml
//	atoll verify world.toml --ticks 5
//	atoll inspect guest.wasm
//
// "atoll run --help" lists the flags. Package cli gives the same command line
// to a model of your own.
package main

import (
	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/cli/chart"
	"github.com/atoll/atoll/cli/nodes"
	"github.com/atoll/atoll/cli/picture"
	"github.com/atoll/atoll/examples/boids"
	"github.com/atoll/atoll/examples/circles"
	circleswgsl "github.com/atoll/atoll/examples/circles/wgsl"
	"github.com/atoll/atoll/examples/life"
	"github.com/atoll/atoll/examples/nbody"
	"github.com/atoll/atoll/examples/nbody/wasm"
	"github.com/atoll/atoll/examples/nbody/wgsl"
	"github.com/atoll/atoll/examples/playground"
)

var program = nodes.With(cli.Program{
	Name:        "atoll",
	Description: "Run a simulation on all cores, with the same result on any number of them.",
	Models:      []cli.AnyModel{boids.Model(), circles.Model().On(circleswgsl.Backend()), life.Model(), nbody.Model().On(wasm.Backend(), wgsl.Backend()), playground.Model()},
	Commands:    []cli.AnyCommand{doctor},
	Extensions:  []cli.AnyExtension{picture.Flag(views), chart.Flag(), liveInspector},
	Formats:     []cli.Format{moduleFormat},
})

func main() { program.Main() }
