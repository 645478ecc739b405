package main

import (
	"context"
	"runtime"

	"github.com/atoll/atoll/benchmarks/internal/measure"
	"github.com/atoll/atoll/ecs"
)

// These benchmarks weigh the live heap that a world holds. The components of
// an entity take 24 bytes.

const perEntity = "bytes/entity"

func init() {
	const n = 1_000_000
	weigh := func(name, metric string, per, most float64, fill func(*measure.Round, *ecs.World)) measure.Benchmark {
		return measure.Benchmark{
			Name: "memory, " + name, Item: "world", Rounds: 1, Limits: []measure.Limit{measure.AtMost(metric, most)},
			Ours: func(r *measure.Round) {
				before := measure.LiveBytes()
				w, release := newWorld(r, ecs.Config{Shards: 1})
				defer release()
				fill(r, w)
				r.Report(metric, (measure.LiveBytes()-before)/per)
			},
		}
	}
	plain := weigh("1M", perEntity, n, 40, func(r *measure.Round, w *ecs.World) {
		for range n {
			_, err := ecs.Spawn(w, drifting)
			r.Check(err)
		}
	})
	plain.Baselines = []measure.Baseline{{Name: "ark", Metric: perEntity, Work: func(r *measure.Round) {
		before := measure.LiveBytes()
		w := newArkWorld(n).World
		r.Report(perEntity, (measure.LiveBytes()-before)/n)
		runtime.KeepAlive(w)
	}}}
	measure.Register("ecs", plain,
		weigh("1M in 32 archetypes", perEntity, n, 50, func(r *measure.Round, w *ecs.World) { spawnMixed(r, w, n, 32) }),
		weigh("one entity", "KB", 1000, 32, func(r *measure.Round, w *ecs.World) { spawnMixed(r, w, 1, 1) }),
		weigh("128 ticks after despawning 1M", "KB", 1000, 200, func(r *measure.Round, w *ecs.World) {
			spawnMixed(r, w, n, 1)
			r.Check(w.DespawnAll())
			for range 128 {
				r.Check(w.Step(context.Background(), 1))
			}
		}),
	)
}
