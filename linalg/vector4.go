//nolint:unconvert // F(a*b) rounds the product, so that it cannot be fused.
package linalg

import "math"

// Vector4 is a vector of four floats, with no padding. Most code names it
// [Vec4] or [DVec4].
type Vector4[F Float] struct{ X, Y, Z, W F }

// Vec4 is a [Vector4] of float32.
type Vec4 = Vector4[float32]

// DVec4 is a [Vector4] of float64.
type DVec4 = Vector4[float64]

// Convert4 returns v in another precision, as in Convert4[float32](v).
func Convert4[To, From Float](v Vector4[From]) Vector4[To] {
	return Vector4[To]{To(v.X), To(v.Y), To(v.Z), To(v.W)}
}

// Plus returns v + w.
func (v Vector4[F]) Plus(w Vector4[F]) Vector4[F] {
	return Vector4[F]{v.X + w.X, v.Y + w.Y, v.Z + w.Z, v.W + w.W}
}

// Minus returns v - w.
func (v Vector4[F]) Minus(w Vector4[F]) Vector4[F] {
	return Vector4[F]{v.X - w.X, v.Y - w.Y, v.Z - w.Z, v.W - w.W}
}

// Times returns v * scale.
func (v Vector4[F]) Times(scale F) Vector4[F] {
	return Vector4[F]{F(v.X * scale), F(v.Y * scale), F(v.Z * scale), F(v.W * scale)}
}

// Over returns v / divisor.
func (v Vector4[F]) Over(divisor F) Vector4[F] {
	return Vector4[F]{F(v.X / divisor), F(v.Y / divisor), F(v.Z / divisor), F(v.W / divisor)}
}

// PlusScaled returns v + w*scale.
func (v Vector4[F]) PlusScaled(w Vector4[F], scale F) Vector4[F] {
	return Vector4[F]{v.X + F(w.X*scale), v.Y + F(w.Y*scale), v.Z + F(w.Z*scale), v.W + F(w.W*scale)}
}

// Negated returns -v.
func (v Vector4[F]) Negated() Vector4[F] {
	return Vector4[F]{-v.X, -v.Y, -v.Z, -v.W}
}

// Dot returns the dot product of v and w, summed from X to W.
func (v Vector4[F]) Dot(w Vector4[F]) F {
	return F(v.X*w.X) + F(v.Y*w.Y) + F(v.Z*w.Z) + F(v.W*w.W)
}

// LengthSquared returns v.Dot(v).
func (v Vector4[F]) LengthSquared() F {
	return F(v.X*v.X) + F(v.Y*v.Y) + F(v.Z*v.Z) + F(v.W*v.W)
}

// Length returns the square root of v.LengthSquared().
func (v Vector4[F]) Length() F {
	return F(math.Sqrt(float64(v.LengthSquared())))
}

// Normalized returns v scaled to length 1, or zero if its Length is zero.
func (v Vector4[F]) Normalized() Vector4[F] {
	length := v.Length()
	if length == 0 {
		return Vector4[F]{}
	}
	return v.Over(length)
}

// TimesEach returns the product of v and w, element by element.
func (v Vector4[F]) TimesEach(w Vector4[F]) Vector4[F] {
	return Vector4[F]{F(v.X * w.X), F(v.Y * w.Y), F(v.Z * w.Z), F(v.W * w.W)}
}

// Min returns the lower of v and w, element by element.
func (v Vector4[F]) Min(w Vector4[F]) Vector4[F] {
	return Vector4[F]{min(v.X, w.X), min(v.Y, w.Y), min(v.Z, w.Z), min(v.W, w.W)}
}

// Max returns the higher of v and w, element by element.
func (v Vector4[F]) Max(w Vector4[F]) Vector4[F] {
	return Vector4[F]{max(v.X, w.X), max(v.Y, w.Y), max(v.Z, w.Z), max(v.W, w.W)}
}

// Abs returns v with no negative element.
func (v Vector4[F]) Abs() Vector4[F] {
	return Vector4[F]{abs(v.X), abs(v.Y), abs(v.Z), abs(v.W)}
}

// Lerp returns the point a fraction t of the way from v to w.
func (v Vector4[F]) Lerp(w Vector4[F], t F) Vector4[F] {
	return v.PlusScaled(w.Minus(v), t)
}

// Distance returns the length of v - w.
func (v Vector4[F]) Distance(w Vector4[F]) F {
	return v.Minus(w).Length()
}

// Finite reports whether no element is infinite or NaN.
func (v Vector4[F]) Finite() bool {
	return finite(v.X) && finite(v.Y) && finite(v.Z) && finite(v.W)
}

// XYZ returns v without its last element.
func (v Vector4[F]) XYZ() Vector3[F] {
	return Vector3[F]{v.X, v.Y, v.Z}
}

// Add sets v to v + w.
func (v *Vector4[F]) Add(w Vector4[F]) {
	v.X += w.X
	v.Y += w.Y
	v.Z += w.Z
	v.W += w.W
}

// Sub sets v to v - w.
func (v *Vector4[F]) Sub(w Vector4[F]) {
	v.X -= w.X
	v.Y -= w.Y
	v.Z -= w.Z
	v.W -= w.W
}

// Scale sets v to v * scale.
func (v *Vector4[F]) Scale(scale F) {
	v.X = F(v.X * scale)
	v.Y = F(v.Y * scale)
	v.Z = F(v.Z * scale)
	v.W = F(v.W * scale)
}

// AddScaled sets v to v + w*scale.
func (v *Vector4[F]) AddScaled(w Vector4[F], scale F) {
	v.X += F(w.X * scale)
	v.Y += F(w.Y * scale)
	v.Z += F(w.Z * scale)
	v.W += F(w.W * scale)
}

// Normalize sets v to v.Normalized().
func (v *Vector4[F]) Normalize() {
	*v = v.Normalized()
}
