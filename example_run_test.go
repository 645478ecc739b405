package atoll_test

import (
	"context"
	"fmt"
	"log"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/ecs"
)

// The clock runs the ticks, and other goroutines send inputs and read the world.
func ExampleEngine_Run() {
	type Join struct{ Name string }
	type Player struct {
		Name  string
		Lives int
	}
	ctx, stop := context.WithCancel(context.Background())

	config, err := atoll.LoadConfig("testdata/atoll.toml") // or atoll.Config{}
	if err != nil {
		log.Fatal(err)
	}
	engine, err := atoll.New(config)
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close(context.Background())

	err = engine.Add(ecs.OnInput("join", func(t *ecs.Tick, w *ecs.World, join Join) {
		_, err := ecs.Spawn(w, Player{Name: join.Name, Lives: 3})
		t.Check(err)
	}))
	if err != nil {
		log.Fatal(err)
	}

	go func() {
		defer stop()
		_, err := atoll.Submit(ctx, engine, Join{Name: "red"})
		if err != nil {
			log.Fatal(err)
		}
		err = engine.View(ctx, func(w *ecs.World) error {
			for _, player := range ecs.EntitiesWith[Player](w) {
				fmt.Println(player.Name, "has joined")
			}
			return nil
		})
		if err != nil {
			log.Fatal(err)
		}
	}()
	err = engine.Run(ctx) // until ctx ends or a tick fails
	if err != nil {
		log.Fatal(err)
	}
	// Output: red has joined
}

// Many engines can share one actor system.
func ExampleConfig() {
	ctx := context.Background()
	system, err := actors.NewSystem(actors.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer system.Close(ctx)
	room, err := atoll.New(atoll.Config{Name: "room 7", ActorSystem: system})
	if err != nil {
		log.Fatal(err)
	}
	defer room.Close(ctx)
	fmt.Println(room.Actors() == system)
	// Output: true
}
