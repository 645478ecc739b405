package ai

import (
	"iter"
	"math"

	"github.com/atoll/atoll/kit/spatial"
	"github.com/atoll/atoll/linalg"
)

// Senses says what an agent notices. Any goroutine may use them.
type Senses struct {
	// Hearing is how far it notices things in any direction and through anything, as by ear.
	Hearing float32
	// Sight is how far it sees things that are in its field of view and not hidden.
	Sight float32
	// FieldOfView is the whole angle of the cone that it sees, in radians. Zero means all round.
	FieldOfView float32
}

// A Cover reports whether something stands between two points. [Terrain.Hides]
// and [Obstacles.Hides] are two, and a function that calls both is another. A
// nil Cover hides nothing.
type Cover func(from, to linalg.Vec3) bool

// Notices reports whether an agent at eye notices a target. facing may have any
// length; with zero, the agent looks all round.
func (s Senses) Notices(eye, facing, target linalg.Vec3, cover Cover) bool {
	v, offset := s.view(eye, facing), target.Minus(eye)
	return v.holds(offset, offset.LengthSquared(), cover)
}

// Scan yields the points of a grid that [Senses.Notices] would, in the order of
// [spatial.Grid.Within], and with the agent itself if it is one. In periodic
// space, cover is asked about a point's nearest image.
func (s Senses) Scan(grid *spatial.Grid[float32], eye, facing linalg.Vec3, cover Cover) iter.Seq[spatial.Hit[float32]] {
	return func(yield func(spatial.Hit[float32]) bool) { s.scan(grid, eye, facing, cover, yield) }
}

func (s Senses) scan(grid *spatial.Grid[float32], eye, facing linalg.Vec3, cover Cover, yield func(spatial.Hit[float32]) bool) {
	v := s.view(eye, facing)
	for hit := range grid.Within(eye, max(s.Hearing, s.Sight)) {
		if v.holds(hit.Offset, hit.DistanceSquared, cover) && !yield(hit) {
			return
		}
	}
}

// A view is senses at one place, with what all targets share worked out.
type view struct {
	eye, forward               linalg.Vec3
	rangeSquared, sightSquared float32
	// edge is the cosine of half the field of view, times its own size. That keeps
	// its order, and spares each target a square root.
	edge float32
}

func (s Senses) view(eye, facing linalg.Vec3) view {
	reach, sight := max(s.Hearing, 0), max(s.Sight, 0)
	v := view{eye, facing.Normalized(), reach * reach, sight * sight, -2}
	if s.FieldOfView > 0 && s.FieldOfView < 2*math.Pi && v.forward != (linalg.Vec3{}) {
		v.edge = signedSquare(linalg.Cos(s.FieldOfView / 2))
	}
	return v
}

func (v *view) holds(offset linalg.Vec3, square float32, cover Cover) bool {
	return square <= v.rangeSquared ||
		square <= v.sightSquared && signedSquare(offset.Dot(v.forward)) >= v.edge*square &&
			(cover == nil || !cover(v.eye, v.eye.Plus(offset)))
}

func signedSquare(x float32) float32 { return x * float32(math.Abs(float64(x))) }

// Obstacles are solids that block sight. Each query tests them all, so for many,
// write a [Cover] on [spatial.Grid.Cast].
type Obstacles struct {
	Spheres []linalg.Sphere
	Boxes   []linalg.AABB
}

// Hides reports whether the line between two points touches an obstacle.
func (o *Obstacles) Hides(from, to linalg.Vec3) bool {
	line := linalg.Ray{Origin: from, Direction: to.Minus(from)}
	for _, sphere := range o.Spheres {
		if t, hit := line.IntersectSphere(sphere); hit && t <= 1 {
			return true
		}
	}
	for _, box := range o.Boxes {
		if t, hit := line.IntersectAABB(box); hit && t <= 1 {
			return true
		}
	}
	return false
}
