package wgsl_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/kit/physics"
	"github.com/atoll/atoll/kit/physics/fluid"
	"github.com/atoll/atoll/kit/physics/particles"
	"github.com/atoll/atoll/kit/physics/wgsl"
	"github.com/atoll/atoll/linalg"
)

func Example() {
	ctx := context.Background()
	engine, _ := atoll.New(atoll.Config{})
	defer engine.Close(ctx)
	actor, err := gpu.Spawn(ctx, engine.Actors(), gpu.Config{})
	if err != nil {
		log.Fatal(err)
	}
	on, _ := gpu.NewSystems(ctx, actor, gpu.ClientConfig{Name: "world"})
	world, tank := engine.World(), linalg.AABB{Max: linalg.Vec3{X: 0.3, Y: 0.3, Z: 0.3}}
	err = errors.Join(
		physics.Add(world, physics.Config{}),
		wgsl.AddParticles(ctx, world, on, particles.Config{Seed: engine.Seed()}),
		wgsl.AddFluid(ctx, world, on, fluid.Config{}, tank),
		fluid.Fill(world, tank),
		engine.Step(ctx))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("tick", world.Tick())
	// Output: tick 1
}
