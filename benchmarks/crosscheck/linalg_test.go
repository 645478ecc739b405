package crosscheck

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/atoll/atoll/linalg"
)

// A trial draws inputs in one precision, and holds results against gonum's.
type trial[F linalg.Float] struct {
	*testing.T
	random    *rand.Rand
	tolerance float64
}

func TestLinalgMatchesGonum(t *testing.T) {
	t.Run("float32", func(t *testing.T) { trial[float32]{t, rand.New(rand.NewPCG(1, 2)), 2e-5}.run() })
	t.Run("float64", func(t *testing.T) { trial[float64]{t, rand.New(rand.NewPCG(3, 4)), 1e-13}.run() })
}

func (t trial[F]) run() {
	for range 2000 {
		t.vectors()
		t.matrices()
		t.rotations()
		t.rays()
	}
}

func (t trial[F]) number() F { return F(2*t.random.Float64() - 1) }

func (t trial[F]) vector() linalg.Vector3[F] {
	return linalg.Vector3[F]{X: t.number(), Y: t.number(), Z: t.number()}
}

func (t trial[F]) matrix() (m linalg.Matrix4[F]) {
	for i := range m {
		m[i] = t.vector().WithW(t.number())
	}
	return m
}

// same allows an error of the tolerance times scale.
func (t trial[F]) same(what string, got, want mat.Matrix, scale float64) {
	t.Helper()
	if !mat.EqualApprox(got, want, t.tolerance*scale) {
		t.Fatalf("%s is\n%v\nwant\n%v", what, mat.Formatted(got), mat.Formatted(want))
	}
}

func column[F linalg.Float](values ...F) *mat.VecDense {
	v := mat.NewVecDense(len(values), nil)
	for i, x := range values {
		v.SetVec(i, float64(x))
	}
	return v
}

func vec[F linalg.Float](v linalg.Vector3[F]) r3.Vec      { return r3.Vec(linalg.Convert3[float64](v)) }
func ours[F linalg.Float](v linalg.Vector3[F]) mat.Matrix { return theirs(vec(v)) }
func theirs(v r3.Vec) *mat.VecDense                       { return column(v.X, v.Y, v.Z) }

func dense[F linalg.Float](m linalg.Matrix4[F]) *mat.Dense {
	d := mat.NewDense(4, 4, nil)
	for i, c := range m {
		d.SetCol(i, column(c.X, c.Y, c.Z, c.W).RawVector().Data)
	}
	return d
}

func dense3[F linalg.Float](m linalg.Matrix3[F]) mat.Matrix {
	return dense(m.Affine(linalg.Vector3[F]{})).Slice(0, 3, 0, 3)
}

func product(a, b mat.Matrix) mat.Matrix {
	var d mat.Dense
	d.Mul(a, b)
	return &d
}

func (t trial[F]) inverse(a mat.Matrix) mat.Matrix {
	var d mat.Dense
	if err := d.Inverse(a); err != nil {
		t.Fatal(err)
	}
	return &d
}

func (t trial[F]) vectors() {
	v, w := t.vector(), t.vector()
	t.same("cross product", ours(v.Cross(w)), theirs(r3.Cross(vec(v), vec(w))), 1)
	t.same("unit vector", ours(v.Normalized()), theirs(r3.Unit(vec(v))), 1)
	t.same("dot product and distance", column(v.Dot(w), v.Distance(w)), column(r3.Dot(vec(v), vec(w)), r3.Norm(r3.Sub(vec(v), vec(w)))), 1)
}

func (t trial[F]) matrices() {
	m, n, v := t.matrix(), t.matrix(), t.vector()
	a, b := m.Linear(), n.Linear()
	t.same("4×4 product", dense(m.Times(n)), product(dense(m), dense(n)), 1)
	t.same("3×3 product", dense3(a.Times(b)), product(dense3(a), dense3(b)), 1)
	t.same("4×4 transpose", dense(m.Transposed()), dense(m).T(), 0)
	t.same("3×3 transpose", dense3(a.Transposed()), dense3(a).T(), 0)
	t.same("determinants", column(m.Determinant(), a.Determinant()), column(mat.Det(dense(m)), mat.Det(dense3(a))), 1)
	moved := m.TimesVector(v.WithW(1))
	t.same("4×4 times vector", column(moved.X, moved.Y, moved.Z, moved.W), product(dense(m), column(v.X, v.Y, v.Z, 1)), 1)
	t.same("direction", ours(m.TransformDirection(v)), product(dense3(a), ours(v)), 1)
	inverse, _ := m.Inverse()
	t.same("4×4 inverse", dense(inverse), t.inverse(dense(m)), mat.Cond(dense(m), 2))
	t.same("normal matrix", dense3(m.NormalMatrix()), t.inverse(dense3(a)).T(), mat.Cond(dense3(a), 2))
}

func (t trial[F]) rotations() {
	draw := func() (linalg.Quaternion[F], quat.Number) {
		axis, radians := t.vector(), 7*t.number()
		return linalg.AxisAngle(axis, radians), quat.Number(r3.NewRotation(float64(radians), vec(axis)))
	}
	same := func(what string, q linalg.Quaternion[F], n quat.Number) {
		t.Helper()
		t.same(what, column(q.X, q.Y, q.Z, q.W), column(n.Imag, n.Jmag, n.Kmag, n.Real), 1)
	}
	p, theirP := draw()
	q, theirQ := draw()
	v, fraction := t.vector(), t.number()
	same("rotation", q, theirQ)
	same("product", p.Times(q), quat.Mul(theirP, theirQ))
	same("inverse", q.Inverse(), quat.Inv(theirQ))
	same("quaternion of a matrix", q.Matrix().Quaternion().Aligned(q), theirQ)
	t.same("rotated vector", ours(q.Rotated(v)), theirs(r3.Rotation(theirQ).Rotate(vec(v))), 1)
	t.same("rotation matrix", dense3(q.Matrix()), r3.Rotation(theirQ).Mat(), 1)
	between := quat.Mul(quat.Inv(theirP), theirQ)
	between = quat.Scale(math.Copysign(1, between.Real), between)
	same("slerp", p.Slerp(q, fraction), quat.Mul(theirP, quat.PowReal(between, float64(fraction))))
}

// rays solves origin + t*direction = a + u*(b-a) + v*(c-a).
func (t trial[F]) rays() {
	a, b, c, ray := t.vector(), t.vector(), t.vector(), linalg.RayOf[F]{Origin: t.vector(), Direction: t.vector()}
	system := dense3(linalg.Matrix3[F]{ray.Direction.Negated(), b.Minus(a), c.Minus(a)})
	solution := product(t.inverse(system), ours(ray.Origin.Minus(a)))
	want, u, v := solution.At(0, 0), solution.At(1, 0), solution.At(2, 0)
	got, hit := ray.IntersectTriangle(a, b, c)
	if hit != (min(want, u, v, 1-u-v) >= 0) {
		t.Fatalf("%v hits: %v, but the solution is %v, %v, %v", ray, hit, want, u, v)
	}
	if hit {
		t.same("hit on a triangle", column(got), column(want), mat.Cond(system, 2))
	}
}
