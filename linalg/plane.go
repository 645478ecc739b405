package linalg

// PlaneOf is the plane of the points p where Normal.Dot(p) + Offset is zero.
// Normal has length 1, and points to the front. Most code names it [Plane] or
// [DPlane].
type PlaneOf[F Float] struct {
	Normal Vector3[F]
	Offset F
}

// Plane is a [PlaneOf] float32.
type Plane = PlaneOf[float32]

// DPlane is a [PlaneOf] float64.
type DPlane = PlaneOf[float64]

// PlaneAt returns the plane through a point, with a normal of any length. A zero
// normal gives the zero plane, which every point is on and no ray hits.
func PlaneAt[F Float](point, normal Vector3[F]) PlaneOf[F] {
	normal.Normalize()
	return PlaneOf[F]{normal, -normal.Dot(point)}
}

// PlaneThrough returns the plane through three points, which run anticlockwise
// as seen from its front. Points in a line give the zero plane.
func PlaneThrough[F Float](a, b, c Vector3[F]) PlaneOf[F] {
	return PlaneAt(a, b.Minus(a).Cross(c.Minus(a)))
}

// Distance returns how far a point is in front of p, negative if it is behind.
func (p PlaneOf[F]) Distance(point Vector3[F]) F { return p.Normal.Dot(point) + p.Offset }

// Closest returns the point of p nearest to the given one.
func (p PlaneOf[F]) Closest(point Vector3[F]) Vector3[F] {
	return point.PlusScaled(p.Normal, -p.Distance(point))
}

// IntersectsSphere reports whether p cuts or touches s.
func (p PlaneOf[F]) IntersectsSphere(s SphereOf[F]) bool {
	return abs(p.Distance(s.Center)) <= s.Radius
}

// IntersectsAABB reports whether p cuts or touches b.
func (p PlaneOf[F]) IntersectsAABB(b AABBOf[F]) bool {
	return !b.Empty() && p.Distance(b.Support(p.Normal)) >= 0 && p.Distance(b.Support(p.Normal.Negated())) <= 0
}

// IntersectPlane returns the line that p and q share, as a ray with a direction
// of length 1. It returns false if they are parallel.
func (p PlaneOf[F]) IntersectPlane(q PlaneOf[F]) (line RayOf[F], ok bool) {
	along := p.Normal.Cross(q.Normal)
	square := along.LengthSquared()
	if square == 0 {
		return RayOf[F]{}, false
	}
	origin := p.Normal.Times(q.Offset).PlusScaled(q.Normal, -p.Offset).Cross(along).Over(square)
	return RayOf[F]{origin, along.Normalized()}, true
}
