package main

import (
	"context"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/benchmarks/internal/measure"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/layout"
	"github.com/atoll/atoll/linalg"
)

// These benchmarks time whole ticks of an engine.

func init() {
	measure.Register("ecs", measure.Benchmark{
		Name: sized("tick, column kernel", 20_000), Item: "entity", Ours: tickByKernel(20_000),
		Baselines: []measure.Baseline{{Name: "Go loop over slices", Work: flat(20_000, moveByLoop), Target: measure.Faster(3)}},
	})
	for _, n := range []int{100_000, 1_000_000, 4_000_000} {
		measure.Register("ecs", measure.Benchmark{
			Name: sized("tick, column kernel", n), Item: "entity", Ours: tickByKernel(n),
			Baselines: []measure.Baseline{{Name: "kernel on one slice", Work: flat(n, moveByKernel), Target: measure.CostAtMost(1.1)}},
		})
	}
	measure.Register("ecs",
		measure.Benchmark{
			Name: "tick, four systems fused, 4M", Item: "entity", Ours: fourSystems(false),
			Baselines: []measure.Baseline{{Name: "unfused", Work: fourSystems(true), Target: measure.Faster(1.5)}},
		},
		measure.Benchmark{
			Name: "tick, 100 entities", Item: "tick", Ours: smallTick,
			Limits: []measure.Limit{measure.TimeAtMost(2 * time.Microsecond), measure.AllocationsAtMost(0)},
		},
	)
}

// ticks times the ticks of an engine that fill has set up, once.
func ticks(config ecs.Config, items int, fill func(*measure.Round, *atoll.Engine)) measure.Work {
	return func(r *measure.Round) {
		ctx := context.Background()
		engine := measure.Keep(r, func() (*atoll.Engine, func()) {
			engine, err := atoll.New(atoll.Config{ECS: config})
			r.Check(err)
			fill(r, engine)
			return engine, func() { r.Check(engine.Close(ctx)) }
		})
		r.Repeat(items, func() { r.Check(engine.Step(ctx)) })
	}
}

// axpy is the system dst += src*step, by column kernel.
func axpy[D, S any](name string) ecs.System {
	return ecs.Each2(name, func(t *ecs.Tick, dst ecs.Write[D], src ecs.Read[S]) {
		linalg.Axpy(layout.Float32s(dst), layout.Float32s(src), float32(t.Step))
	})
}

func tickByKernel(n int) measure.Work {
	return ticks(ecs.Config{Shards: 1}, n, func(r *measure.Round, engine *atoll.Engine) {
		r.Check(ecs.SpawnN(engine.World(), n, drifting))
		r.Check(engine.Add(axpy[position, velocity]("move")))
	})
}

func fourSystems(unfused bool) measure.Work {
	type (
		acceleration struct{ linalg.Vec3 }
		force        struct{ linalg.Vec3 }
		body         struct {
			ecs.Bundle
			mover
			acceleration
			force
		}
	)
	const n = 4_000_000
	return ticks(ecs.Config{Shards: 1, Unfused: unfused}, n, func(r *measure.Round, engine *atoll.Engine) {
		r.Check(ecs.SpawnN(engine.World(), n, body{mover: drifting}))
		r.Check(engine.Add(
			axpy[force, position]("pull"),
			axpy[acceleration, force]("push"),
			axpy[velocity, acceleration]("kick"),
			axpy[position, velocity]("drift"),
		))
	})
}

// age is the tick in which an entity is replaced, modulo its lifetime.
type age struct{ due uint32 }

type mortal struct {
	ecs.Bundle
	mover
	age
}

func spawnMortals(r *measure.Round, w *ecs.World, n, lifetime int) {
	mortals := make([]mortal, n)
	for i := range mortals {
		mortals[i] = mortal{mover: drifting, age: age{uint32(i % lifetime)}}
	}
	_, err := ecs.SpawnAll(w, mortals)
	r.Check(err)
}

// replace despawns the entities that are due, and spawns one for each.
func replace(lifetime uint64) ecs.System {
	return ecs.Each3("replace", func(t *ecs.Tick, ages ecs.Read[age], spawner ecs.Spawner[mortal], despawner ecs.Despawner) {
		now := uint32(t.Number % lifetime)
		for i, a := range ages {
			if a.due == now {
				despawner.Despawn(t.Entity(i))
				spawner.Spawn(mortal{mover: drifting, age: a})
			}
		}
	})
}

// smallTick has three systems in plain Go. A sync lies between the second and
// the third, and applies one spawn and one despawn.
var smallTick = ticks(ecs.Config{}, 1, func(r *measure.Round, engine *atoll.Engine) {
	spawnMortals(r, engine.World(), 100, 100)
	r.Check(engine.Add(
		ecs.Each("move", func(_ *ecs.Tick, q *motion) { moveByLoop(q.pos, q.vel) }),
		replace(100),
		ecs.Each1("fall", func(t *ecs.Tick, vel ecs.Write[velocity]) {
			for i := range vel {
				vel[i].Y -= 9.8 * float32(t.Step)
			}
		}),
	))
})

// churn replaces a tenth of a million entities in each tick.
func churn(shards int) measure.Work {
	return ticks(ecs.Config{Shards: shards}, 1, func(r *measure.Round, engine *atoll.Engine) {
		spawnMortals(r, engine.World(), 1_000_000, 10)
		r.Check(engine.Add(replace(10)))
		for range 300 {
			r.Check(engine.Step(context.Background()))
		}
	})
}
