package ecs

import (
	"maps"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/atoll/atoll/internal/suggest"
)

// put stores into a map that is made on first use.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

// at returns list[i], or the zero value past the end.
func at[T any](list []T, i int) (value T) {
	if uint(i) < uint(len(list)) {
		return list[i]
	}
	return value
}

// lengthen returns list with at least n elements; new ones are zero.
func lengthen[T any](list []T, n int) []T {
	if n <= len(list) {
		return list
	}
	return append(list, make([]T, n-len(list))...)
}

// resized returns a new slice of n elements that starts as list does.
func resized[T any](list []T, n int) []T {
	fresh := make([]T, n)
	copy(fresh, list)
	return fresh
}

func insertByName(list []*component, c *component) []*component {
	i, _ := slices.BinarySearchFunc(list, c, byName)
	return slices.Insert(list, i, c)
}

func byName(a, b *component) int { return strings.Compare(a.name, b.name) }

// nearest returns the end of a message about a name that is not among the keys.
func nearest[V any](name string, names map[string]V) string {
	if best := suggest.Nearest(name, slices.Sorted(maps.Keys(names))); best != "" {
		return `; the nearest is "` + best + `"`
	}
	return ""
}

// indexSet is a set of small numbers that knows its lowest at once.
type indexSet struct {
	words  []uint64
	count  int
	lowest int
}

func (s *indexSet) first() int {
	if s.count == 0 {
		return math.MaxInt
	}
	return s.lowest
}

func (s *indexSet) reset() { s.words, s.count = s.words[:0], 0 }

func (s *indexSet) has(i int) bool { return at(s.words, i/64)&(1<<(i%64)) != 0 }

func (s *indexSet) add(i int) {
	if s.has(i) {
		return
	}
	s.words = lengthen(s.words, i/64+1)
	s.words[i/64] |= 1 << (i % 64)
	s.lowest = min(i, s.first())
	s.count++
}

func (s *indexSet) remove(i int) {
	if !s.has(i) {
		return
	}
	s.words[i/64] &^= 1 << (i % 64)
	if s.count--; s.count > 0 && i == s.lowest {
		word := i / 64
		for s.words[word] == 0 {
			word++
		}
		s.lowest = word*64 + bits.TrailingZeros64(s.words[word])
	}
}
