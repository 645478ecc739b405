package nbody_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/examples/nbody"
)

// Two stars on a circular orbit swap places in π units of time.
func Example() {
	ctx := context.Background()
	rows, err := nbody.ReadTable(strings.NewReader(`
		id  mass     x  y  z  vx    vy  vz
		0   0.5    0.5  0  0   0   0.5   0
		1   0.5   -0.5  0  0   0  -0.5   0`))
	check(err)

	world, err := ecs.NewWorld(ecs.Config{})
	check(err)
	check(world.Add(nbody.Systems()...))
	check(nbody.Populate(world, rows))
	for range 3142 {
		check(world.Step(ctx, 0.001))
	}

	for star, body := range ecs.EntitiesWith[nbody.Body](world) {
		fmt.Printf("star %d is at x = %.4f\n", star.Index(), body.Position.X)
	}
	energy, err := nbody.Energy(world)
	check(err)
	fmt.Printf("energy %.9f\n", energy)
	check(world.Close(ctx))
	// Output:
	// star 0 is at x = -0.5000
	// star 1 is at x = 0.5000
	// energy -0.125000000
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
