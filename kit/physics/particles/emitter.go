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

// maxParticles is the most particles of one emitter.
const maxParticles = 1 << 24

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
// system "particle emitters" changes it.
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
	slots   *ecs.Query[ecs.Read[Slot]]
	purpose random.Purpose

	// These are the pools that grow in this tick, and those among them whose
	// slots must make way.
	grown   []growth
	shifted map[ecs.Entity]growth
}

// growth is new slots of a pool. They come just before the oldest, so that they
// are used first and the others keep their turn.
type growth struct {
	owner     ecs.Entity
	at, count uint64
}

// AddEmitters gives a world the system "particle emitters", which keeps the
// pools. It is for a backend that moves the particles itself; [Add] calls it.
func AddEmitters(w *ecs.World, config Config) (err error) {
	err = errors.Join(
		ecs.Declare(w, ecs.Component[Slot]{Cascade: true}),
		ecs.Declare(w, ecs.Component[Pool]{}),
		ecs.Declare(w, ecs.Component[Particle]{}))
	if err != nil {
		return err
	}
	s := &emitters{purpose: config.Seed.Simulation().Purpose("particles"), shifted: map[ecs.Entity]growth{}}
	if s.query, err = ecs.NewQuery[emitterColumns](w); err != nil {
		return err
	}
	if s.slots, err = ecs.NewQuery[ecs.Read[Slot]](w); err != nil {
		return err
	}
	idle, err := ecs.NewQuery[idleColumns](w)
	if err != nil {
		return err
	}
	return w.Add(ecs.Serial("particle emitters", func(t *ecs.Tick, w *ecs.World) {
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
	s.grown = s.grown[:0]
	clear(s.shifted)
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
			s.advance(&pool, t.Step)
			if q.Pools != nil {
				q.Pools[i] = pool
			} else {
				t.Check(ecs.Set(w, e, pool))
			}
		}
	}
	t.Check(s.grow(w))
}

// grow renumbers the slots that follow new ones, and spawns those.
func (s *emitters) grow(w *ecs.World) error {
	if len(s.shifted) > 0 {
		for span, slots := range s.slots.Spans() {
			for i, slot := range *slots {
				if g, ok := s.shifted[slot.Target]; ok && slot.Number >= g.at {
					slot.Number += g.count
					if err := ecs.Set(w, span.Entity(i), slot); err != nil {
						return err
					}
				}
			}
		}
	}
	for _, g := range s.grown {
		for i := range g.count {
			if _, err := ecs.Spawn(w, member{Slot: Slot{ecs.Relation{Target: g.owner}, g.at + i}}); err != nil {
				return err
			}
		}
	}
	return nil
}

// advance notes if a pool must grow, and chooses the slots that emit.
func (s *emitters) advance(p *Pool, step float64) {
	p.First = (p.First + p.Count) % max(p.Size, 1)
	if size := uint32(p.Emitter.need(step)); size > p.Size {
		if p.Emitter.Capacity == 0 {
			// With room to spare, a rate that keeps rising seldom costs a renumbering.
			size = min(max(size, p.Size+p.Size/4), maxParticles)
		}
		g := growth{p.Owner, uint64(p.First), uint64(size - p.Size)}
		if s.grown = append(s.grown, g); p.Size > 0 {
			s.shifted[p.Owner] = g
		}
		p.Size = size
	}
	owed := float64(p.Owed) + float64(float64(p.Emitter.Rate)*step)
	// The allowance keeps 60 a second at one in each tick of 1/60 s.
	whole := math.Floor(owed + 1e-6)
	p.Count, p.Owed = uint32(min(whole+float64(p.Emitter.Burst), float64(p.Size))), float32(owed-whole)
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
	case e.need(step) > maxParticles:
		return fmt.Sprintf("a pool of %.0f particles, and the limit is %d; lower its rate, lifetime or capacity", e.need(step), maxParticles)
	}
	return ""
}
