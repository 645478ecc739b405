// Package exact computes elementary functions from their series, slowly and to
// hundreds of bits. The tables of package linalg come from it, and its tests
// measure against it.
package exact

import "math/big"

const (
	// precision is the number of bits that arithmetic keeps.
	precision = 256
	// piPrecision is enough to take the whole turns out of any float64.
	piPrecision = 1536
)

var (
	pi  = new(big.Float).SetMantExp(eulerAtan(New(1).SetPrec(piPrecision)), 2)
	ln2 = logNearOne(New(2))
)

// New returns x as a number of the working precision.
func New(x float64) *big.Float { return big.NewFloat(x).SetPrec(precision) }

// Round returns the float64 nearest to x.
func Round(x *big.Float) float64 {
	f, _ := x.Float64()
	return f
}

// Add returns a + b, at the higher precision of the two.
func Add(a, b *big.Float) *big.Float { return new(big.Float).Add(a, b) }

// Sub returns a - b.
func Sub(a, b *big.Float) *big.Float { return new(big.Float).Sub(a, b) }

// Mul returns a * b.
func Mul(a, b *big.Float) *big.Float { return new(big.Float).Mul(a, b) }

// Div returns a / b.
func Div(a, b *big.Float) *big.Float { return new(big.Float).Quo(a, b) }

// Pi returns π to 1,500 bits.
func Pi() *big.Float { return new(big.Float).Copy(pi) }

// Exp returns e^x.
func Exp(x *big.Float) *big.Float {
	twos, _ := Div(x, ln2).Int64()
	r := Sub(x, Mul(ln2, New(float64(twos))))
	sum := series(New(1), r, func(n float64) (float64, float64) { return 1, n })
	return sum.SetMantExp(sum, int(twos))
}

// Log returns the natural logarithm of a positive x.
func Log(x *big.Float) *big.Float {
	mantissa := new(big.Float)
	twos := x.MantExp(mantissa)
	return Add(logNearOne(mantissa), Mul(ln2, New(float64(twos))))
}

func logNearOne(x *big.Float) *big.Float {
	s := Div(Sub(x, New(1)), Add(x, New(1)))
	return series(Add(s, s), Mul(s, s), func(n float64) (float64, float64) { return 2*n - 1, 2*n + 1 })
}

// Sin returns the sine of x.
func Sin(x *big.Float) *big.Float {
	r := withinTurn(x)
	return series(r, Mul(r, r), func(n float64) (float64, float64) { return -1, 2 * n * (2*n + 1) })
}

// Cos returns the cosine of x.
func Cos(x *big.Float) *big.Float {
	r := withinTurn(x)
	return series(New(1), Mul(r, r), func(n float64) (float64, float64) { return -1, 2 * n * (2*n - 1) })
}

func withinTurn(x *big.Float) *big.Float {
	turn := Add(pi, pi)
	turns, _ := Div(x, turn).Int(nil)
	return Sub(x, Mul(turn, new(big.Float).SetInt(turns))).SetPrec(precision)
}

// Atan returns the arctangent of x.
func Atan(x *big.Float) *big.Float {
	if Mul(x, x).Cmp(New(1)) > 0 {
		return Sub(Mul(pi, New(float64(x.Sign())/2)), eulerAtan(Div(New(1), x)))
	}
	return eulerAtan(x)
}

// eulerAtan gains at least a bit with each term, for x from -1 to 1.
func eulerAtan(x *big.Float) *big.Float {
	square := Mul(x, x)
	d := Add(square, New(1))
	return series(Div(x, d), Div(square, d), func(n float64) (float64, float64) { return 2 * n, 2*n + 1 })
}

// series sums terms until they no longer matter. Term n is the one before it,
// times x, times the fraction that ratio gives.
func series(first, x *big.Float, ratio func(n float64) (above, below float64)) *big.Float {
	sum, term := new(big.Float).Copy(first), new(big.Float).Copy(first)
	var small big.Float
	for n := 1.0; term.Sign() != 0 && term.MantExp(nil) > sum.MantExp(nil)-int(sum.Prec()); n++ {
		above, below := ratio(n)
		term.Mul(term, x)
		term.Mul(term, small.SetFloat64(above))
		term.Quo(term, small.SetFloat64(below))
		sum.Add(sum, term)
	}
	return sum
}
