package main

import (
	ark "github.com/mlange-42/ark/ecs"

	"github.com/atoll/atoll/benchmarks/internal/measure"
	"github.com/atoll/atoll/ecs"
)

// These benchmarks loop over a world on one thread, with no engine.

func init() {
	for _, n := range worldSizes {
		measure.Register("ecs", measure.Benchmark{
			Name: sized("iterate, Go loop", n), Item: "entity", Ours: iterate(n, 1, moveByLoop),
			Baselines: []measure.Baseline{
				{Name: "bare slices", Work: flat(n, moveByLoop), Target: measure.CostAtMost(1.05)},
				{Name: "ark, by table", Work: arkIterate(n)},
			},
		})
	}
	measure.Register("ecs",
		measure.Benchmark{
			Name: "iterate, Go loop, 10M", Item: "entity", Ours: iterate(10_000_000, 1, moveByLoop),
			Baselines: []measure.Baseline{{Name: "4M", Work: iterate(4_000_000, 1, moveByLoop), Target: measure.CostAtMost(1.15)}},
		},
		measure.Benchmark{
			Name: "iterate, Go loop, 1M spawned in 500 archetypes", Item: "entity", Ours: iterate(1_000_000, 500, moveByLoop),
			Baselines: []measure.Baseline{{Name: "one archetype", Work: iterate(1_000_000, 1, moveByLoop), Target: measure.CostAtMost(1.3)}},
		},
		measure.Benchmark{
			Name: "iterate, Go loop, 1M tagged into 500 archetypes", Item: "entity", Ours: iterateTagged,
			Baselines: []measure.Baseline{{Name: "one archetype", Work: iterate(1_000_000, 1, moveByLoop)}},
		},
	)
	for _, n := range worldSizes[1:] {
		measure.Register("ecs", measure.Benchmark{
			Name: sized("iterate, 1% of chunks changed", n), Item: "entity", Ours: iterateChanged(n),
			Baselines: []measure.Baseline{{Name: "full pass", Work: iterate(n, 1, moveByLoop), Target: measure.Faster(20)}},
		})
	}
}

func queryPass(r *measure.Round, w *ecs.World, move func([]position, []velocity), options ...ecs.Option) func() {
	query, err := ecs.NewQuery[motion](w, options...)
	r.Check(err)
	return func() {
		for _, q := range query.Spans() {
			move(q.pos, q.vel)
		}
	}
}

func iterate(n, archetypes int, move func([]position, []velocity)) measure.Work {
	return func(r *measure.Round) {
		w := keepWorld(r, func(w *ecs.World) { spawnMixed(r, w, n, archetypes) })
		r.Repeat(n, queryPass(r, w, move))
	}
}

// iterateTagged is the worst case for ranges: neighbours get different tags
// after they are spawned, so every range holds all 500 archetypes.
func iterateTagged(r *measure.Round) {
	const n = 1_000_000
	w := keepWorld(r, func(w *ecs.World) {
		tags := defineTags(r, w)
		for i, e := range spawnMovers(r, w, n) {
			for bit, tag := range tags {
				if i%500>>bit&1 == 1 {
					r.Check(tag.Set(e, tag.Default()))
				}
			}
		}
		r.Check(w.Shrink())
	})
	r.Repeat(n, queryPass(r, w, moveByLoop))
}

// iterateChanged changes every row of one chunk in a hundred, untimed, and then
// times a pass over the changed rows.
func iterateChanged(n int) measure.Work {
	const chunk = 256
	return func(r *measure.Round) {
		w, release := newWorld(r, ecs.Config{Shards: 1})
		defer release()
		entities := spawnMovers(r, w, n)
		pass := queryPass(r, w, moveByLoop, ecs.Changed[velocity]{})
		pass()
		for range 200 {
			for first := 0; first < n; first += 100 * chunk {
				for _, e := range entities[first : first+chunk] {
					r.Check(ecs.Set(w, e, drifting.velocity))
				}
			}
			r.Time(n, pass)
		}
	}
}

func arkIterate(n int) measure.Work {
	return func(r *measure.Round) {
		w := measure.Keep(r, func() (arkWorld, func()) { return newArkWorld(n), nil })
		filter := ark.NewFilter2[position, velocity](w.World)
		r.Repeat(n, func() {
			query := filter.Query()
			for query.NextTable() {
				moveByLoop(query.GetColumns())
			}
		})
	}
}
