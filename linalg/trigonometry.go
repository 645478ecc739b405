package linalg

import (
	"math"
	"math/bits"
)

// Sin returns the sine of x radians within 1 ulp, however large x is, with the
// same bits on every CPU. Its special cases are those of [math.Sin].
func Sin[F Float](x F) F {
	if x == 0 {
		return x
	}
	return F(sine(quarterTurns(float64(x))))
}

// Cos returns the cosine of x radians, with the guarantees of [Sin].
func Cos[F Float](x F) F {
	quarters, rest := quarterTurns(float64(x))
	return F(sine(quarters+1, rest))
}

// SinCos returns Sin(x) and Cos(x), in less time than two calls.
func SinCos[F Float](x F) (sin, cos F) {
	if x == 0 {
		return x, 1
	}
	quarters, rest := quarterTurns(float64(x))
	return F(sine(quarters, rest)), F(sine(quarters+1, rest))
}

// Tan returns the tangent of x radians, with the guarantees of [Sin].
func Tan[F Float](x F) F {
	if abs(x) < 0x1p-27 {
		return x
	}
	quarters, rest := quarterTurns(float64(x))
	sin, cos := wideSinCos(rest)
	if quarters&1 == 1 {
		return F(-quotient(cos, sin))
	}
	return F(quotient(sin, cos))
}

// wideSinCos is [sine] with a few more bits, which a quotient of the two needs.
func wideSinCos(rest wide) (sin, cos wide) {
	x := rest.high
	square := exactProduct(x, x)
	cube, tail := exactProduct(x, square.high), sinTail(square.high)
	bend := exactProduct(cube.high, tail)
	sin, cos = orderedSum(x, bend.high), orderedSum(1, float64(-0.5*square.high))
	sin.low += bend.low + float64((cube.low+float64(x*square.low))*tail) + float64(rest.low*cos.high)
	cos.low += float64(square.high*square.high*cosTail(square.high)) - float64(0.5*square.low) - float64(rest.low*sin.high)
	return orderedSum(sin.high, sin.low), orderedSum(cos.high, cos.low)
}

// sine returns the sine of quarters*π/2 + rest, for a rest within π/4.
func sine(quarters int, rest wide) float64 {
	x := rest.high
	square := float64(x * x)
	one := orderedSum(1, float64(-0.5*square)) // the cosine's first two terms
	var y float64
	if quarters&1 == 0 {
		y = x + (float64(x*square*sinTail(square)) + float64(rest.low*one.high))
	} else {
		y = one.high + (one.low + (float64(square*square*cosTail(square)) - float64(rest.low*x)))
	}
	if quarters&2 != 0 {
		return -y
	}
	return y
}

// quarterTurns writes x as quarters*π/2 + rest. Only the two low bits of
// quarters count. The rest is NaN if x is not finite.
func quarterTurns(x float64) (quarters int, rest wide) {
	switch size := math.Abs(x); {
	case size <= math.Pi/4:
		return 0, wide{high: x}
	case size < 1<<20:
		n := nearest(x, 2/math.Pi)
		first := exactSum(x-float64(n*halfPi1), float64(n*-halfPi2))
		second := exactSum(first.high, float64(n*-halfPi3))
		return int(n), orderedSum(second.high, first.low+second.low-float64(n*halfPi4))
	case !finite(x):
		return 0, wide{high: math.NaN()}
	case x < 0:
		quarters, rest = manyQuarterTurns(size)
		return -quarters, wide{-rest.high, -rest.low}
	default:
		return manyQuarterTurns(size)
	}
}

// manyQuarterTurns multiplies a large x by 2/π in integers, after Payne and
// Hanek. It takes the 192 bits of 2/π that matter: earlier ones give whole
// turns, and later ones too little to show.
func manyQuarterTurns(x float64) (quarters int, rest wide) {
	raw := math.Float64bits(x)
	mantissa, exponent := raw&(1<<52-1)|1<<52, int(raw>>52)-1075
	word, shift := (exponent+62)/64, (exponent+62)%64
	window := func(i int) uint64 { return twoOverPi[word+i]<<shift | twoOverPi[word+i+1]>>(64-shift) }

	fromLow, low := bits.Mul64(mantissa, window(2))
	fromMiddle, middle := bits.Mul64(mantissa, window(1))
	middle, carry := bits.Add64(middle, fromLow, 0)
	high := mantissa*window(0) + fromMiddle + carry

	// Two bits count the quarters, and the others are a fraction of one.
	quarters = int(high >> 62)
	high, middle = high<<2|middle>>62, middle<<2|low>>62
	sign := 1.0
	if high >= 1<<63 {
		quarters, sign, high, middle = quarters+1, -1, ^high, ^middle
	}
	// No float64 is within 2^-62 of a whole number of quarters, so high has a bit set.
	zeros := bits.LeadingZeros64(high)
	radians, _ := bits.Mul64(high<<zeros|middle>>(64-zeros), halfPiFixed)
	unit := sign * powerOfTwo(-63-zeros)
	const excess = 1<<11 - 1 // the bits that a float64 cannot hold
	return quarters, orderedSum(float64(float64(radians&^excess)*unit), float64(float64(radians&excess)*unit))
}
