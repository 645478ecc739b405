// Package solid is the rigid shapes as cloth, particles and fluid meet them: as
// surfaces that push points and are not pushed back.
package solid

import (
	"iter"
	"math"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/physics"
	"github.com/atoll/atoll/kit/physics/internal/collide"
	"github.com/atoll/atoll/kit/spatial"
	"github.com/atoll/atoll/linalg"
)

// Solid is a shape where the rigid step has left it.
type Solid struct {
	collide.Box
	Linear, Angular linalg.Vec3
	Kind            physics.Kind
	Friction        float32
	// Reach is the radius of a sphere around it, all through the last tick.
	Reach float32
}

// Columns is the components that a Solid is made of.
type Columns struct {
	Poses   ecs.Read[physics.Pose]
	Shapes  ecs.Read[physics.Shape]
	Motions ecs.ReadOptional[physics.Motion]
}

// Solid returns that of a row, after a tick of so many seconds.
func (c *Columns) Solid(i int, step float32) Solid {
	pose, shape := &c.Poses[i], &c.Shapes[i]
	s := Solid{
		Box:  collide.Box{Centre: pose.Position, Size: shape.Size, Axes: pose.Rotation.Normalized().Matrix()},
		Kind: shape.Kind, Friction: shape.Friction, Reach: shape.Size.X,
	}
	if c.Motions != nil {
		s.Linear, s.Angular = c.Motions[i].Linear, c.Motions[i].Angular
	}
	switch s.Kind {
	case physics.KindBox:
		s.Reach = s.Size.Length()
	case physics.KindPlane:
		s.Reach = 1e18
	case physics.KindSphere:
	}
	s.Reach += float32(s.Linear.Length() * step)
	return s
}

// Touch is a surface near a point.
type Touch struct {
	// Distance is negative inside the solid, and Normal leads out.
	Distance         float32
	Normal, Velocity linalg.Vec3
	Friction         float32
}

// Slide returns what friction leaves of a point's velocity relative to the
// surface, once the surface has pushed it by so much. Both may be displacements.
func (t *Touch) Slide(relative linalg.Vec3, pushed float32) linalg.Vec3 {
	slip := relative.PlusScaled(t.Normal, -relative.Dot(t.Normal))
	return relative.PlusScaled(slip, -min(t.Friction*pushed/max(slip.Length(), 1e-20), 1))
}

// Rebound returns a point's velocity after it has hit the surface.
func (t *Touch) Rebound(velocity linalg.Vec3, restitution float32) linalg.Vec3 {
	relative := velocity.Minus(t.Velocity)
	pushed := float32(-relative.Dot(t.Normal) * (1 + restitution))
	if pushed <= 0 {
		return velocity
	}
	return t.Slide(relative.PlusScaled(t.Normal, pushed), pushed).Plus(t.Velocity)
}

// Touch tests a point against the solid as it was so many seconds ago. Its turn
// in that time is left out.
func (s *Solid) Touch(point linalg.Vec3, reach, ago float32, t *Touch) (near bool) {
	point.AddScaled(s.Linear, ago)
	arm := point.Minus(s.Centre)
	switch s.Kind {
	case physics.KindPlane:
		t.Distance, t.Normal = arm.Dot(s.Axes[1]), s.Axes[1]
	case physics.KindSphere:
		length := arm.Length()
		if t.Distance, t.Normal = length-s.Size.X, (linalg.Vec3{Y: 1}); length > 1e-12 {
			t.Normal = arm.Times(1 / length)
		}
	case physics.KindBox:
		if t.Distance, t.Normal, near = s.Distance(point, reach); !near {
			return false
		}
	}
	if !(t.Distance < reach) {
		return false
	}
	t.Velocity, t.Friction = s.Linear.Plus(s.Angular.Cross(arm)), s.Friction
	return true
}

// few is the number of solids up to which a list is faster than a grid.
const few = 24

// Set is all solids of a world. Any number of goroutines may query it between
// two updates.
type Set struct {
	// Gravity is that of the world.
	Gravity linalg.Vec3

	query        *ecs.Query[Columns]
	large, small []Solid
	centres      []linalg.Vec3
	grid         spatial.Grid[float32]
	reach        float32 // the longest of the small
}

// Require returns an error unless a world has rigid bodies.
func Require(w *ecs.World) error {
	if _, ok := ecs.GetResource[physics.Gravity](w); !ok {
		return diagnostics.Error(ecs.CodeMisuse, "the world has no gravity; call physics.Add first")
	}
	return nil
}

// Open ties the set to a world.
func (s *Set) Open(w *ecs.World) (err error) {
	if err := Require(w); err != nil {
		return err
	}
	// A GPU backend keeps solids as components, and its snapshots load here too.
	if err := ecs.Declare(w, ecs.Component[Solid]{}); err != nil {
		return err
	}
	s.query, err = ecs.NewQuery[Columns](w)
	return err
}

// Update reads the shapes as they are now.
func (s *Set) Update(w *ecs.World, step float32) error {
	gravity, _ := ecs.GetResource[physics.Gravity](w)
	s.Gravity, s.large, s.small, s.centres, s.reach = gravity.Vec3, s.large[:0], s.small[:0], s.centres[:0], 0
	var total, count float32
	for _, q := range s.query.Spans() {
		for i := range q.Poses {
			one := q.Solid(i, step)
			if s.large = append(s.large, one); one.Kind != physics.KindPlane {
				total, count = total+one.Reach, count+1
			}
		}
	}
	if count <= few {
		return nil
	}
	all := s.large
	s.large = s.large[:0]
	for _, one := range all {
		if one.Reach > 3*total/count {
			s.large = append(s.large, one)
		} else {
			s.small, s.centres, s.reach = append(s.small, one), append(s.centres, one.Centre), max(s.reach, one.Reach)
		}
	}
	if err := s.grid.Configure(spatial.Config[float32]{Cell: s.reach}); err != nil {
		return err
	}
	return s.grid.Build(w.Team(), s.centres)
}

// Near yields the solids that may be within reach of a point, in a fixed order.
func (s *Set) Near(point linalg.Vec3, reach float32) iter.Seq[*Solid] {
	return func(yield func(*Solid) bool) { s.near(point, reach, yield) }
}

func (s *Set) near(point linalg.Vec3, reach float32, yield func(*Solid) bool) {
	for i := range s.large {
		if one := &s.large[i]; one.reaches(point, reach) && !yield(one) {
			return
		}
	}
	if len(s.small) == 0 {
		return
	}
	for hit := range s.grid.Within(point, reach+s.reach) {
		if one := &s.small[hit.Index]; one.reaches(point, reach) && !yield(one) {
			return
		}
	}
}

func (s *Solid) reaches(point linalg.Vec3, reach float32) bool {
	return point.Minus(s.Centre).LengthSquared() < (s.Reach+reach)*(s.Reach+reach)
}

// Bounded reports whether a vector is finite, and short enough to square.
func Bounded(v linalg.Vec3) bool { return v.LengthSquared() <= 1e18 }

// Amount reports whether a number is from 0 to 1e9.
func Amount(x float32) bool { return x >= 0 && x <= 1e9 }

// Sqrt is math.Sqrt for a float32.
func Sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// BadValue returns the error for an entity that cannot be simulated.
func BadValue(e ecs.Entity, fault string) error {
	return diagnostics.Error(physics.CodeBadValue, "entity $entity$ $fault$", diagnostics.With("entity", e), diagnostics.With("fault", fault))
}
