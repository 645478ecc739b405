package atoll_test

import (
	"context"
	"fmt"
	"log"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
)

// The clock runs the ticks, and other goroutines send inputs.
func ExampleEngine_Run() {
	engine, err := atoll.New(atoll.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close(context.Background())

	type Join struct{ Player string }
	ctx, stop := context.WithCancel(context.Background())
	err = engine.Add(ecs.OnInput("join", func(_ *ecs.Tick, _ *ecs.World, join Join) {
		fmt.Println(join.Player, "joined")
		stop()
	}))
	if err != nil {
		log.Fatal(err)
	}

	go func() {
		if err := atoll.Send(engine, Join{"red"}); err != nil {
			log.Fatal(err)
		}
	}()
	if err := engine.Run(ctx); err != nil {
		log.Fatal(err)
	}
	// Output: red joined
}
