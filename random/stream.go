package random

import "math"

// Purpose is the key to the streams for one use of chance, such as "wander". It
// comes from [Seed.Purpose]. Keep it in a resource: it is then part of every
// snapshot, and within reach of guests and shaders.
type Purpose [4]uint32

// Stream returns the numbers of one entity in one tick. They depend on these
// three alone, so asking twice gives the same numbers twice. Any number that
// tells things apart will do for the entity, such as that of a cell.
func (p Purpose) Stream(entity, tick uint64) Stream {
	return Stream{
		key0: p[0], key1: p[1] ^ uint32(tick>>32), tick: uint32(tick),
		entity0: p[2] ^ uint32(entity), entity1: p[3] ^ uint32(entity>>32),
	}
}

// Stream is a counter-based sequence of 2³⁴ words, made of Philox4x32-10 blocks.
// It is cheap to make and holds no pointer, and a copy continues as the original
// would.
//
// It is a source for math/rand/v2, with the same caution as a [Generator].
type Stream struct {
	key0, key1                    uint32
	block, tick, entity0, entity1 uint32 // the counter of the next block
	word1, word2, word3           uint32 // what is left of the last one
	left                          uint32
}

// Uint32 returns the next word.
func (s *Stream) Uint32() (word uint32) {
	if s.left == 0 {
		word, s.word1, s.word2, s.word3 = philox(s.block, s.tick, s.entity0, s.entity1, s.key0, s.key1)
		s.block, s.left = s.block+1, 3
		return word
	}
	word, s.word1, s.word2, s.word3 = s.word1, s.word2, s.word3, 0
	s.left--
	return word
}

// Uint64 returns the next two words, the first as the low half.
func (s *Stream) Uint64() uint64 {
	low := s.Uint32()
	return uint64(s.Uint32())<<32 | uint64(low)
}

// IntN returns an integer in [0, n), without bias. It panics unless n is positive.
func (s *Stream) IntN(n int) int {
	if n <= 0 || uint64(n) > math.MaxUint32 {
		return below(s.Uint64, n)
	}
	// As below does, but on single words, which is all that a shader has.
	bound := uint32(n)
	for {
		product := uint64(s.Uint32()) * uint64(bound)
		if low := uint32(product); low >= bound || low >= -bound%bound {
			return int(product >> 32)
		}
	}
}

// Float32 returns a uniform multiple of 2⁻²⁴ in [0, 1).
func (s *Stream) Float32() float32 { return unit32(s.Uint32()) }

// Float64 returns a uniform multiple of 2⁻⁵³ in [0, 1).
func (s *Stream) Float64() float64 { return unit64(s.Uint64()) }

// Between is like [Generator.Between].
func (s *Stream) Between(low, high float64) float64 { return between(s.Float64(), low, high) }

// Normal is like [Generator.Normal].
func (s *Stream) Normal() float64 { return normal(s.Float64) }

// Shuffle is like [Generator.Shuffle].
func (s *Stream) Shuffle(n int, swap func(i, j int)) { shuffle(s.IntN, n, swap) }

// Choose is like [Generator.Choose].
func (s *Stream) Choose(weights []float64) int { return choose(s.Float64(), weights) }
