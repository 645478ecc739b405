package linalg

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// kernel is a column kernel and its definition, both over three columns. The
// definitions are naive and share no code with the portable twins.
type kernel[F Float] struct {
	name       string
	run, naive func(a, b, c []F)
}

// times keeps a product away from any addition that it could be fused with.
//
//go:noinline
func times[F Float](a, b F) F { return a * b }

func kernels[F Float]() []kernel[F] {
	const s, low, high = 0.37, 0, 0.9
	m := Matrix4[F]{{1.1, -2.3, 0.7, 9}, {0.3, 5.9, -1.3, 9}, {-3.1, 0.1, 2.9, 9}, {7.7, -0.9, 4.3, 9}}
	each := func(do func(a, b, c *F)) func(a, b, c []F) {
		return func(a, b, c []F) {
			for i := range a {
				do(&a[i], &b[i], &c[i])
			}
		}
	}
	return []kernel[F]{
		{"Add", func(a, b, _ []F) { Add(a, b) }, each(func(a, b, _ *F) { *a += *b })},
		{"Scale", func(a, _, _ []F) { Scale(a, s) }, each(func(a, _, _ *F) { *a *= s })},
		{"Axpy", func(a, b, _ []F) { Axpy(a, b, s) }, each(func(a, b, _ *F) { *a += times(*b, s) })},
		{"Clamp", func(a, _, _ []F) { Clamp(a, low, high) }, each(func(a, _, _ *F) {
			if *a < low {
				*a = low
			} else if *a > high {
				*a = high
			}
		})},
		{"Clamp to NaN", func(a, _, _ []F) { Clamp(a, F(math.NaN()), F(math.NaN())) }, func(_, _, _ []F) {}},
		{"Integrate", func(a, b, c []F) { Integrate(a, b, c, s) }, each(func(a, b, c *F) {
			*b += times(*c, s)
			*a += times(*b, s)
		})},
		{"Transform", func(a, b, _ []F) { Transform(a[:len(a)/3*3], b[:len(a)/3*3], m) }, func(a, b, _ []F) {
			for i := 0; i+3 <= len(a); i += 3 {
				x, y, z := b[i], b[i+1], b[i+2]
				a[i] = times(1.1, x) + times(0.3, y) + times(-3.1, z) + 7.7
				a[i+1] = times(-2.3, x) + times(5.9, y) + times(0.1, z) - 0.9
				a[i+2] = times(0.7, x) + times(-1.3, y) + times(2.9, z) + 4.3
			}
		}},
	}
}

func ordinary[F Float](r *rand.Rand, n int) []F {
	column := make([]F, n)
	for i := range column {
		column[i] = F(math.Ldexp(float64(r.Int64N(1<<53)-1<<52), r.IntN(8)-56))
	}
	return column
}

func withOddities[F Float](r *rand.Rand, n int) []F {
	odd := []float64{0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), math.NaN(), 1e-40, 1e-310, 3e38}
	column := ordinary[F](r, n)
	for range n / 8 {
		column[r.IntN(n)] = F(odd[r.IntN(len(odd))])
	}
	return column
}

func sameBits[F Float](a, b F) bool {
	x, y := float64(a), float64(b)
	return math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y)
}

func TestKernelsMatchTheirDefinitions(t *testing.T) {
	type metres float32
	t.Run("float32", testKernels[float32])
	t.Run("float64", testKernels[float64])
	t.Run("named", testKernels[metres])
}

// testKernels tries every length around the unrolled loops, at many alignments,
// and compares the floats on both sides of each column too.
func testKernels[F Float](t *testing.T) {
	const stride = 256
	r := rand.New(rand.NewPCG(1, 2))
	for _, k := range kernels[F]() {
		for n := range 210 {
			apart := [3]int{1 + r.IntN(8), stride + r.IntN(8), 2*stride + r.IntN(8)}
			for _, at := range [][3]int{apart, {apart[0], apart[0], apart[0]}} {
				got := withOddities[F](r, 3*stride)
				want := slices.Clone(got)
				k.run(got[at[0]:][:n], got[at[1]:][:n], got[at[2]:][:n])
				k.naive(want[at[0]:][:n], want[at[1]:][:n], want[at[2]:][:n])
				for i := range got {
					if !sameBits(got[i], want[i]) {
						t.Fatalf("%s on %d floats at %v: float %d is %v, want %v", k.name, n, at, i, got[i], want[i])
					}
				}
			}
		}
	}
}

func TestSumKeepsItsOrder(t *testing.T) {
	t.Run("float32", testSum[float32])
	t.Run("float64", testSum[float64])
}

func testSum[F Float](t *testing.T) {
	// tree sums the elements that are equal to first, modulo step.
	var tree func(column []F, first, step int) F
	tree = func(column []F, first, step int) (sum F) {
		if step < 32 {
			return tree(column, first, 2*step) + tree(column, first+step, 2*step)
		}
		for i := first; i < len(column); i += step {
			sum += column[i]
		}
		return sum
	}
	r := rand.New(rand.NewPCG(3, 4))
	for n := range 300 {
		column := ordinary[F](r, n+9)[r.IntN(8):][:n]
		if got, want := Sum(column), tree(column, 0, 1); !sameBits(got, want) {
			t.Fatalf("sum of %d floats is %v, want %v", n, got, want)
		}
	}
}

func TestKernelsRefuseBadSlicesBeforeWriting(t *testing.T) {
	a, b := []float32{1, 2, 3, 4, 5, 6}, []float32{1, 1, 1, 1, 1, 1}
	for want, call := range map[string]func(){
		"Add: slices of 6 and 5":         func() { Add(a, b[:5]) },
		"Axpy: slices of 2 and 6":        func() { Axpy(a[:2], b, 1) },
		"Integrate: slices of 6 and 0":   func() { Integrate(a, b, nil, 1) },
		"Add: the slices overlap":        func() { Add(a[:3], a[2:5]) },
		"Axpy: the slices overlap":       func() { Axpy(a[2:5], a[:3], 1) },
		"Integrate: the slices overlap":  func() { Integrate(b[:3], a[:3], a[1:4], 1) },
		"Transform: the slices overlap":  func() { Transform(a[:3], a[1:4], Mat4{}) },
		"Transform: 4 floats are not wh": func() { Transform(a[:4], b[:4], Mat4{}) },
	} {
		func() {
			defer func() {
				if got, _ := recover().(string); !strings.Contains(got, want) {
					t.Errorf("panic is %q, want %q", got, want)
				}
			}()
			call()
		}()
	}
	Add(a[:3], a[3:]) // neighbours do not overlap
	if want := []float32{5, 7, 9, 4, 5, 6}; !slices.Equal(a, want) {
		t.Errorf("column is %v, want %v", a, want)
	}
}

func TestKernelsDoNotAllocate(t *testing.T) {
	allocations := testing.AllocsPerRun(10, func() {
		var a, b, c [99]float32
		Add(a[:], b[:])
		Scale(a[:], 2)
		Axpy(a[:], b[:], 2)
		Clamp(a[:], 0, 1)
		Integrate(a[:], b[:], c[:], 2)
		Transform(a[:], b[:], Mat4{})
		a[0] = Sum(a[:])
	})
	if allocations != 0 {
		t.Errorf("%v allocations, want 0", allocations)
	}
}
