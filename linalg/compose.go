package linalg

// Translation returns the transform that moves by an offset.
func Translation[F Float](offset Vector3[F]) Matrix4[F] { return Identity3[F]().Affine(offset) }

// Scaling returns the transform that scales each axis.
func Scaling[F Float](scale Vector3[F]) Matrix4[F] {
	return Matrix4[F]{{X: scale.X}, {Y: scale.Y}, {Z: scale.Z}, {W: 1}}
}

// Rotation returns the transform that turns by q.
func Rotation[F Float](q Quaternion[F]) Matrix4[F] { return q.Matrix().Affine(Vector3[F]{}) }

// Compose returns the transform that scales, then rotates, then translates.
func Compose[F Float](translation Vector3[F], rotation Quaternion[F], scale Vector3[F]) Matrix4[F] {
	m := rotation.Matrix()
	return Matrix3[F]{m[0].Times(scale.X), m[1].Times(scale.Y), m[2].Times(scale.Z)}.Affine(translation)
}

// Decompose returns the parts that [Compose] makes m from. A mirror shows as a
// negative scale in X, and a scale may be zero. Shear and perspective are lost,
// but the rotation always has length 1.
func (m Matrix4[F]) Decompose() (translation Vector3[F], rotation Quaternion[F], scale Vector3[F]) {
	axes := m.Linear()
	scale = Vector3[F]{axes[0].Length(), axes[1].Length(), axes[2].Length()}
	for i, axis := range axes {
		axes[i] = axis.Normalized()
	}
	if axes.Determinant() < 0 {
		scale.X, axes[0] = -scale.X, axes[0].Negated()
	}
	return m[3].XYZ(), completed(axes).Quaternion(), scale
}

// completed fills in those of three unit axes that are zero.
func completed[F Float](axes Matrix3[F]) Matrix3[F] {
	var zero Vector3[F]
	for i, axis := range axes {
		if axis == zero {
			continue
		}
		next, last := &axes[(i+1)%3], &axes[(i+2)%3]
		if *next == zero && *last == zero {
			*next = axis.Perpendicular()
		}
		if *next == zero {
			*next = last.Cross(axis)
		}
		if *last == zero {
			*last = axis.Cross(*next)
		}
		return axes
	}
	return Identity3[F]()
}
