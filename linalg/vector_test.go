package linalg

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"
)

// vector is what the three sizes have in common.
type vector[V any, F Float] interface {
	*V
	Plus(V) V
	Minus(V) V
	Times(F) V
	Over(F) V
	PlusScaled(V, F) V
	TimesEach(V) V
	Min(V) V
	Max(V) V
	Lerp(V, F) V
	Abs() V
	Negated() V
	Normalized() V
	Dot(V) F
	LengthSquared() F
	Length() F
	Add(V)
	Sub(V)
	Scale(F)
	AddScaled(V, F)
	Normalize()
}

func TestVectorsMatchUnfusedArithmetic(t *testing.T) {
	t.Run("Vec2", testVectors[Vec2, float32])
	t.Run("Vec3", testVectors[Vec3, float32])
	t.Run("Vec4", testVectors[Vec4, float32])
	t.Run("DVec2", testVectors[DVec2, float64])
	t.Run("DVec3", testVectors[DVec3, float64])
	t.Run("DVec4", testVectors[DVec4, float64])
}

func testVectors[V comparable, F Float, P vector[V, F]](t *testing.T) {
	floats := func(v *V) []F { return unsafe.Slice((*F)(unsafe.Pointer(v)), unsafe.Sizeof(*v)/unsafe.Sizeof(F(0))) }
	r := rand.New(rand.NewPCG(5, 6))
	for range 200 {
		var v, w V
		a, b, s := floats(&v), floats(&w), ordinary[F](r, 1)[0]
		copy(a, ordinary[F](r, 4))
		copy(b, ordinary[F](r, 4))
		var dot, square F
		for i := range a {
			dot += times(a[i], b[i])
			square += times(a[i], a[i])
		}
		length := F(math.Sqrt(float64(square)))
		p := P(&v)
		if got, want := []F{p.Dot(w), p.LengthSquared(), p.Length()}, []F{dot, square, length}; !slices.Equal(got, want) {
			t.Fatalf("%v, %v: dot, square and length are %v, want %v", v, w, got, want)
		}
		changed := func(change func(P)) V { u := v; change(&u); return u }
		for name, c := range map[string]struct {
			got  []V
			want func(a, b F) F
		}{
			"Plus":       {[]V{p.Plus(w), changed(func(u P) { u.Add(w) })}, func(a, b F) F { return a + b }},
			"Minus":      {[]V{p.Minus(w), changed(func(u P) { u.Sub(w) })}, func(a, b F) F { return a - b }},
			"Times":      {[]V{p.Times(s), changed(func(u P) { u.Scale(s) })}, func(a, _ F) F { return a * s }},
			"Over":       {[]V{p.Over(s)}, func(a, _ F) F { return a / s }},
			"TimesEach":  {[]V{p.TimesEach(w)}, times[F]},
			"Min":        {[]V{p.Min(w)}, func(a, b F) F { return min(a, b) }},
			"Max":        {[]V{p.Max(w)}, func(a, b F) F { return max(a, b) }},
			"Lerp":       {[]V{p.Lerp(w, s)}, func(a, b F) F { return a + times(b-a, s) }},
			"Abs":        {[]V{p.Abs()}, func(a, _ F) F { return max(a, -a) }},
			"Negated":    {[]V{p.Negated()}, func(a, _ F) F { return -a }},
			"PlusScaled": {[]V{p.PlusScaled(w, s), changed(func(u P) { u.AddScaled(w, s) })}, func(a, b F) F { return a + times(b, s) }},
			"Normalized": {[]V{p.Normalized(), changed(func(u P) { u.Normalize() })}, func(a, _ F) F { return a / length }},
		} {
			for _, got := range c.got {
				for i, x := range floats(&got) {
					if want := c.want(a[i], b[i]); !sameBits(x, want) {
						t.Fatalf("%s of %v, %v, %v: element %d is %v, want %v", name, v, w, s, i, x, want)
					}
				}
			}
		}
	}
	var zero V
	if got := P(&zero).Normalized(); got != zero {
		t.Errorf("zero normalized is %v, want zero", got)
	}
}

// Fusing reaches across inlined calls, which the test above does not make.
func TestInlinedCallsAreNotFused(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for range 200 {
		f := ordinary[float64](r, 7)
		v, w, s := DVec3{f[0], f[1], f[2]}, DVec3{f[3], f[4], f[5]}, f[6]
		want := DVec3{times(v.X, s) + w.X, times(v.Y, s) + w.Y, times(v.Z, s) + w.Z}
		u := v
		u.Scale(s)
		u.Add(w)
		if got := v.Times(s).Plus(w); got != want || u != want {
			t.Fatalf("%v*%v + %v is %v by value and %v in place, want %v", v, s, w, got, u, want)
		}
		cross := DVec3{times(v.Y, w.Z) - times(v.Z, w.Y), times(v.Z, w.X) - times(v.X, w.Z), times(v.X, w.Y) - times(v.Y, w.X)}
		if got, flat := v.Cross(w), (DVec2{v.X, v.Y}).Cross(DVec2{w.X, w.Y}); got != cross || flat != cross.Z {
			t.Fatalf("%v × %v is %v, and %v in the plane, want %v", v, w, got, flat, cross)
		}
	}
}

func TestNothingIsPadded(t *testing.T) {
	got := []uintptr{
		unsafe.Sizeof(Vec2{}), unsafe.Sizeof(Vec3{}), unsafe.Sizeof(Vec4{}), unsafe.Sizeof(Mat4{}),
		unsafe.Sizeof(DVec2{}), unsafe.Sizeof(DVec3{}), unsafe.Sizeof(DVec4{}), unsafe.Sizeof(DMat4{}),
		unsafe.Sizeof(Quat{}), unsafe.Sizeof(Mat3{}), unsafe.Sizeof(Plane{}), unsafe.Sizeof(Sphere{}),
		unsafe.Sizeof(Ray{}), unsafe.Sizeof(AABB{}), unsafe.Sizeof(Frustum{}),
	}
	if want := []uintptr{8, 12, 16, 64, 16, 24, 32, 128, 16, 36, 16, 16, 24, 24, 96}; !slices.Equal(got, want) {
		t.Errorf("sizes are %v, want %v", got, want)
	}
}
