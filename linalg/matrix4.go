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

// Identity4 returns the 4×4 matrix that changes nothing.
func Identity4[F Float]() Matrix4[F] { return Matrix4[F]{{X: 1}, {Y: 1}, {Z: 1}, {W: 1}} }

// ConvertMatrix4 returns m in another precision, as in ConvertMatrix4[float32](m).
func ConvertMatrix4[To, From Float](m Matrix4[From]) Matrix4[To] {
	return Matrix4[To]{Convert4[To](m[0]), Convert4[To](m[1]), Convert4[To](m[2]), Convert4[To](m[3])}
}

// TransformPoint returns the point p moved by the affine transform m. The
// bottom row of m is not read.
func (m Matrix4[F]) TransformPoint(p Vector3[F]) Vector3[F] { return m.transformPoint(p) }

// transformPoint spares a loop the copy of m.
func (m *Matrix4[F]) transformPoint(p Vector3[F]) Vector3[F] {
	return Vector3[F]{
		F(m[0].X*p.X) + F(m[1].X*p.Y) + F(m[2].X*p.Z) + m[3].X,
		F(m[0].Y*p.X) + F(m[1].Y*p.Y) + F(m[2].Y*p.Z) + m[3].Y,
		F(m[0].Z*p.X) + F(m[1].Z*p.Y) + F(m[2].Z*p.Z) + m[3].Z,
	}
}

// TransformDirection returns v turned and scaled by m, but not translated.
func (m Matrix4[F]) TransformDirection(v Vector3[F]) Vector3[F] { return m.Linear().TimesVector(v) }

// Project returns the point p transformed by all of m, and divided by the
// resulting W. It returns zero if that W is zero.
func (m Matrix4[F]) Project(p Vector3[F]) Vector3[F] {
	v := m.TimesVector(p.WithW(1))
	if v.W == 0 {
		return Vector3[F]{}
	}
	return v.XYZ().Over(v.W)
}

// TimesVector returns m applied to v.
func (m Matrix4[F]) TimesVector(v Vector4[F]) Vector4[F] {
	return m[0].Times(v.X).PlusScaled(m[1], v.Y).PlusScaled(m[2], v.Z).PlusScaled(m[3], v.W)
}

// Times returns the matrix that applies n first, and then m.
func (m Matrix4[F]) Times(n Matrix4[F]) Matrix4[F] {
	x, y, z, w := m[0], m[1], m[2], m[3]
	for i := range n {
		v := n[i]
		n[i] = x.Times(v.X).PlusScaled(y, v.Y).PlusScaled(z, v.Z).PlusScaled(w, v.W)
	}
	return n
}

// Transposed returns m with its rows as columns.
func (m Matrix4[F]) Transposed() Matrix4[F] {
	return Matrix4[F]{
		{m[0].X, m[1].X, m[2].X, m[3].X},
		{m[0].Y, m[1].Y, m[2].Y, m[3].Y},
		{m[0].Z, m[1].Z, m[2].Z, m[3].Z},
		{m[0].W, m[1].W, m[2].W, m[3].W},
	}
}

// Linear returns the upper left 3×3 of m: an affine transform less its translation.
func (m Matrix4[F]) Linear() Matrix3[F] { return Matrix3[F]{m[0].XYZ(), m[1].XYZ(), m[2].XYZ()} }

// NormalMatrix returns the matrix that takes a surface's normals along when m
// moves it, though not at their length. It is zero if m.Linear() is singular.
func (m Matrix4[F]) NormalMatrix() Matrix3[F] {
	inverse, _ := m.Linear().Inverse()
	return inverse.Transposed()
}

// Determinant returns the determinant of m.
func (m Matrix4[F]) Determinant() F {
	d := ConvertMatrix4[float64](m)
	return F(minorsOf(d[0], d[1]).determinant(minorsOf(d[2], d[3])))
}

// Inverse returns the matrix that undoes m, worked out in float64. It returns
// zero and false if m is singular: its determinant is zero or lost in rounding,
// or an element of m or of the inverse is not finite.
func (m Matrix4[F]) Inverse() (inverse Matrix4[F], ok bool) {
	d := ConvertMatrix4[float64](m)
	left, right := minorsOf(d[0], d[1]), minorsOf(d[2], d[3])
	determinant := left.determinant(right)
	if singular(determinant, minorSizes(d[0], d[1]).determinant(minorSizes(d[2], d[3]))) {
		return Matrix4[F]{}, false
	}
	rows := ConvertMatrix4[F](DMat4{
		right.cofactors(d[1]).Over(determinant), right.cofactors(d[0]).Over(-determinant),
		left.cofactors(d[3]).Over(determinant), left.cofactors(d[2]).Over(-determinant),
	})
	if !rows[0].Finite() || !rows[1].Finite() || !rows[2].Finite() || !rows[3].Finite() {
		return Matrix4[F]{}, false
	}
	return rows.Transposed(), true
}

// minors are the six 2×2 determinants of two columns: those within the upper
// three rows, and those of each upper row with the bottom one.
type minors struct{ upper, bottom DVec3 }

func minorsOf(a, b DVec4) minors {
	return minors{a.XYZ().Cross(b.XYZ()), a.XYZ().Times(b.W).PlusScaled(b.XYZ(), -a.W)}
}

// minorSizes returns the minors with all their terms made positive.
func minorSizes(a, b DVec4) minors {
	a, b = a.Abs(), b.Abs()
	return minors{crossSize(a.XYZ(), b.XYZ()), a.XYZ().Times(b.W).PlusScaled(b.XYZ(), a.W)}
}

func (m minors) determinant(n minors) float64 { return m.upper.Dot(n.bottom) + n.upper.Dot(m.bottom) }

// cofactors returns a vector at right angles to both columns of m and to a third.
func (m minors) cofactors(third DVec4) DVec4 {
	return third.XYZ().Cross(m.bottom).PlusScaled(m.upper, third.W).WithW(-third.XYZ().Dot(m.upper))
}

// Multiply sets m to m.Times(n).
func (m *Matrix4[F]) Multiply(n Matrix4[F]) { *m = m.Times(n) }

// Transpose sets m to m.Transposed().
func (m *Matrix4[F]) Transpose() { *m = m.Transposed() }

// Invert sets m to its inverse. If it has none, Invert leaves it and returns false.
func (m *Matrix4[F]) Invert() bool {
	inverse, ok := m.Inverse()
	if ok {
		*m = inverse
	}
	return ok
}
