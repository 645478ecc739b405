package physics

// The bodies, in the grid's order, are cut into slabs. A contact belongs to one
// region: a slab that has both its bodies, or else a seam, which reaches from the
// middle of one slab to that of the next, or else the rest. No two slabs share a
// body with a mass, nor do two seams, so a shard solves a whole one in its own
// cache and waits for nobody.
//
// Within a region, contacts are coloured so that no two of a colour share such a
// body. They can then go in the lanes of a vector, and shards can divide each
// colour of the rest. None of this depends on the number of shards.

import (
	"math/bits"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/physics/internal/collide"
	"github.com/atoll/atoll/kit/physics/internal/solver"
)

const (
	// Contacts that find no colour free, on a body that carries very many, go one
	// to a batch after all others.
	colours = 32
	// A group is the contacts of one region and colour with one number of points.
	regionGroups = (colours + 1) * collide.MaxPoints
	// slabBodies is the fewest bodies that are cut into slabs.
	slabBodies = 1024
	// partBatches is the fewest batches of a colour that are worth another shard.
	partBatches = 24
)

// The rounds of a pass, in order.
const (
	slabRound = iota
	seamRound
	restRound
	rounds
)

// scheduling is the contacts in the solver's form and order.
type scheduling struct {
	slabs     int32
	halfScale uint64           // from a body to its half of a slab, times 2³²
	used      [][rounds]uint32 // by body: its colours
	lanes     []int32          // by group: how many it takes
	starts    []int            // by group, and one more: its first batch
	extents   []extent         // by batch
	batches   []solver.Batch
	rows      []solver.Row

	// The loops of a pass do this with their batches.
	visit            func(from, to int)
	inSlabs, inSeams ecs.Loop
	inColour         ecs.Loop
	colourStarts     []int // of the colour that inColour divides
	parts            int
}

// extent is the rows of a batch.
type extent struct{ first, points int32 }

// cutSlabs makes slabs that are about three bodies thick in a cubic pile.
func (s *scheduling) cutSlabs(bodies int) {
	if s.slabs = 1; bodies >= slabBodies {
		s.slabs <<= bits.Len(uint(bodies))/3 - 1
	}
	s.halfScale = uint64(2*s.slabs) << 32 / uint64(max(bodies, 1))
}

// regionOf returns the region of a contact between two bodies with a mass, and
// its round. The slabs come first, then the seams, and last the rest.
func (s *scheduling) regionOf(a, b int32) (region int32, round uint8) {
	a, b = int32(uint64(a)*s.halfScale>>32), int32(uint64(b)*s.halfScale>>32)
	switch {
	case a>>1 == b>>1:
		return a >> 1, slabRound
	case (a+1)>>1 == (b+1)>>1:
		return s.slabs + (a-1)>>1, seamRound
	}
	return 2*s.slabs - 1, restRound
}

// plan does one of two jobs that cannot be divided, but can run side by side.
func (s *space) plan(job, _ int) {
	if job == 0 {
		s.schedule()
	} else {
		s.contacts.index()
	}
}

func (s *space) schedule() {
	s.used, s.lanes = resized(s.used, len(s.bodies)), resized(s.lanes, 2*int(s.slabs)*regionGroups)
	clear(s.used)
	clear(s.lanes)
	used, shared, lanes := s.used, s.shared, s.lanes
	for i := range s.blocks {
		pairs := s.blocks[i].pairs
		for j := range pairs {
			p := &pairs[j]
			ofA, ofB := &used[p.a][p.round], &used[p.b][p.round]
			colour := bits.TrailingZeros32(^(*ofA | *ofB))
			if *ofB |= 1 << colour; !shared[p.a] {
				*ofA |= 1 << colour
			}
			p.group += int32(colour * collide.MaxPoints)
			p.slot = lanes[p.group]
			if lanes[p.group]++; colour == colours {
				lanes[p.group] += solver.Width - 1
			}
		}
	}
	s.layOut(int32(len(s.bodies)))
}

// layOut gives each group its batches, and each batch its rows. The lanes that no
// contact will fill get a spare body.
func (s *scheduling) layOut(spare int32) {
	s.starts = append(s.starts[:0], 0)
	total := 0
	for _, lanes := range s.lanes {
		total += int(lanes+solver.Width-1) / solver.Width
		s.starts = append(s.starts, total)
	}
	s.batches, s.extents = resized(s.batches, total), resized(s.extents, total)
	var row int32
	for group := range s.lanes {
		points, end := int32(group%collide.MaxPoints+1), s.starts[group+1]
		for batch := s.starts[group]; batch < end; batch++ {
			s.extents[batch], row = extent{row, points}, row+solver.Rows(points)
			if batch == end-1 || group%regionGroups >= colours*collide.MaxPoints {
				for lane := range solver.Width {
					s.batches[batch].A[lane], s.batches[batch].B[lane] = spare, spare
				}
			}
		}
	}
	s.rows = resized(s.rows, int(row))
}

// sweep visits all batches, in an order that has one result.
func (s *space) sweep(visit func(from, to int)) {
	s.visit = visit
	s.team.Run(&s.inSlabs, int(s.slabs))
	s.team.Run(&s.inSeams, int(s.slabs)-1)
	rest := s.starts[len(s.starts)-1-regionGroups:]
	for colour := range colours + 1 {
		s.colourStarts = rest[colour*collide.MaxPoints:]
		from, to := s.colourStarts[0], s.colourStarts[collide.MaxPoints]
		if s.parts = min((to-from)/partBatches, s.cpus); s.parts > 1 && colour < colours {
			s.team.Run(&s.inColour, s.parts)
		} else if from < to {
			visit(from, to)
		}
	}
}

func (s *scheduling) visitSlab(region, _ int) {
	s.visit(s.starts[region*regionGroups], s.starts[(region+1)*regionGroups])
}

func (s *scheduling) visitSeam(seam, _ int) { s.visitSlab(int(s.slabs)+seam, 0) }

func (s *scheduling) visitPart(part, _ int) {
	for group := range collide.MaxPoints {
		first, n := s.colourStarts[group], s.colourStarts[group+1]-s.colourStarts[group]
		s.visit(first+n*part/s.parts, first+n*(part+1)/s.parts)
	}
}
