package linalg

import (
	"flag"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/atoll/atoll/linalg/internal/exact"
)

var samples = flag.Int("samples", 250, "arguments of each kind on which an elementary function's error is measured")

// A draw gives one kind of arguments. A function of one argument ignores y.
type draw func(r *rand.Rand) (x, y float64)

func uniform(r *rand.Rand, low, high float64) float64 {
	return low + times(high-low, float64(r.Uint64()>>11)/(1<<53))
}

// sized returns a positive number with a binary exponent from low to high.
func sized(r *rand.Rand, low, high int) float64 {
	return math.Ldexp(uniform(r, 1, 2), low+r.IntN(high-low+1))
}

func signed(r *rand.Rand, x float64) float64 { return math.Copysign(x, uniform(r, -1, 1)) }

func between(low, high float64) draw {
	return func(r *rand.Rand) (x, y float64) { return uniform(r, low, high), uniform(r, low, high) }
}

func ofSize(low, high int) draw {
	return func(r *rand.Rand) (x, y float64) {
		return signed(r, sized(r, low, high)), signed(r, sized(r, low, high))
	}
}

// powerOf draws an exponent that takes the result anywhere in the range of float64.
func powerOf(base draw) draw {
	return func(r *rand.Rand) (x, y float64) {
		x, _ = base(r)
		return x, uniform(r, -745, 709) / Log(x)
	}
}

func anyPositive(r *rand.Rand) (x, y float64) { return sized(r, -1074, 1023), 0 }
func nearOne(r *rand.Rand) (x, y float64)     { return 1 + signed(r, sized(r, -52, -5)), 0 }

var angles = []draw{
	between(-1, 1), between(-100, 100), ofSize(-1074, 0), ofSize(15, 25), ofSize(20, 1023),
	func(r *rand.Rand) (x, y float64) { return times(math.Floor(sized(r, 0, 40)), math.Pi/2), 0 },
}

var sines = []draw{
	between(-1, 1), ofSize(-30, -1), ofSize(-1074, -1),
	func(r *rand.Rand) (x, y float64) { return signed(r, 1-sized(r, -53, -2)), 0 },
}

var elementary = []struct {
	name     string
	ours     func(x, y float64) float64
	narrow   func(x, y float32) float32
	standard func(x, y float64) float64
	exact    func(x, y *big.Float) *big.Float
	ulps     float64
	draws    []draw
}{
	{"Sin", unary(Sin[float64]), unary(Sin[float32]), unary(math.Sin), unary(exact.Sin), 0.85, angles},
	{"Cos", unary(Cos[float64]), unary(Cos[float32]), unary(math.Cos), unary(exact.Cos), 0.85, angles},
	{"Tan", unary(Tan[float64]), unary(Tan[float32]), unary(math.Tan), unary(exactTan), 0.75, angles},
	{"Asin", unary(Asin[float64]), unary(Asin[float32]), unary(math.Asin), unary(exactAsin), 0.7, sines},
	{"Acos", unary(Acos[float64]), unary(Acos[float32]), unary(math.Acos), unary(exactAcos), 0.7, sines},
	{"Atan", unary(Atan[float64]), unary(Atan[float32]), unary(math.Atan), unary(exact.Atan), 0.7, []draw{between(-2, 2), ofSize(-70, 70)}},
	{"Exp", unary(Exp[float64]), unary(Exp[float32]), unary(math.Exp), unary(exact.Exp), 0.8,
		[]draw{between(-1, 1), between(-746, 709.78), between(-746, -707), ofSize(-70, 3)}},
	{"Log", unary(Log[float64]), unary(Log[float32]), unary(math.Log), unary(exact.Log), 0.51,
		[]draw{between(0.5, 2), anyPositive, nearOne}},
	{"Pow", Pow[float64], Pow[float32], math.Pow, exactPow, 0.8,
		[]draw{between(0, 20), powerOf(between(0.5, 2)), powerOf(anyPositive), powerOf(nearOne)}},
	{"Atan2", Atan2[float64], Atan2[float32], math.Atan2, exactAtan2, 0.7,
		[]draw{between(-1, 1), ofSize(-40, 40), ofSize(-1074, 1023), ofSize(-1074, -1010), ofSize(1010, 1023)}},
}

func unary[T any](f func(T) T) func(x, y T) T { return func(x, _ T) T { return f(x) } }

func exactPow(x, y *big.Float) *big.Float { return exact.Exp(exact.Mul(y, exact.Log(x))) }

func exactTan(x *big.Float) *big.Float { return exact.Div(exact.Sin(x), exact.Cos(x)) }

func exactAsin(x *big.Float) *big.Float {
	return exact.Atan(exact.Div(x, new(big.Float).Sqrt(exact.Sub(exact.New(1), exact.Mul(x, x)))))
}

func exactAcos(x *big.Float) *big.Float {
	return exact.Sub(exact.Mul(exact.Pi(), exact.New(0.5)), exactAsin(x))
}

func exactAtan2(y, x *big.Float) *big.Float {
	angle := exact.Atan(exact.Div(y, x))
	if x.Sign() < 0 {
		return exact.Add(angle, exact.Mul(exact.Pi(), exact.New(float64(y.Sign()))))
	}
	return angle
}

func ulpsFrom(got float64, want *big.Float) float64 {
	unit := max(want.MantExp(nil)-53, -1074)
	difference := exact.Sub(exact.New(got), want)
	return math.Abs(exact.Round(difference.SetMantExp(difference, -unit)))
}

func TestElementaryFunctionsAreWithinOneULP(t *testing.T) {
	for _, f := range elementary {
		r, worst := rand.New(rand.NewPCG(1, 2)), 0.0
		for _, draw := range f.draws {
			for range *samples {
				x, y := draw(r)
				got, want := f.ours(x, y), f.exact(exact.New(x), exact.New(y))
				if worst = max(worst, ulpsFrom(got, want)); worst > f.ulps {
					t.Fatalf("%s(%x, %x) is %v, %.3f ulp from %.20g", f.name, x, y, got, worst, want)
				}
			}
		}
		t.Logf("%s: at worst %.3f ulp", f.name, worst)
	}
}

// The tables and the test above share a reference; package math does not.
func TestElementaryFunctionsAgreeWithPackageMath(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, f := range elementary {
		for range 5000 {
			x32, y32 := float32(uniform(r, 0, 10)), float32(uniform(r, -10, 10))
			x, y := float64(x32), float64(y32)
			got, want := f.ours(x, y), f.standard(x, y)
			if math.IsNaN(got) && math.IsNaN(want) {
				continue
			}
			if !(math.Abs(got-want) <= 1e-14*max(1, math.Abs(want))) || f.narrow(x32, y32) != float32(got) {
				t.Fatalf("%s(%v, %v) is %v and %v, want %v", f.name, x, y, got, f.narrow(x32, y32), want)
			}
		}
	}
}

func TestSpecialValuesAreThoseOfPackageMath(t *testing.T) {
	special := []float64{math.NaN()}
	for _, x := range []float64{0, 1, math.Inf(1), 0.5, 2, 3, 1e-300, 1e4, 1e4 + 1, 1 << 53, 1e305, math.MaxFloat64} {
		special = append(special, x, -x)
	}
	for _, f := range elementary {
		for _, x := range special {
			for _, y := range special {
				got, want := f.ours(x, y), f.standard(x, y)
				if f.name == "Atan2" {
					want = math.Copysign(want, x) // Package math loses the sign when the slope underflows.
				}
				if !sameBits(got, want) && !(ordinaryNumber(want) && math.Abs(got/want-1) < 1e-11) {
					t.Errorf("%s(%v, %v) is %v, want %v", f.name, x, y, got, want)
				}
			}
		}
	}
}

func TestHardestArguments(t *testing.T) {
	// The float64 nearest to any multiple of π/2, and the edges of each reduction.
	for _, x := range []float64{0x1.6ac5b262ca1ffp+849, 1e22, math.Pi, math.Pi / 2, math.Pi / 4, 1 << 20, 1<<20 - 0x1p-33, math.MaxFloat64} {
		sin, cos := SinCos(x)
		if ulpsFrom(sin, exact.Sin(exact.New(x))) > 1 || ulpsFrom(cos, exact.Cos(exact.New(x))) > 1 || sin != Sin(x) || cos != Cos(x) {
			t.Errorf("SinCos(%v) is %v, %v", x, sin, cos)
		}
		if got := Tan(x); ulpsFrom(got, exactTan(exact.New(x))) > 1 {
			t.Errorf("Tan(%v) is %v", x, got)
		}
	}
	for _, x := range []float64{709.782712893384, -708.4, -745.13, -745.14} {
		if got := Exp(x); ulpsFrom(got, exact.Exp(exact.New(x))) > 1 {
			t.Errorf("Exp(%v) is %v", x, got)
		}
	}
	if got := Exp(709.7827128933841); !math.IsInf(got, 1) {
		t.Errorf("the first Exp to overflow is %v", got)
	}
}

func TestPowIsExactWhereItCanBe(t *testing.T) {
	for base := -50.0; base <= 50; base++ {
		for n, want := 1.0, base; math.Abs(want) < 1<<53 && n < 60; n, want = n+1, want*base {
			if got, root := Pow(base, n), Pow(base*base, 0.5); got != want || root != math.Abs(base) {
				t.Fatalf("%v^%v is %v, want %v; the root of its square is %v", base, n, got, want, root)
			}
		}
	}
	for n := -1074; n < 1024; n++ {
		if got := Pow(2, float64(n)); got != math.Ldexp(1, n) {
			t.Fatalf("2^%d is %v", n, got)
		}
	}
}
