package ai

import (
	"slices"

	"github.com/atoll/atoll/linalg"
)

// A Path is a way across a terrain, and how far along it an agent has come.
type Path struct {
	// Tiles runs from the start to the goal, with both.
	Tiles []Tile
	// Cost is the sum over its moves.
	Cost float64
	// Next is the place in Tiles that [Agent.Follow] makes for.
	Next int
}

// Find replaces path with a cheapest one between two tiles, by A*, and reuses
// its memory. With [CodeNoPath] or [CodeGaveUp], it leaves path empty.
func (f *Finder) Find(t *Terrain, from, to Tile, path *Path) error {
	*path = Path{Tiles: path.Tiles[:0]}
	if t.Cost(from) == Wall || t.Cost(to) == Wall {
		return CodeNoPath
	}
	s := f.borrow(t)
	defer f.giveBack(s)
	s.goal, s.cheapest = to, t.cheapest()
	s.reach(from, 0, noMove)
	for expanded := 0; ; expanded++ {
		switch tile, ok := s.next(); {
		case !ok:
			return CodeNoPath
		case tile == to:
			for ; tile != from; tile = s.label(tile).back(tile) {
				path.Tiles = append(path.Tiles, tile)
			}
			path.Tiles, path.Cost = append(path.Tiles, from), float64(s.label(to).cost())/unitCost
			slices.Reverse(path.Tiles)
			return nil
		case f.MaxTiles > 0 && expanded == f.MaxTiles:
			return CodeGaveUp
		default:
			s.expand(tile)
		}
	}
}

// Follow steers from tile to tile, and to rest on the last. It advances
// path.Next as the agent enters each. On an empty path it brakes.
func (a *Agent) Follow(t *Terrain, path *Path) linalg.Vec3 {
	last := len(path.Tiles) - 1
	if last < 0 {
		return a.Match(linalg.Vec3{})
	}
	path.Next = min(max(path.Next, 0), last) // The path may have been cut short.
	// An agent that cuts a corner skips a tile, and need not go back for it.
	if i := slices.Index(path.Tiles[path.Next:min(path.Next+3, last+1)], t.TileAt(a.Position)); i >= 0 {
		path.Next = min(path.Next+i+1, last)
	}
	target := t.Center(path.Tiles[path.Next])
	target.Z = a.Position.Z
	if path.Next == last {
		return a.Arrive(target)
	}
	return a.Seek(target)
}
