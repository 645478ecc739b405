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

// Atan2 returns the angle of the point (x, y), from -π to π, within 1 ulp and
// with the same bits on every CPU. Its special cases are those of [math.Atan2].
func Atan2[F Float](y, x F) F { return F(atan2(float64(y), float64(x))) }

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

func atan2(y, x float64) float64 {
	if !ordinaryNumber(x) || !ordinaryNumber(y) {
		return math.Atan2(y, x) // A constant multiple of π/4, or NaN.
	}
	// Mirror the point into the first eighth of a turn, and the angle back.
	rise, run, quarters, sign := math.Abs(y), math.Abs(x), 0.0, 1.0
	if rise > run {
		rise, run, quarters, sign = run, rise, 1, -1
	}
	if x < 0 {
		quarters, sign = 2-quarters, -sign
	}
	angle := slopeAngle(rise, run)
	sum := orderedSum(float64(quarters*halfPiHigh), float64(sign*angle.high))
	return math.Copysign(sum.high+(sum.low+float64(quarters*halfPiLow)+float64(sign*angle.low)), y)
}

// slopeAngle returns atan(rise/run), for 0 < rise <= run.
func slopeAngle(rise, run float64) wide {
	slope := rise / run
	switch {
	case slope < 0x1p-60:
		return wide{high: slope}
	case run > 0x1p500:
		rise, run = float64(rise*0x1p-600), float64(run*0x1p-600)
	case run < 0x1p-500:
		rise, run = float64(rise*0x1p600), float64(run*0x1p600)
	}
	back := exactProduct(slope, run)
	slopeLow := (rise - back.high - back.low) / run

	// Turn a steeper slope back by the nearest angle in the table.
	base := wide{low: slopeLow}
	if n := nearest(slope, 64); n >= 8 {
		c := float64(n / 64)
		base, slope = atanTable[int(n)-8], (slope-c+slopeLow)/(1+float64(slope*c))
	}
	square := slope * slope
	angle := orderedSum(base.high, slope)
	angle.low += base.low + float64(slope*square*atanTail(square))
	return angle
}
