package linalg

import (
	"math"
	"math/rand/v2"
	"testing"
)

func point(r *rand.Rand, reach float64) DVec3 {
	return DVec3{uniform(r, -reach, reach), uniform(r, -reach, reach), uniform(r, -reach, reach)}
}

func turn(r *rand.Rand) DQuat { return AxisAngle(point(r, 1), uniform(r, -7, 7)) }

func expect(t *testing.T, what string, got, want DVec3) {
	t.Helper()
	if !(got.Distance(want) < 1e-9) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func expectMatrix(t *testing.T, what string, got, want DMat4) {
	t.Helper()
	for i := range got {
		if !(got[i].Distance(want[i]) < 1e-9) {
			t.Fatalf("%s: got %v, want %v", what, got, want)
		}
	}
}

func TestDecomposeUndoesCompose(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for i := range 800 {
		offset, q, v := point(r, 9), turn(r), point(r, 1)
		// The bits of i choose the axes that are flattened.
		scale := point(r, 3).TimesEach(DVec3{float64(i & 1), float64(i & 2), float64(i & 4)})
		m := Compose(offset, q, scale)
		expect(t, "composed", m.TransformPoint(v), q.Rotated(v.TimesEach(scale)).Plus(offset))
		expectMatrix(t, "multiplied", Translation(offset).Times(Rotation(q)).Times(Scaling(scale)), m)
		expectMatrix(t, "composed again", Compose(m.Decompose()), m)
		if _, ok := m.Inverse(); ok != (i%8 == 7) {
			t.Fatalf("%v has an inverse: %v", m, ok)
		}
	}
}

func TestSlerpTakesTheShortWay(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for _, radians := range []float64{0, 1e-12, 1e-6, 1, 3.1, 3.2, 6, 2 * math.Pi} {
		q, axis, fraction := turn(r), point(r, 1), uniform(r, -1, 2)
		end, short := q.Times(AxisAngle(axis, radians)), math.Remainder(radians, 2*math.Pi)
		expectMatrix(t, "slerp", Rotation(q.Slerp(end, fraction)), Rotation(q.Times(AxisAngle(axis, short*fraction))))
		expectMatrix(t, "nlerp", Rotation(q.Nlerp(end, 0.5)), Rotation(q.Slerp(end, 0.5)))
	}
}

func TestRotationsTurnWhatTheyShould(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for i := range 300 {
		from := point(r, 5)
		opposite := from.Times(-3).Plus(point(r, math.Ldexp(1, -i/4)))
		for _, to := range []DVec3{point(r, 5), from, opposite} {
			expect(t, "between", RotationBetween(from, to).Rotated(from.Normalized()), to.Normalized())
			look := LookRotation(from, to)
			expect(t, "look", look.Rotated(DVec3{Z: -1}), from.Normalized())
			if up := look.Rotated(DVec3{Y: 1}); up.Dot(to) < -1e-9 {
				t.Fatalf("looking along %v with %v up gives %v up", from, to, up)
			}
		}
	}
	expect(t, "yaw after pitch", Euler(math.Pi/2, math.Pi/2, 0).Rotated(DVec3{Y: 1}), DVec3{X: 1})
	expect(t, "pitch after roll", Euler(0, math.Pi/2, math.Pi/2).Rotated(DVec3{X: 1}), DVec3{Z: 1})
	q := AxisAngle(DVec3{X: 1}, math.Pi/2)
	for range 1000 {
		q.Integrate(DVec3{Y: math.Pi / 2}, 0.001)
	}
	expect(t, "integrated", q.Rotated(DVec3{Y: 1}), DVec3{X: 1})
}

func TestProjectionsFillWebGPUsClipVolume(t *testing.T) {
	inf := math.Inf(1)
	lens := func(near, far float64) DMat4 { return Perspective(math.Pi/2, 2, near, far) }
	expect(t, "near corner", lens(1, 50).Project(DVec3{2, 1, -1}), DVec3{1, 1, 0})
	expect(t, "far corner", lens(1, 50).Project(DVec3{-100, -50, -50}), DVec3{-1, -1, 1})
	expect(t, "reversed", lens(50, 1).Project(DVec3{Z: -1}), DVec3{Z: 1})
	expect(t, "endless", lens(1, inf).Project(DVec3{Z: -4}), DVec3{Z: 0.75})
	expect(t, "endless and reversed", lens(inf, 1).Project(DVec3{Z: -4}), DVec3{Z: 0.25})
	box := Orthographic[float64](-1, 3, 2, 7, 1, 11)
	expect(t, "near corner", box.Project(DVec3{-1, 2, -1}), DVec3{-1, -1, 0})
	expect(t, "far corner", box.Project(DVec3{3, 7, -11}), DVec3{1, 1, 1})
	view := LookAt(DVec3{5, 1, 0}, DVec3{0, 1, 0}, DVec3{Y: 1})
	expect(t, "view", view.TransformPoint(DVec3{0, 3, -1}), DVec3{1, 2, -5})
}

func TestDegenerateInputsHaveDefinedResults(t *testing.T) {
	var zero DVec3
	one, x := IdentityQuat[float64](), DVec3{X: 1}
	for name, ok := range map[string]bool{
		"zero axis":        AxisAngle(zero, 1) == one,
		"zero direction":   RotationBetween(zero, x) == one,
		"zero quaternion":  DQuat{}.Normalized() == one && DQuat{}.Rotated(x) == x && DQuat{}.Slerp(DQuat{}, 0.5) == one,
		"eye on target":    LookAt(zero, zero, DVec3{Y: 1}) == Identity4[float64](),
		"zero up":          LookAt(zero, x, zero).Determinant() == 1,
		"flat lens":        Perspective(1.0, 1, 2, 2) == DMat4{} && Perspective(1.0, 0, 1, 2) == DMat4{},
		"flat box":         Orthographic(1.0, 1, 0, 1, 0, 1) == DMat4{},
		"point at the eye": Perspective(1.0, 1, 1, 2).Project(x) == zero,
		"points in a line": PlaneThrough(zero, x, x.Times(2)) == DPlane{},
		"flat normals":     Scaling(x).NormalMatrix() == DMat3{},
		"no points":        Bounds[float64]().Empty() && Bounds[float64]().Center() == zero && Bounds[float64]().Size() == zero,
	} {
		if !ok {
			t.Error(name)
		}
	}
	for _, m := range []DMat3{{}, {{0.1, 0.2, 0.3}, {0.4, 0.5, 0.6}, {0.7, 0.8, 0.9}}, {{X: math.Inf(1)}, {Y: 1}, {Z: 1}}, {{X: 1e-320}, {Y: 1e20}, {Z: 1}}} {
		kept, wide := m, m.Affine(x)
		narrow, ok := m.Inverse()
		inverse, wideOK := wide.Inverse()
		if ok || wideOK || narrow != (DMat3{}) || inverse != (DMat4{}) || kept.Invert() || wide.Invert() || kept != m || wide != m.Affine(x) {
			t.Errorf("%v has the inverses %v and %v", m, narrow, inverse)
		}
	}
	if m := Compose(Vec3{X: 1e9}, Quat{}, Vec3{0x1p-60, 0x1p-60, 0x1p-60}); !m.Invert() || m[0].X != 0x1p60 {
		t.Errorf("a tiny scale inverts to %v", m)
	}
}

func TestInPlaceIsSafeWhenTheOutputIsAnInput(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	q := turn(r)
	m4 := Compose(point(r, 9), q, point(r, 3))
	m3 := m4.Linear()
	wantQ := q.Times(q).Inverse().Normalized()
	want3, _ := m3.Times(m3).Transposed().Inverse()
	want4, _ := m4.Times(m4).Transposed().Inverse()
	q.Multiply(q)
	q.Invert()
	q.Normalize()
	m3.Multiply(m3)
	m3.Transpose()
	m4.Multiply(m4)
	m4.Transpose()
	if !m3.Invert() || !m4.Invert() || q != wantQ || m3 != want3 || m4 != want4 {
		t.Errorf("got %v, %v and %v", q, m3, m4)
	}
}
