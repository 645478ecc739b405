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
	e, columns := entityAt(index, rec.generation), t.columns
	for i, offset := range spot.offsets[:len(columns)] {
		col := &columns[i]
		memory.CopyPlain(col.at(row), unsafe.Add(value, offset), col.size)
	}
	return e
}

// quick reports whether a shortcut may change c for an entity.
func (w *World) quick(e Entity, c *component) bool { return !c.involved && w.busy == 0 && w.Alive(e) }

// setSparse returns where the value of a sparse component belongs, having made
// room for it if need be, or nil if it declines. Like removeSparse it calls
// nothing, which spares it a stack frame.
func (w *World) setSparse(e Entity, c *component) unsafe.Pointer {
	set, slot := at(w.rangeOf(e).setOf, c.id), e.Index()&w.mask
	if set == nil {
		return nil
	}
	held, slots := &set.rows[slot], set.slots
	if *held == 0 {
		row := len(slots)
		if row >= cap(slots) {
			return nil
		}
		set.slots, *held = set.slots[:row+1], uint16(row+1)
		slots[:row+1][row] = uint16(slot)
	}
	return set.columns[0].at(int(*held) - 1)
}

// removeSparse drops an entity from a set, and returns the place that it leaves
// and the value that must move there, or nil if it declines.
func (w *World) removeSparse(e Entity, c *component) (hole, last unsafe.Pointer) {
	set, slot := at(w.rangeOf(e).setOf, c.id), e.Index()&w.mask
	if set == nil || !set.bare || set.rows[slot] == 0 {
		return nil, nil
	}
	rows, slots, col := set.rows, set.slots, &set.columns[0]
	held, end := rows[slot], len(slots)-1
	moved := slots[end]
	slots[held-1], rows[moved] = moved, held
	rows[slot] = 0
	set.slots, set.peak = set.slots[:end], max(set.peak, end+1)
	return col.at(int(held) - 1), col.at(end)
}

// setDense is setSparse for a component in a table.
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
