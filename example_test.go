package atoll_test

import (
	"context"
	"fmt"
	"log"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/linalg"
)

type Position struct{ linalg.DVec3 }
type Velocity struct{ linalg.DVec3 }

//nolint:errcheck // Kept short; ExampleEngine_Run checks every error.
func Example() {
	ctx := context.Background()
	engine, err := atoll.New(atoll.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close(ctx)

	engine.Add(ecs.Each2("move", func(t *ecs.Tick, pos ecs.Write[Position], vel ecs.Read[Velocity]) {
		for i := range pos {
			pos[i].AddScaled(vel[i].DVec3, t.Step)
		}
	}))
	ship, _ := ecs.Spawn(engine.World(), Position{})
	ecs.Set(engine.World(), ship, Velocity{linalg.DVec3{X: 3}})
	for range 60 {
		engine.Step(ctx)
	}
	pos, _ := ecs.Get[Position](engine.World(), ship)
	fmt.Printf("x = %.2f after a second\n", pos.X)
	// Output: x = 3.00 after a second
}
