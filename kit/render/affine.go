package render

import (
	"math"

	"github.com/atoll/atoll/linalg"
)

// affine is the first three rows of a matrix, which is how a shader gets them.
type affine [3]linalg.Vec4

var unmoved = affine{{X: 1}, {Y: 1}, {Z: 1}}

// compose sets m from a transform, whose rotation may have any length. It returns
// the largest scale.
func (m *affine) compose(t *Transform) float32 {
	q, s, p := &t.Rotation, &t.Scale, &t.Position
	k := 2 / (q.X*q.X + q.Y*q.Y + q.Z*q.Z + q.W*q.W)
	x, y, z := q.X*k, q.Y*k, q.Z*k
	xx, yy, zz, xy, xz, yz, wx, wy, wz := q.X*x, q.Y*y, q.Z*z, q.X*y, q.X*z, q.Y*z, q.W*x, q.W*y, q.W*z
	m[0] = linalg.Vec4{X: (1 - yy - zz) * s.X, Y: (xy - wz) * s.Y, Z: (xz + wy) * s.Z, W: p.X}
	m[1] = linalg.Vec4{X: (xy + wz) * s.X, Y: (1 - xx - zz) * s.Y, Z: (yz - wx) * s.Z, W: p.Y}
	m[2] = linalg.Vec4{X: (xz - wy) * s.X, Y: (yz + wx) * s.Y, Z: (1 - xx - yy) * s.Z, W: p.Z}
	// The bits of floats without their signs are in order, and quicker to compare.
	return math.Float32frombits(max(math.Float32bits(s.X)<<1, math.Float32bits(s.Y)<<1, math.Float32bits(s.Z)<<1) >> 1)
}

func (m *affine) times(n *affine) (product affine) {
	for i, row := range m {
		product[i] = linalg.Vec4{W: row.W}.PlusScaled(n[0], row.X).PlusScaled(n[1], row.Y).PlusScaled(n[2], row.Z)
	}
	return product
}

func along(row *linalg.Vec4, p linalg.Vec3) float32 { return row.X*p.X + row.Y*p.Y + row.Z*p.Z + row.W }

func (m *affine) origin() linalg.Vec3 { return linalg.Vec3{X: m[0].W, Y: m[1].W, Z: m[2].W} }

func (m *affine) axes() (x, y, z linalg.Vec3) {
	return linalg.Vec3{X: m[0].X, Y: m[1].X, Z: m[2].X}, linalg.Vec3{X: m[0].Y, Y: m[1].Y, Z: m[2].Y}, linalg.Vec3{X: m[0].Z, Y: m[1].Z, Z: m[2].Z}
}

// stretch bounds the largest singular value, by Gershgorin's circles of MᵀM.
// It is exact unless there is shear.
func (m *affine) stretch() float32 {
	x, y, z := m.axes()
	skew := linalg.Vec3{X: y.Dot(z), Y: x.Dot(z), Z: x.Dot(y)}.Abs()
	return sqrt(max(x.Dot(x)+skew.Y+skew.Z, y.Dot(y)+skew.X+skew.Z, z.Dot(z)+skew.X+skew.Y))
}

// mirrors reports whether m turns triangles inside out.
func (m *affine) mirrors() bool {
	a, b, c := &m[0], &m[1], &m[2]
	return a.X*(b.Y*c.Z-b.Z*c.Y)+a.Y*(b.Z*c.X-b.X*c.Z)+a.Z*(b.X*c.Y-b.Y*c.X) < 0
}
