package spatial

// A build is a stable sort of the points by cell, in two rounds that each stay
// in cache: blocks of points are dealt into bands of cells, and then each band
// is sorted by counting. There is one stable order, whoever does which part.

import (
	"math/bits"
	"slices"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/linalg"
)

const (
	blockPoints = 4096
	maxBands    = 256
)

// Grid finds points by their place. The zero value is an empty grid with the
// zero [Config]. It must not be copied after its first build.
//
// Any number of goroutines may query a grid while none builds it.
type Grid[F linalg.Float] struct {
	config Config[F]
	axes   [3]axis
	cell   float64
	extent linalg.AABBOf[F] // of the points as given
	sorted Sorted[F]
	starts []int32 // by cell, and one more: its first place in sorted

	points  []linalg.Vector3[F] // during a build
	own     []linalg.Vector3[F] // for points that come in another form
	extents []linalg.AABBOf[F]  // by block
	cells   []int32             // by point
	dealt   []entry[F]
	places  []int32 // by block and band: the next place in dealt
	bands   int
	shift   int // from a cell to its band

	measuring, counting, dealing, sorting ecs.Loop
}

type entry[F linalg.Float] struct {
	point       linalg.Vector3[F]
	cell, index int32
}

// Sorted is the points of a grid in its own order: by cell in Z, Y and X, and
// then by index. On a periodic axis they have been brought within the bounds.
type Sorted[F linalg.Float] struct {
	X, Y, Z []F
	// Index is each point's place in the slice that the grid was built from.
	Index []int32
}

// At returns the point at a place.
func (s *Sorted[F]) At(place int) linalg.Vector3[F] {
	return linalg.Vector3[F]{X: s.X[place], Y: s.Y[place], Z: s.Z[place]}
}

// Sorted returns the grid's own copy of the points, to be read until the next
// build. Making one query for each point is fastest in this order.
func (g *Grid[F]) Sorted() *Sorted[F] { return &g.sorted }

// Len returns the number of points.
func (g *Grid[F]) Len() int { return len(g.sorted.Index) }

// Configure empties the grid and gives it a config, unless that is not valid.
func (g *Grid[F]) Configure(config Config[F]) error {
	if err := config.Validate(); err != nil {
		return err
	}
	g.config = config
	g.sorted.resize(0)
	return nil
}

func (s *Sorted[F]) resize(n int) {
	s.X, s.Y, s.Z, s.Index = resized(s.X, n), resized(s.Y, n), resized(s.Z, n), resized(s.Index, n)
}

// resized returns a slice of any n values, and lets go of one far too large.
func resized[T any](s []T, n int) []T {
	if n > 0 && cap(s) > 16*n+blockPoints {
		s = nil
	}
	return slices.Grow(s[:0], n)[:n]
}

// Build2 is [Grid.Build] for points in the plane where Z is zero.
func (g *Grid[F]) Build2(team ecs.Team, points []linalg.Vector2[F]) error {
	g.own = resized(g.own, len(points))
	for i, p := range points {
		g.own[i] = p.WithZ(0)
	}
	return g.Build(team, g.own)
}

// Build replaces the contents with a copy of points. Outside a world, pass the
// zero Team. A point that is not finite is an error, and leaves the grid empty.
func (g *Grid[F]) Build(team ecs.Team, points []linalg.Vector3[F]) error {
	n := len(points)
	if g.sorted.resize(0); n == 0 {
		return nil
	} else if n > maxPoints {
		return diagnostics.Error(CodeBadPoint, "a grid holds at most $limit$ points", diagnostics.With("limit", maxPoints))
	}
	if g.sorting.Body == nil {
		g.makeLoops()
	}
	g.points = points
	defer func() { g.points = nil }()
	blocks := (n-1)/blockPoints + 1
	g.extents = resized(g.extents, blocks)
	team.Run(&g.measuring, n)
	if err := g.joinExtents(); err != nil {
		return err
	}
	g.chooseCells()
	cells := g.axes[0].cells * g.axes[1].cells * g.axes[2].cells
	g.shift = bits.Len(uint((cells - 1) / min(2*blocks, maxBands)))
	g.bands = (cells-1)>>g.shift + 1
	g.cells, g.dealt = resized(g.cells, n), resized(g.dealt, n)
	g.places, g.starts = resized(g.places, blocks*g.bands), resized(g.starts, cells+1)
	g.sorted.resize(n)
	team.Run(&g.counting, n)
	var next int32
	for band := range g.bands {
		for i := band; i < len(g.places); i += g.bands {
			g.places[i], next = next, next+g.places[i]
		}
	}
	team.Run(&g.dealing, n)
	team.Run(&g.sorting, g.bands)
	g.starts[cells] = next
	return nil
}

func (g *Grid[F]) makeLoops() {
	g.measuring = ecs.Loop{Block: blockPoints, Body: g.measure}
	g.counting = ecs.Loop{Block: blockPoints, Body: g.count}
	g.dealing = ecs.Loop{Block: blockPoints, Body: g.deal}
	g.sorting = ecs.Loop{Body: g.sortBand}
}

func (g *Grid[F]) measure(from, to int) {
	low, high := g.points[from], g.points[from]
	for _, p := range g.points[from:to] {
		// Few points widen the box. A NaN does, and stays.
		if inside := p.X >= low.X && p.X <= high.X && p.Y >= low.Y && p.Y <= high.Y && p.Z >= low.Z && p.Z <= high.Z; !inside {
			low = linalg.Vector3[F]{X: min(low.X, p.X), Y: min(low.Y, p.Y), Z: min(low.Z, p.Z)}
			high = linalg.Vector3[F]{X: max(high.X, p.X), Y: max(high.Y, p.Y), Z: max(high.Z, p.Z)}
		}
	}
	g.extents[from/blockPoints] = linalg.AABBOf[F]{Min: low, Max: high}
}

func (g *Grid[F]) joinExtents() error {
	g.extent = g.extents[0]
	for _, box := range g.extents {
		if notFinite(box.Min) || notFinite(box.Max) {
			i := slices.IndexFunc(g.points, notFinite)
			return diagnostics.Error(CodeBadPoint, "point $index$ is at $point$, which is not finite",
				diagnostics.With("index", i), diagnostics.With("point", g.points[i]))
		}
		g.extent = g.extent.Union(box)
	}
	return nil
}

func notFinite[F linalg.Float](p linalg.Vector3[F]) bool {
	return !finite(p.X) || !finite(p.Y) || !finite(p.Z)
}

func (g *Grid[F]) wrapped(p linalg.Vector3[F]) linalg.Vector3[F] {
	return linalg.Vector3[F]{
		X: F(g.axes[0].wrapped(float64(p.X))), Y: F(g.axes[1].wrapped(float64(p.Y))), Z: F(g.axes[2].wrapped(float64(p.Z))),
	}
}

func (g *Grid[F]) placesOf(block int) []int32 { return g.places[block*g.bands:][:g.bands] }

func (g *Grid[F]) count(from, to int) {
	var counts [maxBands]int32
	x, y, z, cells := &g.axes[0], &g.axes[1], &g.axes[2], g.cells[from:to]
	for i, p := range g.points[from:to] {
		if g.config.Periodic != 0 {
			p = g.wrapped(p)
		}
		cell := (z.cell(float64(p.Z))*y.cells+y.cell(float64(p.Y)))*x.cells + x.cell(float64(p.X))
		cells[i] = int32(cell)
		counts[cell>>g.shift]++
	}
	copy(g.placesOf(from/blockPoints), counts[:])
}

func (g *Grid[F]) deal(from, to int) {
	var places [maxBands]int32
	copy(places[:], g.placesOf(from/blockPoints))
	for i := from; i < to; i++ {
		p, cell := g.points[i], g.cells[i]
		if g.config.Periodic != 0 {
			p = g.wrapped(p)
		}
		place := &places[cell>>g.shift]
		g.dealt[*place] = entry[F]{p, cell, int32(i)}
		*place++
	}
}

func (g *Grid[F]) sortBand(band, _ int) {
	first, end := g.places[band], int32(len(g.dealt))
	if band+1 < g.bands {
		end = g.places[band+1]
	}
	entries, starts, s := g.dealt[first:end], g.starts, g.sorted
	own := starts[band<<g.shift : min((band+1)<<g.shift, len(starts)-1)]
	clear(own)
	for i := range entries {
		starts[entries[i].cell]++
	}
	for i, count := range own {
		first += count
		own[i] = first
	}
	// Filling each cell from its end leaves its start.
	for i := len(entries) - 1; i >= 0; i-- {
		e := &entries[i]
		place := starts[e.cell] - 1
		starts[e.cell] = place
		s.X[place], s.Y[place], s.Z[place], s.Index[place] = e.point.X, e.point.Y, e.point.Z, e.index
	}
}
