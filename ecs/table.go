package ecs

// Invariant: every column of a table has room for cap(slots) values of its
// component, of which the first len(slots) are live.

import (
	"unsafe"

	"github.com/atoll/atoll/internal/memory"
)

const minRows = 4

// table holds, for one range, the entities of one archetype, or the values of
// one sparse component. In the second role it is called a set.
type table struct {
	slots   []uint16 // by row: the entity's place in the range
	columns []column
	home    *entityRange
	peak    int // most rows since the last look for spare memory
	// bare is set if no column holds pointers or a relation, or keeps stamps.
	bare bool

	id        uint32     // of a set: one more than the index of its range
	origin    uint32     // the location of row 0
	archetype *archetype // nil for a set
	// The table that an entity moves to when it gains or loses a component.
	lastEdge  *component
	lastTable *table
	edges     map[*component]*table

	rows []uint16 // of a set, by slot: one more than the row
}

// column is the values of one component in one table.
type column struct {
	data      unsafe.Pointer
	size      uintptr // of a value
	shape     *memory.Shape
	component *component
	// tracker is nil until a filter needs it.
	tracker *tracker
}

func newTable(home *entityRange, components ...*component) *table {
	t := &table{home: home, bare: true, columns: make([]column, len(components))}
	for i, c := range components {
		t.columns[i] = column{size: c.shape.Size, shape: c.shape, component: c}
		t.bare = t.bare && c.shape.Plain() && c.relation == nil
		t.columns[i].track(t)
	}
	return t
}

// column returns the column of c in a table that is not a set, or nil.
func (t *table) column(c *component) *column {
	if positions := t.archetype.positions; uint(c.id) < uint(len(positions)) && positions[c.id] != 0 {
		return &t.columns[positions[c.id]-1]
	}
	return nil
}

// push adds a row, whose values the caller must fill in.
func (t *table) push(slot uint16) int {
	row := len(t.slots)
	if row == cap(t.slots) {
		t.grow(1)
	}
	t.slots = t.slots[:row+1]
	t.slots[row] = slot
	return row
}

// grow makes room for n more rows.
func (t *table) grow(n int) {
	size := int(t.home.world.mask) + 1
	capacity := max(minRows, 2*cap(t.slots), len(t.slots)+n)
	// In a range set aside for a plentiful archetype, its table will fill up.
	if a := t.archetype; a != nil && t.home.home == &a.home && a.spawned > 2*size {
		capacity = size
	}
	t.resize(min(capacity, size))
}

func (t *table) resize(capacity int) {
	rows := len(t.slots)
	t.slots = resized(t.slots, capacity)[:rows]
	for i := range t.columns {
		col := &t.columns[i]
		var data unsafe.Pointer
		if w := t.home.world; t.archetype != nil && capacity > int(w.mask) {
			data = w.tables.fullColumn(t.archetype, i, capacity)
		} else {
			data = col.shape.Make(capacity)
		}
		col.shape.CopyMany(data, col.data, col.shape.Size, rows)
		col.data = data
		if col.tracker != nil {
			col.tracker.resize(capacity)
		}
	}
	t.home.world.tables.publish(t)
}

// drop removes a row by moving the last one into its place.
func (t *table) drop(row int) {
	last := len(t.slots) - 1
	t.peak = max(t.peak, last+1)
	for i := range t.columns {
		col := &t.columns[i]
		if t.bare {
			memory.CopyPlain(col.at(row), col.at(last), col.size)
			continue
		}
		if row != last {
			col.take(row, col, last)
		}
		col.shape.Release(col.data, last, last+1)
	}
	if row != last {
		t.slots[row] = t.slots[last]
		t.link(row)
	}
	t.slots = t.slots[:last]
}

// link makes the entity in a row findable.
func (t *table) link(row int) {
	index, location := t.home.base+uint32(t.slots[row]), t.origin+uint32(row)
	rec := &t.home.world.records[index]
	if t.archetype != nil {
		rec.location = location
		return
	}
	t.rows[t.slots[row]] = uint16(row + 1)
	if f := t.columns[0].component.finder; f != nil {
		f.records[index] = record{rec.generation, location}
	}
}

// empty removes all rows.
func (t *table) empty() {
	t.peak = max(t.peak, len(t.slots))
	for i := range t.columns {
		t.columns[i].shape.Release(t.columns[i].data, 0, len(t.slots))
	}
	if t.archetype == nil {
		for _, slot := range t.slots {
			t.rows[slot] = 0
		}
	}
	t.slots = t.slots[:0]
}

// neighbour returns the table for an entity of t that gains or loses c.
func (t *table) neighbour(c *component) (*table, error) {
	if t.lastEdge == c {
		return t.lastTable, nil
	}
	next := t.edges[c]
	if next == nil {
		a, err := t.home.world.tables.toggled(t.archetype, c)
		if err != nil {
			return nil, err
		}
		if next, err = t.home.tableFor(a); err != nil {
			return nil, err
		}
		put(&t.edges, c, next)
	}
	t.lastEdge, t.lastTable = c, next
	return next, nil
}

// move takes the entity in a row to another table, with the components that
// both have, and returns its new row.
func (t *table) move(row int, to *table) int {
	moved := to.push(t.slots[row])
	for i := range t.columns {
		from := &t.columns[i]
		if into := to.column(from.component); into != nil {
			into.take(moved, from, row)
		}
	}
	t.drop(row)
	to.link(moved)
	return moved
}

func (col *column) at(row int) unsafe.Pointer { return unsafe.Add(col.data, uintptr(row)*col.size) }

// take copies a value, and its stamps, from a column of the same component.
func (col *column) take(row int, from *column, fromRow int) {
	col.shape.Copy(col.at(row), from.at(fromRow))
	if col.tracker != nil {
		col.tracker.take(row, from.tracker, fromRow)
	}
}
