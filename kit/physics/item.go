package physics

import (
	"fmt"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/linalg"
)

// Sizes, masses and other values lie within these, so that no square or inverse
// of them overflows.
const (
	smallest = 1e-6
	largest  = 1e9
)

func positive(x float32) bool { return x >= smallest && x <= largest }

func bounded(v linalg.Vec3) bool { return v.LengthSquared() <= largest*largest }

// item is the components of one shape.
type item struct {
	Pose
	Shape
	Motion
	entity  ecs.Entity
	mass    float32
	hasMass bool
}

// fault says what is wrong with an item, if anything.
func (it *item) fault() string {
	switch size := it.Size; {
	case it.Kind < KindSphere || it.Kind > KindPlane:
		return fmt.Sprintf("has a shape of kind %d; make it with Sphere, Box or Plane", it.Kind)
	case it.Kind == KindSphere && !positive(size.X):
		return fmt.Sprintf("has the radius %v, which must be from 1e-6 to 1e9", size.X)
	case it.Kind == KindBox && (!positive(size.X) || !positive(size.Y) || !positive(size.Z)):
		return fmt.Sprintf("has the size %v, which must be from 1e-6 to 1e9 on each axis", size)
	case !(it.Friction >= 0 && it.Friction <= largest):
		return fmt.Sprintf("has the friction %v, which must be from 0 to 1e9", it.Friction)
	case !(it.Restitution >= 0 && it.Restitution <= 1):
		return fmt.Sprintf("has the restitution %v, which must be from 0 to 1", it.Restitution)
	case !bounded(it.Position) || !(it.Rotation.Dot(it.Rotation) <= largest):
		return fmt.Sprintf("has the pose %v, which must be finite and within 1e9", it.Pose)
	case !bounded(it.Linear) || !bounded(it.Angular):
		return fmt.Sprintf("has the motion %v, which must be finite and within 1e9", it.Motion)
	case it.hasMass && it.Kind == KindPlane:
		return "is a plane with a mass; spawn it as a Fixed"
	case it.hasMass && !positive(it.mass):
		return fmt.Sprintf("has the mass %v, which must be from 1e-6 to 1e9; a shape that stays in place is a Fixed", it.mass)
	}
	return ""
}

func badValue(e ecs.Entity, fault string) error {
	return diagnostics.Error(CodeBadValue, "entity $entity$ $fault$", diagnostics.With("entity", e), diagnostics.With("fault", fault))
}
