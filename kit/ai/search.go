package ai

import "sync"

// A Finder searches terrains, and keeps the memory that this takes. The zero
// value works. Any number of goroutines may use one at once, and no result
// depends on earlier searches. It must not be copied after its first.
//
// A move goes between the centres of two tiles that share a side or, if neither
// tile beside it is a wall, a corner. It costs the mean of the two, times its
// length: 1 or 99/70. Sums are whole numbers, and so exact.
type Finder struct {
	// MaxTiles is how many tiles [Finder.Find] may expand before it gives up. Zero means all.
	MaxTiles int

	mutex sync.Mutex
	idle  []*search
}

// The length of a move, which is multiplied by the sum of its two tiles' costs.
const (
	straight = 70
	diagonal = 99
	unitCost = 2 * straight
)

// moves lists the straight ones first, so that diagonal 4+i lies between i and the next.
var moves = [8]Tile{{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}}

// A label is what a search knows of a tile. From the top: the number of the
// search that reached it, the least cost so far, and the move that led there.
// The dearest path, through all tiles, costs under 2⁴⁰.
type label uint64

const (
	moveBits, costBits = 4, 40
	lastSearch         = 1<<(64-moveBits-costBits) - 1
	noMove             = len(moves)
)

func newLabel(number, cost uint64, move int) label {
	return label((number<<costBits|cost)<<moveBits | uint64(move))
}

func (l label) number() uint64 { return uint64(l) >> (moveBits + costBits) }
func (l label) cost() uint64   { return uint64(l) >> moveBits & (1<<costBits - 1) }
func (l label) move() int      { return int(l & (1<<moveBits - 1)) }

// back returns the tile from which a tile with this label was reached.
func (l label) back(tile Tile) Tile {
	return Tile{tile.X - moves[l.move()].X, tile.Y - moves[l.move()].Y}
}

// A search is A* or, without a guess, Dijkstra's method. Labels of earlier
// searches count as none, so a short one costs no pass over a large terrain.
type search struct {
	terrain Terrain
	labels  []label
	number  uint64
	open    frontier
	goal    Tile
	// cheapest scales the guess of the cost that remains; zero turns it off.
	cheapest uint64
}

func (f *Finder) borrow(t *Terrain) *search {
	f.mutex.Lock()
	var s *search
	if last := len(f.idle) - 1; last >= 0 {
		s, f.idle = f.idle[last], f.idle[:last]
	} else {
		s = new(search)
	}
	f.mutex.Unlock()

	if s.number == lastSearch || len(s.labels) < len(t.costs) {
		s.labels, s.number = make([]label, len(t.costs)), 0
	}
	s.number++
	s.terrain, s.open, s.cheapest = *t, s.open[:0], 0
	return s
}

func (f *Finder) giveBack(s *search) {
	s.terrain = Terrain{}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.idle = append(f.idle, s)
}

func (s *search) label(tile Tile) *label { return &s.labels[s.terrain.shape.index(tile)] }

// reach notes a way to a tile, unless one as cheap is known.
func (s *search) reach(tile Tile, cost uint64, move int) {
	if l := s.label(tile); l.number() != s.number || cost < l.cost() {
		*l = newLabel(s.number, cost, move)
		distance := s.distance(tile)
		s.open.push(lead{(cost+distance*s.cheapest)<<distanceBits | distance, tile})
	}
}

// distance returns the cost to the goal if all tiles cost 1.
func (s *search) distance(tile Tile) uint64 {
	if s.cheapest == 0 {
		return 0
	}
	x, y := uint64(max(tile.X-s.goal.X, s.goal.X-tile.X)), uint64(max(tile.Y-s.goal.Y, s.goal.Y-tile.Y))
	if s.terrain.shape.FourWay {
		return 2 * straight * (x + y)
	}
	return 2 * (straight*max(x, y) + (diagonal-straight)*min(x, y))
}

// next returns the most promising tile, whose label is then final.
func (s *search) next() (Tile, bool) {
	for len(s.open) > 0 {
		best := s.open.pop()
		guess := (best.rank & (1<<distanceBits - 1)) * s.cheapest
		if best.rank>>distanceBits == s.label(best.tile).cost()+guess { // Otherwise a cheaper way has replaced it.
			return best.tile, true
		}
	}
	return Tile{}, false
}

func (s *search) expand(from Tile) {
	t := &s.terrain
	spent, here := s.label(from).cost(), uint64(t.Cost(from))
	var free [4]bool
	for i, move := range moves[:4] {
		to := Tile{from.X + move.X, from.Y + move.Y}
		if there := t.Cost(to); there != Wall {
			free[i] = true
			s.reach(to, spent+(here+uint64(there))*straight, i)
		}
	}
	if t.shape.FourWay {
		return
	}
	for i, move := range moves[4:] {
		to := Tile{from.X + move.X, from.Y + move.Y}
		if there := t.Cost(to); there != Wall && free[i] && free[(i+1)%4] {
			s.reach(to, spent+(here+uint64(there))*diagonal, 4+i)
		}
	}
}
