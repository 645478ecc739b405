package main

import (
	"context"
	"math"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/benchmarks/internal/measure"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/examples/nbody"
	"github.com/atoll/atoll/random"
	"github.com/atoll/atoll/timing"
)

const (
	nbodyCount = 16_384
	nbodyPairs = nbodyCount * nbodyCount
	nbodyStep  = 0.001
)

func init() {
	measure.Register("nbody",
		measure.Benchmark{
			Name: "n-body, 16k bodies, one shard", Item: "pair", Rounds: 3,
			Ours:      nbodyEngine(1),
			Baselines: []measure.Baseline{{Name: "tuned Go loop", Work: nbodyLoop, Target: measure.Faster(2)}},
		},
	)
}

func nbodyCluster() []nbody.Row { return nbody.Plummer(nbodyCount, random.NumberSeed(42)) }

// nbodyEngine times whole ticks of the example, set up as in its world.toml.
func nbodyEngine(shards int) measure.Work {
	return func(r *measure.Round) {
		ctx := context.Background()
		engine := measure.Keep(r, func() (*atoll.Engine, func()) {
			engine, err := atoll.New(atoll.Config{
				Clock: timing.Config{Step: nbodyStep},
				ECS:   ecs.Config{Shards: shards, RangeSize: 64},
			})
			r.Check(err)
			r.Check(engine.Add(nbody.Systems()...))
			r.Check(nbody.Populate(engine.World(), nbodyCluster()))
			r.Check(engine.Step(ctx)) // The first tick makes the plan and starts the shards.
			return engine, func() { _ = engine.Close(ctx) }
		})
		for range shards { // Each side's round then lasts about as long.
			r.Time(nbodyPairs, func() { r.Check(engine.Step(ctx)) })
		}
	}
}

type loopBody struct{ x, y, z, mass float64 }

type loopMotion struct{ vx, vy, vz, ax, ay, az float64 }

// nbodyLoop times the same Verlet step as plain loops over slices.
func nbodyLoop(r *measure.Round) {
	bodies, motions := make([]loopBody, nbodyCount), make([]loopMotion, nbodyCount)
	for i, row := range nbodyCluster() {
		p, v := row.Body.Position, row.Velocity
		bodies[i], motions[i] = loopBody{p.X, p.Y, p.Z, row.Body.Mass}, loopMotion{vx: v.X, vy: v.Y, vz: v.Z}
	}
	r.Time(nbodyPairs, func() {
		for i := range bodies {
			b, m := &bodies[i], &motions[i]
			m.kick(nbodyStep / 2)
			b.x, b.y, b.z = b.x+m.vx*nbodyStep, b.y+m.vy*nbodyStep, b.z+m.vz*nbodyStep
		}
		for i, b := range bodies {
			m := &motions[i]
			m.ax, m.ay, m.az = b.acceleration(bodies, 0)
			m.kick(nbodyStep / 2)
		}
	})
}

func (m *loopMotion) kick(step float64) {
	m.vx, m.vy, m.vz = m.vx+m.ax*step, m.vy+m.ay*step, m.vz+m.az*step
}

// acceleration adds a zero that the compiler cannot see before the square root.
// That breaks a false dependency between turns of the loop, and doubles its speed.
//
//go:noinline
func (b loopBody) acceleration(sources []loopBody, zero float64) (ax, ay, az float64) {
	for i := range sources {
		s := &sources[i]
		dx, dy, dz := s.x-b.x, s.y-b.y, s.z-b.z
		squared := dx*dx + dy*dy + dz*dz
		if squared == 0 {
			continue
		}
		pull := s.mass / (squared * math.Sqrt(squared+zero))
		ax, ay, az = ax+dx*pull, ay+dy*pull, az+dz*pull
	}
	return ax, ay, az
}
