package atoll_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
)

type Count int

func addSystems(engine *atoll.Engine) error {
	return engine.Add(ecs.Each1("count", func(_ *ecs.Tick, counts ecs.Write[Count]) {
		for i := range counts {
			counts[i]++
		}
	}))
}

// newCounter returns an engine with one entity, which counts the ticks.
func newCounter() *atoll.Engine {
	engine, err := atoll.New(atoll.Config{})
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(addSystems(engine), ecs.SpawnN(engine.World(), 1, Count(0))); err != nil {
		log.Fatal(err)
	}
	return engine
}

func printCount(name string, engine *atoll.Engine) {
	for _, count := range ecs.EntitiesWith[Count](engine.World()) {
		fmt.Println(name, "has counted", count)
	}
}

// A world is saved and loaded, rolled back, and forked.
func ExampleEngine_SaveFile() {
	ctx := context.Background()
	engine := newCounter()
	defer engine.Close(ctx)
	dir, err := os.MkdirTemp("", "snapshots")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "world.atoll")

	err = engine.SaveFile(ctx, path) // whole or not at all; ticks wait only for a copy
	if err != nil {
		log.Fatal(err)
	}
	err = engine.LoadFile(ctx, path) // add the systems first
	if err != nil {
		log.Fatal(err)
	}

	var earlier ecs.State // reusing it allocates nothing
	err = engine.Capture(ctx, &earlier)
	if err != nil {
		log.Fatal(err)
	}
	if err := engine.Step(ctx); err != nil {
		log.Fatal(err)
	}
	printCount("the engine", engine)
	err = engine.Restore(ctx, &earlier) // a rollback
	if err != nil {
		log.Fatal(err)
	}

	whatIf, err := engine.Fork(ctx, addSystems)
	if err != nil {
		log.Fatal(err)
	}
	defer whatIf.Close(ctx)
	printCount("its fork", whatIf)
	// Output:
	// the engine has counted 1
	// its fork has counted 0
}

// One file holds a run, and another engine repeats it.
func ExampleEngine_Record() {
	ctx := context.Background()
	engine := newCounter()
	defer engine.Close(ctx)
	other, file := newCounter(), new(bytes.Buffer)
	defer other.Close(ctx)

	stop, err := engine.Record(ctx, file) // a snapshot, then each tick
	if err != nil {
		log.Fatal(err)
	}
	for range 3 {
		if err := engine.Step(ctx); err != nil {
			log.Fatal(err)
		}
	}
	err = stop(ctx) // a last checksum
	if err != nil {
		log.Fatal(err)
	}

	recording, err := atoll.OpenRecording(file)
	if err != nil {
		log.Fatal(err)
	}
	replayed, err := other.Replay(ctx, recording) // atoll.diverged names the tick
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(replayed.Ticks, "ticks were replayed")
	printCount("the other", other)
	// Output:
	// 3 ticks were replayed
	// the other has counted 3
}

// A later version of a program loads the snapshot of an earlier one.
func ExampleEngine_Load() {
	type (
		Boat   struct{ Hull, Colour int }
		Wake   struct{}
		TankV1 struct{ Gallons float64 }

		Ship struct{ Armour int }
		Tank struct{ Litres float64 }
	)
	ctx, config, saved := context.Background(), atoll.Config{}, new(bytes.Buffer)
	old, err := atoll.New(config)
	if err != nil {
		log.Fatal(err)
	}
	defer old.Close(ctx)
	w := old.World()
	err = errors.Join(
		ecs.Declare(w, ecs.Component[Boat]{Name: "game.Boat"}), ecs.SpawnN(w, 1, Boat{Hull: 7}),
		ecs.Declare(w, ecs.Component[Wake]{Name: "game.Wake"}), ecs.SetAll(w, Wake{}),
		ecs.Declare(w, ecs.Component[TankV1]{Name: "game.Tank"}), ecs.SetAll(w, TankV1{Gallons: 1}),
		old.Save(ctx, saved))
	if err != nil {
		log.Fatal(err)
	}

	config.Migration = ecs.Migration{
		Version: 2,
		Renamed: map[string]string{"game.Boat": "game.Ship", "game.Boat.Hull": "Armour"},
		Dropped: []string{"game.Wake", "game.Boat.Colour"},
		Upgrades: []ecs.Upgrade{ // for snapshots from before version 2
			ecs.UpgradeTo(2, "game.Tank", func(old TankV1) Tank { return Tank{Litres: old.Gallons * 4.546} }),
		},
	}
	engine, err := atoll.New(config)
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close(ctx)
	w = engine.World()
	err = errors.Join(
		ecs.Declare(w, ecs.Component[Ship]{Name: "game.Ship"}),
		ecs.Declare(w, ecs.Component[Tank]{Name: "game.Tank"}),
		engine.Load(ctx, saved))
	if err != nil {
		log.Fatal(err)
	}
	for e, ship := range ecs.EntitiesWith[Ship](w) {
		tank, _ := ecs.Get[Tank](w, e)
		fmt.Printf("%+v %+v\n", ship, tank)
	}
	// Output: {Armour:7} {Litres:4.546}
}
