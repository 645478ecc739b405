package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/atoll/atoll/benchmarks/internal/measure"
	"github.com/atoll/atoll/circuit"
)

func init() {
	cheapChips := []measure.Limit{measure.TimeAtMost(5 * time.Nanosecond), measure.AllocationsAtMost(0)}
	measure.Register("circuit",
		measure.Benchmark{
			Name: "run, 100 chips", Item: "chip", Ours: circuitRuns(100), Limits: cheapChips,
			Baselines: []measure.Baseline{{Name: "bare calls", Work: bareCalls}},
		},
		measure.Benchmark{Name: "run, 10,000 chips", Item: "chip", Ours: circuitRuns(10_000), Limits: cheapChips},
		measure.Benchmark{Name: "run, no two neighbours of one type", Item: "chip", Ours: mixedCircuitRuns, Limits: cheapChips},
		measure.Benchmark{
			Name: "plan, 100,000 chips", Item: "chip", Ours: circuitPlans(100_000),
			// Linear work costs the same for each chip, but for the caches.
			Baselines: []measure.Baseline{{Name: "1,000 chips", Work: circuitPlans(1000), Target: measure.CostAtMost(2)}},
		},
	)
}

var chipOperations = []func(a, b uint64) uint64{
	func(a, b uint64) uint64 { return a + b },
	func(a, b uint64) uint64 { return a*b + 1 },
}

// bareCalls calls the same function values in a loop, which no circuit can beat.
func bareCalls(r *measure.Round) {
	calls, value := slices.Repeat(chipOperations, 50), uint64(1)
	r.Repeat(len(calls), func() {
		v := value
		for _, call := range calls {
			v = call(v, 3)
		}
		value = v
	})
}

// tangle returns a circuit in which each chip reads two of the 64 before it.
func tangle(chips int) (*circuit.Circuit, circuit.Input[uint64], circuit.Chip2[uint64, uint64, uint64]) {
	c, random := circuit.New("tangle"), rand.New(rand.NewPCG(1, 2))
	in := circuit.NewInput[uint64](c, "in")
	sources := []circuit.Source[uint64]{in}
	pick := func() circuit.Source[uint64] { return sources[len(sources)-1-random.IntN(min(len(sources), 64))] }
	var last circuit.Chip2[uint64, uint64, uint64]
	for i := range chips {
		last = circuit.Func2(c, fmt.Sprint(i), chipOperations[i%len(chipOperations)]).From(pick(), pick())
		sources = append(sources, last)
	}
	return c, in, last
}

func circuitRuns(chips int) measure.Work {
	return func(r *measure.Round) {
		c, in, out := tangle(chips)
		runner, err := circuit.NewRunner(c)
		r.Check(err)
		r.Repeat(chips, func() {
			in.Set(runner, out.Get(runner)+1)
			r.Check(runner.Run())
		})
	}
}

func circuitPlans(chips int) measure.Work {
	return func(r *measure.Round) {
		c, in, last := tangle(chips)
		r.Repeat(chips, func() {
			last.A.Cut()
			last.A.From(in)
			r.Check(c.Validate())
		})
	}
}

// mixedCircuitRuns is the worst case: a chain, in which no two chips share a loop.
func mixedCircuitRuns(r *measure.Round) {
	const pairs = 50
	c := circuit.New("mixed")
	in := circuit.NewInput[uint64](c, "in").Default(1)
	var last circuit.Source[uint64] = in
	for range pairs {
		half := circuit.Func1(c, "half", func(a uint64) uint32 { return uint32(a / 2) }).From(last)
		last = circuit.Func2(c, "add", func(a uint32, b uint64) uint64 { return uint64(a) + b }).From(half, in)
	}
	runner, err := circuit.NewRunner(c)
	r.Check(err)
	r.Repeat(2*pairs, func() { r.Check(runner.Run()) })
}
