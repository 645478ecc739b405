package random_test

import (
	"fmt"
	"math/rand/v2"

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
