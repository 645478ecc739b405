package ecs

import (
	"unsafe"

	"github.com/atoll/atoll/internal/memory"
)

// Span is consecutive rows of one range. Row i of each column of a query
// belongs to the same entity.
type Span struct {
	home   *entityRange
	slots  []uint16
	cursor *cursor
}

// Len returns the number of rows.
func (s *Span) Len() int { return len(s.slots) }

// Entity returns the entity of row i.
func (s *Span) Entity(i int) Entity { return s.home.entity(s.slots[i]) }

func (s *Span) appendEntities(entities []Entity) []Entity {
	for _, slot := range s.slots {
		entities = append(entities, s.home.entity(slot))
	}
	return entities
}

// cursor walks the spans of a selection within a range, and binds the columns
// of each.
type cursor struct {
	*selection
	world   *World
	span    *Span
	targets []*memory.Slice // by term
	// The cursor visits what is later than since, and marks its writes with stamp.
	since, stamp uint64

	tables     []*table
	table, row int
}

// init aims the cursor at the fields of a query struct.
func (c *cursor) init(d *declaration, query unsafe.Pointer, span *Span) {
	*c = cursor{selection: &d.selection, world: d.world, span: span}
	span.cursor = c
	for _, t := range c.terms {
		if t.unbound {
			c.targets = append(c.targets, new(memory.Slice))
		} else {
			c.targets = append(c.targets, (*memory.Slice)(unsafe.Add(query, t.offset)))
		}
	}
}

// cursorFor returns a cursor with no query struct.
func cursorFor[O Option](w *World, options ...O) (*cursor, error) {
	w.readable()
	d := &declaration{world: w}
	applyAll(d, options)
	c := new(cursor)
	c.init(d, nil, new(Span))
	return c, d.err
}

func (c *cursor) open(r *entityRange) {
	c.span.home, c.tables, c.table, c.row = r, r.tables, 0, 0
	if c.joined {
		c.chooseDriver(r)
	}
}

// next binds the next span, or reports that the range has no more.
func (c *cursor) next() bool {
	if c.joined {
		return c.nextJoined()
	}
	for ; c.table < len(c.tables); c.table, c.row = c.table+1, 0 {
		t := c.tables[c.table]
		from, to := c.row, len(t.slots)
		if from == to || !c.matched[t.archetype.id] {
			continue
		}
		if len(c.changes) > 0 {
			if from, to = c.changedRun(t, from, to); from == to {
				continue
			}
		}
		if next := c.tables[c.table+1:]; len(next) >= 3 && from == 0 && len(c.world.ranges) > 1 {
			prefetch(next)
		}
		c.row, c.span.slots = to, t.slots[from:to]
		for i := range c.terms {
			c.bind(i, t.column(c.terms[i].component), from, len(t.slots))
		}
		return true
	}
	return false
}

// prefetch starts to load the next three tables. The way to a table's rows is a
// chain of loads, which in a large world all miss the cache, so each visit
// fetches one more link for each. This halves the cost of short tables.
func prefetch(next []*table) {
	memory.Prefetch(unsafe.Pointer(next[2]))
	memory.Prefetch(unsafe.Pointer(unsafe.SliceData(next[1].columns)))
	memory.Prefetch(unsafe.Pointer(next[1].archetype))
	memory.Prefetch(unsafe.Pointer(unsafe.SliceData(next[0].archetype.positions)))
	for i := range min(len(next[0].columns), 4) {
		memory.Prefetch(next[0].columns[i].data)
	}
}

// changedRun returns the first run of rows that passes all change filters.
func (c *cursor) changedRun(t *table, from, to int) (int, int) {
	for agreed := 0; agreed < len(c.changes) && from < to; {
		f := c.changes[agreed]
		if first := f.stamps(t.column(f.component)).firstAfter(from, to, c.since); first == from || agreed == 0 {
			from, agreed = first, agreed+1
		} else {
			from, agreed = first, 0
		}
	}
	for _, f := range c.changes {
		to = f.stamps(t.column(f.component)).firstUpTo(from, to, c.since)
	}
	return from, to
}

// bind points a term at the span's rows of a column, which has rows in all.
func (c *cursor) bind(i int, col *column, first, rows int) {
	target, n := c.targets[i], len(c.span.slots)
	if col == nil {
		*target = memory.Slice{}
		return
	}
	target.Data, target.Len, target.Cap = col.at(first), n, n
	if use := c.terms[i].use; use == editing {
		(*binding)(unsafe.Pointer(target)).marks = marks{col.changed(), first, c.stamp}
	} else if use == writing && col.tracker != nil {
		col.tracker.changed.mark(first, first+n, rows, c.stamp)
	}
}

// spans yields every span of the world.
func (c *cursor) spans(yield func(*Span) bool) {
	c.update(c.world)
	for _, r := range c.world.ranges {
		for c.open(r); c.next(); {
			if !yield(c.span) {
				return
			}
		}
	}
}
