package life

import (
	"errors"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/random"
)

// maxCells is the most live cells that a file or a soup may start with.
const maxCells = maxSoupSide * maxSoupSide

const maxSoupSide = 4096

// Pattern is a first generation. Its cells are distinct, and lie within its space.
type Pattern struct {
	Space Space
	Cells []Cell
}

// Soup returns a square about the origin of the plane, in which each place is
// live with the probability density.
func Soup(side int64, density float64, seed random.Seed) (p Pattern) {
	chance := random.New(seed.Derive("soup"))
	for y := range side {
		for x := range side {
			if chance.Float64() < density {
				p.Cells = append(p.Cells, Cell{x - side/2, y - side/2})
			}
		}
	}
	return p
}

// Populate spawns an entity for each cell of a pattern, in an empty world.
func Populate(w *ecs.World, p Pattern) error {
	if w.Len() != 0 {
		return errors.New("life: the world already has entities; give all cells at once")
	}
	if err := ecs.SetResource(w, p.Space); err != nil {
		return err
	}
	_, err := ecs.SpawnAll(w, p.Cells)
	return err
}
