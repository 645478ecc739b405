package particles

import (
	"errors"
	"fmt"
	"math"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/physics/internal/solid"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/random"
)

// MaxParticles is the most particles of one emitter.
const MaxParticles = 1 << 24

// Emitter is a source of particles. Systems may change it at any time.
type Emitter struct {
	// Particles start evenly within Radius of Position, at a velocity evenly
	// within Spread of Velocity.
	Position linalg.Vec3
	Radius   float32
	Velocity linalg.Vec3
	Spread   float32
	// Rate is particles a second.
	Rate float32
	// Burst is particles to emit at once. The next tick does so, and clears it.
	Burst uint32
	// Lifetime is in seconds.
	Lifetime float32
	// Capacity is the size of the pool, which never shrinks. When all are alive,
	// the oldest is taken. Zero means enough for the rate, and one burst.
	Capacity uint32
	// Buoyancy is the share of gravity that is cancelled: 1 floats, 2 rises.
	Buoyancy float32
	// Drag is the rate, per second, at which particles lose their speed.
	Drag float32
	// Restitution, from 0 to 1, is the share of its speed that a bounce leaves.
	Restitution float32
}

// Pool is the component in which an emitter's entity keeps count. Only the
// system "emitters" changes it.
type Pool struct {
	// Emitter is as it was at the start of the tick, and Owner is its entity.
	Emitter Emitter
	Owner   ecs.Entity
	// Purpose is the key to its random numbers.
	Purpose random.Purpose
	// Of its Size slots, Count emit in this tick, going round from First.
	Size, First, Count uint32
	// Owed is the fraction of a particle that the rate has left over.
	Owed float32
}

// Slot ties a particle to its emitter.
type Slot struct {
	ecs.Relation
	// Number is its place in the pool. It is as wide as the handle.
	Number uint64
}

type member struct {
	ecs.Bundle
	Particle
	Slot
}

type emitterColumns struct {
	Emitters ecs.Write[Emitter]
	Pools    ecs.WriteOptional[Pool]
}

type emitters struct {
	query   *ecs.Query[emitterColumns]
	purpose random.Purpose
}

// AddEmitters gives a world the system "emitters", which keeps the pools. It is
// for a backend that moves the particles itself; [Add] calls it.
func AddEmitters(w *ecs.World, seed random.Seed) (err error) {
	err = errors.Join(
		ecs.Declare(w, ecs.Component[Slot]{Cascade: true}),
		ecs.Declare(w, ecs.Component[Pool]{}),
		ecs.Declare(w, ecs.Component[Particle]{}))
	if err != nil {
		return err
	}
	s := &emitters{purpose: seed.Simulation().Purpose("particles")}
	if s.query, err = ecs.NewQuery[emitterColumns](w); err != nil {
		return err
	}
	idle, err := ecs.NewQuery[idleColumns](w)
	if err != nil {
		return err
	}
	return w.Add(ecs.Serial("emitters", func(t *ecs.Tick, w *ecs.World) {
		for _, q := range idle.Spans() {
			for i := range q.Pools {
				q.Pools[i].Count = 0
			}
		}
		s.tick(t, w)
	}))
}

// idleColumns selects the pools that have lost their emitter.
type idleColumns struct {
	Pools ecs.Write[Pool]
	_     ecs.Without[Emitter]
}

func (s *emitters) tick(t *ecs.Tick, w *ecs.World) {
	for span, q := range s.query.Spans() {
		for i := range q.Emitters {
			emitter, e := &q.Emitters[i], span.Entity(i)
			if fault := emitter.fault(t.Step); fault != "" {
				t.Check(solid.BadValue(e, "is an emitter with "+fault))
			}
			var pool Pool
			if q.Pools != nil {
				pool = q.Pools[i]
			}
			pool.Emitter, pool.Owner, pool.Purpose, emitter.Burst = *emitter, e, s.purpose, 0
			t.Check(pool.advance(w, t.Step))
			if q.Pools != nil {
				q.Pools[i] = pool
			} else {
				t.Check(ecs.Set(w, e, pool))
			}
		}
	}
}

// advance grows the pool if need be, and chooses the slots that emit.
func (p *Pool) advance(w *ecs.World, step float64) error {
	p.First = (p.First + p.Count) % max(p.Size, 1)
	if size := uint32(p.Emitter.need(step)); size > p.Size {
		for p.First = p.Size; p.Size < size; p.Size++ {
			if _, err := ecs.Spawn(w, member{Slot: Slot{ecs.Relation{Target: p.Owner}, uint64(p.Size)}}); err != nil {
				return err
			}
		}
	}
	owed := float64(p.Owed) + float64(float64(p.Emitter.Rate)*step)
	// The allowance keeps 60 a second at one in each tick of 1/60 s.
	whole := math.Floor(owed + 1e-6)
	p.Count, p.Owed = uint32(min(whole+float64(p.Emitter.Burst), float64(p.Size))), float32(owed-whole)
	return nil
}

// need returns the size that the pool should have.
func (e *Emitter) need(step float64) float64 {
	if e.Capacity > 0 {
		return float64(e.Capacity)
	}
	return math.Ceil(float64(e.Rate)*(float64(e.Lifetime)+step)) + float64(e.Burst)
}

func (e *Emitter) fault(step float64) string {
	switch {
	case !solid.Bounded(e.Position) || !solid.Bounded(e.Velocity) || !solid.Bounded(linalg.Vec3{X: e.Buoyancy}):
		return fmt.Sprintf("the position %v, velocity %v and buoyancy %v; each must be finite and within 1e9", e.Position, e.Velocity, e.Buoyancy)
	case !solid.Amount(e.Lifetime) || e.Lifetime == 0:
		return fmt.Sprintf("the lifetime %v, which must be above 0 and at most 1e9", e.Lifetime)
	case !solid.Amount(e.Radius) || !solid.Amount(e.Spread) || !solid.Amount(e.Rate) || !solid.Amount(e.Drag):
		return fmt.Sprintf("the radius %v, spread %v, rate %v and drag %v; each must be from 0 to 1e9", e.Radius, e.Spread, e.Rate, e.Drag)
	case !(e.Restitution >= 0 && e.Restitution <= 1):
		return fmt.Sprintf("the restitution %v, which must be from 0 to 1", e.Restitution)
	case e.need(step) > MaxParticles:
		return fmt.Sprintf("a pool of %.0f particles, and the limit is %d; lower its rate, lifetime or capacity", e.need(step), MaxParticles)
	}
	return ""
}
