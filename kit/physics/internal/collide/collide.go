// Package collide finds where two spheres, boxes or planes touch.
//
// Each test fills an empty [Manifold] with the points at which the gap between
// its shapes is at most a margin. Any goroutine may call them.
package collide

import (
	"math"

	"github.com/atoll/atoll/linalg"
)

// MaxPoints is the most points of a manifold.
const MaxPoints = 4

// Box is a placed shape. A sphere's radius is Size.X, and a plane's normal Axes[1].
type Box struct {
	Centre, Size linalg.Vec3
	Axes         linalg.Mat3
}

// Manifold is where a first shape touches a second.
type Manifold struct {
	Count  int32
	Normal linalg.Vec3            // from the first to the second
	Arms   [MaxPoints]linalg.Vec3 // from the centre of the second to each point
	Gaps   [MaxPoints]float32     // negative where they overlap
}

// Into returns the products of v with each axis.
func Into(axes *linalg.Mat3, v linalg.Vec3) linalg.Vec3 {
	return linalg.Vec3{X: dot(&axes[0], v), Y: dot(&axes[1], v), Z: dot(&axes[2], v)}
}

func dot(a *linalg.Vec3, b linalg.Vec3) float32 {
	return float32(a.X*b.X) + float32(a.Y*b.Y) + float32(a.Z*b.Z)
}

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// signed returns size, which is positive, with the sign of x.
func signed(size, x float32) float32 {
	return math.Float32frombits(math.Float32bits(size) | math.Float32bits(x)&(1<<31))
}

func (m *Manifold) one(normal, arm linalg.Vec3, gap, margin float32) {
	if gap <= margin {
		m.Count, m.Normal, m.Arms[0], m.Gaps[0] = 1, normal, arm, gap
	}
}

// Spheres tests two spheres.
func (m *Manifold) Spheres(a, b *Box, margin float32) {
	between := b.Centre.Minus(a.Centre)
	normal, distance := linalg.Vec3{Y: 1}, between.Length()
	if distance > 1e-12 {
		normal = between.Times(1 / distance)
	}
	m.one(normal, normal.Times(-b.Size.X), distance-a.Size.X-b.Size.X, margin)
}

// PlaneSphere tests a plane and a sphere.
func (m *Manifold) PlaneSphere(a, b *Box, margin float32) {
	m.one(a.Axes[1], a.Axes[1].Times(-b.Size.X), b.Centre.Minus(a.Centre).Dot(a.Axes[1])-b.Size.X, margin)
}

// BoxSphere tests a box and a sphere.
func (m *Manifold) BoxSphere(a, b *Box, margin float32) {
	if distance, normal, near := a.Distance(b.Centre, b.Size.X+margin); near {
		m.one(normal, normal.Times(-b.Size.X), distance-b.Size.X, margin)
	}
}

// SphereBox tests a sphere and a box.
func (m *Manifold) SphereBox(a, b *Box, margin float32) {
	if distance, normal, near := b.Distance(a.Centre, a.Size.X+margin); near {
		m.one(normal.Negated(), a.Centre.Minus(b.Centre).PlusScaled(normal, -a.Size.X), distance-a.Size.X, margin)
	}
}

// Distance returns how far a point is outside the box, and the way out, unless
// that is more than reach.
func (b *Box) Distance(point linalg.Vec3, reach float32) (distance float32, normal linalg.Vec3, near bool) {
	p := Into(&b.Axes, point.Minus(b.Centre))
	over := linalg.Vec3{X: abs(p.X), Y: abs(p.Y), Z: abs(p.Z)}.Minus(b.Size)
	// x+|x| is twice x or zero, with no branch to mispredict.
	out := linalg.Vec3{X: over.X + abs(over.X), Y: over.Y + abs(over.Y), Z: over.Z + abs(over.Z)}.Times(0.5)
	switch squared := out.LengthSquared(); {
	case squared > reach*reach:
		return 0, normal, false
	case squared > 1e-24:
		distance = float32(math.Sqrt(float64(squared)))
		normal = b.Axes[0].Times(signed(out.X, p.X)).PlusScaled(b.Axes[1], signed(out.Y, p.Y)).PlusScaled(b.Axes[2], signed(out.Z, p.Z))
		return distance, normal.Times(1 / distance), true
	case over.Y >= over.X && over.Y >= over.Z:
		return over.Y, b.Axes[1].Times(signed(1, p.Y)), true
	case over.X >= over.Z:
		return over.X, b.Axes[0].Times(signed(1, p.X)), true
	default:
		return over.Z, b.Axes[2].Times(signed(1, p.Z)), true
	}
}

// PlaneBox tests a plane and a box, by the face of the box that looks down most.
func (m *Manifold) PlaneBox(a, b *Box, margin float32) {
	m.Normal = a.Axes[1]
	height := b.Centre.Minus(a.Centre).Dot(m.Normal)
	centre, u, v := b.faceAgainst(m.Normal)
	for _, arm := range [...]linalg.Vec3{centre.Plus(u).Plus(v), centre.Minus(u).Minus(v), centre.Plus(u).Minus(v), centre.Minus(u).Plus(v)} {
		if gap := height + arm.Dot(m.Normal); gap <= margin {
			m.Arms[m.Count], m.Gaps[m.Count] = arm, gap
			m.Count++
		}
	}
}

// faceAgainst returns the face that is most opposed to a direction: the way to
// its centre from that of the box, and from there to two of its edges.
func (b *Box) faceAgainst(direction linalg.Vec3) (centre, u, v linalg.Vec3) {
	d := Into(&b.Axes, direction)
	x, y, z := b.Axes[0].Times(b.Size.X), b.Axes[1].Times(b.Size.Y), b.Axes[2].Times(b.Size.Z)
	switch {
	case abs(d.X) >= abs(d.Y) && abs(d.X) >= abs(d.Z):
		return x.Times(-signed(1, d.X)), y, z
	case abs(d.Y) >= abs(d.Z):
		return y.Times(-signed(1, d.Y)), z, x
	default:
		return z.Times(-signed(1, d.Z)), x, y
	}
}
