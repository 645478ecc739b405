package ecs_test

import (
	"context"
	"fmt"
	"log"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/linalg"
)

// A world needs no engine: spawn, add systems, and step.
func Example() {
	type ship struct {
		ecs.Bundle
		Position
		Velocity
	}
	ctx := context.Background()
	world := must(ecs.NewWorld(ecs.Config{}))
	defer world.Close(ctx)

	e := must(ecs.Spawn(world, ship{Velocity: Velocity{linalg.Vec3{X: 4}}}))
	err := world.Add(ecs.Each2("move", func(t *ecs.Tick, pos ecs.Write[Position], vel ecs.Read[Velocity]) {
		for i := range pos {
			pos[i].AddScaled(vel[i].Vec3, float32(t.Step))
		}
	}, ecs.Without[Frozen]{}))
	if err != nil {
		log.Fatal(err)
	}
	if err := world.Step(ctx, 0.5); err != nil {
		log.Fatal(err)
	}
	position, _ := ecs.Get[Position](world, e)
	fmt.Println(position.X)
	// Output: 2
}

// Entities affect each other through messages. The scheduler puts a sync between
// the system that sends them and the one that reads them.
func ExampleEach() {
	type (
		Hunts struct{ ecs.Relation }
		Bite  struct{ Damage Health }
		prey  struct {
			Healths ecs.Write[Health]
			Bites   ecs.Inbox[Bite]
			Deaths  ecs.Despawner
		}
	)
	ctx := context.Background()
	world := must(ecs.NewWorld(ecs.Config{}))
	defer world.Close(ctx)

	deer := must(ecs.Spawn(world, Health(5)))
	wolves := must(ecs.SpawnAll(world, []Hunts{{ecs.Relation{Target: deer}}, {ecs.Relation{Target: deer}}}))
	err := world.Add(
		ecs.Each2("bite", func(_ *ecs.Tick, hunts ecs.Read[Hunts], bites ecs.Sender[Bite]) {
			for _, hunt := range hunts {
				bites.Send(hunt.Target, Bite{Damage: 3})
			}
		}),
		ecs.Each("bleed", func(t *ecs.Tick, q *prey) {
			for i, bites := range q.Bites {
				for _, bite := range bites {
					q.Healths[i] -= bite.Damage
				}
				if q.Healths[i] <= 0 {
					q.Deaths.Despawn(t.Entity(i))
				}
			}
		}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(must(world.Plan()))
	if err := world.Step(ctx, 1); err != nil {
		log.Fatal(err)
	}
	fmt.Println("deer lives:", world.Alive(deer), "- wolf hunts:", ecs.Has[Hunts](world, wolves[0]))
	// Output:
	// stage 1: bite
	// sync: "bite" changes message ecs_test.Bite, which "bleed" uses
	// stage 2: bleed
	// deer lives: false - wolf hunts: false
}

// A query may change the world as it goes. The changes wait until the loop ends.
func ExampleQuery() {
	type living struct{ Healths ecs.Read[Health] }
	world := must(ecs.NewWorld(ecs.Config{}))
	defer world.Close(context.Background())
	must(ecs.SpawnAll(world, []Health{3, 0, 8, 0}))

	for e, row := range must(ecs.NewQuery[living](world)).Rows() {
		if row.Columns.Healths[row.Index] == 0 {
			world.Despawn(e)
		}
	}
	for e := range world.Entities() {
		fmt.Println(e)
	}
	// Output:
	// 0v1
	// 2v1
}

// Derive keeps a component for as long as a rule holds, and a subscription tells
// any goroutine who has it.
func ExampleDerive() {
	type Wounded struct{}
	ctx := context.Background()
	world := must(ecs.NewWorld(ecs.Config{}))
	defer world.Close(ctx)
	must(ecs.SpawnAll(world, []Health{100, 20}))

	if err := world.Add(ecs.Derive("wounded", func(h Health) (Wounded, bool) { return Wounded{}, h < 50 })); err != nil {
		log.Fatal(err)
	}
	wounded := ecs.WatchSelection(world, ecs.With[Wounded]{})
	if err := world.Step(ctx, 1); err != nil {
		log.Fatal(err)
	}
	fmt.Println((<-wounded.Updates()).Value)
	// Output: [1v1]
}
