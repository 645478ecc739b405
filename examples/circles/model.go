package circles

import (
	_ "embed"
	"encoding/binary"
	"fmt"
	"io"
	"strconv"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
)

// maxAgents is the most agents that a world file may ask for.
const maxAgents = 1 << 26

//go:embed world.toml
var worldFile string

// Params is the [params] section of a world file.
type Params struct {
	// Agents is their number. The cube grows with it.
	Agents int `toml:"agents"`
}

// Validate returns an error if a parameter is out of range.
func (p Params) Validate() error {
	if p.Agents < 1 || p.Agents > maxAgents {
		return diagnostics.BadSetting("agents", fmt.Sprintf("must be from 1 to %d, not %d", maxAgents, p.Agents))
	}
	return nil
}

// Model returns the simulation for a command line, under the name "circles".
func Model() cli.Model[Params] {
	return cli.Model[Params]{
		Name:      "circles",
		Help:      "The circles benchmark: agents that push and pull their neighbours.",
		WorldFile: worldFile,
		Defaults:  Params{Agents: 8000},
		Declare:   func(w *ecs.World) error { return ecs.Declare(w, ecs.Component[ID]{}) },
		Setup:     func(run *cli.Run[Params]) error { return run.Engine.Add(Systems()...) },
		Generate: func(run *cli.Run[Params]) error {
			// A number seeds the twister as it stands, as in the published runs.
			number, err := strconv.ParseUint(run.Config.Seed, 10, 64)
			if seed := run.Engine.Seed(); err != nil {
				number = binary.LittleEndian.Uint64(seed[:])
			}
			return Populate(run.World, Place(run.Params.Agents, number))
		},
		Write: func(run *cli.Run[Params], out io.Writer) error { return write(out, run.World) },
		Metrics: cli.Metrics[Params]{
			"candidates": mean(func(t Tally) uint32 { return t.Candidates }),
			"neighbors":  mean(func(t Tally) uint32 { return t.Neighbors }),
		},
	}
}

func write(out io.Writer, w *ecs.World) error {
	_, err := io.WriteString(out, "id,x,y,z\n")
	for e := range w.Entities() {
		id, _ := ecs.Get[ID](w, e)
		if p, ok := ecs.Get[Position](w, e); ok && err == nil {
			_, err = fmt.Fprintf(out, "%d,%v,%v,%v\n", id, p.X, p.Y, p.Z)
		}
	}
	return err
}

// mean returns a metric that averages a count over the agents.
func mean(count func(Tally) uint32) func(*cli.Run[Params]) (float64, error) {
	return func(run *cli.Run[Params]) (float64, error) {
		query, err := ecs.NewQuery[ecs.Read[Tally]](run.World)
		if err != nil {
			return 0, err
		}
		var sum uint64
		for _, tallies := range query.Spans() {
			for _, t := range *tallies {
				sum += uint64(count(t))
			}
		}
		return float64(sum) / float64(max(run.World.Len(), 1)), nil
	}
}
