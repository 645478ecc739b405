package particles_test

import (
	"context"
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
	world, err := ecs.NewWorld(ecs.Config{})
	check(err)
	defer world.Close(ctx)
	check(physics.Add(world, physics.Config{}))
	seed := random.NewSeed("42")

	err = particles.Add(world, particles.Config{Seed: seed}) // or engine.Seed()
	check(err)
	_, err = ecs.Spawn(world, particles.Emitter{Velocity: linalg.Vec3{Y: 8}, Spread: 1, Rate: 600, Lifetime: 2})
	check(err)

	for range 60 {
		check(world.Step(ctx, 1.0/60))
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

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
