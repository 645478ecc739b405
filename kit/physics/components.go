package physics

import (
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/linalg"
)

// The codes of the errors of this package and those below it, for [errors.Is].
const (
	// CodeBadValue is a component or resource that cannot be simulated.
	CodeBadValue diagnostics.Code = "physics.bad_value"
	// CodeLimit is a refusal to go past a stated limit.
	CodeLimit diagnostics.Code = "physics.limit"
)

// Pose is where a shape is. The zero Rotation turns nothing.
type Pose struct {
	Position linalg.Vec3
	Rotation linalg.Quat
}

// At returns the pose at a point, not turned.
func At(x, y, z float32) Pose {
	return Pose{linalg.Vec3{X: x, Y: y, Z: z}, linalg.IdentityQuat[float32]()}
}

// Facing returns the pose turned so that its Y axis, which is the normal of a
// [Plane], points in a direction.
func (p Pose) Facing(x, y, z float32) Pose {
	p.Rotation = linalg.RotationBetween(linalg.Vec3{Y: 1}, linalg.Vec3{X: x, Y: y, Z: z})
	return p
}

// Kind is the form of a [Shape].
type Kind uint32

// The kinds of shape.
const (
	KindSphere Kind = iota + 1
	KindBox
	KindPlane
)

// Shape is the form and surface of an entity that has a [Pose].
type Shape struct {
	Kind Kind
	// Size is half the length of a box along each axis. A sphere's radius is X.
	Size linalg.Vec3
	// Friction is Coulomb's coefficient. A pair has the geometric mean of its two.
	Friction float32
	// Restitution, from 0 to 1, is the share of its speed that an impact gives
	// back. A pair has the higher of its two.
	Restitution float32
}

const defaultFriction = 0.5

// Sphere returns a ball with a friction of 0.5.
func Sphere(radius float32) Shape {
	return Shape{Kind: KindSphere, Size: linalg.Vec3{X: radius, Y: radius, Z: radius}, Friction: defaultFriction}
}

// Box returns a box that reaches so far from its centre, with a friction of 0.5.
func Box(halfX, halfY, halfZ float32) Shape {
	return Shape{Kind: KindBox, Size: linalg.Vec3{X: halfX, Y: halfY, Z: halfZ}, Friction: defaultFriction}
}

// Plane returns all the space below the pose's Y axis, with a friction of 0.5.
func Plane() Shape { return Shape{Kind: KindPlane, Friction: defaultFriction} }

// With returns the shape with another surface.
func (s Shape) With(friction, restitution float32) Shape {
	s.Friction, s.Restitution = friction, restitution
	return s
}

// Motion is the velocity of a shape, along and about the world's axes. Without
// a [Mass], the shape keeps that velocity whatever it meets.
type Motion struct{ Linear, Angular linalg.Vec3 }

// Mass makes a shape fall and be pushed. It is spread evenly through the shape.
type Mass float32

// Fixed is the bundle of a shape that stays where it is.
type Fixed struct {
	ecs.Bundle
	Pose
	Shape
}

// Body is the bundle of a rigid body.
type Body struct {
	ecs.Bundle
	Pose
	Shape
	Motion
	Mass
}

// Gravity is the resource by which everything falls. It may change at any time.
type Gravity struct{ linalg.Vec3 }

// Contact is the event of two shapes meeting or parting. The log is emptied at
// each step, so it holds those of the latest tick.
type Contact struct {
	// B has a mass. If both have, A has the lower index.
	A, B ecs.Entity
	// Point is where they meet, and Normal leads from A to B.
	Point, Normal linalg.Vec3
	// Speed is how fast they approached, and Impulse what B took in the tick.
	Speed, Impulse float32
	// Ended marks a parting, which has A and B alone. Either may be despawned.
	Ended bool
}
