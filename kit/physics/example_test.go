package physics_test

import (
	"context"
	"fmt"
	"log"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/physics"
)

func Example() {
	ctx := context.Background()
	world, _ := ecs.NewWorld(ecs.Config{})
	defer world.Close(ctx)
	if err := physics.Add(world, physics.Config{}); err != nil {
		log.Fatal(err)
	}
	_, _ = ecs.Spawn(world, physics.Fixed{Shape: physics.Plane()})
	ball, _ := ecs.Spawn(world, physics.Body{Pose: physics.At(0, 5.5, 0), Shape: physics.Sphere(0.5).With(0.5, 0.2), Mass: 1})

	for range 180 {
		if err := world.Step(ctx, 1.0/60); err != nil {
			log.Fatal(err)
		}
		for _, contact := range ecs.Peek[physics.Contact](world) {
			if contact.Speed > 1 {
				fmt.Printf("a knock at %.0f m/s\n", contact.Speed)
			}
		}
	}
	pose, _ := ecs.Get[physics.Pose](world, ball)
	fmt.Printf("at rest at %.2f\n", pose.Position.Y)
	// Output:
	// a knock at 10 m/s
	// a knock at 2 m/s
	// at rest at 0.50
}
