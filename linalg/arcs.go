package linalg

import "math"

// Asin returns the angle whose sine is x, from -π/2 to π/2, within 1 ulp and
// with the same bits on every CPU. Its special cases are those of [math.Asin].
func Asin[F Float](x F) F {
	size := math.Abs(float64(x))
	switch {
	case size < 0x1p-27:
		return x
	case size == 1:
		return x * (math.Pi / 2)
	case !(size < 1):
		return F(math.NaN())
	}
	run := otherLeg(size)
	angle := upperAngle(size, run.high)
	return F(math.Copysign(angle.high+(angle.low-float64(size*run.low)), float64(x)))
}

// Acos returns the angle whose cosine is x, from 0 to π, within 1 ulp and with
// the same bits on every CPU. Its special cases are those of [math.Acos].
func Acos[F Float](x F) F {
	run := float64(x)
	switch {
	case run == 1:
		return 0
	case run == -1:
		return math.Pi
	case !(math.Abs(run) < 1):
		return F(math.NaN())
	}
	rise := otherLeg(run)
	angle := upperAngle(rise.high, run)
	return F(angle.high + (angle.low + float64(run*rise.low)))
}

// Atan returns Atan2(x, 1): the angle whose tangent is x, from -π/2 to π/2.
func Atan[F Float](x F) F { return Atan2(x, 1) }

// Atan2 returns the angle of the point (x, y), from -π to π, within 1 ulp and
// with the same bits on every CPU. Its special cases are those of [math.Atan2].
func Atan2[F Float](y, x F) F { return F(atan2(float64(y), float64(x))) }

func atan2(y, x float64) float64 {
	if !ordinaryNumber(x) || !ordinaryNumber(y) {
		return math.Atan2(y, x) // A constant multiple of π/4, or NaN.
	}
	angle := upperAngle(math.Abs(y), x)
	return math.Copysign(angle.high+angle.low, y)
}

// otherLeg returns the square root of 1 - x², for an x between -1 and 1.
func otherLeg(x float64) wide {
	square := exactProduct(x, x)
	rest := orderedSum(1, -square.high)
	rest = orderedSum(rest.high, rest.low-square.low)
	root := math.Sqrt(rest.high)
	back := exactProduct(root, root)
	return wide{root, (rest.high - back.high - back.low + rest.low) / (root + root)}
}

// upperAngle returns the angle of a finite point (x, y) with a positive y.
func upperAngle(y, x float64) wide {
	// Mirror the point into the first eighth of a turn, and the angle back.
	rise, run, quarters, sign := y, math.Abs(x), 0.0, 1.0
	if rise > run {
		rise, run, quarters, sign = run, rise, 1, -1
	}
	if x < 0 {
		quarters, sign = 2-quarters, -sign
	}
	angle := slopeAngle(rise, run)
	sum := orderedSum(float64(quarters*halfPiHigh), float64(sign*angle.high))
	return wide{sum.high, sum.low + float64(quarters*halfPiLow) + float64(sign*angle.low)}
}

// slopeAngle returns atan(rise/run), for 0 <= rise <= run.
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
