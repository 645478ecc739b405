package timing_test

import (
	"encoding/csv"
	"errors"
	"io/fs"
	"math"
	"os"
	"strconv"
	"testing"

	"github.com/atoll/atoll/timing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func within(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance }

func TestBezierMatchesChromium(t *testing.T) {
	file, err := os.Open("../../shared/data/curves/cubic-bezier.tsv")
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("no reference data")
	}
	noError(t, err)
	defer file.Close()
	reader := csv.NewReader(file)
	reader.Comma = '\t'
	rows := must(reader.ReadAll())[1:]
	if len(rows) == 0 {
		t.Fatal("the table is empty")
	}
	for _, row := range rows {
		var v [7]float64
		for i := range v {
			v[i] = must(strconv.ParseFloat(row[i], 64))
		}
		if got := must(timing.NewBezier(v[0], v[1], v[2], v[3])).At(v[4]); !within(got, v[5], v[6]) {
			t.Errorf("%v: got %v", row, got)
		}
	}
}

// The control points include those that make the curve vertical at an end or in the middle.
func TestBezierPassesThroughItsOwnPoints(t *testing.T) {
	bernstein := func(p, q, s float64) float64 { return 3*(1-s)*(1-s)*s*p + 3*(1-s)*s*s*q + s*s*s }
	for _, x1 := range []float64{0, 0.1, 0.5, 1} {
		for _, x2 := range []float64{0, 0.3, 0.9, 1} {
			curve := must(timing.NewBezier(x1, -0.7, x2, 1.9))
			for s := 0.001; s < 1; s += 0.0071 {
				if got, want := curve.At(bernstein(x1, x2, s)), bernstein(-0.7, 1.9, s); !within(got, want, 1e-9) {
					t.Fatalf("%v at parameter %v is %v, want %v", curve, s, got, want)
				}
			}
		}
	}
}

func TestEasingsMatchTheirUsualFormulas(t *testing.T) {
	power := func(n float64) func(float64) float64 { return func(x float64) float64 { return math.Pow(x, n) } }
	back := func(s float64) func(float64) float64 { return func(x float64) float64 { return (s+1)*x*x*x - s*x*x } }
	elastic := func(period float64) func(float64) float64 {
		return func(x float64) float64 { return -math.Exp2(10*x-10) * math.Sin((x-1-period/4)*2*math.Pi/period) }
	}
	bounce := func(x float64) float64 {
		fall := func(middle, top float64) float64 { return 7.5625*power(2)(1-x-middle/2.75) + top }
		return 1 - min(fall(0, 0), fall(1.5, 0.75), fall(2.25, 0.9375), fall(2.625, 0.984375))
	}
	slowStarts := map[timing.Easing]func(float64) float64{
		timing.InQuad: power(2), timing.InCubic: power(3), timing.InQuart: power(4), timing.InQuint: power(5),
		timing.InSine: func(x float64) float64 { return 1 - math.Cos(x*math.Pi/2) },
		timing.InExpo: func(x float64) float64 { return math.Exp2(10*x - 10) },
		timing.InCirc: func(x float64) float64 { return 1 - math.Sqrt(1-x*x) },
		timing.InBack: back(1.70158), timing.InElastic: elastic(0.3), timing.InBounce: bounce,
	}
	halves := map[timing.Easing]func(float64) float64{timing.InBack: back(2.5949095), timing.InElastic: elastic(0.45)}
	for in, f := range slowStarts {
		half := f
		if halves[in] != nil {
			half = halves[in]
		}
		for x := 0.003; x < 1; x += 0.01 {
			got := []float64{in.At(x), (in + 1).At(1 - x), (in + 2).At(x / 2), (in + 2).At(1 - x/2)}
			for i, want := range []float64{f(x), 1 - f(x), half(x) / 2, 1 - half(x)/2} {
				if !within(got[i], want, 1e-12) {
					t.Fatalf("easing %d, form %d, at %v is %v, want %v", in, i, x, got[i], want)
				}
			}
		}
	}
	for e := timing.NoEasing; e <= timing.InOutBounce; e++ {
		if e.At(0) != 0 || e.At(1) != 1 || e.At(-3) != 0 || e.At(3) != 1 || e.At(math.NaN()) != 0 {
			t.Errorf("easing %d misses an end", e)
		}
	}
}

func TestStaircases(t *testing.T) {
	for jump, want := range map[timing.Jump][5]float64{
		timing.JumpEnd:   {0, 0, 0.25, 0.75, 1},
		timing.JumpStart: {0.25, 0.25, 0.5, 1, 1},
		timing.JumpNone:  {0, 0, 1.0 / 3, 1, 1},
		timing.JumpBoth:  {0.2, 0.2, 0.4, 0.8, 1},
	} {
		s := must(timing.NewStaircase(4, jump))
		if got := [5]float64{s.At(0), s.At(0.24), s.At(0.25), s.At(0.99), s.At(1)}; got != want {
			t.Errorf("jump %d gives %v, want %v", jump, got, want)
		}
	}
}

func TestTheEasingsOfCSSAreItsCurves(t *testing.T) {
	for easing, curve := range map[timing.Easing]timing.Bezier{
		timing.Ease:      must(timing.NewBezier(0.25, 0.1, 0.25, 1)),
		timing.EaseIn:    must(timing.NewBezier(0.42, 0, 1, 1)),
		timing.EaseOut:   must(timing.NewBezier(0, 0, 0.58, 1)),
		timing.EaseInOut: must(timing.NewBezier(0.42, 0, 0.58, 1)),
	} {
		for x := 0.0; x <= 1; x += 0.125 {
			if got, want := easing.At(x), curve.At(x); got != want {
				t.Errorf("easing %d at %v is %v, want %v", easing, x, got, want)
			}
		}
	}
}
