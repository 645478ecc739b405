package random

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
)

// Generator is a sequence of random numbers: PCG-DXSM with 128 bits of state.
// It holds no pointer, and a copy continues as the original would.
//
// It is a [rand.Source], so rand.New(g) adds IntN, Shuffle and the like. Avoid
// NormFloat64, ExpFloat64 and Zipf there: their last bits depend on the CPU.
type Generator struct {
	source rand.PCG
}

// New returns a generator at the start of the seed's sequence.
func New(seed Seed) *Generator {
	var g Generator
	g.source.Seed(binary.BigEndian.Uint64(seed[:8]), binary.BigEndian.Uint64(seed[8:]))
	return &g
}

// Uint64 returns 64 random bits.
func (g *Generator) Uint64() uint64 {
	return g.source.Uint64()
}

// Float64 returns a uniform multiple of 2⁻⁵³ in [0, 1).
func (g *Generator) Float64() float64 {
	return float64(float64(g.Uint64()>>11) * 0x1p-53)
}

// Between returns a uniform number in [low, high), or low if the two are equal.
// It panics unless high - low is finite and not negative.
func (g *Generator) Between(low, high float64) float64 {
	width := high - low
	if width < 0 || math.IsNaN(width) || math.IsInf(width, 0) {
		panic("random.Between: low and high must be in order and a finite distance apart")
	}
	x := low + float64(g.Float64()*width)
	if x >= high { // by rounding
		return math.Nextafter(high, low)
	}
	return x
}
