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
	world, err := ecs.NewWorld(ecs.Config{})
	check(err)
	defer world.Close(ctx)
	err = physics.Add(world, physics.Config{})
	check(err)
	_, err = ecs.Spawn(world, physics.Fixed{Shape: physics.Plane()})
	check(err)
	ball, err := ecs.Spawn(world, physics.Body{Pose: physics.At(0, 5.5, 0), Shape: physics.Sphere(0.5).With(0.5, 0.2), Mass: 1})
	check(err)

	for range 180 {
		check(world.Step(ctx, 1.0/60))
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

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
