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
