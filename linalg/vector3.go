//nolint:unconvert // F(a*b) rounds the product, so that it cannot be fused.
package linalg

import "math"

// Vector3 is a vector of three floats, with no padding. Most code names it
// [Vec3] or [DVec3].
type Vector3[F Float] struct{ X, Y, Z F }

// Vec3 is a [Vector3] of float32.
type Vec3 = Vector3[float32]

// DVec3 is a [Vector3] of float64.
type DVec3 = Vector3[float64]

// Convert3 returns v in another precision, as in Convert3[float32](v).
func Convert3[To, From Float](v Vector3[From]) Vector3[To] {
	return Vector3[To]{To(v.X), To(v.Y), To(v.Z)}
}

// Plus returns v + w.
func (v Vector3[F]) Plus(w Vector3[F]) Vector3[F] {
	return Vector3[F]{v.X + w.X, v.Y + w.Y, v.Z + w.Z}
}

// Minus returns v - w.
func (v Vector3[F]) Minus(w Vector3[F]) Vector3[F] {
	return Vector3[F]{v.X - w.X, v.Y - w.Y, v.Z - w.Z}
}

// Times returns v * scale.
func (v Vector3[F]) Times(scale F) Vector3[F] {
	return Vector3[F]{F(v.X * scale), F(v.Y * scale), F(v.Z * scale)}
}

// Over returns v / divisor.
func (v Vector3[F]) Over(divisor F) Vector3[F] {
	return Vector3[F]{F(v.X / divisor), F(v.Y / divisor), F(v.Z / divisor)}
}

// PlusScaled returns v + w*scale.
func (v Vector3[F]) PlusScaled(w Vector3[F], scale F) Vector3[F] {
	return Vector3[F]{v.X + F(w.X*scale), v.Y + F(w.Y*scale), v.Z + F(w.Z*scale)}
}

// Negated returns -v.
func (v Vector3[F]) Negated() Vector3[F] {
	return Vector3[F]{-v.X, -v.Y, -v.Z}
}

// Dot returns the dot product of v and w, summed from X to Z.
func (v Vector3[F]) Dot(w Vector3[F]) F {
	return F(v.X*w.X) + F(v.Y*w.Y) + F(v.Z*w.Z)
}

// Cross returns the right-handed cross product of v and w.
func (v Vector3[F]) Cross(w Vector3[F]) Vector3[F] {
	return Vector3[F]{
		F(v.Y*w.Z) - F(v.Z*w.Y),
		F(v.Z*w.X) - F(v.X*w.Z),
		F(v.X*w.Y) - F(v.Y*w.X),
	}
}

// LengthSquared returns v.Dot(v).
func (v Vector3[F]) LengthSquared() F {
	return F(v.X*v.X) + F(v.Y*v.Y) + F(v.Z*v.Z)
}

// Length returns the square root of v.LengthSquared().
func (v Vector3[F]) Length() F {
	return F(math.Sqrt(float64(v.LengthSquared())))
}

// Normalized returns v scaled to length 1, or zero if its Length is zero.
func (v Vector3[F]) Normalized() Vector3[F] {
	length := v.Length()
	if length == 0 {
		return Vector3[F]{}
	}
	return v.Over(length)
}

// TimesEach returns the product of v and w, element by element.
func (v Vector3[F]) TimesEach(w Vector3[F]) Vector3[F] {
	return Vector3[F]{F(v.X * w.X), F(v.Y * w.Y), F(v.Z * w.Z)}
}

// Min returns the lower of v and w, element by element.
func (v Vector3[F]) Min(w Vector3[F]) Vector3[F] {
	return Vector3[F]{min(v.X, w.X), min(v.Y, w.Y), min(v.Z, w.Z)}
}

// Max returns the higher of v and w, element by element.
func (v Vector3[F]) Max(w Vector3[F]) Vector3[F] {
	return Vector3[F]{max(v.X, w.X), max(v.Y, w.Y), max(v.Z, w.Z)}
}

// Abs returns v with no negative element.
func (v Vector3[F]) Abs() Vector3[F] {
	return Vector3[F]{abs(v.X), abs(v.Y), abs(v.Z)}
}

// Lerp returns the point a fraction t of the way from v to w.
func (v Vector3[F]) Lerp(w Vector3[F], t F) Vector3[F] {
	return v.PlusScaled(w.Minus(v), t)
}

// Distance returns the length of v - w.
func (v Vector3[F]) Distance(w Vector3[F]) F {
	return v.Minus(w).Length()
}

// Finite reports whether no element is infinite or NaN.
func (v Vector3[F]) Finite() bool {
	return finite(v.X) && finite(v.Y) && finite(v.Z)
}

// WithW returns v with one more element.
func (v Vector3[F]) WithW(w F) Vector4[F] {
	return Vector4[F]{v.X, v.Y, v.Z, w}
}

// XY returns v without its last element.
func (v Vector3[F]) XY() Vector2[F] {
	return Vector2[F]{v.X, v.Y}
}

// Perpendicular returns a unit vector at right angles to v, or zero if v is zero.
func (v Vector3[F]) Perpendicular() Vector3[F] {
	if abs(v.X) > abs(v.Z) {
		return Vector3[F]{-v.Y, v.X, 0}.Normalized()
	}
	return Vector3[F]{0, -v.Z, v.Y}.Normalized()
}

// Add sets v to v + w.
func (v *Vector3[F]) Add(w Vector3[F]) {
	v.X += w.X
	v.Y += w.Y
	v.Z += w.Z
}

// Sub sets v to v - w.
func (v *Vector3[F]) Sub(w Vector3[F]) {
	v.X -= w.X
	v.Y -= w.Y
	v.Z -= w.Z
}

// Scale sets v to v * scale.
func (v *Vector3[F]) Scale(scale F) {
	v.X = F(v.X * scale)
	v.Y = F(v.Y * scale)
	v.Z = F(v.Z * scale)
}

// AddScaled sets v to v + w*scale.
func (v *Vector3[F]) AddScaled(w Vector3[F], scale F) {
	v.X += F(w.X * scale)
	v.Y += F(w.Y * scale)
	v.Z += F(w.Z * scale)
}

// Normalize sets v to v.Normalized().
func (v *Vector3[F]) Normalize() {
	*v = v.Normalized()
}
