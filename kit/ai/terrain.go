package ai

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/linalg"
)

// maxSide is the largest width or height of a terrain, in tiles.
const maxSide = 4096

// Wall is the cost of a tile that blocks both travel and sight.
const Wall = 0

// A Tile is a square of a terrain, counted from 0.
type Tile struct{ X, Y int32 }

// TerrainConfig shapes a [Terrain].
type TerrainConfig struct {
	// Width and Height count tiles, from 1 to 4,096.
	Width  int32 `toml:"width"`
	Height int32 `toml:"height"`
	// TileSize is the side of a tile in space. Default 1.
	TileSize float32 `toml:"tile_size"`
	// FourWay forbids diagonal moves.
	FourWay bool `toml:"four_way"`
}

// Validate returns an error that names the first setting out of range.
func (c TerrainConfig) Validate() error {
	switch {
	case c.Width < 1 || c.Width > maxSide:
		return diagnostics.BadSetting("width", fmt.Sprintf("must be from 1 to %d tiles, not %d", maxSide, c.Width))
	case c.Height < 1 || c.Height > maxSide:
		return diagnostics.BadSetting("height", fmt.Sprintf("must be from 1 to %d tiles, not %d", maxSide, c.Height))
	case !(c.TileSize >= 0 && c.TileSize <= math.MaxFloat32):
		return diagnostics.BadSetting("tile_size", fmt.Sprintf("must be a finite length, or 0 for the default, not %v", c.TileSize))
	}
	return nil
}

// A Terrain is a rectangle of tiles in the plane of X and Y, with its corner at
// the origin. Each tile has a cost to cross, from 1 to 255, or is a [Wall].
//
// Copies share their tiles, as those of a slice do. Any number of goroutines
// may read a terrain while none calls Set.
type Terrain struct {
	shape TerrainConfig
	costs []uint8
	// census counts the tiles of each cost, so that A* knows the cheapest.
	census []int32
}

// NewTerrain returns a terrain in which every tile costs 1.
func NewTerrain(config TerrainConfig) (Terrain, error) {
	if err := config.Validate(); err != nil {
		return Terrain{}, err
	}
	config.TileSize = cmp.Or(config.TileSize, 1)
	t := Terrain{config, slices.Repeat([]uint8{1}, int(config.Width*config.Height)), make([]int32, 256)}
	t.census[1] = int32(len(t.costs))
	return t, nil
}

// Config returns the terrain's shape, with defaults filled in.
func (t *Terrain) Config() TerrainConfig { return t.shape }

// Cost returns the cost of a tile. All outside the terrain are walls.
func (t *Terrain) Cost(tile Tile) uint8 {
	if !t.shape.holds(tile) {
		return Wall
	}
	return t.costs[t.shape.index(tile)]
}

// Set changes the cost of a tile, and does nothing outside the terrain. Paths
// and flow fields stay as they were found.
func (t *Terrain) Set(tile Tile, cost uint8) {
	if t.shape.holds(tile) {
		old := &t.costs[t.shape.index(tile)]
		t.census[*old]--
		t.census[cost]++
		*old = cost
	}
}

// TileAt returns the tile that holds a point, whatever its Z. For a point off
// the terrain, it is one just outside.
func (t *Terrain) TileAt(point linalg.Vec3) Tile { return t.shape.tileAt(point) }

// Center returns the middle of a tile, with a Z of zero.
func (t *Terrain) Center(tile Tile) linalg.Vec3 { return t.shape.centre(tile) }

// Hides reports whether the line between two points enters a wall, whatever
// their Z. Through a corner it must have both sides clear, as a path must. The
// answer is the same from either end.
func (t *Terrain) Hides(from, to linalg.Vec3) bool {
	if to.X < from.X || to.X == from.X && to.Y < from.Y {
		from, to = to, from
	}
	at, end := t.TileAt(from), t.TileAt(to)
	size := float64(t.shape.TileSize)
	x, y := float64(from.X)/size, float64(from.Y)/size
	across, along := float64(to.X)/size-x, math.Abs(float64(to.Y)/size-y)
	dy := int32(cmp.Compare(end.Y, at.Y))
	for t.Cost(at) != Wall {
		// The line leaves a tile by the side that it reaches first. These are the times, scaled alike.
		toSide, toEnd := (float64(at.X+1)-x)*along, math.Abs(float64(at.Y+max(dy, 0))-y)*across
		switch {
		case at == end:
			return false
		case at.Y == end.Y || at.X != end.X && toSide < toEnd:
			at.X++
		case at.X == end.X || toEnd < toSide:
			at.Y += dy
		case t.Cost(Tile{at.X + 1, at.Y}) == Wall:
			return true
		default:
			at.Y += dy
		}
	}
	return true
}

// cheapest returns the least cost of a tile that is not a wall.
func (t *Terrain) cheapest() uint64 {
	return uint64(1 + slices.IndexFunc(t.census[1:], func(n int32) bool { return n > 0 }))
}

func (c *TerrainConfig) holds(tile Tile) bool {
	return uint32(tile.X) < uint32(c.Width) && uint32(tile.Y) < uint32(c.Height)
}

func (c *TerrainConfig) index(tile Tile) int32 { return tile.Y*c.Width + tile.X }

func (c *TerrainConfig) tileAt(point linalg.Vec3) Tile {
	along := func(x float32, tiles int32) int32 {
		place := float64(x) / float64(c.TileSize)
		if !(place >= 0) { // Converting NaN, or too large a float, differs between CPUs.
			return -1
		}
		return int32(min(place, float64(tiles)))
	}
	return Tile{along(point.X, c.Width), along(point.Y, c.Height)}
}

func (c *TerrainConfig) centre(tile Tile) linalg.Vec3 {
	return linalg.Vec3{X: float32(tile.X) + 0.5, Y: float32(tile.Y) + 0.5}.Times(c.TileSize)
}
