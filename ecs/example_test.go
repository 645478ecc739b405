package ecs_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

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
	)
	ctx := context.Background()
	world := must(ecs.NewWorld(ecs.Config{}))
	defer world.Close(ctx)

	deer := must(ecs.Spawn(world, Health(5)))
	wolves := must(ecs.SpawnAll(world, []Hunts{{ecs.Relation{Target: deer}}, {ecs.Relation{Target: deer}}}))
	type prey struct {
		Healths ecs.Write[Health]
		Bites   ecs.Inbox[Bite]
		Deaths  ecs.Despawner
	}

	bleed := ecs.Each("bleed", func(t *ecs.Tick, q *prey) {
		for i, bites := range q.Bites {
			for _, bite := range bites {
				q.Healths[i] -= bite.Damage
			}
			if q.Healths[i] <= 0 {
				q.Deaths.Despawn(t.Entity(i))
			}
		}
	})
	err := world.Add(
		ecs.Each2("bite", func(_ *ecs.Tick, hunts ecs.Read[Hunts], bites ecs.Sender[Bite]) {
			for _, hunt := range hunts {
				bites.Send(hunt.Target, Bite{Damage: 3})
			}
		}),
		bleed)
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

// A component is any Go type, and a bundle is a list of them.
func ExampleSpawn() {
	type Position struct{ linalg.Vec3 }
	type Velocity struct{ linalg.Vec3 }
	type Health int

	type ship struct {
		ecs.Bundle
		Position
		Velocity
	}

	ctx := context.Background()
	world, err := ecs.NewWorld(ecs.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer world.Close(ctx)

	e, err := ecs.Spawn(world, ship{})
	if err != nil {
		log.Fatal(err)
	}
	err = ecs.Set(world, e, Health(100))
	if err != nil {
		log.Fatal(err)
	}
	health, ok := ecs.Get[Health](world, e)
	fmt.Println(health, ok, ecs.Has[Velocity](world, e))
	// Output: 100 true true
}

func ExampleQuery_Spans() {
	ctx := context.Background()
	world := must(ecs.NewWorld(ecs.Config{}))
	defer world.Close(ctx)
	moves := body{Velocity: Velocity{linalg.Vec3{X: 2}}}
	ships := must(ecs.SpawnAll(world, []body{moves, moves}))
	if err := ecs.Set(world, ships[0], Frozen{}); err != nil {
		log.Fatal(err)
	}

	type moving struct {
		Positions  ecs.Write[Position]
		Velocities ecs.Read[Velocity]
		_          ecs.Without[Frozen]
	}

	query, err := ecs.NewQuery[moving](world)
	if err != nil {
		log.Fatal(err)
	}
	for _, q := range query.Spans() { // or query.Rows(), entity by entity
		for i := range q.Positions {
			q.Positions[i].Add(q.Velocities[i].Vec3)
		}
	}
	for e, position := range ecs.EntitiesWith[Position](world) {
		fmt.Println(e, position.X)
	}
	// Output:
	// 0v1 0
	// 1v1 2
}

// A child goes with its parent.
func ExampleSources() {
	ctx := context.Background()
	world := must(ecs.NewWorld(ecs.Config{}))
	defer world.Close(ctx)
	cart := must(ecs.Spawn(world, Health(50)))

	_, err := ecs.Spawn(world, ecs.Parent(cart))
	if err != nil {
		log.Fatal(err)
	}
	for child := range ecs.Sources[ecs.ChildOf](world, cart) {
		fmt.Println(child)
	}
	world.Despawn(cart)
	fmt.Println(world.Len(), "are left")
	// Output:
	// 1v1
	// 0 are left
}

func ExampleTeam() {
	ctx := context.Background()
	world := must(ecs.NewWorld(ecs.Config{}))
	defer world.Close(ctx)
	squares := make([]int, 1000)

	squaring := &ecs.Loop{Block: 256, Body: func(from, to int) { // Make it once.
		for i := from; i < to; i++ {
			squares[i] = i * i
		}
	}}
	err := world.Add(ecs.Once("square", func(_ *ecs.Tick, team *ecs.Team) {
		team.Run(squaring, len(squares)) // allocates nothing
	}))
	if err != nil {
		log.Fatal(err)
	}
	if err := world.Step(ctx, 1); err != nil {
		log.Fatal(err)
	}
	fmt.Println(squares[999])
	// Output: 998001
}

func ExamplePrefab() {
	ctx := context.Background()
	world := must(ecs.NewWorld(ecs.Config{}))
	defer world.Close(ctx)

	wheel, err := world.NewPrefab(ecs.ValueOf(Health(10)))
	if err != nil {
		log.Fatal(err)
	}
	cart, err := wheel.With(ecs.ValueOf(Health(50)), ecs.ValueOf(Position{}))
	if err != nil {
		log.Fatal(err)
	}
	cart, err = cart.WithChildren(wheel, wheel)
	if err != nil {
		log.Fatal(err)
	}
	e, err := cart.Spawn(ecs.ValueOf(Health(40))) // the override is for e alone
	if err != nil {
		log.Fatal(err)
	}
	health, _ := ecs.Get[Health](world, e)
	fmt.Println(world.Len(), "entities; the cart has", health)
	// Output: 3 entities; the cart has 40
}

func ExamplePrefabs() {
	type (
		Hostile struct{}
		Weapon  struct {
			Damage   int
			Cooldown time.Duration
		}
	)
	ctx := context.Background()
	world := must(ecs.NewWorld(ecs.Config{}))
	defer world.Close(ctx)
	err := errors.Join(
		ecs.Declare(world, ecs.Component[Health]{}), ecs.Declare(world, ecs.Component[Position]{}),
		ecs.Declare(world, ecs.Component[Hostile]{}), ecs.Declare(world, ecs.Component[Weapon]{}))
	if err != nil {
		log.Fatal(err)
	}

	prefabs, err := world.LoadPrefabs(os.DirFS("testdata"), "prefabs/*.toml") // or an embed.FS
	if err != nil {
		log.Fatal(err)
	}
	guard, err := prefabs.Get("guard")
	if err != nil {
		log.Fatal(err)
	}
	weapon, _ := ecs.Get[Weapon](world, must(guard.Spawn()))
	fmt.Println(weapon)
	for e, health := range ecs.EntitiesWith[Health](world) {
		position, _ := ecs.Get[Position](world, e)
		fmt.Println(health, position.X, position.Z)
	}
	// Output:
	// {9 250ms}
	// 100 5 1
	// 30 0 1
}
