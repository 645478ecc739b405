package linalg

import "math"

// Exp returns e^x within 1 ulp, with the same bits on every CPU. Its special
// cases are those of [math.Exp].
func Exp[F Float](x F) F { return F(exp(wide{high: float64(x)})) }

// Log returns the natural logarithm of x within 1 ulp, with the same bits on
// every CPU. Its special cases are those of [math.Log].
func Log[F Float](x F) F {
	switch {
	case x == 0:
		return F(math.Inf(-1))
	case x < 0:
		return F(math.NaN())
	case !finite(x):
		return x
	}
	return F(log(float64(x)).high)
}

// Pow returns x^y within 1 ulp, with the same bits on every CPU. A result that
// a float can hold is exact. Its special cases are those of [math.Pow].
func Pow[F Float](x, y F) F { return F(pow(float64(x), float64(y))) }

// Past this size of exponent, every result is zero or infinite.
const expReach = 750

// exp parts x into n/64 doublings and a small rest, and looks the first up.
func exp(x wide) float64 {
	switch {
	case x.high > expReach:
		return math.Inf(1)
	case x.high < -expReach:
		return 0
	case math.IsNaN(x.high):
		return x.high
	}
	n := nearest(x.high, 64/math.Ln2)
	r := (x.high - float64(n*(ln2High/64))) + (x.low - float64(n*(ln2Low/64)))
	growth := r + float64(r*r*expTail(r))
	base := expTable[int(n)&63]
	y := base.high + (base.low + float64(base.high*growth))

	// In two steps, since 2^twos may be out of range when the result is not.
	twos := int(n) >> 6
	return float64(y * powerOfTwo(twos/2) * powerOfTwo(twos-twos/2))
}

// log returns the logarithm of a positive, finite x to about 68 bits, which pow
// needs. It writes x as 2^twos * c * (1+r), with c in the table and r small.
func log(x float64) wide {
	var twos int64
	if x < 0x1p-1022 {
		x, twos = x*0x1p54, -54
	}
	bits := int64(math.Float64bits(x))
	shift := (bits - int64(math.Float64bits(0.75))) >> 52
	m := math.Float64frombits(uint64(bits - shift<<52)) // from 0.75 to 1.5
	k := float64(twos + shift)

	n := nearest(m, 128)
	c := float64(n / 128)
	r := (m - c) / c
	rHigh := halves(r).high
	rLow := ((m - c) - float64(rHigh*c)) / c

	base := logTable[int(n)-96]
	first := orderedSum(float64(k*ln2High)+base.high, rHigh)
	second := orderedSum(first.high, float64(-0.5*rHigh*rHigh))
	low := float64(k*ln2Low) + base.low + first.low + second.low
	low += rLow - float64(0.5*rLow*(rHigh+r))
	return orderedSum(second.high, low+float64(r*r*r*logTail(r)))
}

func pow(x, y float64) float64 {
	if !ordinaryNumber(x) || !ordinaryNumber(y) {
		return math.Pow(x, y) // 0, 1, an infinity or NaN: nothing is rounded.
	}
	sign := 1.0
	if x < 0 {
		if y != math.Trunc(y) {
			return math.NaN()
		}
		if math.Abs(y) < 1<<53 && int64(y)&1 == 1 {
			sign = -1
		}
		x = -x
	}
	if x == 1 {
		return sign
	}
	logarithm := log(x)
	// Where y is too large for an exact product, exp needs only the high part.
	exponent := exactProduct(y, logarithm.high)
	exponent.low += float64(y * logarithm.low)
	return math.Copysign(exp(exponent), sign)
}
