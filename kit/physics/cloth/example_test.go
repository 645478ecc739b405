package cloth_test

import (
	"context"
	"fmt"
	"log"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/physics"
	"github.com/atoll/atoll/kit/physics/cloth"
	"github.com/atoll/atoll/linalg"
)

func Example() {
	ctx := context.Background()
	world, err := ecs.NewWorld(ecs.Config{})
	check(err)
	defer world.Close(ctx)
	check(physics.Add(world, physics.Config{}))
	corner, across, down := linalg.Vec3{Y: 3}, linalg.Vec3{X: 1}, linalg.Vec3{Z: 2}

	err = cloth.Add(world, cloth.Config{})
	check(err)
	curtain, err := cloth.Sheet(corner, across, down, 4, 7) // or Rope, or Mesh
	check(err)
	curtain.Pinned[0], curtain.Pinned[3], curtain.Drag = true, true, 3
	e, err := ecs.Spawn(world, curtain)
	check(err)

	for range 240 {
		check(world.Step(ctx, 1.0/60))
	}
	curtain, _ = ecs.Get[cloth.Cloth](world, e)
	fmt.Printf("the hem hangs at %.1f\n", curtain.Positions[27].Y)
	// Output: the hem hangs at 1.0
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
