package ecs

// chunkRows is how many rows a filter can skip with one comparison.
const chunkRows = 256

// stamps holds a time for each row of a column. Stamps have 64 bits, so they
// never wrap. A nil *stamps records nothing.
type stamps struct {
	latest uint64 // no row is later
	chunks []chunk
	rows   []uint64
}

type chunk struct {
	floor  uint64 // no row is earlier, whatever rows says
	latest uint64 // no row is later
}

func (s *stamps) resize(capacity int) {
	if s != nil {
		s.rows = resized(s.rows, capacity)
		s.chunks = resized(s.chunks, (capacity+chunkRows-1)/chunkRows)
	}
}

func (s *stamps) get(row int) uint64 { return max(s.rows[row], s.chunks[row/chunkRows].floor) }

func (s *stamps) set(row int, stamp uint64) {
	if s == nil {
		return
	}
	c := &s.chunks[row/chunkRows]
	if stamp < c.floor {
		first := row / chunkRows * chunkRows
		for i := first; i < min(first+chunkRows, len(s.rows)); i++ {
			s.rows[i] = max(s.rows[i], c.floor)
		}
		c.floor = 0
	}
	s.rows[row] = stamp
	c.latest = max(c.latest, stamp)
	s.latest = max(s.latest, stamp)
}

// mark gives the newest stamp to rows from up to to, of a table with that many
// rows in all. It touches single rows only in chunks that it covers in part.
func (s *stamps) mark(from, to, rows int, stamp uint64) {
	if s == nil {
		return
	}
	s.latest = max(s.latest, stamp)
	for from < to {
		c := &s.chunks[from/chunkRows]
		end := min((from/chunkRows+1)*chunkRows, rows)
		c.latest = max(c.latest, stamp)
		if from%chunkRows == 0 && end <= to {
			c.floor = max(c.floor, stamp)
		} else {
			for row := from; row < min(end, to); row++ {
				s.rows[row] = stamp
			}
		}
		from = end
	}
}

// firstAfter returns the first row from from up to to that is later than since,
// or to.
func (s *stamps) firstAfter(from, to int, since uint64) int {
	for from < to && s.latest > since {
		c, end := s.chunks[from/chunkRows], min((from/chunkRows+1)*chunkRows, to)
		if c.floor > since {
			return from
		}
		for ; from < end && c.latest > since; from++ {
			if s.rows[from] > since {
				return from
			}
		}
		from = end
	}
	return to
}

// firstUpTo returns the first row from from up to to that is not later than
// since, or to.
func (s *stamps) firstUpTo(from, to int, since uint64) int {
	for from < to {
		end := min((from/chunkRows+1)*chunkRows, to)
		if s.chunks[from/chunkRows].floor <= since {
			for i, stamp := range s.rows[from:end] {
				if stamp <= since {
					return from + i
				}
			}
		}
		from = end
	}
	return to
}

// tracker holds when each value of a column was added and last changed.
type tracker struct{ added, changed *stamps }

func (t *tracker) resize(capacity int) {
	t.added.resize(capacity)
	t.changed.resize(capacity)
}

func (t *tracker) take(row int, from *tracker, fromRow int) {
	if t.added != nil {
		t.added.set(row, from.added.get(fromRow))
	}
	if t.changed != nil {
		t.changed.set(row, from.changed.get(fromRow))
	}
}

// track starts the stamps that the column's component has come to need. Rows
// already there count as added now.
func (col *column) track(t *table) {
	start := func(s **stamps) {
		if *s == nil {
			*s = &stamps{}
			(*s).resize(cap(t.slots))
			(*s).mark(0, len(t.slots), len(t.slots), t.home.world.stamp)
		}
	}
	c := col.component
	if col.tracker == nil && (c.tracksAdded || c.tracksChanged) {
		col.tracker, t.bare = &tracker{}, false
	}
	if c.tracksAdded {
		start(&col.tracker.added)
	}
	if c.tracksChanged {
		start(&col.tracker.changed)
	}
}

// changed returns the stamps of changes, or nil.
func (col *column) changed() *stamps {
	if col.tracker == nil {
		return nil
	}
	return col.tracker.changed
}
