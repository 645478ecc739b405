package physics

// Contacts are coloured so that no two of a colour share a body with a mass.
// Those of one colour can then be solved in any order, on any number of shards
// and in the lanes of a vector, with one result.

import (
	"math/bits"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/physics/internal/collide"
	"github.com/atoll/atoll/kit/physics/internal/solver"
)

// Contacts that find no colour free, on a body that carries very many, go one
// to a batch after all others.
const colours = 32

// scheduling is the contacts in the solver's form and order.
type scheduling struct {
	used      []uint32 // by body: its colours
	slots     []place  // by batch and lane
	firstRows []int32  // by batch
	batches   []solver.Batch
	rows      []solver.Row
	starts    [(colours+1)*collide.MaxPoints + 1]int // by group: its first batch

	// A loop over a colour has so many parts, and does this with their batches.
	colour, parts int
	visit         func(from, to int)
	visiting      ecs.Loop
}

// place is where a contact is kept. Its block is negative if there is none.
type place struct{ block, index int32 }

func (s *space) schedule() {
	// A group is the contacts of one colour with one number of points.
	var groups [(colours + 1) * collide.MaxPoints]int
	s.used = resized(s.used, len(s.bodies))
	clear(s.used)
	used, shared := s.used, s.shared
	for i := range s.blocks {
		for j := range s.blocks[i].pairs {
			p := &s.blocks[i].pairs[j]
			colour := bits.TrailingZeros32(^(used[p.a] | used[p.b]))
			used[p.b] |= 1 << colour
			if !shared[p.a] {
				used[p.a] |= 1 << colour
			}
			p.group += int32(colour * collide.MaxPoints)
			groups[p.group] += stride(p.group)
		}
	}
	s.layOut(groups[:])
	for i := range s.blocks {
		for j := range s.blocks[i].pairs {
			p := &s.blocks[i].pairs[j]
			p.slot, s.slots[groups[p.group]] = int32(groups[p.group]), place{int32(i), int32(j)}
			groups[p.group] += stride(p.group)
		}
	}
}

// stride is the number of lanes that a contact of a group takes.
func stride(group int32) int {
	if group >= colours*collide.MaxPoints {
		return solver.Width
	}
	return 1
}

// layOut makes the batches, and turns each group's lanes into its first slot.
func (s *space) layOut(groups []int) {
	total := 0
	for _, lanes := range groups {
		total += (lanes + solver.Width - 1) / solver.Width
	}
	s.batches, s.slots = resized(s.batches, total), resized(s.slots, total*solver.Width)
	s.firstRows = resized(s.firstRows, total)
	for i := range s.slots {
		s.slots[i].block = -1
	}
	batch, row := 0, int32(0)
	for group, lanes := range groups {
		groups[group] = batch * solver.Width
		for points := int32(group%collide.MaxPoints + 1); lanes > 0; lanes -= solver.Width {
			s.batches[batch].First, s.batches[batch].Points, s.firstRows[batch] = row, points, row
			batch, row = batch+1, row+solver.Rows(points)
		}
		s.starts[group+1] = batch
	}
	s.rows = resized(s.rows, int(row))
}

// partBatches is the fewest batches that are worth another shard.
const partBatches = 24

// byColour visits the batches of each colour in turn. How a colour is divided
// changes no result. There is one part for each CPU, and each is a slab of
// space, so that a body stays in one CPU's cache from colour to colour.
func (s *space) byColour(visit func(from, to int)) {
	s.visit = visit
	for s.colour = range colours + 1 {
		n := s.starts[(s.colour+1)*collide.MaxPoints] - s.starts[s.colour*collide.MaxPoints]
		if s.parts = min(n/partBatches, s.cpus); s.parts > 1 && s.colour < colours {
			s.team.Run(&s.visiting, s.parts)
		} else if s.parts = 1; n > 0 {
			s.visitPart(0, 1)
		}
	}
}

func (s *space) visitPart(part, _ int) {
	for group := range collide.MaxPoints {
		starts := s.starts[s.colour*collide.MaxPoints+group:]
		first, n := starts[0], starts[1]-starts[0]
		s.visit(first+n*part/s.parts, first+n*(part+1)/s.parts)
	}
}
