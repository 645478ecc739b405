package spatial

import (
	"math"

	"github.com/atoll/atoll/linalg"
)

// A grid has at most cellsPerPoint cells for each point, or else fewCells.
const (
	cellsPerPoint = 8
	fewCells      = 512
)

// slack widens the search of a query by more than float32 rounding can move a point.
const slack = 1e-6

// axis divides one axis into cells.
type axis struct {
	low, scale float64
	period     float64 // zero if it does not repeat
	cells      int
}

// cell never decreases as x grows, which is all that queries count on.
func (a *axis) cell(x float64) int {
	switch at := (x - a.low) * a.scale; {
	case at >= float64(a.cells):
		return a.cells - 1
	case at > 0:
		return int(at)
	}
	return 0
}

// wrapped returns the image of x that is within the bounds of a periodic axis.
func (a *axis) wrapped(x float64) float64 {
	if a.period == 0 || x >= a.low && x < a.low+a.period {
		return x
	}
	if x = math.Mod(x-a.low, a.period); x < 0 {
		x += a.period
	}
	return a.low + x
}

// between returns the cells from low to high. On a periodic axis they may go
// on past the last to the first, but none comes twice.
func (a *axis) between(low, high float64) (first, count int) {
	if a.period == 0 {
		first = a.cell(low)
		return first, a.cell(high) - first + 1
	}
	margin := float64(slack * (a.period + math.Abs(a.low) + math.Abs(low)))
	reach := (high - low + 2*margin) * a.scale
	if !(reach < float64(a.cells)) {
		return 0, a.cells
	}
	at := float64((a.wrapped(low-margin) - a.low) * a.scale)
	return int(at) % a.cells, min(int(at+float64(reach))-int(at)+1, a.cells)
}

// divide chooses the cells for n points that lie within extent.
func divide[F linalg.Float](config Config[F], extent linalg.AABBOf[F], n int) (axes [3]axis, cell float64) {
	low, high := array(config.Bounds.Min), array(config.Bounds.Max)
	least, most := array(extent.Min), array(extent.Max)
	var widths [3]float64
	for i := range axes {
		switch {
		case config.Periodic>>i&1 != 0:
			axes[i].period = float64(high[i] - low[i])
		case low[i] == high[i]:
			low[i], high[i] = least[i], most[i]
		case least[i] > low[i] && least[i] < high[i] && most[i] < high[i] && most[i]-least[i] < (high[i]-low[i])/2:
			// Most of the bounds is empty, and would use up the cells.
			low[i], high[i] = least[i], most[i]
		}
		axes[i].low, widths[i] = float64(low[i]), min(float64(high[i])-float64(low[i]), math.MaxFloat64)
	}
	limit := float64(max(fewCells, cellsPerPoint*n))
	if cell = float64(config.Cell); cell == 0 {
		limit = float64(n/2 + 1)
	}
	cell = max(cell, max(widths[0], widths[1], widths[2])/limit, 1e-300)
	along := func(i int) float64 { return max(math.Floor(widths[i]/cell+slack), 1) }
	for along(0)*along(1)*along(2) > limit {
		cell *= 1.125
	}
	for i := range axes {
		if axes[i].cells = int(along(i)); widths[i] > 1e-300 {
			axes[i].scale = along(i) / widths[i]
		}
	}
	return axes, cell
}
