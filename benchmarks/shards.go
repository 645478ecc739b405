package main

import "github.com/atoll/atoll/benchmarks/internal/measure"

// These are the lines of the plot in docs/performance.md: work that is bound by
// arithmetic, by an index of neighbours, and by the sync.

func init() {
	gains := measure.Faster(1.2)
	for _, scaling := range []measure.Scaling{
		{
			Name: "n-body, 16k bodies", Item: "pair", Rounds: 7, Work: nbodyEngine,
			Targets: map[int]measure.Ratio{2: measure.Faster(1.8), 16: measure.Faster(12)},
		},
		{
			Name: "circles, 1M agents", Item: "agent", Rounds: 5,
			Work: func(shards int) measure.Work { return circlesEngine(circlesMany, shards) },
		},
		{
			Name: "100k spawns and despawns among 1M", Item: "tick", Work: churn,
			Targets: map[int]measure.Ratio{2: gains, 4: gains, 8: gains, 16: gains},
			Limits:  []measure.Limit{measure.AllocationsAtMost(0)},
		},
	} {
		measure.Register("shards", scaling.Benchmarks()...)
	}
}
