package ai

import (
	"slices"

	"github.com/atoll/atoll/linalg"
)

// A FlowField knows a cheapest way from every tile to the nearest of some goals.
// In the zero value, no tile has a way.
//
// Copies share their tiles, as those of a slice do. Any number of goroutines
// may read a field while none floods it.
type FlowField struct {
	shape  TerrainConfig
	labels []label // zero where there is no way
}

// Flood replaces field with one that leads to the goals, and reuses its memory.
// Goals in walls or off the terrain are left out; if that leaves none, the field
// has no ways and the error is [CodeNoPath].
func (f *Finder) Flood(t *Terrain, goals []Tile, field *FlowField) error {
	field.shape, field.labels = t.shape, slices.Grow(field.labels[:0], len(t.costs))[:len(t.costs)]
	clear(field.labels)
	s := f.borrow(t)
	defer f.giveBack(s)
	for _, goal := range goals {
		if t.Cost(goal) != Wall {
			s.reach(goal, 0, noMove)
		}
	}
	if len(s.open) == 0 {
		return CodeNoPath
	}
	for tile, ok := s.next(); ok; tile, ok = s.next() {
		// The search's number depends on the shard, and must stay out of the state.
		l := s.label(tile)
		field.labels[t.shape.index(tile)] = newLabel(1, l.cost(), l.move())
		s.expand(tile)
	}
	return nil
}

// Cost returns the cost from a tile to its goal, if it has a way there.
func (f *FlowField) Cost(tile Tile) (cost float64, ok bool) {
	l := f.label(tile)
	return float64(l.cost()) / unitCost, l != 0
}

// Next returns the tile to go to from one. For a goal, and a tile with no way,
// it returns that tile and false.
func (f *FlowField) Next(tile Tile) (next Tile, ok bool) {
	if l := f.label(tile); l != 0 && l.move() != noMove {
		return l.back(tile), true
	}
	return tile, false
}

func (f *FlowField) label(tile Tile) label {
	if !f.shape.holds(tile) {
		return 0
	}
	return f.labels[f.shape.index(tile)]
}

// Flow steers along a field, and to rest on a goal. From a tile with no way,
// such as a wall that it was pushed into, it makes for the nearest tile beside
// that has one, or else brakes.
func (a *Agent) Flow(f *FlowField) linalg.Vec3 {
	centre := func(tile Tile) linalg.Vec3 { return f.shape.centre(tile).XY().WithZ(a.Position.Z) }
	tile := f.shape.tileAt(a.Position)
	if next, ok := f.Next(tile); ok {
		return a.Seek(centre(next))
	}
	if f.label(tile) != 0 {
		return a.Arrive(centre(tile))
	}
	var way linalg.Vec3
	for _, move := range moves {
		beside := Tile{tile.X + move.X, tile.Y + move.Y}
		if offset := centre(beside).Minus(a.Position); f.label(beside) != 0 &&
			(way == linalg.Vec3{} || offset.LengthSquared() < way.LengthSquared()) {
			way = offset
		}
	}
	return a.Head(way)
}
