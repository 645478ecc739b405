package playground_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/examples/playground/internal/playground"
	"github.com/atoll/atoll/random"
)

// The rules deny the keeper twice, and say why.
func Example() {
	ctx, params := context.Background(), playground.Params{Spacing: 0.25, Throw: 11}
	world, err := ecs.NewWorld(ecs.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer world.Close(ctx)

	err = errors.Join(playground.Setup(world, params), playground.Generate(world, params, random.NumberSeed(1)))
	for err == nil && world.Tick() < 160 {
		err = world.Step(ctx, 1.0/60)
	}
	if err != nil {
		log.Fatal(err)
	}
	diary, _ := ecs.GetResource[playground.Diary](world)
	for _, line := range diary.Lines {
		fmt.Println(line.Text)
	}
	// Output:
	// The sun is low, and the lamp is dark.
	// Denied: The fountain drives the dynamo, and it is still.
	// The fountain runs.
	// Denied: A wall blocks the way to the door.
	// The wall is down.
	// Allowed: There is power, and the way is clear.
	// The lamp shines.
}
