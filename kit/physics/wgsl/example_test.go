package wgsl_test

import (
	"context"
	"errors"
	"log"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/kit/physics"
	"github.com/atoll/atoll/kit/physics/fluid"
	"github.com/atoll/atoll/kit/physics/wgsl"
	"github.com/atoll/atoll/linalg"
)

//nolint:testableexamples // Not every machine has a GPU.
func Example() {
	ctx := context.Background()
	engine, _ := atoll.New(atoll.Config{})
	defer engine.Close(ctx)
	actor, err := gpu.Spawn(ctx, engine.Actors(), gpu.Config{})
	if err != nil {
		log.Fatal(err)
	}
	on, _ := gpu.NewSystems(ctx, actor, gpu.ClientConfig{Name: "world"})
	world, tank := engine.World(), linalg.AABB{Max: linalg.Vec3{X: 1, Y: 1, Z: 1}}
	err = errors.Join(
		physics.Add(world, physics.Config{}),
		wgsl.AddParticles(ctx, world, on, engine.Seed()),
		wgsl.AddFluid(ctx, world, on, fluid.Config{}, tank),
		fluid.Fill(world, tank),
		engine.Step(ctx))
	if err != nil {
		log.Fatal(err)
	}
}
