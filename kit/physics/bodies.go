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
	kind Kind
	Motion
	margin float32 // its skin, and how far spin and gravity may move its surface
	// rank says which of a pair is A: the lower.
	rank   uint64
	entity ecs.Entity
	// grip is the square root of its friction.
	grip, restitution float32
}

// withMass is added to the index of an entity for its rank.
const withMass = 1 << 32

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
	s.frames, s.travels, s.shared = resized(s.frames, n+1), resized(s.travels, n), resized(s.shared, n)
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

// itemOf returns the item of a body.
func (s *space) itemOf(i int) *item {
	if sorted := s.grid.Sorted().Index; i < len(sorted) {
		i = int(sorted[i])
	}
	return &s.items[s.order[i]]
}

// load makes bodies from their items, and gives them the first substep's gravity.
func (s *space) load(from, to int) {
	// Items lie in another order. A loop this short fetches many at once.
	for i := from; i < to; i++ {
		it, b := s.itemOf(i), &s.bodies[i]
		b.Centre, b.Size, b.kind, b.Motion, b.entity = it.Position, it.Size, it.Kind, it.Motion, it.entity
	}
	fall, pull := float32(s.gravity.Length()*s.step*s.step), s.gravity.Times(s.substep())
	for i := from; i < to; i++ {
		it, b, frame := s.itemOf(i), &s.bodies[i], &s.frames[i]
		b.Axes, b.grip, b.restitution = it.Rotation.Normalized().Matrix(), sqrt(it.Friction), it.Restitution
		b.rank, b.margin, frame.Centre = uint64(it.entity.Index()), 0, it.Position.WithW(0)
		var radius float32
		switch it.Kind {
		case KindSphere:
			radius, b.margin = it.Size.X, float32(skin*it.Size.X)
		case KindBox:
			radius = it.Size.Length()
			b.margin = float32(skin*min(it.Size.X, it.Size.Y, it.Size.Z)) + float32(min(it.Angular.Length()*s.step, 1)*radius)
		case KindPlane:
		}
		v := &s.velocities[i]
		if it.hasMass {
			b.rank, b.margin = b.rank+withMass, b.margin+fall
			b.weigh(it.mass, frame, v)
			s.earlier[i] = *v
			v.Linear.Add(pull)
		} else {
			frame.Principal = [3]linalg.Vec4{{X: 1}, {Y: 1}, {Z: 1}}
			*v = solver.Body{Linear: it.Linear, Angular: it.Angular}
			s.earlier[i] = *v
		}
		s.travels[i], s.shared[i] = solver.Body{}, !it.hasMass
		s.reaches[i] = radius + b.margin + float32(it.Linear.Length()*s.step)
	}
}

// moments returns the inertia of a box about its axes, for each unit of mass.
func moments(size linalg.Vec3) linalg.Vec3 {
	squares := size.TimesEach(size).Times(1.0 / 3)
	return linalg.Vec3{X: squares.Y + squares.Z, Y: squares.X + squares.Z, Z: squares.X + squares.Y}
}

// weigh gives a body its mass and inertia in the solver.
func (b *body) weigh(mass float32, frame *solver.Frame, v *solver.Body) {
	v.Linear, v.InverseMass, v.Mobility = b.Linear, 1/mass, 1
	if b.kind == KindSphere {
		root := sqrt(0.4*mass) * b.Size.X
		scale := 1 / root
		frame.Principal, v.Angular = [3]linalg.Vec4{{X: scale}, {Y: scale}, {Z: scale}}, b.Angular.Times(root)
		return
	}
	inertia := moments(b.Size).Times(mass)
	frame.Principal[0] = b.Axes[0].Times(1 / sqrt(inertia.X)).WithW(0)
	frame.Principal[1] = b.Axes[1].Times(1 / sqrt(inertia.Y)).WithW(0)
	frame.Principal[2] = b.Axes[2].Times(1 / sqrt(inertia.Z)).WithW(0)
	v.Angular = frame.Lever(b.Angular).TimesEach(inertia)
}

// store puts the outcome of the tick into the items.
func (s *space) store(from, to int) {
	for i := from; i < to; i++ {
		it, v := s.itemOf(i), &s.velocities[i]
		it.Position.Add(s.travels[i].Linear)
		it.Linear, it.Angular = v.Linear, s.frames[i].World(v.Angular)
	}
	for i := from; i < to; i++ {
		it, turn := s.itemOf(i), s.frames[i].World(s.travels[i].Angular)
		before := it.Rotation
		it.Rotation = turned(before, turn)
		if it.hasMass && it.Kind == KindBox && (it.Size.X != it.Size.Y || it.Size.X != it.Size.Z) {
			it.Angular = precessed(it.Angular, moments(it.Size), &s.bodies[i].Axes, it.Rotation)
		}
	}
}

// turned is [linalg.Quaternion.Integrated], with a series for the usual small turn.
func turned(q linalg.Quat, turn linalg.Vec3) linalg.Quat {
	squared := turn.LengthSquared()
	if squared > 0.01 || q == (linalg.Quat{}) {
		return q.Integrated(turn, 1)
	}
	// The tangent of half the angle, which normalizing makes its sine.
	half := turn.Times(0.5 + float32(squared*(1.0/24+float32(squared*(1.0/240)))))
	return linalg.Quat(half.WithW(1)).Times(q).Normalized()
}

// precessed returns the angular velocity of a box that has turned from some axes
// to a new rotation. Its momentum keeps its direction and its energy its size, so
// it tumbles as it should and never spins up.
func precessed(angular, inertia linalg.Vec3, axes *linalg.Mat3, rotation linalg.Quat) linalg.Vec3 {
	before := collide.Into(axes, angular)
	momentum := before.TimesEach(inertia)
	now := rotation.Inverse().Rotated(axes.TimesVector(momentum))
	after := linalg.Vec3{X: now.X / inertia.X, Y: now.Y / inertia.Y, Z: now.Z / inertia.Z}
	if energy := after.Dot(now); energy > 1e-30 {
		return rotation.Rotated(after.Times(sqrt(before.Dot(momentum) / energy)))
	}
	return angular
}
