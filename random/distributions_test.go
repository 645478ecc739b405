package random_test

import (
	"errors"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/atoll/atoll/layout"
	"github.com/atoll/atoll/random"
)

// source is what a Generator and a Stream have in common.
type source interface {
	rand.Source
	Uint32() uint32
	IntN(n int) int
	Float32() float32
	Float64() float64
	Between(low, high float64) float64
	Normal() float64
	Shuffle(n int, swap func(i, j int))
	Choose(weights []float64) int
}

func onBothSources(t *testing.T, test func(*testing.T, source)) {
	seed := random.NewSeed("42")
	t.Run("generator", func(t *testing.T) { test(t, random.New(seed)) })
	t.Run("stream", func(t *testing.T) { test(t, new(seed.Purpose("test").Stream(1, 1))) })
}

// fits checks by chi-squared that draw returns each index as often as its weight says.
func fits(t *testing.T, what string, weights []float64, draw func() int) {
	t.Helper()
	const draws = 60_000
	counts := make([]float64, len(weights))
	for range draws {
		counts[draw()]++
	}
	var sum, chiSquared float64
	for _, weight := range weights {
		sum += weight
	}
	for i, count := range counts {
		if expected := draws * weights[i] / sum; count != expected {
			chiSquared += (count - expected) * (count - expected) / expected
		}
	}
	if freedom := float64(len(weights) - 1); chiSquared > freedom+5*math.Sqrt(2*freedom) {
		t.Errorf("%s: chi-squared is %.1f for %v", what, chiSquared, counts)
	}
}

func even(n int) []float64 { return slices.Repeat([]float64{1}, n) }

func TestIntegersAreUnbiased(t *testing.T) {
	onBothSources(t, func(t *testing.T, s source) {
		fits(t, "7", even(7), func() int { return s.IntN(7) })
		// Without drawing again, a product favours one remainder, and a modulus one third.
		for _, n := range []int{3 << 30, 3 << 61} {
			fits(t, "remainders", even(3), func() int { return s.IntN(n) % 3 })
			fits(t, "thirds", even(3), func() int { return s.IntN(n) / (n / 3) })
		}
		fits(t, "through math/rand", even(5), func() int { return rand.New(s).IntN(5) })
	})
}

func TestFloatsAreUniform(t *testing.T) {
	onBothSources(t, func(t *testing.T, s source) {
		fits(t, "Float32", even(16), func() int { return int(16 * s.Float32()) })
		fits(t, "Float64", even(16), func() int { return int(16 * s.Float64()) })
		fits(t, "last bits of Float32", even(4), func() int { return int(s.Float32()*(1<<24)) % 4 })
		fits(t, "last bits of Float64", even(4), func() int { return int(s.Float64()*(1<<53)) % 4 })
	})
}

func TestNormalFitsTheErrorFunction(t *testing.T) {
	edges := []float64{-3.5, -3, -2.5, -2, -1.5, -1, -0.5, 0, 0.5, 1, 1.5, 2, 2.5, 3, 3.5, math.Inf(1)}
	weights, below := make([]float64, len(edges)), -1.0
	for i, edge := range edges {
		weights[i], below = math.Erf(edge/math.Sqrt2)-below, math.Erf(edge/math.Sqrt2)
	}
	onBothSources(t, func(t *testing.T, s source) {
		fits(t, "Normal", weights, func() int {
			bin, _ := slices.BinarySearch(edges, s.Normal())
			return bin
		})
	})
}

func TestAllOrdersAreEquallyLikely(t *testing.T) {
	onBothSources(t, func(t *testing.T, s source) {
		s.Shuffle(0, nil)
		s.Shuffle(1, nil)
		seen := map[[4]int]int{}
		fits(t, "orders", even(24), func() int {
			order := [4]int{0, 1, 2, 3}
			s.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
			if _, ok := seen[order]; !ok {
				seen[order] = len(seen)
			}
			return seen[order]
		})
	})
}

func TestChoicesFollowTheirWeights(t *testing.T) {
	weights := []float64{0, 1, 0, 0, 2.5, 0.1, 7, 0}
	onBothSources(t, func(t *testing.T, s source) {
		fits(t, "Choose", weights, func() int { return s.Choose(weights) })
	})
	table, err := random.NewTable(weights)
	if err != nil {
		t.Fatal(err)
	}
	g, twin := random.New(random.Seed{}), random.New(random.Seed{})
	for range 1000 {
		if got, want := table.At(g.Float64()), twin.Choose(weights); got != want {
			t.Fatalf("the table gives %d, and Choose %d", got, want)
		}
	}
	if first, last := table.At(0), table.At(1-0x1p-53); first != 1 || last != 6 {
		t.Errorf("the ends are %d and %d, want the outermost that have a weight", first, last)
	}
	if got := g.Choose([]float64{0, math.SmallestNonzeroFloat64, 0}); got != 1 {
		t.Errorf("chose %d, which has no weight", got)
	}
}

func TestBadArgumentsAreRefused(t *testing.T) {
	panics := func(t *testing.T, call func()) {
		t.Helper()
		defer func() {
			if recover() == nil {
				t.Error("no panic")
			}
		}()
		call()
	}
	onBothSources(t, func(t *testing.T, s source) {
		for phrase, weights := range map[string][]float64{
			"the 0 weights": nil, "add up to 0": {0, 0}, "weight 1 is -1": {2, -1}, "weight 0 is NaN": {math.NaN()}, "Inf": {1e308, 1e308},
		} {
			if _, err := random.NewTable(weights); !errors.Is(err, random.CodeBadWeights) || !strings.Contains(err.Error(), phrase) {
				t.Errorf("got %v, want %q", err, phrase)
			}
			panics(t, func() { s.Choose(weights) })
		}
		panics(t, func() { s.IntN(0) })
		panics(t, func() { s.IntN(-1) })
		panics(t, func() { s.Shuffle(-1, nil) })
	})
	table, _ := random.NewTable(even(2))
	panics(t, func() { table.At(1) })
}

// These hashes change with any bit of any result. Saved worlds replay
// differently once they do.
func TestDrawsHaveTheSameBitsOnEveryCPU(t *testing.T) {
	pinned := map[string]uint64{"generator": 0x1512a4a011c81dc2, "stream": 0x624c33b3673e328a}
	onBothSources(t, func(t *testing.T, s source) {
		var draws []float64
		for i := range 10_000 {
			draws = append(draws, s.Normal(), s.Between(-0.1, 3.3), float64(s.Float32()), s.Float64(),
				float64(s.IntN(i+1)), float64(s.IntN(3<<61)), float64(s.Choose([]float64{0.1, 0.7, 0.3})))
			s.Shuffle(7, func(a, b int) { draws[7*i+a], draws[7*i+b] = draws[7*i+b], draws[7*i+a] })
		}
		encoded, err := layout.Encode(nil, &draws)
		hash := fnv.New64a()
		hash.Write(encoded)
		if _, name, _ := strings.Cut(t.Name(), "/"); err != nil || hash.Sum64() != pinned[name] {
			t.Errorf("%s hashes to %#x: %v", name, hash.Sum64(), err)
		}
	})
}

func TestDrawsDoNotAllocate(t *testing.T) {
	seed, sum := random.NewSeed("42"), 0.0
	table, _ := random.NewTable(even(3))
	if n := testing.AllocsPerRun(10, func() {
		g, s, items := random.New(seed.Generation()), seed.Purpose("a").Stream(1, 2), []float64{1, 2, 3}
		g.Shuffle(3, func(i, j int) { items[i], items[j] = items[j], items[i] })
		s.Shuffle(3, func(i, j int) { items[i], items[j] = items[j], items[i] })
		sum += g.Normal() + s.Normal() + s.Between(0, 1)
		sum += float64(g.IntN(6) + s.IntN(6) + s.IntN(1<<40) + g.Choose(items) + s.Choose(items) + table.At(s.Float64()))
	}); n != 0 {
		t.Errorf("%v allocations, want 0", n)
	}
}
