package life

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

// Params is the [params] section of a world file. It describes the soup that is
// made when there is no input.
type Params struct {
	// Side is the width and height of the soup.
	Side int64 `toml:"side"`
	// Density is the share of its places that are live.
	Density float64 `toml:"density"`
	// Torus joins its opposite edges.
	Torus bool `toml:"torus"`
}

// Validate returns an error if a parameter is out of range.
func (p Params) Validate() error {
	switch {
	case p.Side < 1 || p.Side > maxSoupSide:
		return diagnostics.BadSetting("side", fmt.Sprintf("must be from 1 to %d, not %d", maxSoupSide, p.Side))
	case p.Density < 0 || p.Density > 1:
		return diagnostics.BadSetting("density", fmt.Sprintf("must be from 0 to 1, not %v", p.Density))
	}
	return nil
}

// Model returns the simulation for a command line, under the name "life".
func Model() cli.Model[Params] {
	return cli.Model[Params]{
		Name:      "life",
		Help:      "Conway's Game of Life, with an entity for each live cell.",
		WorldFile: worldFile,
		Defaults:  Params{Side: 512, Density: 0.375},
		Setup: func(run *cli.Run[Params]) error {
			return run.Engine.Add(Systems()...)
		},
		Generate: func(run *cli.Run[Params]) error {
			soup := Soup(run.Params.Side, run.Params.Density, run.Engine.Seed())
			if run.Params.Torus {
				soup.Space = Space{run.Params.Side, run.Params.Side}
			}
			return Populate(run.World, soup)
		},
		Read: func(run *cli.Run[Params], input io.Reader) error {
			pattern, err := readRLE(input)
			if err != nil {
				return err
			}
			return Populate(run.World, pattern)
		},
		Write: func(run *cli.Run[Params], out io.Writer) error {
			_, err := fmt.Fprintln(out, "x,y")
			for _, cell := range ecs.EntitiesWith[Cell](run.World) {
				_, err = fmt.Fprintf(out, "%d,%d\n", cell.X, cell.Y)
			}
			return err // out remembers its first
		},
		Metrics: cli.Metrics[Params]{
			"population": func(run *cli.Run[Params]) (float64, error) {
				n, err := run.World.Count(ecs.With[Cell]{})
				return float64(n), err
			},
		},
	}
}
