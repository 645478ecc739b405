package fluid_test

import (
	"context"
	"fmt"
	"log"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/physics"
	"github.com/atoll/atoll/kit/physics/fluid"
	"github.com/atoll/atoll/linalg"
)

func Example() {
	ctx := context.Background()
	world, err := ecs.NewWorld(ecs.Config{})
	check(err)
	defer world.Close(ctx)
	check(physics.Add(world, physics.Config{}))
	_, err = ecs.Spawn(world, physics.Fixed{Shape: physics.Plane()})
	check(err)

	err = fluid.Add(world, fluid.Config{Spacing: 0.1})
	check(err)
	err = fluid.Fill(world, linalg.AABB{Max: linalg.Vec3{X: 0.3, Y: 0.5, Z: 0.3}})
	check(err)

	for range 60 {
		check(world.Step(ctx, 1.0/60))
	}
	var level float32
	for e := range world.Entities() {
		drop, _ := ecs.Get[fluid.Drop](world, e)
		level = max(level, drop.Position.Y)
	}
	fmt.Println("a puddle:", level < 0.1)
	// Output: a puddle: true
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
