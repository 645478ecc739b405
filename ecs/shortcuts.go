package ecs

// Shortcuts for the commonest changes: to a component that nothing reacts to,
// in tables that hold no pointers and keep no stamps. Each leaves the world
// exactly as the general way in structure.go would, in a third of the
// instructions, or declines and changes nothing.

import (
	"unsafe"

	"github.com/atoll/atoll/internal/memory"
	"github.com/atoll/atoll/internal/typemap"
)

// spawnSpot is where the last entity of a bundle went. The next goes there too,
// unless the placement has changed since.
type spawnSpot struct {
	table   *table
	epoch   uint64
	offsets []uintptr // by column: where its value is in the bundle
}

func (b *bundle) remember(t *table) {
	r := t.home
	if r.index != 0 && r.home != &b.archetype.home || len(b.parts) != len(t.columns) {
		return
	}
	if b.spot.offsets == nil {
		b.spot.offsets = make([]uintptr, len(b.parts))
		for _, p := range b.parts {
			b.spot.offsets[b.archetype.positions[p.id]-1] = p.offset
		}
	}
	b.spot.table, b.spot.epoch = t, r.world.placement.epoch
}

// spawnAgain returns zero if it declines.
func (w *World) spawnAgain(spot *spawnSpot, value unsafe.Pointer) Entity {
	t := spot.table
	if spot.epoch != w.placement.epoch || !t.bare {
		return 0
	}
	r, row := t.home, len(t.slots)
	index := r.base + uint32(r.used)
	if r.free > 0 {
		index = r.base + r.freeHead
	}
	if r.room < 2 || row >= cap(t.slots) || int(index) >= len(w.records) {
		return 0
	}
	rec := &w.records[index]
	if r.free > 0 {
		r.free, r.freeHead = r.free-1, rec.location
		rec.generation++
	} else {
		r.used++
		rec.generation = r.floor + 1
	}
	rec.location = t.origin + uint32(row)
	t.slots = t.slots[:row+1]
	t.slots[row] = uint16(index - r.base)
	r.room--
	w.live++
	t.archetype.spawned++
	e, columns := entityAt(index, rec.generation), t.columns
	for i, offset := range spot.offsets[:len(columns)] {
		col := &columns[i]
		memory.CopyPlain(col.at(row), unsafe.Add(value, offset), col.size)
	}
	return e
}

// quick reports whether a shortcut may change c for an entity.
func (w *World) quick(e Entity, c *component) bool { return !c.involved && w.busy == 0 && w.Alive(e) }

// lastSet is where the last shortcut for a sparse component went. To find a set
// takes a chain of loads, each of which waits for the one before, and a loop over
// entities comes to the same set many times in a row.
//
// What Set and Remove do with it is in pieces small enough to be inlined, so they
// make no call, and know the size of the value.
type lastSet struct {
	key        typemap.Key // zero if there is none
	base, size uint32      // the indices of its range
	component  *component
	set        *table
}

func (l *lastSet) fits(key typemap.Key, e Entity) bool {
	return l.key == key && e.Index()-l.base < l.size
}

// setFor returns the set of c in the range of a live entity, or nil.
func (w *World) setFor(e Entity, c *component) *table { return at(w.rangeOf(e).setOf, c.id) }

func (w *World) keepSet(key typemap.Key, e Entity, c *component, set *table) {
	l := &w.lastSet
	if l.key != key {
		l.key, l.component, l.size = key, c, w.mask+1
	}
	l.base, l.set = e.Index()&^w.mask, set
}

// admit returns the row of a slot in a set, having added it if need be, or -1 if
// there is no room.
func (t *table) admit(slot uint32) int {
	held, row := &t.rows[slot], len(t.slots)
	switch {
	case *held != 0:
		return int(*held) - 1
	case row >= cap(t.slots):
		return -1
	}
	t.slots = t.slots[:row+1]
	t.slots[row], *held = uint16(slot), uint16(row+1)
	return row
}

// dismiss drops a slot from a set. The value in the last row must move to the hole.
func (t *table) dismiss(slot uint32) (hole, last int) {
	rows, slots := t.rows, t.slots
	held, last := rows[slot], len(slots)-1
	moved := slots[last]
	slots[held-1], rows[moved], rows[slot] = moved, held, 0
	t.slots, t.peak = t.slots[:last], max(t.peak, last+1)
	return int(held) - 1, last
}

// valueIn returns the value in a row of a set.
func valueIn[T any](set *table, row int) *T {
	var value T
	return (*T)(unsafe.Add(unsafe.SliceData(set.columns).data, uintptr(row)*unsafe.Sizeof(value)))
}

// setDense returns where the value of a component in a table belongs, having made
// room for it if need be, or nil if it declines.
func (w *World) setDense(e Entity, c *component) unsafe.Pointer {
	t, row := w.rowOf(e.Index())
	if col := t.column(c); col != nil {
		return col.at(row)
	}
	to := t.lastTable
	if t.lastEdge != c || !to.bare || len(to.slots) == cap(to.slots) {
		return nil
	}
	added := to.column(c)
	return added.at(w.moveBare(t, row, to, added))
}

// removeDense reports whether it removed a component; if not, it declined.
func (w *World) removeDense(e Entity, c *component) bool {
	t, row := w.rowOf(e.Index())
	to := t.lastTable
	if t.lastEdge != c || !t.bare || len(to.columns) > len(t.columns) || len(to.slots) == cap(to.slots) {
		return false
	}
	w.moveBare(t, row, to, t.column(c))
	return true
}

// moveBare is table.move between bare tables that differ in one column, of
// which the second has room.
func (w *World) moveBare(t *table, row int, to *table, odd *column) int {
	moved, last := len(to.slots), len(t.slots)-1
	slot, lastSlot := t.slots[row], t.slots[last]
	to.slots = to.slots[:moved+1]
	to.slots[moved], t.slots[row] = slot, lastSlot
	t.slots, t.peak = t.slots[:last], max(t.peak, last+1)
	records := w.records[t.home.base:]
	records[lastSlot].location = t.origin + uint32(row)
	records[slot].location = to.origin + uint32(moved)

	next := 0
	for i := range t.columns {
		from := &t.columns[i]
		hole := from.at(row)
		if from != odd {
			if &to.columns[next] == odd {
				next++
			}
			memory.CopyPlain(to.columns[next].at(moved), hole, from.size)
			next++
		}
		memory.CopyPlain(hole, from.at(last), from.size)
	}
	return moved
}
