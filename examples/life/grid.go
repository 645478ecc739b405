package life

import (
	"math/bits"
	"slices"

	"github.com/atoll/atoll/ecs"
)

// grid finds live cells by their place. It is a hash table of the blocks that
// hold any, so its size follows the population and not the area. The table is
// open-addressed, and at most half full.
type grid struct {
	tiles []tile
	used  int
}

// A tile is the block whose corner is (8x, 8y). One without cells is a free slot.
type tile struct {
	x, y  int64
	cells block
}

// Build implements [ecs.Indexer]. It allocates only when the pattern has
// outgrown all earlier generations.
func (g *grid) Build(_ ecs.Team, all ecs.All[Cell]) error {
	size := 4 << bits.Len(uint(g.used))
	for !g.fill(all.Values, size) {
		size *= 4
	}
	return nil
}

// fill reports whether the cells fit a table of that size, a power of two.
func (g *grid) fill(cells []Cell, size int) bool {
	g.tiles, g.used = slices.Grow(g.tiles[:0], size)[:size], 0
	clear(g.tiles)
	for _, cell := range cells {
		t := g.tile(cell.X>>3, cell.Y>>3)
		if t.cells == 0 {
			if g.used++; 2*g.used > size {
				return false
			}
			t.x, t.y = cell.X>>3, cell.Y>>3
		}
		t.cells |= 1 << (cell.Y&7*8 + cell.X&7)
	}
	return true
}

// tile returns a tile, or the free slot where it belongs.
func (g *grid) tile(x, y int64) *tile {
	high, low := bits.Mul64(uint64(x)*0x9e3779b97f4a7c15+uint64(y), 0xd1342543de82ef95)
	for i := high ^ low>>32; ; i++ {
		if t := &g.tiles[i&uint64(len(g.tiles)-1)]; t.x == x && t.y == y || t.cells == 0 {
			return t
		}
	}
}

// around returns a block with the cell at its centre, which is right for two
// places in every direction. A torus is seen unrolled, so on a tiny one a cell
// appears several times, and counts as a neighbour each time.
func (g *grid) around(cell Cell, space Space) (near block) {
	left, top := cell.X-2, cell.Y-2
	if inside(cell.X, space.Width, 2) && inside(cell.Y, space.Height, 2) {
		return g.strip(left, top>>3)>>(top&7*8) | g.strip(left, top>>3+1)<<(64-top&7*8)
	}
	for y := range int64(5) {
		for x := range int64(5) {
			c := space.wrap(left+x, top+y)
			near |= g.tile(c.X>>3, c.Y>>3).cells >> (c.Y&7*8 + c.X&7) & 1 << (y*8 + x)
		}
	}
	return near
}

// strip returns the block whose corner is (left, 8y), from two tiles side by side.
func (g *grid) strip(left, y int64) block {
	shift := left & 7
	fromFirst := block(0xff) >> shift * 0x0101010101010101
	return g.tile(left>>3, y).cells>>shift&fromFirst | g.tile(left>>3+1, y).cells<<(8-shift)&^fromFirst
}
