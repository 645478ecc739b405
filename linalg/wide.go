package linalg

import "math"

//go:generate go run ./internal/fit

// A wide is a number held as the sum of two floats, the second far smaller.
// The elementary functions carry their rounding errors along in it.
type wide struct{ high, low float64 }

// exactSum returns a + b with its rounding error.
func exactSum(a, b float64) wide {
	sum := a + b
	fromB := sum - a
	return wide{sum, (a - (sum - fromB)) + (b - fromB)}
}

// orderedSum is exactSum for an a that is zero, or no smaller in size than b.
func orderedSum(a, b float64) wide {
	sum := a + b
	return wide{sum, b - (sum - a)}
}

// exactProduct returns a * b with its rounding error, by Dekker's method.
// Neither may be near overflow.
func exactProduct(a, b float64) wide {
	product, x, y := float64(a*b), halves(a), halves(b)
	return wide{product, float64(x.high*y.high) - product + float64(x.high*y.low) + float64(x.low*y.high) + float64(x.low*y.low)}
}

// quotient returns a / b, rounded once.
func quotient(a, b wide) float64 {
	q := a.high / b.high
	back := exactProduct(q, b.high)
	return q + (a.high-back.high-back.low+a.low-float64(q*b.low))/b.high
}

// halves parts x into two floats of 26 bits, whose products are exact.
func halves(x float64) wide {
	spread := float64(x * (1<<27 + 1))
	high := spread - (spread - x)
	return wide{high, x - high}
}

// nearest returns the whole number nearest to x * scale, which is below 2^51.
func nearest(x, scale float64) float64 {
	const noFraction = 0x1.8p52
	return (float64(x*scale) + noFraction) - noFraction
}

// powerOfTwo returns 2^n, for n from -1022 to 1023.
func powerOfTwo(n int) float64 { return math.Float64frombits(uint64(n+1023) << 52) }

// ordinaryNumber reports whether x is finite and not zero.
func ordinaryNumber(x float64) bool { return x != 0 && finite(x) }

func finite[F Float](x F) bool { return math.Abs(float64(x)) <= math.MaxFloat64 }

func abs[F Float](x F) F { return F(math.Abs(float64(x))) }

func sqrt[F Float](x F) F { return F(math.Sqrt(float64(x))) }
