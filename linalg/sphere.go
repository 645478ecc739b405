//nolint:unconvert // F(a*b) rounds the product, so that it cannot be fused.
package linalg

// SphereOf is a solid ball, with a radius that is not negative. Most code names
// it [Sphere] or [DSphere].
type SphereOf[F Float] struct {
	Center Vector3[F]
	Radius F
}

// Sphere is a [SphereOf] float32.
type Sphere = SphereOf[float32]

// DSphere is a [SphereOf] float64.
type DSphere = SphereOf[float64]

// Contains reports whether a point is in s or on its surface.
func (s SphereOf[F]) Contains(point Vector3[F]) bool {
	return point.Minus(s.Center).LengthSquared() <= F(s.Radius*s.Radius)
}

// Closest returns the point of s nearest to the given one: itself, if it is inside.
func (s SphereOf[F]) Closest(point Vector3[F]) Vector3[F] {
	if s.Contains(point) {
		return point
	}
	return s.Center.PlusScaled(point.Minus(s.Center).Normalized(), s.Radius)
}

// Bounds returns the least box around s.
func (s SphereOf[F]) Bounds() AABBOf[F] { return AABBOf[F]{s.Center, s.Center}.Padded(s.Radius) }

// Transformed returns a sphere around s as the affine transform m moves it. It
// is the least one unless m shears.
func (s SphereOf[F]) Transformed(m Matrix4[F]) SphereOf[F] {
	// No eigenvalue of a matrix exceeds its largest sum of sizes along a row.
	x, y, z := m[0].XYZ(), m[1].XYZ(), m[2].XYZ()
	xy, yz, zx := abs(x.Dot(y)), abs(y.Dot(z)), abs(z.Dot(x))
	stretch := sqrt(max(x.Dot(x)+xy+zx, y.Dot(y)+xy+yz, z.Dot(z)+yz+zx))
	return SphereOf[F]{m.transformPoint(s.Center), F(s.Radius * stretch)}
}

// IntersectsSphere reports whether s and t overlap or touch.
func (s SphereOf[F]) IntersectsSphere(t SphereOf[F]) bool {
	return SphereOf[F]{s.Center, s.Radius + t.Radius}.Contains(t.Center)
}

// IntersectsAABB reports whether s and b overlap or touch.
func (s SphereOf[F]) IntersectsAABB(b AABBOf[F]) bool {
	return !b.Empty() && s.Contains(b.Closest(s.Center))
}
