package wgsl

import (
	"context"
	_ "embed"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/examples/nbody"
	"github.com/atoll/atoll/gpu"
)

//go:embed gravity.wgsl
var gravitySource string

// programs are the systems of [nbody.Systems].
func programs() []gpu.Program {
	halfKick := func(name string) gpu.Program {
		return gpu.Program{
			Name:   name,
			Source: `fn update(row: u32) { set_velocity(row, velocity(row) + field(row).Acceleration * (tick.step / 2)); }`,
			Ports:  []gpu.Port{gpu.Write[nbody.Velocity]("velocity"), gpu.Read[nbody.Field]("field")},
		}
	}
	return []gpu.Program{
		halfKick("first kick"),
		{
			Name:   "drift",
			Source: `fn update(row: u32) { set_body(row, Body(body(row).Position + velocity(row) * tick.step, body(row).Mass)); }`,
			Ports:  []gpu.Port{gpu.Write[nbody.Body]("body"), gpu.Read[nbody.Velocity]("velocity")},
		},
		{
			Name: "gravity", Source: gravitySource, Lanes: 128, Block: 128,
			Ports: []gpu.Port{gpu.Write[nbody.Field]("fields"), gpu.Read[nbody.Body]("targets"), gpu.Lookup[nbody.Body]("sources")},
		},
		halfKick("second kick"),
	}
}

// Systems returns one velocity Verlet step, all of it on the device.
func Systems(ctx context.Context, on *gpu.Systems) ([]ecs.System, error) {
	var systems []ecs.System
	for _, program := range programs() {
		kernel, err := on.Compile(ctx, program)
		if err != nil {
			return nil, err
		}
		systems = append(systems, ecs.OnKernel(program.Name, kernel))
	}
	return systems, nil
}

// Backend returns the backend "gpu" of the model.
func Backend() cli.Backend[nbody.Params, gpu.Config] {
	return cli.Backend[nbody.Params, gpu.Config]{Name: "gpu", Setup: setUp}
}

// setUp leaves the closing to the engine, whose actor system ends after its world.
func setUp(run *cli.Run[nbody.Params], config gpu.Config) error {
	ctx := context.Background()
	actor, err := gpu.Spawn(ctx, run.Engine.Actors(), config)
	if err != nil {
		return err
	}
	on, err := gpu.NewSystems(ctx, actor, gpu.ClientConfig{Name: "nbody"})
	if err != nil {
		return err
	}
	systems, err := Systems(ctx, on)
	if err != nil {
		return err
	}
	run.Await(on.Wait)
	return run.Engine.Add(systems...)
}
