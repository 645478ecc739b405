package linalg

// Matrix3 is a 3×3 matrix, stored as three columns with no padding. Most code
// names it [Mat3] or [DMat3].
type Matrix3[F Float] [3]Vector3[F]

// Mat3 is a [Matrix3] of float32.
type Mat3 = Matrix3[float32]

// DMat3 is a [Matrix3] of float64.
type DMat3 = Matrix3[float64]

// Identity3 returns the 3×3 matrix that changes nothing.
func Identity3[F Float]() Matrix3[F] { return Matrix3[F]{{X: 1}, {Y: 1}, {Z: 1}} }

// TimesVector returns m applied to v.
func (m Matrix3[F]) TimesVector(v Vector3[F]) Vector3[F] {
	return m[0].Times(v.X).PlusScaled(m[1], v.Y).PlusScaled(m[2], v.Z)
}

// Times returns the matrix that applies n first, and then m.
func (m Matrix3[F]) Times(n Matrix3[F]) Matrix3[F] {
	return Matrix3[F]{m.TimesVector(n[0]), m.TimesVector(n[1]), m.TimesVector(n[2])}
}

// Transposed returns m with its rows as columns.
func (m Matrix3[F]) Transposed() Matrix3[F] {
	return Matrix3[F]{{m[0].X, m[1].X, m[2].X}, {m[0].Y, m[1].Y, m[2].Y}, {m[0].Z, m[1].Z, m[2].Z}}
}

// Determinant returns the factor by which m scales volumes, negative if it mirrors.
func (m Matrix3[F]) Determinant() F {
	d := convertMatrix3[float64](m)
	return F(d[0].Cross(d[1]).Dot(d[2]))
}

// Inverse returns the matrix that undoes m. It returns zero and false if m is
// singular, as [Matrix4.Inverse] defines that.
func (m Matrix3[F]) Inverse() (inverse Matrix3[F], ok bool) {
	d := convertMatrix3[float64](m)
	x, y, z := d[1].Cross(d[2]), d[2].Cross(d[0]), d[0].Cross(d[1])
	determinant := z.Dot(d[2])
	if singular(determinant, crossSize(d[0], d[1]).Dot(d[2].Abs())) {
		return Matrix3[F]{}, false
	}
	inverse = convertMatrix3[F](DMat3{x.Over(determinant), y.Over(determinant), z.Over(determinant)}).Transposed()
	if !inverse[0].Finite() || !inverse[1].Finite() || !inverse[2].Finite() {
		return Matrix3[F]{}, false
	}
	return inverse, true
}

// singular reports whether a determinant may be nothing but rounding, given the
// sum of the sizes of its terms. Scaling a row or a column scales both alike.
func singular(determinant, terms float64) bool { return !(abs(determinant) > terms*0x1p-50) }

// crossSize returns the cross product with all its terms made positive.
func crossSize(v, w DVec3) DVec3 {
	v, w = v.Abs(), w.Abs()
	return DVec3{v.Y, v.Z, v.X}.TimesEach(DVec3{w.Z, w.X, w.Y}).Plus(DVec3{v.Z, v.X, v.Y}.TimesEach(DVec3{w.Y, w.Z, w.X}))
}

// Quaternion returns the rotation that m is. The columns of m have length 1,
// and are at right angles and right-handed.
func (m Matrix3[F]) Quaternion() Quaternion[F] {
	// Each candidate is the result times one of its own elements. The one with
	// the largest such element suffers least from rounding.
	x, y, z := m[0], m[1], m[2]
	var q Quaternion[F]
	switch trace := x.X + y.Y + z.Z; max(trace, x.X, y.Y, z.Z) {
	case trace:
		q = Quaternion[F]{y.Z - z.Y, z.X - x.Z, x.Y - y.X, 1 + trace}
	case x.X:
		q = Quaternion[F]{1 + x.X - y.Y - z.Z, x.Y + y.X, z.X + x.Z, y.Z - z.Y}
	case y.Y:
		q = Quaternion[F]{x.Y + y.X, 1 - x.X + y.Y - z.Z, y.Z + z.Y, z.X - x.Z}
	default:
		q = Quaternion[F]{z.X + x.Z, y.Z + z.Y, 1 - x.X - y.Y + z.Z, x.Y - y.X}
	}
	return q.Normalized()
}

// Affine returns the transform that applies m, and then a translation. Its first
// three columns lie as a WGSL mat3x3 does, which pads each column.
func (m Matrix3[F]) Affine(translation Vector3[F]) Matrix4[F] {
	return Matrix4[F]{m[0].WithW(0), m[1].WithW(0), m[2].WithW(0), translation.WithW(1)}
}

// Multiply sets m to m.Times(n).
func (m *Matrix3[F]) Multiply(n Matrix3[F]) { *m = m.Times(n) }

// Transpose sets m to m.Transposed().
func (m *Matrix3[F]) Transpose() { *m = m.Transposed() }

// Invert sets m to its inverse. If it has none, Invert leaves it and returns false.
func (m *Matrix3[F]) Invert() bool {
	inverse, ok := m.Inverse()
	if ok {
		*m = inverse
	}
	return ok
}

func convertMatrix3[To, From Float](m Matrix3[From]) Matrix3[To] {
	return Matrix3[To]{Convert3[To](m[0]), Convert3[To](m[1]), Convert3[To](m[2])}
}
