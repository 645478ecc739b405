package boids

import (
	"math"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/ai"
	"github.com/atoll/atoll/kit/spatial"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/random"
)

// Boid is one bird. Lengths are in units of how far it sees.
type Boid struct{ Position, Velocity linalg.Vec2 }

const (
	sight           = 1
	spacing         = 0.5
	maxSpeed        = 2
	maxAcceleration = 8
)

// Luck is the resource from which boids wander.
type Luck struct{ Wander random.Purpose }

// sky is some of the boids, and all of them as they were before this tick.
type sky struct {
	Boids  ecs.Write[Boid]
	Others spatial.Near[Boid, float32]
	Luck   ecs.Resource[Luck]
}

// System returns one step of flight. It needs the resource [Luck].
func System(p Params) ecs.System {
	return ecs.Each("fly", p.fly, spatial.Over(p.space(), func(b *Boid) linalg.Vec3 { return b.Position.WithZ(0) }))
}

func (p Params) fly(t *ecs.Tick, q *sky) {
	senses := ai.Senses{Hearing: spacing, Sight: sight, FieldOfView: p.FieldOfView * (math.Pi / 180)}
	others, step, side := q.Others.Value, float32(t.Step), p.side()
	for i, boid := range q.Boids {
		me := ai.Agent{Position: boid.Position.WithZ(0), Velocity: boid.Velocity.WithZ(0), MaxSpeed: maxSpeed, MaxAcceleration: maxAcceleration}
		flock := ai.Flock{Spacing: spacing}
		for hit := range senses.Scan(&others.Grid, me.Position, me.Velocity, nil) {
			flock.Add(hit.Offset, others.Values[hit.Index].Velocity.WithZ(0))
		}
		luck := q.Luck.Value.Wander.Stream(uint64(t.Entity(i)), t.Number)
		me.Move(me.Head(me.Velocity).
			PlusScaled(me.Separate(&flock), p.Separation).
			PlusScaled(me.Align(&flock), p.Alignment).
			PlusScaled(me.Cohere(&flock), p.Cohesion).
			PlusScaled(me.Wander(&luck, step), p.Wander), step)
		q.Boids[i] = Boid{linalg.Vec2{X: wrap(me.Position.X, side), Y: wrap(me.Position.Y, side)}, me.Velocity.XY()}
	}
}

func wrap(x, side float32) float32 {
	return x - float32(side*float32(math.Floor(float64(x/side))))
}

func (p Params) side() float32 { return float32(math.Sqrt(float64(p.Boids) / float64(p.Density))) }

func (p Params) space() spatial.Config[float32] {
	return spatial.Config[float32]{Cell: sight, Bounds: linalg.AABB{Max: linalg.Vec3{X: p.side(), Y: p.side()}}, Periodic: spatial.X | spatial.Y}
}
