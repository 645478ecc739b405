package atoll_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
)

// A counter that outlives its engine.
func ExampleEngine_Recover() {
	type Add struct{ N int }
	type Total struct{ N int }
	add := func(t *ecs.Tick, w *ecs.World, in Add) {
		total, _ := ecs.GetResource[Total](w)
		t.Check(ecs.SetResource(w, Total{total.N + in.N}))
	}

	serve := func(ctx context.Context, dir string) (err error) {
		engine, err := atoll.New(atoll.Config{Journal: atoll.JournalConfig{Dir: dir, Durable: true}})
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, engine.Close(ctx)) }()
		if err := errors.Join(engine.Add(ecs.OnInput("add", add)), ecs.SetResource(engine.World(), Total{})); err != nil {
			return err
		}
		recovery, err := engine.Recover(ctx)
		if err != nil {
			return err
		}
		go engine.Run(ctx) //nolint:errcheck // Submit fails if the world halts.

		if _, err := atoll.Submit(ctx, engine, Add{21}); err != nil { // returns once the input is on disk
			return err
		}
		return engine.View(ctx, func(w *ecs.World) error {
			total, _ := ecs.GetResource[Total](w)
			fmt.Println("found:", recovery.Found, "total:", total.N)
			return nil
		})
	}

	dir, err := os.MkdirTemp("", "counter")
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	if err := errors.Join(serve(ctx, dir), serve(ctx, dir), os.RemoveAll(dir)); err != nil {
		log.Fatal(err)
	}
	// Output:
	// found: false total: 21
	// found: true total: 42
}
