package spatial

import (
	"cmp"
	"math"
	"slices"

	"github.com/atoll/atoll/linalg"
)

// Nearest fills hits with the points nearest to centre that are at most radius
// from it, and returns as much of hits as it has filled. They are sorted by
// distance, and then by index. The radius may be infinite.
func (g *Grid[F]) Nearest(centre linalg.Vector3[F], radius F, hits []Hit[F]) []Hit[F] {
	k := min(len(hits), g.Len())
	if k == 0 || !isLength(radius) || notFinite(centre) {
		return hits[:0]
	}
	var gap F
	if g.config.Periodic == 0 {
		gap = g.extent.Closest(centre).Distance(centre)
	}
	for reach := g.cell / 2; ; reach *= 2 {
		searched, found := F(min(float64(gap)+reach, float64(radius), math.MaxFloat64)), hits[:0]
		g.within(centre, searched, func(hit Hit[F]) bool {
			if len(found) < k {
				if found = append(found, hit); len(found) == k {
					for i := k/2 - 1; i >= 0; i-- {
						sink(found, i)
					}
				}
			} else if byDistance(hit, found[0]) < 0 {
				found[0] = hit
				sink(found, 0)
			}
			return true
		})
		if len(found) == k || searched >= radius || math.IsInf(reach, 1) {
			slices.SortFunc(found, byDistance)
			return found
		}
	}
}

func byDistance[F linalg.Float](a, b Hit[F]) int {
	if a.DistanceSquared == b.DistanceSquared {
		return a.Index - b.Index
	}
	return cmp.Compare(a.DistanceSquared, b.DistanceSquared)
}

// sink restores a heap that has the farthest hit first.
func sink[F linalg.Float](heap []Hit[F], i int) {
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && byDistance(heap[child], heap[child+1]) < 0 {
			child++
		}
		if byDistance(heap[i], heap[child]) >= 0 {
			return
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
}
