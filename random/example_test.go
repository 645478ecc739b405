package random_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/random"
)

func Example() {
	seed := random.NewSeed("42")

	terrain := random.New(seed.Derive("terrain"))
	fmt.Println(terrain.Between(0, 100))

	dice := rand.New(random.New(seed.Derive("dice")))
	fmt.Println(1+dice.IntN(6), 1+dice.IntN(6), 1+dice.IntN(6))
	// Output:
	// 37.63462312676352
	// 3 5 5
}

func ExamplePurpose_Stream() {
	loot := random.NewSeed("42").Simulation().Purpose("loot")
	drops := []string{"nothing", "coin", "sword"}

	const tick = 100
	for _, entity := range []uint64{1, 2, 3, 1} { // in any order, on any shard
		stream := loot.Stream(entity, tick)
		fmt.Println(entity, drops[stream.Choose([]float64{5, 4, 1})], 1+stream.IntN(6))
	}
	// Output:
	// 1 sword 5
	// 2 nothing 5
	// 3 nothing 4
	// 1 sword 5
}

// A world is made from one layer of the engine's seed, and runs on the other.
func Example_world() {
	type Heading float64
	type Luck struct{ Wander random.Purpose }

	ctx := context.Background()
	engine, err := atoll.New(atoll.Config{Seed: "42"})
	check(err)
	defer engine.Close(ctx)
	world := engine.World()

	terrain := random.New(engine.Seed().Generation().Derive("terrain")) // to set the world up
	height := terrain.Between(0, 100)

	err = ecs.SetResource(world, Luck{engine.Seed().Simulation().Purpose("wander")})
	check(err)
	err = engine.Add(ecs.Each2("wander", func(t *ecs.Tick, headings ecs.Write[Heading], luck ecs.Resource[Luck]) {
		for i := range headings {
			stream := luck.Value.Wander.Stream(uint64(t.Entity(i)), t.Number)
			headings[i] += Heading(stream.Normal())
		}
	}))
	check(err)

	ant, err := ecs.Spawn(world, Heading(0))
	check(err)
	check(engine.Step(ctx))
	heading, _ := ecs.Get[Heading](world, ant)
	fmt.Printf("%.2f %.2f\n", height, heading)
	// Output: 96.11 -1.02
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
