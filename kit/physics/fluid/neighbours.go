package fluid

import (
	"slices"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/physics"
	"github.com/atoll/atoll/kit/physics/internal/sph"
	"github.com/atoll/atoll/kit/spatial"
	"github.com/atoll/atoll/linalg"
)

const (
	// skin is how many spacings past the kernel's reach neighbours are listed.
	// The lists hold until some drop has moved half of that.
	skin = 0.4
	// maxNeighbours is about 18 times what a drop has at rest.
	maxNeighbours = 1024
)

// neighbours is the drops near each drop.
type neighbours struct {
	grid    spatial.Grid[float32]
	points  []linalg.Vec3
	spare   []int32
	blocks  []block
	listing ecs.Loop
}

// block is the lists of some consecutive drops, end to end.
type block struct {
	near               []int32
	pairs              []pair
	nearEnds, pairEnds [blockDrops]int32
	travel             float32 // the square of the longest move since the listing
	crowded            int     // one more than a drop with too many neighbours
}

// pair is a neighbour within reach, and its distance as a share of that.
type pair struct {
	other int32
	q     float32
}

func (s *system) stale() bool {
	limit := skin / 2 * s.Spacing
	for i := range s.blocks {
		if s.blocks[i].travel > limit*limit {
			return true
		}
	}
	return false
}

// findNeighbours puts the drops in the grid's order, and makes their lists.
func (s *system) findNeighbours() error {
	n := len(s.drops)
	s.points, s.spare, s.blocks = resized(s.points, n), resized(s.spare, n), resized(s.blocks, (n+blockDrops-1)/blockDrops)
	for i := range s.drops {
		s.points[i] = s.drops[i].position
	}
	if err := s.grid.Configure(spatial.Config[float32]{Cell: (sph.Reach + skin) * s.Spacing}); err != nil {
		return err
	}
	if err := s.grid.Build(s.team, s.points); err != nil {
		return err
	}
	for place, i := range s.grid.Sorted().Index {
		s.next[place], s.spare[place] = s.drops[i], s.rows[i]
	}
	s.drops, s.next, s.rows, s.spare = s.next, s.drops, s.spare, s.rows
	s.team.Run(&s.listing, n)
	for i := range s.blocks {
		if crowded := s.blocks[i].crowded; crowded > 0 {
			return s.crowding(int(s.rows[crowded-1]))
		}
	}
	return nil
}

func (s *system) crowding(row int) error {
	var e ecs.Entity
	for span := range s.query.Spans() {
		if row < span.Len() {
			e = span.Entity(row)
			break
		}
		row -= span.Len()
	}
	return diagnostics.Error(physics.CodeLimit, "entity $entity$ is a drop with more than $limit$ neighbours; spawn drops a spacing apart",
		diagnostics.With("entity", e), diagnostics.With("limit", maxNeighbours))
}

func (s *system) list(from, to int) {
	b, sorted, reach := &s.blocks[from/blockDrops], s.grid.Sorted(), float32((sph.Reach+skin)*s.Spacing)
	near, corner := slices.Grow(b.near[:0], 96*blockDrops), linalg.Vec3{X: reach, Y: reach, Z: reach}
	b.crowded = 0
	for i := from; i < to; i++ {
		centre, own := sorted.At(i), len(near)
		for first, end := range s.grid.Runs(linalg.AABB{Min: centre.Minus(corner), Max: centre.Plus(corner)}) {
			if first <= i && i < end {
				near, first = sift(near, sorted, first, i, centre, reach*reach), i+1
			}
			near = sift(near, sorted, first, end, centre, reach*reach)
		}
		if len(near)-own > maxNeighbours {
			b.crowded = i + 1
			return
		}
		b.nearEnds[i-from] = int32(len(near))
	}
	b.near, b.pairs = near, resized(b.pairs, cap(near))
}

// sift appends the places that are near enough, with no branch to mispredict.
func sift(near []int32, sorted *spatial.Sorted[float32], from, to int, centre linalg.Vec3, limit float32) []int32 {
	n, xs, ys, zs := len(near), sorted.X[from:to], sorted.Y[from:to], sorted.Z[from:to]
	near = slices.Grow(near, len(xs))[:n+len(xs)]
	for k := range xs {
		if near[n] = int32(from + k); (linalg.Vec3{X: xs[k], Y: ys[k], Z: zs[k]}).Minus(centre).LengthSquared() < limit {
			n++
		}
	}
	return near[:n]
}
