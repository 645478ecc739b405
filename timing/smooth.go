//nolint:unconvert // A conversion rounds a product, so that it cannot be fused.
package timing

import (
	"math"

	"github.com/atoll/atoll/linalg"
)

// maxSeconds bounds times and rates, so that none of their products overflows.
const maxSeconds = 1e18

// elapsed returns the time that a step is worth: none if it is negative, NaN or
// infinite, as for an [Accumulator].
func elapsed(seconds float64) float64 {
	if !finite(seconds) {
		return 0
	}
	return bounded(seconds)
}

// bounded clamps x to [0, maxSeconds], and takes NaN to 0.
func bounded(x float64) float64 {
	if x > 0 {
		return min(x, maxSeconds)
	}
	return 0
}

// Smooth returns current after it has chased target for so many seconds, halving
// the gap in each half-life. Two short steps go as far as one long one.
func Smooth[F linalg.Float](current, target, halfLife, seconds F) F {
	share := Smoothing(halfLife, seconds)
	if share == 1 {
		return target
	}
	return current + F((target-current)*share)
}

// Smoothing returns the share of a gap that [Smooth] closes. Pass it to Lerp or
// Slerp to smooth a vector or a rotation. A half-life that is not positive
// closes the gap at once.
func Smoothing[F linalg.Float](halfLife, seconds F) F {
	switch time := elapsed(float64(seconds)); {
	case time == 0:
		return 0
	case halfLife > 0:
		return F(decayed(math.Ln2 * time / float64(halfLife)))
	default:
		return 1
	}
}

// decayed returns 1 - e^-x for an x that is not negative. Where the subtraction
// cancels, the logarithm has the same error, and dividing removes it (Kahan).
func decayed(x float64) float64 {
	switch left := linalg.Exp(-x); {
	case left == 1:
		return x
	case left < 0.5:
		return 1 - left
	default:
		return (left - 1) * x / linalg.Log(left)
	}
}
