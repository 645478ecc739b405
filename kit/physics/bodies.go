package physics

import (
	"math"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/physics/internal/collide"
	"github.com/atoll/atoll/kit/physics/internal/solver"
	"github.com/atoll/atoll/kit/spatial"
	"github.com/atoll/atoll/linalg"
)

// skin is the gap, as a share of a shape's least half size, across which a
// contact is kept ready although the shapes do not approach.
const skin = 0.02

// body is a shape as it is at the start of a tick.
type body struct {
	collide.Box
	kind        Kind
	inverseMass float32 // zero if nothing moves it
	margin      float32 // its skin, and how far spin and gravity may move its surface
	Motion
	entity ecs.Entity
	// principal is the axes of inertia, each over the square root of its moment.
	// The solver keeps spins in that basis, where inertia is the identity.
	principal linalg.Mat3
	// grip is the square root of its friction.
	grip, restitution float32
	item              int32
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// arrange makes the bodies, in an order that keeps neighbours close in memory.
func (s *space) arrange() error {
	s.order, s.centres = s.order[:0], s.centres[:0]
	var sizes, count float32
	for i := range s.items {
		if it := &s.items[i]; it.Kind != KindPlane {
			s.order, s.centres = append(s.order, int32(i)), append(s.centres, it.Position)
			if it.hasMass {
				sizes, count = sizes+it.radius(), count+1
			}
		}
	}
	for i := range s.items {
		if s.items[i].Kind == KindPlane {
			s.order = append(s.order, int32(i))
		}
	}
	if err := s.grid.Configure(spatial.Config[float32]{Cell: 2 * sizes / max(count, 1)}); err != nil {
		return err
	}
	if err := s.grid.Build(s.team, s.centres); err != nil {
		return err
	}
	n := len(s.items)
	s.bodies, s.reaches = resized(s.bodies, n), resized(s.reaches, n)
	s.velocities, s.moves, s.earlier = resized(s.velocities, n+1), resized(s.moves, n+1), resized(s.earlier, n+1)
	s.velocities[n], s.moves[n] = solver.Body{}, solver.Body{}
	s.team.Run(&s.loading, n)
	return nil
}

// radius is that of the least sphere around a sphere or box.
func (s *Shape) radius() float32 {
	if s.Kind == KindSphere {
		return s.Size.X
	}
	return s.Size.Length()
}

func (s *space) load(from, to int) {
	sorted, fall := s.grid.Sorted().Index, float32(s.gravity.Length()*s.step*s.step)
	for i := from; i < to; i++ {
		place := i
		if i < len(sorted) {
			place = int(sorted[i])
		}
		it, b := &s.items[s.order[place]], &s.bodies[i]
		b.Centre, b.Size, b.Axes = it.Position, it.Size, it.Rotation.Normalized().Matrix()
		b.kind, b.Motion, b.entity, b.item = it.Kind, it.Motion, it.entity, s.order[place]
		b.grip, b.restitution = sqrt(it.Friction), it.Restitution
		b.inverseMass, b.margin, b.principal = 0, 0, linalg.Identity3[float32]()
		radius := it.radius()
		switch it.Kind {
		case KindSphere:
			b.margin = float32(skin * radius)
		case KindBox:
			turn := min(it.Angular.Length()*s.step, 1)
			b.margin = float32(skin*min(it.Size.X, it.Size.Y, it.Size.Z)) + float32(turn*radius)
		case KindPlane:
		}
		v := solver.Body{Linear: it.Linear, Angular: it.Angular}
		if it.hasMass {
			b.margin += fall
			v = b.weigh(it.mass)
		}
		s.velocities[i], s.earlier[i], s.moves[i] = v, v, solver.Body{}
		s.reaches[i] = radius + b.margin + float32(it.Linear.Length()*s.step)
	}
}

// weigh gives the body its inertia, and returns it as the solver sees it.
func (b *body) weigh(mass float32) solver.Body {
	squares := b.Size.TimesEach(b.Size)
	moments := linalg.Vec3{X: squares.Y + squares.Z, Y: squares.X + squares.Z, Z: squares.X + squares.Y}.Times(mass / 3)
	if b.kind == KindSphere {
		moments = linalg.Vec3{X: 1, Y: 1, Z: 1}.Times(0.4 * mass * squares.X)
	}
	b.inverseMass = 1 / mass
	b.principal[0] = b.Axes[0].Times(1 / sqrt(moments.X))
	b.principal[1] = b.Axes[1].Times(1 / sqrt(moments.Y))
	b.principal[2] = b.Axes[2].Times(1 / sqrt(moments.Z))
	return solver.Body{Linear: b.Linear, InverseMass: b.inverseMass, Angular: b.lever(b.Angular).TimesEach(moments), Mobility: 1}
}

// lever takes a torque into the principal basis.
func (b *body) lever(torque linalg.Vec3) linalg.Vec3 {
	return collide.Into(&b.principal, torque)
}

// store puts the outcome of the tick into the items.
func (s *space) store(from, to int) {
	for i := from; i < to; i++ {
		b, v, move := &s.bodies[i], &s.velocities[i], &s.moves[i]
		it := &s.items[b.item]
		it.Position.Add(move.Linear)
		it.Rotation.Integrate(b.principal.TimesVector(move.Angular), 1)
		it.Linear, it.Angular = v.Linear, b.principal.TimesVector(v.Angular)
		if it.hasMass && it.Kind == KindBox && (it.Size.X != it.Size.Y || it.Size.X != it.Size.Z) {
			it.Angular = b.precessed(v.Angular, it.Rotation)
		}
	}
}

// precessed returns the angular velocity of a box that has turned to a new
// rotation. Its momentum keeps its direction and its energy its size, so it
// tumbles as it should and never spins up.
func (b *body) precessed(spin linalg.Vec3, rotation linalg.Quat) linalg.Vec3 {
	scales := linalg.Vec3{X: b.principal[0].Length(), Y: b.principal[1].Length(), Z: b.principal[2].Length()}
	momentum := b.Axes.TimesVector(linalg.Vec3{X: spin.X / scales.X, Y: spin.Y / scales.Y, Z: spin.Z / scales.Z})
	turned := rotation.Inverse().Rotated(momentum).TimesEach(scales).Normalized().Times(spin.Length())
	return rotation.Rotated(turned.TimesEach(scales))
}
