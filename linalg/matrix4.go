//nolint:unconvert // F(a*b) rounds the product, so that it cannot be fused.
package linalg

// Matrix4 is a 4×4 matrix, stored as four columns as GPUs expect. In an affine
// transform, columns 0 to 2 are the images of the axes and column 3 is the
// translation. Most code names it [Mat4] or [DMat4].
type Matrix4[F Float] [4]Vector4[F]

// Mat4 is a [Matrix4] of float32.
type Mat4 = Matrix4[float32]

// DMat4 is a [Matrix4] of float64.
type DMat4 = Matrix4[float64]

// TransformPoint returns the point p moved by the affine transform m. The
// bottom row of m is not read.
func (m *Matrix4[F]) TransformPoint(p Vector3[F]) Vector3[F] {
	return Vector3[F]{
		F(m[0].X*p.X) + F(m[1].X*p.Y) + F(m[2].X*p.Z) + m[3].X,
		F(m[0].Y*p.X) + F(m[1].Y*p.Y) + F(m[2].Y*p.Z) + m[3].Y,
		F(m[0].Z*p.X) + F(m[1].Z*p.Y) + F(m[2].Z*p.Z) + m[3].Z,
	}
}
