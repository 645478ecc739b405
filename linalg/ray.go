//nolint:unconvert // F(a*b) rounds the product, so that it cannot be fused.
package linalg

import "math"

// RayOf is the points Origin + t*Direction, for t from 0 up. Most code names it
// [Ray] or [DRay].
//
// Its Intersect methods return the least t at which it meets a shape, or 0 and
// false. That t is a distance if Direction has length 1. A ray that starts in a
// solid meets it at 0, and one with no direction meets nothing else.
type RayOf[F Float] struct{ Origin, Direction Vector3[F] }

// Ray is a [RayOf] float32.
type Ray = RayOf[float32]

// DRay is a [RayOf] float64.
type DRay = RayOf[float64]

// At returns the point of r at t.
func (r RayOf[F]) At(t F) Vector3[F] { return r.Origin.PlusScaled(r.Direction, t) }

// Transformed returns r as the affine transform m moves it. Each point keeps its t.
func (r RayOf[F]) Transformed(m Matrix4[F]) RayOf[F] {
	return RayOf[F]{m.transformPoint(r.Origin), m.TransformDirection(r.Direction)}
}

// IntersectPlane returns where r meets p, from either side. A parallel ray misses.
func (r RayOf[F]) IntersectPlane(p PlaneOf[F]) (t F, hit bool) {
	return ahead(-p.Distance(r.Origin) / p.Normal.Dot(r.Direction))
}

// IntersectSphere returns where r enters s.
func (r RayOf[F]) IntersectSphere(s SphereOf[F]) (t F, hit bool) {
	if s.Contains(r.Origin) {
		return 0, true
	}
	// From the ray's nearest point, which stays accurate for a small, far sphere.
	toCenter, square := s.Center.Minus(r.Origin), r.Direction.LengthSquared()
	middle := toCenter.Dot(r.Direction) / square
	spare := F(s.Radius*s.Radius) - toCenter.PlusScaled(r.Direction, -middle).LengthSquared()
	if middle > 0 && spare >= 0 {
		return ahead(max(middle-sqrt(spare/square), 0))
	}
	return 0, false
}

// IntersectAABB returns where r enters b.
func (r RayOf[F]) IntersectAABB(b AABBOf[F]) (t F, hit bool) {
	enterX, leaveX := slab(b.Min.X-r.Origin.X, b.Max.X-r.Origin.X, r.Direction.X)
	enterY, leaveY := slab(b.Min.Y-r.Origin.Y, b.Max.Y-r.Origin.Y, r.Direction.Y)
	enterZ, leaveZ := slab(b.Min.Z-r.Origin.Z, b.Max.Z-r.Origin.Z, r.Direction.Z)
	if t = max(0, enterX, enterY, enterZ); t <= min(leaveX, leaveY, leaveZ) && !b.Empty() {
		return ahead(t)
	}
	return 0, false
}

// slab returns the span of t for which t*speed is from low to high.
func slab[F Float](low, high, speed F) (enter, leave F) {
	switch {
	case speed < 0:
		return high / speed, low / speed
	case speed != 0:
		return low / speed, high / speed
	case low <= 0 && high >= 0:
		return 0, F(math.Inf(1))
	}
	return 0, -1
}

// IntersectTriangle returns where r meets a triangle, from either side. A
// parallel ray misses, and a triangle with no area is never hit.
func (r RayOf[F]) IntersectTriangle(a, b, c Vector3[F]) (t F, hit bool) {
	// The ray passes all three edges on one side. Two triangles get the same
	// figure for an edge that they share, so no ray slips between them.
	normal := b.Minus(a).Cross(c.Minus(a))
	a, b, c = a.Minus(r.Origin), b.Minus(r.Origin), c.Minus(r.Origin)
	u, v, w := a.Cross(b).Dot(r.Direction), b.Cross(c).Dot(r.Direction), c.Cross(a).Dot(r.Direction)
	if min(u, v, w) < 0 && max(u, v, w) > 0 {
		return 0, false
	}
	return ahead(normal.Dot(a) / normal.Dot(r.Direction))
}

func ahead[F Float](t F) (F, bool) {
	if t >= 0 && finite(t) {
		return abs(t), true // never -0
	}
	return 0, false
}
