package fluid_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/physics"
	"github.com/atoll/atoll/kit/physics/fluid"
	"github.com/atoll/atoll/linalg"
)

func Example() {
	ctx := context.Background()
	world, _ := ecs.NewWorld(ecs.Config{})
	defer world.Close(ctx)
	_, err := ecs.Spawn(world, physics.Fixed{Shape: physics.Plane()})
	err = errors.Join(err, physics.Add(world, physics.Config{}), fluid.Add(world, fluid.Config{Spacing: 0.1}),
		fluid.Fill(world, linalg.AABB{Max: linalg.Vec3{X: 0.3, Y: 0.5, Z: 0.3}}))
	if err != nil {
		log.Fatal(err)
	}
	for range 60 {
		if err := world.Step(ctx, 1.0/60); err != nil {
			log.Fatal(err)
		}
	}
	var level float32
	for e := range world.Entities() {
		drop, _ := ecs.Get[fluid.Drop](world, e)
		level = max(level, drop.Position.Y)
	}
	fmt.Println("a puddle:", level < 0.1)
	// Output: a puddle: true
}
