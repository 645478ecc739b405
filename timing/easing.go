package timing

import (
	"math"

	"github.com/atoll/atoll/linalg"
)

// An Easing is one of the usual curves, which go back to Robert Penner. An In
// starts slowly, an Out ends slowly, and an InOut is the one and then the other.
// The zero value is a straight line.
type Easing uint8

// The easings. Back and Elastic overshoot.
const (
	NoEasing Easing = iota
	InQuad
	OutQuad
	InOutQuad
	InCubic
	OutCubic
	InOutCubic
	InQuart
	OutQuart
	InOutQuart
	InQuint
	OutQuint
	InOutQuint
	InSine
	OutSine
	InOutSine
	InExpo
	OutExpo
	InOutExpo
	InCirc
	OutCirc
	InOutCirc
	InBack
	OutBack
	InOutBack
	InElastic
	OutElastic
	InOutElastic
	InBounce
	OutBounce
	InOutBounce

	// The Bézier curves that CSS names ease, ease-in, ease-out and ease-in-out.
	Ease
	EaseIn
	EaseOut
	EaseInOut
)

var cssCurves = [...]Bezier{{0.25, 0.1, 0.25, 1}, {0.42, 0, 1, 1}, {0, 0, 0.58, 1}, {0.42, 0, 0.58, 1}}

// At returns the curve's value at x, which is clamped to [0, 1]. It is exactly 0
// at 0, and 1 at 1.
func (e Easing) At(x float64) float64 {
	if x = clamp01(x); x == 0 || x == 1 || e == NoEasing || e > EaseInOut {
		return x
	}
	switch form := (e - InQuad) % 3; {
	case e >= Ease:
		return cssCurves[e-Ease].At(x)
	case form == 0:
		return e.in(x)
	case form == 1:
		return 1 - e.in(1-x)
	case x < 0.5:
		return float64(e.in(x+x) / 2)
	default:
		return 1 - float64(e.in(float64(2*(1-x)))/2)
	}
}

// in returns the slow start from which e is made.
func (e Easing) in(x float64) float64 {
	square := float64(x * x)
	switch e - (e-InQuad)%3 {
	case InQuad:
		return square
	case InCubic:
		return float64(square * x)
	case InQuart:
		return float64(square * square)
	case InQuint:
		return float64(square * square * x)
	case InSine:
		return 1 - linalg.Cos(float64(x*(math.Pi/2)))
	case InExpo:
		return doubling(x)
	case InCirc:
		return 1 - math.Sqrt(1-square)
	case InBack:
		pull := 1.70158 // overshoots by a tenth
		if e == InOutBack {
			pull = 1.70158 * 1.525 // and so does this, at half the height
		}
		return float64(square * (x + float64(pull*(x-1))))
	case InElastic:
		period := 0.3
		if e == InOutElastic {
			period = 0.45
		}
		return float64(doubling(x) * linalg.Cos((x-1)*(2*math.Pi)/period))
	default:
		return bounce(x)
	}
}

// doubling doubles ten times on its way to 1.
func doubling(x float64) float64 { return linalg.Exp(float64((x - 1) * (10 * math.Ln2))) }

// bounce is three hops and half of a fourth, each twice as long as the last.
func bounce(x float64) float64 {
	x, reach := float64(x*2.75), 0.125
	for reach < 1 && x > reach+reach {
		x, reach = x-(reach+reach), reach+reach
	}
	return float64(x * (reach + reach - x))
}
