package particles

import (
	"math"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/physics/internal/solid"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/random"
)

// Particle is a point in flight. Age and Lifetime are in seconds.
type Particle struct {
	Position linalg.Vec3
	Age      float32
	Velocity linalg.Vec3
	Lifetime float32
}

// Alive reports whether the particle has been emitted and has not expired.
func (p Particle) Alive() bool { return p.Age < p.Lifetime }

type columns struct {
	Particles ecs.Write[Particle]
	Slots     ecs.Read[Slot]
	Pools     ecs.Lookup[Pool]
}

// Config sets up all particles of a world. The zero value works.
type Config struct {
	// Seed decides where particles start and how fast. Pass the engine's: with
	// the zero Seed, they are the same in every run.
	Seed random.Seed `toml:"-"`
}

// Add gives a world the systems "particle emitters", "particle obstacles" and
// "particles".
func Add(w *ecs.World, config Config) error {
	var solids solid.Set
	if err := solids.Open(w); err != nil {
		return err
	}
	if err := AddEmitters(w, config); err != nil {
		return err
	}
	pools, err := ecs.NewQuery[struct{ Pools ecs.Read[Pool] }](w)
	if err != nil {
		return err
	}
	return w.Add(
		ecs.Serial("particle obstacles", func(t *ecs.Tick, w *ecs.World) {
			for range pools.Spans() {
				t.Check(solids.Update(w, float32(t.Step)))
				break
			}
		}),
		ecs.Each("particles", func(t *ecs.Tick, q *columns) { move(t, q, &solids) }))
}

func move(t *ecs.Tick, q *columns, solids *solid.Set) {
	var pool Pool
	for i, slot := range q.Slots {
		if slot.Target != pool.Owner {
			pool, _ = q.Pools.Get(slot.Target)
		}
		p, step := &q.Particles[i], float32(t.Step)
		if pool.Count > 0 && (uint32(slot.Number)+pool.Size-pool.First)%pool.Size < pool.Count {
			// Births are spread over the tick, or a stream would come in clumps.
			step *= p.emit(&pool, slot.Number, t.Number)
		} else if !p.Alive() {
			continue
		}
		if p.fly(&pool.Emitter, solids, step); !solid.Bounded(p.Position) {
			t.Check(solid.BadValue(t.Entity(i), "is a particle whose position or velocity is not finite, or is past 1e9"))
		}
	}
}

// emit starts a life, and returns the share of the tick that is left to it.
func (p *Particle) emit(pool *Pool, number, tick uint64) float32 {
	stream, e := pool.Purpose.Stream(uint64(pool.Owner.Index())<<32|number, uint64(uint32(tick))), &pool.Emitter
	p.Position = e.Position.PlusScaled(inBall(&stream), e.Radius)
	p.Velocity = e.Velocity.PlusScaled(inBall(&stream), e.Spread)
	p.Age, p.Lifetime = 0, e.Lifetime
	return stream.Float32()
}

// inBall draws a point evenly from the unit ball, with no rejection that a GPU
// might round otherwise. The highest of three numbers has the law of its radius.
func inBall(stream *random.Stream) linalg.Vec3 {
	z := float32(2*stream.Float32()) - 1
	sin, cos := linalg.SinCos(math.Pi * (float32(2*stream.Float32()) - 1))
	ring := solid.Sqrt(1 - float32(z*z))
	return linalg.Vec3{X: ring * cos, Y: ring * sin, Z: z}.Times(max(stream.Float32(), stream.Float32(), stream.Float32()))
}

func (p *Particle) fly(e *Emitter, solids *solid.Set, step float32) {
	before := p.Velocity
	p.Velocity = before.PlusScaled(solids.Gravity, (1-e.Buoyancy)*step).Times(1 / (1 + float32(e.Drag*step)))
	p.Position.AddScaled(before.Plus(p.Velocity), step/2)
	p.Age += float32(step)
	var touch solid.Touch
	for one := range solids.Near(p.Position, 0) {
		if one.Touch(p.Position, 0, 0, &touch) {
			p.Position.AddScaled(touch.Normal, -touch.Distance)
			p.Velocity = touch.Rebound(p.Velocity, e.Restitution)
		}
	}
}
