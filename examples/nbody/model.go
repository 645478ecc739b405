package nbody

import (
	_ "embed"
	"fmt"
	"io"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
)

//go:embed world.toml
var worldFile string

// Params is the [params] section of a world file.
type Params struct {
	// Bodies is the size of the Plummer sphere that is made when there is no input.
	Bodies int `toml:"bodies"`
}

// Validate returns an error if a parameter is out of range.
func (p Params) Validate() error {
	if p.Bodies < 1 || p.Bodies > maxBodies {
		return diagnostics.BadSetting("bodies", fmt.Sprintf("must be from 1 to %d, not %d", maxBodies, p.Bodies))
	}
	return nil
}

// Model returns the simulation for a command line, under the name "nbody".
func Model() cli.Model[Params] {
	return cli.Model[Params]{
		Name:      "nbody",
		Help:      "Bodies under gravity, every pair of them.",
		WorldFile: worldFile,
		Defaults:  Params{Bodies: 4096},
		Declare:   func(w *ecs.World) error { return ecs.Declare(w, ecs.Component[ID]{}) },
		Setup: func(run *cli.Run[Params]) error {
			return run.Engine.Add(Systems()...)
		},
		Generate: func(run *cli.Run[Params]) error {
			return Populate(run.World, Plummer(run.Params.Bodies, run.Engine.Seed()))
		},
		Read: func(run *cli.Run[Params], input io.Reader) error {
			rows, err := ReadTable(input)
			if err != nil {
				return err
			}
			return Populate(run.World, rows)
		},
		Write: func(run *cli.Run[Params], out io.Writer) error {
			return writeTable(out, rowsOf(run.World))
		},
		Metrics: cli.Metrics[Params]{
			"energy": func(run *cli.Run[Params]) (float64, error) { return Energy(run.World) },
		},
	}
}
