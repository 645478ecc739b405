package particles_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/physics"
	"github.com/atoll/atoll/kit/physics/particles"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/random"
)

func Example() {
	ctx := context.Background()
	world, _ := ecs.NewWorld(ecs.Config{})
	defer world.Close(ctx)
	if err := errors.Join(physics.Add(world, physics.Config{}), particles.Add(world, particles.Config{Seed: random.NewSeed("42")})); err != nil {
		log.Fatal(err)
	}
	_, _ = ecs.Spawn(world, particles.Emitter{Velocity: linalg.Vec3{Y: 8}, Spread: 1, Rate: 600, Lifetime: 2})
	for range 60 {
		if err := world.Step(ctx, 1.0/60); err != nil {
			log.Fatal(err)
		}
	}
	alive := 0
	for e := range world.Entities() {
		if p, _ := ecs.Get[particles.Particle](world, e); p.Alive() {
			alive++
		}
	}
	fmt.Println(alive, "in the air")
	// Output: 600 in the air
}
