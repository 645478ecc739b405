package timing_test

import (
	"math"
	"testing"

	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/timing"
)

// springs cover the three regimes, both sides of the critical one, and each force alone.
func springs() (all []timing.Spring) {
	for _, c := range [][2]float64{
		{180, 14}, {100, 20}, {100, 20 - 1e-13}, {100, 20 + 1e-13}, {100, 20.001}, {180, timing.CriticalDamping(180)},
		{50, 90}, {1e-9, 500}, {40, 0}, {0, 3}, {0, 0},
	} {
		all = append(all, timing.Spring{Position: 1, Velocity: -3, Target: 5, Stiffness: c[0], Damping: c[1]})
	}
	return all
}

// rungeKutta integrates the spring's equation in steps of 10 µs.
func rungeKutta(s timing.Spring, seconds float64) linalg.DVec2 {
	const h = 1e-5
	rate := func(y linalg.DVec2) linalg.DVec2 {
		return linalg.DVec2{X: y.Y, Y: s.Stiffness*(s.Target-y.X) - s.Damping*y.Y}
	}
	y := linalg.DVec2{X: s.Position, Y: s.Velocity}
	for range int(math.Round(seconds / h)) {
		a := rate(y)
		b := rate(y.PlusScaled(a, h/2))
		c := rate(y.PlusScaled(b, h/2))
		y.AddScaled(a.Plus(rate(y.PlusScaled(c, h))).PlusScaled(b.Plus(c), 2), h/6)
	}
	return y
}

func TestSpringsMatchAFineIntegration(t *testing.T) {
	for _, start := range springs() {
		for _, seconds := range []float64{0.001, 0.1, 1} {
			want := rungeKutta(start, seconds)
			for _, steps := range []int{1, 60} {
				s := start
				for range steps {
					s.Advance(seconds / float64(steps))
				}
				if !within(s.Position, want.X, 1e-10) || !within(s.Velocity, want.Y, 1e-10) {
					t.Errorf("%+v after %v s in %d steps is %+v, want %v", start, seconds, steps, s, want)
				}
			}
		}
	}
}

func TestSpringsStayFinite(t *testing.T) {
	all := springs()
	for _, k := range []float64{-1, 1e-300, 1e18, math.Inf(1), math.NaN()} {
		for _, c := range []float64{-1, 1e-300, 2e9, math.Inf(1), math.NaN()} {
			all = append(all, timing.Spring{Position: 1, Velocity: 1, Stiffness: k, Damping: c})
		}
	}
	for _, start := range all {
		for _, seconds := range []float64{0, 1e-9, 1e6, math.MaxFloat64} {
			s := start
			if s.Advance(seconds); !(linalg.DVec2{X: s.Position, Y: s.Velocity}).Finite() {
				t.Errorf("%+v after %v s is %+v", start, seconds, s)
			}
			if seconds >= 1e6 && s.Stiffness >= 1 && s.Damping >= 1 && s.Damping < 100 && !s.Settled(0) {
				t.Errorf("%+v has not settled after %v s", s, seconds)
			}
		}
	}
}

func TestBadStepIsAPause(t *testing.T) {
	for _, seconds := range []float64{0, -1, math.NaN(), math.Inf(1)} {
		for _, start := range springs() {
			s := start
			if s.Advance(seconds); s != start {
				t.Errorf("%v s moved %+v to %+v", seconds, start, s)
			}
		}
		phase, metronome := timing.Phase{Frequency: 2, Turn: 0.3}, timing.Metronome{Period: 1, Fraction: 0.3}
		if phase.Advance(seconds) != 0 || metronome.Advance(seconds) != 0 || phase.Turn != 0.3 || metronome.Fraction != 0.3 {
			t.Errorf("%v s gave %+v and %+v", seconds, phase, metronome)
		}
		if got := timing.Smooth(1, 2, 0, seconds); got != 1 {
			t.Errorf("%v s smoothed 1 to %v", seconds, got)
		}
	}
}

func TestVectorSpringMovesEachElementAlike(t *testing.T) {
	step := timing.NewSpringStep(180, 14, 0.1)
	position, velocity := timing.MoveVector(step, linalg.DVec3{Y: 1}, linalg.DVec3{Y: -3}, linalg.DVec3{Y: 5})
	if y, speed := step.Move(1, -3, 5); position != (linalg.DVec3{Y: y}) || velocity != (linalg.DVec3{Y: speed}) {
		t.Errorf("got %v and %v, want %v and %v", position, velocity, y, speed)
	}
}

func TestSmoothingHalvesTheGapAtAnyRate(t *testing.T) {
	for _, steps := range []int{1, 7, 10_000} {
		x := 0.0
		for range steps {
			x = timing.Smooth(x, 8, 0.5, 1.5/float64(steps))
		}
		if !within(x, 7, 1e-11) {
			t.Errorf("three half-lives in %d steps lead to %v, want 7", steps, x)
		}
	}
	for seconds := 1e-20; seconds < 1e4; seconds *= 3 {
		if got, want := timing.Smoothing(1, seconds), -math.Expm1(-math.Ln2*seconds); !within(got/want, 1, 1e-15) {
			t.Errorf("%v s close %v of the gap, want %v", seconds, got, want)
		}
	}
	if now, never := timing.Smooth[float32](1e9, 0.1, 0, 1), timing.Smooth(1, 2, math.Inf(1), 1); now != 0.1 || never != 1 {
		t.Errorf("no half-life gives %v, and an endless one %v", now, never)
	}
}
