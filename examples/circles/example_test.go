package circles_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/examples/circles"
	"github.com/atoll/atoll/linalg"
)

// Two agents settle where the force between them is zero, at half the radius.
func Example() {
	ctx := context.Background()
	world, err := ecs.NewWorld(ecs.Config{})
	if err != nil {
		log.Fatal(err)
	}
	err = errors.Join(world.Add(circles.Systems()...),
		circles.Populate(world, []circles.Position{{Vec3: linalg.Vec3{X: -0.9}}, {Vec3: linalg.Vec3{X: 0.9}}}))
	for range 100 {
		err = errors.Join(err, world.Step(ctx, 1))
	}
	for e := range world.Entities() {
		position, _ := ecs.Get[circles.Position](world, e)
		fmt.Printf("%.3f\n", position.X)
	}
	if err := errors.Join(err, world.Close(ctx)); err != nil {
		log.Fatal(err)
	}
	// Output:
	// -0.500
	// 0.500
}
