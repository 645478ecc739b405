package random

import (
	"encoding/binary"
	"math/bits"
)

// Generator is a sequence of random numbers: PCG-DXSM with 128 bits of state.
// It holds no pointer, and a copy continues as the original would.
//
// It is a source for math/rand/v2. Avoid NormFloat64, ExpFloat64 and Zipf there:
// their last bits depend on the CPU.
type Generator struct {
	// Snapshots know fields by name, so these are not left to another package.
	high, low uint64
}

// New returns a generator at the start of the seed's sequence.
func New(seed Seed) *Generator {
	return &Generator{binary.BigEndian.Uint64(seed[:8]), binary.BigEndian.Uint64(seed[8:])}
}

const (
	pcgMultiplierHigh, pcgMultiplierLow = 0x2360ed051fc65da4, 0x4385df649fccf645
	pcgIncrementHigh, pcgIncrementLow   = 0x5851f42d4c957f2d, 0x14057b7ef767814f
	pcgMixer                            = 0xda942042e4dd58b5
)

// Uint64 returns 64 random bits.
func (g *Generator) Uint64() uint64 {
	high, low := bits.Mul64(g.low, pcgMultiplierLow)
	high += g.high*pcgMultiplierLow + g.low*pcgMultiplierHigh
	low, carry := bits.Add64(low, pcgIncrementLow, 0)
	high, _ = bits.Add64(high, pcgIncrementHigh, carry)
	g.high, g.low = high, low

	high = (high ^ high>>32) * pcgMixer
	return (high ^ high>>48) * (low | 1)
}

// Uint32 returns 32 random bits.
func (g *Generator) Uint32() uint32 { return uint32(g.Uint64() >> 32) }

// IntN returns an integer in [0, n), without bias. It panics unless n is positive.
func (g *Generator) IntN(n int) int { return below(g.Uint64, n) }

// Float32 returns a uniform multiple of 2⁻²⁴ in [0, 1).
func (g *Generator) Float32() float32 { return unit32(g.Uint32()) }

// Float64 returns a uniform multiple of 2⁻⁵³ in [0, 1).
func (g *Generator) Float64() float64 { return unit64(g.Uint64()) }

// Between returns a uniform number in [low, high), or low if the two are equal.
// It panics unless high - low is finite and not negative.
func (g *Generator) Between(low, high float64) float64 { return between(g.Float64(), low, high) }

// Normal returns a normally distributed number with mean 0 and deviation 1.
func (g *Generator) Normal() float64 { return normal(g.Float64) }

// Shuffle puts n items in an order of which all are equally likely. It panics if
// n is negative.
func (g *Generator) Shuffle(n int, swap func(i, j int)) { shuffle(g.IntN, n, swap) }

// Choose returns an index with a chance in proportion to its weight. It panics
// on weights that [NewTable] refuses. For many draws from a long list, use a [Table].
func (g *Generator) Choose(weights []float64) int { return choose(g.Float64(), weights) }
