package ecs

// Shortcuts for the commonest changes: to a component that nothing reacts to,
// in tables that hold no pointers and keep no stamps. Each leaves the world
// exactly as the general way in structure.go would, in a third of the
// instructions, or declines and changes nothing.

import (
	"unsafe"

	"github.com/atoll/atoll/internal/memory"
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
	columns := t.columns
	for i, offset := range spot.offsets[:len(columns)] {
		col := &columns[i]
		memory.CopyPlain(col.at(row), unsafe.Add(value, offset), col.size)
	}
	return entityAt(index, rec.generation)
}

// quickSet returns where the value of a component belongs, having made room for
// it if need be, or nil if it declines.
func (w *World) quickSet(e Entity, c *component) unsafe.Pointer {
	if c.involved || w.busy != 0 || !w.Alive(e) {
		return nil
	}
	if c.sparse {
		set, slot := at(w.rangeOf(e).setOf, c.id), e.Index()&w.mask
		if set == nil {
			return nil
		}
		row := int(set.rows[slot]) - 1
		if row < 0 {
			if row = len(set.slots); row >= cap(set.slots) {
				return nil
			}
			set.slots = set.slots[:row+1]
			set.slots[row], set.rows[slot] = uint16(slot), uint16(row+1)
		}
		return set.columns[0].at(row)
	}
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

// quickRemove reports whether it removed a component; if not, it declined.
func (w *World) quickRemove(e Entity, c *component) bool {
	if c.involved || w.busy != 0 || !w.Alive(e) {
		return false
	}
	if c.sparse {
		set, slot := at(w.rangeOf(e).setOf, c.id), e.Index()&w.mask
		if set == nil || !set.bare || set.rows[slot] == 0 {
			return false
		}
		row, last, col := set.rows[slot], len(set.slots)-1, &set.columns[0]
		moved := set.slots[last]
		set.slots[row-1], set.rows[moved] = moved, row
		set.rows[slot] = 0
		set.slots, set.peak = set.slots[:last], max(set.peak, last+1)
		memory.CopyPlain(col.at(int(row)-1), col.at(last), col.size)
		return true
	}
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
