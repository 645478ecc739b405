package random_test

import (
	"math"
	"math/big"
	"testing"

	"github.com/atoll/atoll/random"
)

// The expected seeds come from Python's hashlib, by the recipe in docs/random.md.
func TestSeedsFollowTheRecipe(t *testing.T) {
	for _, c := range []struct {
		seed random.Seed
		want string
	}{
		{random.NewSeed("42"), "11fb9aabf18da8612ea4a3b0b63710ae"},
		{random.NumberSeed(42), "11fb9aabf18da8612ea4a3b0b63710ae"},
		{random.NewSeed(""), "af5570f5a1810b7af78caf4bc70a660f"},
		{random.NewSeed("42").Derive("terrain"), "ae06813099dac2538a97389cb4add91c"},
		{random.NewSeed("42").Generation(), "63e0815931441da1e545045313ecbcfb"},
		{random.NewSeed("42").Simulation(), "21167356102e8f656ee046e784d368e5"},
	} {
		if got := c.seed.String(); got != c.want {
			t.Errorf("seed is %s, want %s", got, c.want)
		}
	}
	if got := random.NewSeed("42").Purpose("wander"); got != (random.Purpose{0xf602bb65, 0x5b00acdf, 0x74632d1f, 0x817202f3}) {
		t.Errorf("purpose is %x", got)
	}
}

func TestPartsOfASeedDoNotRunTogether(t *testing.T) {
	root := random.NewSeed("a")
	seen := map[random.Seed]bool{}
	for i, seed := range []random.Seed{
		root, root.Derive(""), root.Derive("bc"), root.Derive("b").Derive("c"),
		random.NewSeed("ab").Derive("c"), random.NewSeed(string(root[:]) + "bc"),
		root.Generation(), root.Simulation(), root.Derive("generation"), root.Derive("layer").Derive("generation"),
		root.Generation().Derive("bc"), root.Simulation().Derive("bc"),
	} {
		if seen[seed] {
			t.Errorf("seed %d repeats an earlier one", i)
		}
		seen[seed] = true
	}
}

func TestGeneratorMatchesPCGInBigIntegers(t *testing.T) {
	multiplier, _ := new(big.Int).SetString("2360ed051fc65da44385df649fccf645", 16)
	increment, _ := new(big.Int).SetString("5851f42d4c957f2d14057b7ef767814f", 16)
	word := new(big.Int).Lsh(big.NewInt(1), 64)
	modulus := new(big.Int).Mul(word, word)

	seed := random.NewSeed("42")
	g, state := random.New(seed), new(big.Int).SetBytes(seed[:])
	for i := range 1000 {
		state.Mul(state, multiplier).Add(state, increment).Mod(state, modulus)
		high, low := new(big.Int).DivMod(state, word, new(big.Int))
		want := high.Uint64()
		want = (want ^ want>>32) * 0xda942042e4dd58b5
		want = (want ^ want>>48) * (low.Uint64() | 1)
		if got := g.Uint64(); got != want {
			t.Fatalf("draw %d is %x, want %x", i, got, want)
		}
	}
}

func TestBetweenIsUniformAndUnfused(t *testing.T) {
	const draws, low, width = 100_000, -3, 10
	g := random.New(random.NumberSeed(1))
	twin := *g
	var counts [width]float64
	for range draws {
		x := g.Between(low, low+width)
		product, _ := new(big.Float).Mul(big.NewFloat(twin.Float64()), big.NewFloat(width)).Float64()
		if x != low+product {
			t.Fatalf("drew %v, want %v", x, low+product)
		}
		counts[int(math.Floor(x))-low]++
	}
	var chiSquared float64
	for _, count := range counts {
		excess := count - draws/width
		chiSquared += excess * excess / (draws / width)
	}
	if chiSquared > 27.9 { // p = 0.001 at 9 degrees of freedom
		t.Errorf("chi-squared is %.1f for %v", chiSquared, counts)
	}
}

func TestBetweenStaysInNarrowBounds(t *testing.T) {
	g := random.New(random.Seed{})
	for range 100 {
		if a, b := g.Between(1, math.Nextafter(1, 2)), g.Between(1, 1); a != 1 || b != 1 {
			t.Fatalf("drew %v and %v, want 1", a, b)
		}
	}
}

func TestBetweenRefusesBadBounds(t *testing.T) {
	for _, bounds := range [][2]float64{{1, 0}, {0, math.Inf(1)}, {math.NaN(), 1}, {-1e308, 1e308}} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("no panic for %v", bounds)
				}
			}()
			random.New(random.Seed{}).Between(bounds[0], bounds[1])
		}()
	}
}

func TestNothingAllocates(t *testing.T) {
	var sum float64
	seed := random.NewSeed("42")
	if n := testing.AllocsPerRun(10, func() { sum += random.New(seed.Derive("a")).Between(0, 1) }); n != 0 {
		t.Errorf("%v allocations, want 0", n)
	}
}
