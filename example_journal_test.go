package atoll_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
)

// A shop whose parcels outlive its engine.
//
//nolint:errcheck // Submit fails if Run does.
func ExampleEngine_Recover() {
	type Order struct{ Item string }
	type Parcel struct{ Item string }
	takeOrder := func(t *ecs.Tick, w *ecs.World, order Order) {
		_, err := ecs.Spawn(w, Parcel(order))
		t.Check(err)
	}
	serve := func(ctx context.Context, dir string) {
		engine, err := atoll.New(atoll.Config{Model: "shop", Journal: atoll.JournalConfig{Dir: dir, Durable: true}})
		if err != nil {
			log.Fatal(err)
		}
		defer engine.Close(ctx)
		err = engine.Add(ecs.OnInput("order", takeOrder))
		if err != nil {
			log.Fatal(err)
		}
		err = ecs.Declare(engine.World(), ecs.Component[Parcel]{}) // takeOrder spawns these
		if err != nil {
			log.Fatal(err)
		}

		recovery, err := engine.Recover(ctx) // the newest snapshot and the log after it, if recovery.Found
		if err != nil {
			log.Fatal(err)
		}
		go engine.Run(ctx)

		_, err = atoll.Submit(ctx, engine, Order{Item: "rope"}) // returns once the order is safe
		if err != nil {
			log.Fatal(err)
		}
		err = engine.View(ctx, func(w *ecs.World) error {
			fmt.Println("found:", recovery.Found, "parcels:", w.Len())
			return nil
		})
		if err != nil {
			log.Fatal(err)
		}
	}

	dir, err := os.MkdirTemp("", "shop")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	serve(context.Background(), dir)
	serve(context.Background(), dir)
	// Output:
	// found: false parcels: 1
	// found: true parcels: 2
}
