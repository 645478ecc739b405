package spatial

// A few points far away, such as bodies that fell off the world, would stretch
// the cells until all others share one. A sample of the points shows when that
// is so, and where the others are.

import (
	"slices"

	"github.com/atoll/atoll/linalg"
)

const (
	sampleSize  = 256
	samplePairs = sampleSize * (sampleSize - 1) / 2
	// crowded is how many others in a point's cell are worth a second try.
	crowded = 16
)

// chooseCells divides the extent or, if that is much better, its part without
// strays. Those then share the cells at the edge.
func (g *Grid[F]) chooseCells() {
	n := len(g.points)
	if g.axes, g.cell = divide(g.config, g.extent, n); n < sampleSize || g.cell == float64(g.config.Cell) {
		return
	}
	var sample [sampleSize]linalg.Vector3[F]
	for i, stride := 0, n/sampleSize; i < sampleSize; i++ {
		// An even stride could pick one column of a lattice.
		scatter := int(uint32(i) * 2654435761 >> 8)
		sample[i] = g.wrapped(g.points[i*n/sampleSize+scatter%stride])
	}
	pairs := sharing(&g.axes, &sample)
	if pairs*n <= crowded*samplePairs {
		return
	}
	if axes, cell := divide(g.config, withoutStrays(&sample), n); 4*(sharing(&axes, &sample)+1) <= pairs {
		g.axes, g.cell = axes, cell
	}
}

// sharing counts the pairs of a sample that lie in one cell.
func sharing[F linalg.Float](axes *[3]axis, sample *[sampleSize]linalg.Vector3[F]) (pairs int) {
	var cells [sampleSize]int
	for i, p := range sample {
		cells[i] = (axes[2].cell(float64(p.Z))*axes[1].cells+axes[1].cell(float64(p.Y)))*axes[0].cells + axes[0].cell(float64(p.X))
	}
	slices.Sort(cells[:])
	first := 0
	for i, cell := range cells {
		if cell != cells[first] {
			first = i
		}
		pairs += i - first
	}
	return pairs
}

// withoutStrays returns the box around the middle three quarters of a sample on
// each axis, and around those that are within its width of that.
func withoutStrays[F linalg.Float](sample *[sampleSize]linalg.Vector3[F]) linalg.AABBOf[F] {
	var low, high [3]F
	for axis := range low {
		var values [sampleSize]F
		for i, p := range sample {
			values[i] = array(p)[axis]
		}
		slices.Sort(values[:])
		first, last := values[sampleSize/8], values[sampleSize-1-sampleSize/8]
		low[axis], high[axis] = first, last
		for _, value := range values {
			if max(first-value, value-last) <= last-first {
				low[axis], high[axis] = min(low[axis], value), max(high[axis], value)
			}
		}
	}
	return linalg.AABBOf[F]{Min: linalg.Vector3[F]{X: low[0], Y: low[1], Z: low[2]}, Max: linalg.Vector3[F]{X: high[0], Y: high[1], Z: high[2]}}
}
