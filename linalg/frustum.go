package linalg

// FrustumOf is what a camera sees: the space in front of six planes, which are
// left, right, bottom, top, depth 0 and depth 1. Most code names it [Frustum] or
// [DFrustum].
type FrustumOf[F Float] [6]PlaneOf[F]

// Frustum is a [FrustumOf] float32.
type Frustum = FrustumOf[float32]

// DFrustum is a [FrustumOf] float64.
type DFrustum = FrustumOf[float64]

// Frustum returns the space that m takes into WebGPU's clip volume. For a
// projection times a view matrix, that is in world space. A plane at infinity
// becomes the zero plane, which excludes nothing.
func (m Matrix4[F]) Frustum() FrustumOf[F] {
	rows := m.Transposed()
	x, y, z, w := rows[0], rows[1], rows[2], rows[3]
	var f FrustumOf[F]
	for i, side := range [...]Vector4[F]{w.Plus(x), w.Minus(x), w.Plus(y), w.Minus(y), z, w.Minus(z)} {
		if length := side.XYZ().Length(); length != 0 {
			f[i] = PlaneOf[F]{side.XYZ().Over(length), side.W / length}
		}
	}
	return f
}

// Contains reports whether a point is in f or on its surface.
func (f *FrustumOf[F]) Contains(point Vector3[F]) bool {
	return f.IntersectsSphere(SphereOf[F]{Center: point})
}

// IntersectsSphere reports whether s may be seen. It is false only if s is wholly
// behind one plane, so it can be true for a sphere just outside an edge.
func (f *FrustumOf[F]) IntersectsSphere(s SphereOf[F]) bool {
	for i := range f {
		if f[i].Distance(s.Center) < -s.Radius {
			return false
		}
	}
	return s.Center.Finite()
}

// IntersectsAABB reports whether b may be seen. It is false only if b is empty or
// wholly behind one plane, so it can be true for a box just outside an edge.
func (f *FrustumOf[F]) IntersectsAABB(b AABBOf[F]) bool {
	for i := range f {
		if f[i].Distance(b.Support(f[i].Normal)) < 0 {
			return false
		}
	}
	return !b.Empty()
}
