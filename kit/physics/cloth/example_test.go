package cloth_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/physics"
	"github.com/atoll/atoll/kit/physics/cloth"
	"github.com/atoll/atoll/linalg"
)

func Example() {
	ctx := context.Background()
	world, _ := ecs.NewWorld(ecs.Config{})
	defer world.Close(ctx)
	if err := errors.Join(physics.Add(world, physics.Config{}), cloth.Add(world, cloth.Config{})); err != nil {
		log.Fatal(err)
	}
	curtain, _ := cloth.Sheet(linalg.Vec3{Y: 3}, linalg.Vec3{X: 1}, linalg.Vec3{Z: 2}, 4, 7)
	curtain.Pinned[0], curtain.Pinned[3], curtain.Drag = true, true, 3
	e, _ := ecs.Spawn(world, curtain)
	for range 240 {
		if err := world.Step(ctx, 1.0/60); err != nil {
			log.Fatal(err)
		}
	}
	curtain, _ = ecs.Get[cloth.Cloth](world, e)
	fmt.Printf("the hem hangs at %.1f\n", curtain.Positions[27].Y)
	// Output: the hem hangs at 1.0
}
