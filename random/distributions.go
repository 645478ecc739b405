package random

// Every product of floats here is converted, which keeps the compiler from
// fusing it with a sum.

import (
	"math"
	"math/bits"

	"github.com/atoll/atoll/linalg"
)

func unit32(word uint32) float32 { return float32(float32(word>>8) * 0x1p-24) }

func unit64(word uint64) float64 { return float64(float64(word>>11) * 0x1p-53) }

// below is Lemire's method: the high half of a product, drawn again if the low
// half is among the 2⁶⁴ mod n that would favour some results.
func below(draw func() uint64, n int) int {
	if n <= 0 {
		panic("random.IntN: n must be positive")
	}
	bound := uint64(n)
	for {
		if high, low := bits.Mul64(draw(), bound); low >= bound || low >= -bound%bound {
			return int(high)
		}
	}
}

func between(unit, low, high float64) float64 {
	width := high - low
	if width < 0 || math.IsNaN(width) || math.IsInf(width, 0) {
		panic("random.Between: low and high must be in order and a finite distance apart")
	}
	x := low + float64(unit*width)
	if x >= high { // by rounding
		return math.Nextafter(high, low)
	}
	return x
}

// normal is Marsaglia's polar method. It drops the second result, which would
// be state.
func normal(unit func() float64) float64 {
	for {
		x, y := float64(2*unit())-1, float64(2*unit())-1
		if square := float64(x*x) + float64(y*y); 0 < square && square < 1 {
			return float64(x * math.Sqrt(float64(-2*linalg.Log(square))/square))
		}
	}
}

func shuffle(intN func(int) int, n int, swap func(i, j int)) {
	if n < 0 {
		panic("random.Shuffle: n must not be negative")
	}
	for i := n - 1; i > 0; i-- {
		swap(i, intN(i+1))
	}
}
