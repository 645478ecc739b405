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
	starts    [colours + 2]int // by colour: its first batch
	offset    int              // the first batch of the colour under way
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
		s.starts[group/collide.MaxPoints+1] = batch
	}
	s.rows = resized(s.rows, int(row))
}

// byColour runs a loop over the batches of each colour in turn.
func (s *space) byColour(loop *ecs.Loop) {
	for colour := range colours + 1 {
		s.offset = s.starts[colour]
		if n := s.starts[colour+1] - s.offset; colour == colours || n <= loop.Block {
			loop.Body(0, n)
		} else {
			s.team.Run(loop, n)
		}
	}
}
