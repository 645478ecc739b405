//nolint:unconvert // F(a*b) rounds the product, so that it cannot be fused.
package linalg

import "math"

// LookAt returns the view matrix of a camera at eye that faces target. In view
// space the camera looks along -Z, with Y up and X to the right.
//
// If eye is target, the camera faces -Z. If up is zero or along the line of
// sight, another is chosen.
func LookAt[F Float](eye, target, up Vector3[F]) Matrix4[F] {
	turn := facing(target.Minus(eye), up).Transposed()
	return turn.Affine(turn.TimesVector(eye).Negated())
}

// LookRotation returns the rotation that turns -Z to forward, and Y as near to
// up as it can. Its special cases are those of [LookAt].
func LookRotation[F Float](forward, up Vector3[F]) Quaternion[F] {
	return facing(forward, up).Quaternion()
}

func facing[F Float](forward, up Vector3[F]) Matrix3[F] {
	back := forward.Negated().Normalized()
	if back == (Vector3[F]{}) {
		back.Z = 1
	}
	right := up.Normalized().Cross(back)
	right.AddScaled(back, -right.Dot(back)) // Rounding tilts a short cross product.
	if right.Length() < 4*epsilon[F]() {
		right = back.Perpendicular()
	}
	right.Normalize()
	return Matrix3[F]{right, back.Cross(right), back}
}

// Perspective returns a projection from view space to WebGPU's clip space, with
// depth 0 at the distance near and 1 at far. The field of view is vertical and
// in radians; aspect is width over height.
//
// Either distance may be infinite, and swapping them reverses the depth. A view
// with no volume gives the zero matrix.
func Perspective[F Float](fieldOfView, aspect, near, far F) Matrix4[F] {
	if !(fieldOfView > 0 && fieldOfView < math.Pi && aspect > 0 && near > 0 && far > 0) || near == far {
		return Matrix4[F]{}
	}
	sin, cos := SinCos(F(fieldOfView / 2))
	zoom := cos / sin
	var slope, offset F
	switch {
	case !finite(far):
		slope, offset = -1, -near
	case !finite(near):
		offset = far
	default:
		slope = far / (near - far)
		offset = F(slope * near)
	}
	return Matrix4[F]{{X: zoom / aspect}, {Y: zoom}, {Z: slope, W: -1}, {Z: offset}}
}

// Orthographic returns a parallel projection from view space to WebGPU's clip
// space, with depth 0 at the distance near and 1 at far. A view with no volume
// gives the zero matrix.
func Orthographic[F Float](left, right, bottom, top, near, far F) Matrix4[F] {
	width, height, depth := right-left, top-bottom, far-near
	if width == 0 || height == 0 || depth == 0 {
		return Matrix4[F]{}
	}
	return Matrix4[F]{
		{X: 2 / width}, {Y: 2 / height}, {Z: -1 / depth},
		{-(left + right) / width, -(bottom + top) / height, -near / depth, 1},
	}
}
