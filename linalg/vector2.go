//nolint:unconvert // F(a*b) rounds the product, so that it cannot be fused.
package linalg

import "math"

// Vector2 is a vector of two floats, with no padding. Most code names it
// [Vec2] or [DVec2].
type Vector2[F Float] struct{ X, Y F }

// Vec2 is a [Vector2] of float32.
type Vec2 = Vector2[float32]

// DVec2 is a [Vector2] of float64.
type DVec2 = Vector2[float64]

// Convert2 returns v in another precision, as in Convert2[float32](v).
func Convert2[To, From Float](v Vector2[From]) Vector2[To] {
	return Vector2[To]{To(v.X), To(v.Y)}
}

// Plus returns v + w.
func (v Vector2[F]) Plus(w Vector2[F]) Vector2[F] {
	return Vector2[F]{v.X + w.X, v.Y + w.Y}
}

// Minus returns v - w.
func (v Vector2[F]) Minus(w Vector2[F]) Vector2[F] {
	return Vector2[F]{v.X - w.X, v.Y - w.Y}
}

// Times returns v * scale.
func (v Vector2[F]) Times(scale F) Vector2[F] {
	return Vector2[F]{F(v.X * scale), F(v.Y * scale)}
}

// Over returns v / divisor.
func (v Vector2[F]) Over(divisor F) Vector2[F] {
	return Vector2[F]{F(v.X / divisor), F(v.Y / divisor)}
}

// PlusScaled returns v + w*scale.
func (v Vector2[F]) PlusScaled(w Vector2[F], scale F) Vector2[F] {
	return Vector2[F]{v.X + F(w.X*scale), v.Y + F(w.Y*scale)}
}

// Negated returns -v.
func (v Vector2[F]) Negated() Vector2[F] {
	return Vector2[F]{-v.X, -v.Y}
}

// Dot returns the dot product of v and w, summed from X to Y.
func (v Vector2[F]) Dot(w Vector2[F]) F {
	return F(v.X*w.X) + F(v.Y*w.Y)
}

// Cross returns the signed area of the parallelogram of v and w, positive if w
// lies anticlockwise of v.
func (v Vector2[F]) Cross(w Vector2[F]) F {
	return F(v.X*w.Y) - F(v.Y*w.X)
}

// LengthSquared returns v.Dot(v).
func (v Vector2[F]) LengthSquared() F {
	return F(v.X*v.X) + F(v.Y*v.Y)
}

// Length returns the square root of v.LengthSquared().
func (v Vector2[F]) Length() F {
	return F(math.Sqrt(float64(v.LengthSquared())))
}

// Normalized returns v scaled to length 1, or zero if its Length is zero.
func (v Vector2[F]) Normalized() Vector2[F] {
	length := v.Length()
	if length == 0 {
		return Vector2[F]{}
	}
	return v.Over(length)
}

// TimesEach returns the product of v and w, element by element.
func (v Vector2[F]) TimesEach(w Vector2[F]) Vector2[F] {
	return Vector2[F]{F(v.X * w.X), F(v.Y * w.Y)}
}

// Min returns the lower of v and w, element by element.
func (v Vector2[F]) Min(w Vector2[F]) Vector2[F] {
	return Vector2[F]{min(v.X, w.X), min(v.Y, w.Y)}
}

// Max returns the higher of v and w, element by element.
func (v Vector2[F]) Max(w Vector2[F]) Vector2[F] {
	return Vector2[F]{max(v.X, w.X), max(v.Y, w.Y)}
}

// Abs returns v with no negative element.
func (v Vector2[F]) Abs() Vector2[F] {
	return Vector2[F]{abs(v.X), abs(v.Y)}
}

// Lerp returns the point a fraction t of the way from v to w.
func (v Vector2[F]) Lerp(w Vector2[F], t F) Vector2[F] {
	return v.PlusScaled(w.Minus(v), t)
}

// Distance returns the length of v - w.
func (v Vector2[F]) Distance(w Vector2[F]) F {
	return v.Minus(w).Length()
}

// Finite reports whether no element is infinite or NaN.
func (v Vector2[F]) Finite() bool {
	return finite(v.X) && finite(v.Y)
}

// WithZ returns v with one more element.
func (v Vector2[F]) WithZ(z F) Vector3[F] {
	return Vector3[F]{v.X, v.Y, z}
}

// Add sets v to v + w.
func (v *Vector2[F]) Add(w Vector2[F]) {
	v.X += w.X
	v.Y += w.Y
}

// Sub sets v to v - w.
func (v *Vector2[F]) Sub(w Vector2[F]) {
	v.X -= w.X
	v.Y -= w.Y
}

// Scale sets v to v * scale.
func (v *Vector2[F]) Scale(scale F) {
	v.X = F(v.X * scale)
	v.Y = F(v.Y * scale)
}

// AddScaled sets v to v + w*scale.
func (v *Vector2[F]) AddScaled(w Vector2[F], scale F) {
	v.X += F(w.X * scale)
	v.Y += F(w.Y * scale)
}

// Normalize sets v to v.Normalized().
func (v *Vector2[F]) Normalize() {
	*v = v.Normalized()
}
