package boids_test

import (
	"context"
	"fmt"
	"log"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/examples/boids"
	"github.com/atoll/atoll/linalg"
)

// Two boids meet at a right angle, and fly on together.
func Example() {
	ctx, params := context.Background(), boids.Model().Defaults
	params.Wander = 0
	world, err := ecs.NewWorld(ecs.Config{})
	check(err)
	check(ecs.SetResource(world, boids.Luck{}))
	check(world.Add(boids.System(params)))
	pair, err := ecs.SpawnAll(world, []boids.Boid{
		{Position: linalg.Vec2{X: 1, Y: 3}, Velocity: linalg.Vec2{X: 2}},
		{Position: linalg.Vec2{X: 3, Y: 1}, Velocity: linalg.Vec2{Y: 2}},
	})
	check(err)
	for range 300 {
		check(world.Step(ctx, 1.0/30))
	}
	for _, e := range pair {
		boid, _ := ecs.Get[boids.Boid](world, e)
		fmt.Printf("%.1f\n", boid.Velocity)
	}
	check(world.Close(ctx))
	// Output:
	// {1.4 1.4}
	// {1.4 1.4}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
