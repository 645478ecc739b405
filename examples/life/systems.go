package life

import (
	"math/bits"

	"github.com/atoll/atoll/ecs"
)

// Cell is the place of a live cell. Y grows downwards.
type Cell struct{ X, Y int64 }

// Systems returns one generation. Births and deaths wait for the sync at the end
// of the tick, so every range sees the generation before.
func Systems() []ecs.System {
	return []ecs.System{ecs.Each("generation", generation)}
}

// colony is some of the live cells, and a way to find all the others.
type colony struct {
	Cells  ecs.Read[Cell]
	Grid   ecs.Index[Cell, *grid]
	Space  ecs.Resource[Space]
	Births ecs.Spawner[Cell]
	Deaths ecs.Despawner
}

func generation(t *ecs.Tick, q *colony) {
	space := q.Space.Value
	for i, cell := range q.Cells {
		near := q.Grid.Value.around(cell, space)
		if n := near.neighbours(centre).count(); n != 2 && n != 3 {
			q.Deaths.Despawn(t.Entity(i))
		}
		// An empty place has no entity to act for it. Of its three parents,
		// the first in reading order does, so it is born exactly once.
		for empty := (^near).neighbours(centre); empty != 0; empty &= empty - 1 {
			place := empty.first()
			if parents := near.neighbours(place); parents.first() == centre && parents.count() == 3 {
				q.Births.Spawn(space.wrap(cell.X+place%8-2, cell.Y+place/8-2))
			}
		}
	}
}

// A block is 8 by 8 places, with the bit 8y+x set if the one at (x, y) is live.
type block uint64

// centre is the place (2, 2) of a block.
const centre = 2*8 + 2

// neighbours returns the live ones of the eight places around one.
func (b block) neighbours(place int64) block {
	const ring = 0b111<<16 | 0b101<<8 | 0b111 // around the place (1, 1)
	return b & (ring << uint64(place-9))
}

func (b block) count() int   { return bits.OnesCount64(uint64(b)) }
func (b block) first() int64 { return int64(bits.TrailingZeros64(uint64(b))) }
