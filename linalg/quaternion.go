//nolint:unconvert // F(a*b) rounds the product, so that it cannot be fused.
package linalg

// Quaternion is a rotation in space, when its length is 1. X, Y and Z are the
// axis times the sine of half the angle, and W is the cosine. Most code names
// it [Quat] or [DQuat].
//
// The zero value turns nothing, but a product with it is zero: start from
// [IdentityQuat].
type Quaternion[F Float] struct{ X, Y, Z, W F }

// Quat is a [Quaternion] of float32.
type Quat = Quaternion[float32]

// DQuat is a [Quaternion] of float64.
type DQuat = Quaternion[float64]

// IdentityQuat returns the rotation that turns nothing.
func IdentityQuat[F Float]() Quaternion[F] { return Quaternion[F]{W: 1} }

// AxisAngle returns a rotation about an axis of any length, anticlockwise as
// seen from its tip. A zero axis gives the identity.
func AxisAngle[F Float](axis Vector3[F], radians F) Quaternion[F] {
	if axis.LengthSquared() == 0 {
		return IdentityQuat[F]()
	}
	sin, cos := SinCos(F(radians / 2))
	return Quaternion[F](axis.Normalized().Times(sin).WithW(cos))
}

// Euler returns a roll about Z, then a pitch about X, then a yaw about Y, each
// in radians about the fixed axes.
func Euler[F Float](yaw, pitch, roll F) Quaternion[F] {
	return AxisAngle(Vector3[F]{Y: 1}, yaw).Times(AxisAngle(Vector3[F]{X: 1}, pitch)).Times(AxisAngle(Vector3[F]{Z: 1}, roll))
}

// RotationBetween returns the least rotation that turns one direction into
// another. Opposite ones give a half turn, and a zero one gives the identity.
func RotationBetween[F Float](from, to Vector3[F]) Quaternion[F] {
	a, b := from.Normalized(), to.Normalized()
	axis := a.Cross(b)
	// Near a half turn the cross product is mostly rounding, and may lean towards a.
	axis.AddScaled(a, -axis.Dot(a))
	sin, cos := axis.Length(), a.Dot(b)
	if cos < 0 && sin < 4*epsilon[F]() {
		return Quaternion[F](a.Perpendicular().WithW(0))
	}
	return AxisAngle(axis, Atan2(sin, cos))
}

// epsilon returns the gap between 1 and the next F.
func epsilon[F Float]() F {
	if is32[F]() {
		return 0x1p-23
	}
	return 0x1p-52
}

func (q Quaternion[F]) xyz() Vector3[F] { return Vector3[F]{q.X, q.Y, q.Z} }

// Times returns the rotation that applies r first, and then q.
func (q Quaternion[F]) Times(r Quaternion[F]) Quaternion[F] {
	return Quaternion[F]{
		F(q.W*r.X) + F(q.X*r.W) + F(q.Y*r.Z) - F(q.Z*r.Y),
		F(q.W*r.Y) + F(q.Y*r.W) + F(q.Z*r.X) - F(q.X*r.Z),
		F(q.W*r.Z) + F(q.Z*r.W) + F(q.X*r.Y) - F(q.Y*r.X),
		F(q.W*r.W) - F(q.X*r.X) - F(q.Y*r.Y) - F(q.Z*r.Z),
	}
}

// Inverse returns the rotation that undoes q, which has length 1.
func (q Quaternion[F]) Inverse() Quaternion[F] { return Quaternion[F]{-q.X, -q.Y, -q.Z, q.W} }

// Dot returns the dot product of q and r as vectors.
func (q Quaternion[F]) Dot(r Quaternion[F]) F { return Vector4[F](q).Dot(Vector4[F](r)) }

// Length returns the length of q as a vector.
func (q Quaternion[F]) Length() F { return Vector4[F](q).Length() }

// Normalized returns q scaled to length 1, or the identity if its Length is zero.
func (q Quaternion[F]) Normalized() Quaternion[F] {
	length := q.Length()
	if length == 0 {
		return IdentityQuat[F]()
	}
	return Quaternion[F](Vector4[F](q).Over(length))
}

// Aligned returns q or -q, which are one rotation: whichever is nearer to r.
func (q Quaternion[F]) Aligned(r Quaternion[F]) Quaternion[F] {
	if q.Dot(r) < 0 {
		return Quaternion[F](Vector4[F](q).Negated())
	}
	return q
}

// Rotated returns v turned by q.
func (q Quaternion[F]) Rotated(v Vector3[F]) Vector3[F] {
	t := q.xyz().Cross(v).Times(2)
	return v.PlusScaled(t, q.W).Plus(q.xyz().Cross(t))
}

// AxisAngle returns the unit axis of q and its angle, from 0 to π. With no
// angle, the axis is X.
func (q Quaternion[F]) AxisAngle() (axis Vector3[F], radians F) {
	q = q.Aligned(IdentityQuat[F]())
	sin := q.xyz().Length()
	if sin == 0 {
		return Vector3[F]{X: 1}, 0
	}
	return q.xyz().Over(sin), F(2 * Atan2(sin, q.W))
}

// Slerp returns the rotation a fraction t of the way from q to r, the short way
// round and at a steady rate. The result has length 1.
func (q Quaternion[F]) Slerp(r Quaternion[F], t F) Quaternion[F] {
	q = q.Normalized()
	axis, radians := q.Inverse().Times(r.Normalized()).AxisAngle()
	sin, cos := SinCos(F(radians * t / 2))
	return q.Times(Quaternion[F](axis.Times(sin).WithW(cos)))
}

// Nlerp follows the path of [Quaternion.Slerp] at less cost, but goes faster in
// the middle than at the ends.
func (q Quaternion[F]) Nlerp(r Quaternion[F], t F) Quaternion[F] {
	return Quaternion[F](Vector4[F](q).Lerp(Vector4[F](r.Aligned(q)), t)).Normalized()
}

// Integrated returns q after turning for so many seconds at an angular
// velocity, given in radians a second about the fixed axes. The result has
// length 1.
func (q Quaternion[F]) Integrated(velocity Vector3[F], seconds F) Quaternion[F] {
	return AxisAngle(velocity, F(velocity.Length()*seconds)).Times(q.Normalized())
}

// Matrix returns q as a matrix.
func (q Quaternion[F]) Matrix() Matrix3[F] {
	twice := q.xyz().Times(2)
	x, y, z, w := twice.Times(q.X), twice.Times(q.Y), twice.Times(q.Z), twice.Times(q.W)
	return Matrix3[F]{
		{1 - (y.Y + z.Z), x.Y + w.Z, x.Z - w.Y},
		{x.Y - w.Z, 1 - (x.X + z.Z), y.Z + w.X},
		{x.Z + w.Y, y.Z - w.X, 1 - (x.X + y.Y)},
	}
}

// Multiply sets q to q.Times(r).
func (q *Quaternion[F]) Multiply(r Quaternion[F]) { *q = q.Times(r) }

// Invert sets q to q.Inverse().
func (q *Quaternion[F]) Invert() { *q = q.Inverse() }

// Normalize sets q to q.Normalized().
func (q *Quaternion[F]) Normalize() { *q = q.Normalized() }

// Integrate sets q to q.Integrated(velocity, seconds).
func (q *Quaternion[F]) Integrate(velocity Vector3[F], seconds F) {
	*q = q.Integrated(velocity, seconds)
}
