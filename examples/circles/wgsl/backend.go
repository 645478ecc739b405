package wgsl

import (
	"context"
	_ "embed"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/examples/circles"
	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/kit/spatial"
	grid "github.com/atoll/atoll/kit/spatial/wgsl"
	"github.com/atoll/atoll/linalg"
)

//go:embed move.wgsl
var moveSource string

// Systems returns one step, all of it on the device. The number of agents sizes the grid.
func Systems(ctx context.Context, on *gpu.Systems, agents int) ([]ecs.System, error) {
	corner := linalg.Vec3{X: 1, Y: 1, Z: 1}.Times(circles.Width(agents) / 2)
	program, err := grid.WithGrid(gpu.Program{
		Name: "move", Source: moveSource, Lanes: 128,
		Ports:   []gpu.Port{gpu.Write[circles.Position]("position"), gpu.Write[circles.Tally]("tally")},
		Scratch: []gpu.Scratch{{Name: "moved", Type: "vec4f", PerRow: 1}, {Name: "tallies", Type: "vec2u", PerRow: 1}},
		Before:  []gpu.Prepass{gpu.EachOf(grid.Points, "pull")},
	}, spatial.Config[float32]{Cell: circles.Radius, Bounds: linalg.AABB{Min: corner.Negated(), Max: corner}})
	if err != nil {
		return nil, err
	}
	kernel, err := on.Compile(ctx, program)
	if err != nil {
		return nil, err
	}
	return []ecs.System{ecs.OnKernel(program.Name, kernel)}, nil
}

// Backend returns the backend "gpu" of the model.
func Backend() cli.Backend[circles.Params, gpu.Config] {
	return cli.Backend[circles.Params, gpu.Config]{Name: "gpu", Setup: setUp}
}

// setUp leaves the closing to the engine, whose actor system ends after its world.
func setUp(run *cli.Run[circles.Params], config gpu.Config) error {
	ctx := context.Background()
	actor, err := gpu.Spawn(ctx, run.Engine.Actors(), config)
	if err != nil {
		return err
	}
	on, err := gpu.NewSystems(ctx, actor, gpu.ClientConfig{Name: "circles"})
	if err != nil {
		return err
	}
	systems, err := Systems(ctx, on, run.Params.Agents)
	if err != nil {
		return err
	}
	run.Await(on.Wait)
	return run.Engine.Add(systems...)
}
