package spatial

import (
	"iter"
	"math"
	"math/bits"

	"github.com/atoll/atoll/linalg"
)

// Hit is a point that a query has found.
type Hit[F linalg.Float] struct {
	// Index is its place in the slice that the grid was built from.
	Index int
	// Offset leads from the centre of the query to it, the short way round.
	Offset linalg.Vector3[F]
	// DistanceSquared is the square of the length of Offset.
	DistanceSquared F
}

// Runs yields stretches of [Grid.Sorted], as from and to, that hold every point
// in the box and some near it, each once. It is for inner loops of your own.
func (g *Grid[F]) Runs(box linalg.AABBOf[F]) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		g.runs(linalg.Convert3[float64](box.Min), linalg.Convert3[float64](box.Max), yield)
	}
}

func (g *Grid[F]) runs(low, high linalg.DVec3, yield func(from, to int) bool) {
	if proper := low.X <= high.X && low.Y <= high.Y && low.Z <= high.Z; !proper || g.Len() == 0 {
		return
	}
	width, height, depth := g.axes[0].cells, g.axes[1].cells, g.axes[2].cells
	x, across := g.axes[0].between(low.X, high.X)
	firstY, rows := g.axes[1].between(low.Y, high.Y)
	z, layers := g.axes[2].between(low.Z, high.Z)
	end := min(x+across, width)
	around := x + across - end
	for ; layers > 0; layers, z = layers-1, following(z, depth) {
		for y, left := firstY, rows; left > 0; left, y = left-1, following(y, height) {
			row := g.starts[(z*height+y)*width:]
			if row[x] < row[end] && !yield(int(row[x]), int(row[end])) {
				return
			}
			if around > 0 && row[0] < row[around] && !yield(int(row[0]), int(row[around])) {
				return
			}
		}
	}
}

func following(cell, cells int) int {
	if cell+1 == cells {
		return 0
	}
	return cell + 1
}

// Within yields the points that are at most radius from centre, the centre
// itself included if it is one. The order depends on the points and the config
// alone. On a periodic axis a point counts once, by its nearest image.
func (g *Grid[F]) Within(centre linalg.Vector3[F], radius F) iter.Seq[Hit[F]] {
	return func(yield func(Hit[F]) bool) { g.within(centre, radius, yield) }
}

// batchSize is how many points are sifted before the hits among them are handed out.
const batchSize = 64

func (g *Grid[F]) within(centre linalg.Vector3[F], radius F, yield func(Hit[F]) bool) {
	if !isLength(radius) || notFinite(centre) {
		return
	}
	periodic := g.config.Periodic != 0
	if periodic {
		centre = g.wrapped(centre)
	}
	at, reach, limit := linalg.Convert3[float64](centre), float64(float64(radius)*(1+slack)), radius*radius
	corner := linalg.DVec3{X: reach, Y: reach, Z: reach}
	s := &g.sorted
	g.runs(at.Minus(corner), at.Plus(corner), func(from, to int) bool {
		for ; from < to; from += batchSize {
			end := min(to, from+batchSize)
			var hits uint64
			if periodic {
				hits = g.siftPeriodic(from, end, centre, limit)
			} else {
				hits = sift(s.X[from:end], s.Y[from:end], s.Z[from:end], centre, limit)
			}
			for ; hits != 0; hits &= hits - 1 {
				place := from + bits.TrailingZeros64(hits)
				x, y, z := s.X[place]-centre.X, s.Y[place]-centre.Y, s.Z[place]-centre.Z
				if periodic {
					x, y, z = shortest(x, g.axes[0].period), shortest(y, g.axes[1].period), shortest(z, g.axes[2].period)
				}
				if !yield(Hit[F]{int(s.Index[place]), linalg.Vector3[F]{X: x, Y: y, Z: z}, squared(x, y, z)}) {
					return false
				}
			}
		}
		return true
	})
}

// sift sets a bit for each point that is near enough. It has no branch on their
// distance, which the CPU could not predict.
func sift[F linalg.Float](xs, ys, zs []F, centre linalg.Vector3[F], limit F) (hits uint64) {
	ys, zs = ys[:len(xs)], zs[:len(xs)]
	for i := range xs {
		x, y, z := xs[i]-centre.X, ys[i]-centre.Y, zs[i]-centre.Z
		hits |= bit(squared(x, y, z) <= limit) << (i & (batchSize - 1))
	}
	return hits
}

func (g *Grid[F]) siftPeriodic(from, to int, centre linalg.Vector3[F], limit F) (hits uint64) {
	xs, ys, zs := g.sorted.X[from:to], g.sorted.Y[from:to], g.sorted.Z[from:to]
	for i := range xs {
		x := shortest(xs[i]-centre.X, g.axes[0].period)
		y := shortest(ys[i]-centre.Y, g.axes[1].period)
		z := shortest(zs[i]-centre.Z, g.axes[2].period)
		hits |= bit(squared(x, y, z) <= limit) << (i & (batchSize - 1))
	}
	return hits
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

func squared[F linalg.Float](x, y, z F) F {
	return F(x*x) + F(y*y) + F(z*z) //nolint:unconvert // The conversions forbid a fused multiply-add.
}

// shortest takes an offset of at most one period the short way round.
func shortest[F linalg.Float](offset F, period float64) F {
	switch p := F(period); {
	case p == 0:
	case offset+offset > p:
		return offset - p
	case offset+offset < -p:
		return offset + p
	}
	return offset
}

// InBox yields the index of each point in the box or on its surface, in an
// order that depends on the points and the config alone. On a periodic axis a
// point counts once, if any of its images is in the box.
func (g *Grid[F]) InBox(box linalg.AABBOf[F]) iter.Seq[int] {
	return func(yield func(int) bool) { g.inBox(box, yield) }
}

func (g *Grid[F]) inBox(box linalg.AABBOf[F], yield func(int) bool) {
	low, high, s := linalg.Convert3[float64](box.Min), linalg.Convert3[float64](box.Max), &g.sorted
	g.runs(low, high, func(from, to int) bool {
		for i := from; i < to; i++ {
			inside := g.axes[0].holds(low.X, high.X, float64(s.X[i])) &&
				g.axes[1].holds(low.Y, high.Y, float64(s.Y[i])) && g.axes[2].holds(low.Z, high.Z, float64(s.Z[i]))
			if inside && !yield(int(s.Index[i])) {
				return false
			}
		}
		return true
	})
}

// holds reports whether x, or an image of it, is from low to high.
func (a *axis) holds(low, high, x float64) bool {
	if inside := x >= low && x <= high; inside || a.period == 0 {
		return inside
	}
	return high-low >= a.period || x+float64(math.Ceil((low-x)/a.period)*a.period) <= high
}
