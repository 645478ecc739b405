package spatial_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/spatial"
	"github.com/atoll/atoll/linalg"
)

// On a map that wraps around, a point at one edge is near those at the other.
func Example() {
	var grid spatial.Grid[float64]
	err := errors.Join(
		grid.Configure(spatial.Config[float64]{Cell: 5, Bounds: linalg.DAABB{Max: linalg.DVec3{X: 100, Y: 100}}, Periodic: spatial.X | spatial.Y}),
		grid.Build2(ecs.Team{}, []linalg.DVec2{{X: 98, Y: 50}, {X: 50, Y: 50}, {X: 3, Y: 52}}))
	if err != nil {
		log.Fatal(err)
	}
	for hit := range grid.Within(linalg.DVec3{X: 1, Y: 50}, 5) {
		fmt.Println("point", hit.Index, "is off by", hit.Offset.X, hit.Offset.Y)
	}
	// Output:
	// point 0 is off by -3 0
	// point 2 is off by 2 2
}

// Each ship finds the nearest other one.
func ExampleOver() {
	type Ship struct{ At linalg.Vec3 }
	ctx := context.Background()
	world, err := ecs.NewWorld(ecs.Config{})
	if err != nil {
		log.Fatal(err)
	}
	lookout := ecs.Each2("lookout", func(_ *ecs.Tick, ships ecs.Read[Ship], near spatial.Near[Ship, float32]) {
		var hits [2]spatial.Hit[float32]
		for _, ship := range ships {
			// The nearest of all is the ship itself.
			for _, hit := range near.Value.Nearest(ship.At, 10, hits[:])[1:] {
				fmt.Println(ship.At.X, "sees", near.Value.Values[hit.Index].At.X)
			}
		}
	}, spatial.Over(spatial.Config[float32]{Cell: 10}, func(s *Ship) linalg.Vec3 { return s.At }))
	_, err = ecs.SpawnAll(world, []Ship{{linalg.Vec3{X: 0}}, {linalg.Vec3{X: 4}}, {linalg.Vec3{X: 7}}, {linalg.Vec3{X: 40}}})
	if err := errors.Join(err, world.Add(lookout), world.Step(ctx, 1), world.Close(ctx)); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 0 sees 4
	// 4 sees 7
	// 7 sees 4
}

// Each boid takes on half the velocity of those near it.
func ExampleNear() {
	type Boid struct{ At, Velocity linalg.Vec3 }
	huddle := ecs.Each2("huddle", func(t *ecs.Tick, boids ecs.Write[Boid], near spatial.Near[Boid, float32]) {
		for i := range boids {
			for hit := range near.Value.Within(boids[i].At, 2) {
				if near.Value.Entities[hit.Index] != t.Entity(i) { // a boid finds itself too
					boids[i].Velocity.AddScaled(near.Value.Values[hit.Index].Velocity, 0.5)
				}
			}
		}
	}, spatial.Over(spatial.Config[float32]{Cell: 2}, func(b *Boid) linalg.Vec3 { return b.At }))

	ctx := context.Background()
	world, err := ecs.NewWorld(ecs.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer world.Close(ctx)
	flock, err := ecs.SpawnAll(world, []Boid{{Velocity: linalg.Vec3{X: 4}}, {At: linalg.Vec3{X: 1}, Velocity: linalg.Vec3{Y: 2}}, {At: linalg.Vec3{X: 9}}})
	if err := errors.Join(err, world.Add(huddle), world.Step(ctx, 1)); err != nil {
		log.Fatal(err)
	}
	for _, e := range flock {
		boid, _ := ecs.Get[Boid](world, e)
		fmt.Println(boid.Velocity)
	}
	// Output:
	// {4 1 0}
	// {2 2 0}
	// {0 0 0}
}
