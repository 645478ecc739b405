package boids

import (
	_ "embed"
	"fmt"
	"io"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
)

const maxBoids = 1 << 24

//go:embed world.toml
var worldFile string

// Params is the [params] section of a world file.
type Params struct {
	Boids int `toml:"boids"`
	// Density is the boids in a unit of area, and so sets the size of the square.
	Density float32 `toml:"density"`
	// FieldOfView is in degrees.
	FieldOfView float32 `toml:"field_of_view"`

	// These weigh the rules, against 1 for the urge to fly at full speed.
	Separation float32 `toml:"separation"`
	Alignment  float32 `toml:"alignment"`
	Cohesion   float32 `toml:"cohesion"`
	Wander     float32 `toml:"wander"`
}

// Validate returns an error if a parameter is out of range.
func (p Params) Validate() error {
	if p.Boids < 1 || p.Boids > maxBoids {
		return diagnostics.BadSetting("boids", fmt.Sprintf("must be from 1 to %d, not %d", maxBoids, p.Boids))
	}
	for _, c := range []struct {
		key              string
		value, low, high float32
	}{
		{"density", p.Density, 0.01, 100},
		{"field_of_view", p.FieldOfView, 1, 360},
		{"separation", p.Separation, 0, 100},
		{"alignment", p.Alignment, 0, 100},
		{"cohesion", p.Cohesion, 0, 100},
		{"wander", p.Wander, 0, 100},
	} {
		if !(c.value >= c.low && c.value <= c.high) {
			return diagnostics.BadSetting(c.key, fmt.Sprintf("must be from %v to %v, not %v", c.low, c.high, c.value))
		}
	}
	return nil
}

// Model returns the simulation for a command line, under the name "boids".
func Model() cli.Model[Params] {
	return cli.Model[Params]{
		Name:      "boids",
		Help:      "Flocks of birds that steer by their neighbours.",
		WorldFile: worldFile,
		Defaults:  Params{Boids: 4000, Density: 2, FieldOfView: 270, Separation: 1, Alignment: 1, Cohesion: 0.15, Wander: 0.1},
		Setup: func(run *cli.Run[Params]) error {
			if err := ecs.SetResource(run.World, Luck{run.Engine.Seed().Simulation().Purpose("wander")}); err != nil {
				return err
			}
			return run.Engine.Add(System(run.Params))
		},
		Generate: func(run *cli.Run[Params]) error {
			_, err := ecs.SpawnAll(run.World, scatter(run.Params, run.Engine.Seed()))
			return err
		},
		Write: func(run *cli.Run[Params], out io.Writer) error {
			_, err := fmt.Fprintln(out, "x,y,vx,vy")
			for _, b := range ecs.EntitiesWith[Boid](run.World) {
				_, err = fmt.Fprintf(out, "%v,%v,%v,%v\n", b.Position.X, b.Position.Y, b.Velocity.X, b.Velocity.Y)
			}
			return err // out remembers its first
		},
		Metrics: cli.Metrics[Params]{
			"polarization": metric(polarization),
			"neighbors":    metric(neighbors),
			"speed":        metric(speed),
		},
	}
}
