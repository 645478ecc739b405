package ecs

// The changes in this file stay within one range, so shards make them in
// parallel. What reaches beyond the range is left as a notice.

import (
	"sync"
	"unsafe"
)

// place stores a new entity, whose slot is taken, in t.
func (t *table) place(e Entity, b *bundle, value unsafe.Pointer) {
	slot := uint16(e.Index() - t.home.base)
	row := t.push(slot)
	t.link(row)
	for _, p := range b.parts {
		if src := unsafe.Add(value, p.offset); p.sparse {
			t.home.insertSparse(slot, p.component, src)
		} else {
			t.fill(t.column(p.component), row, src)
		}
	}
}

// everySlot returns the slots of the largest range, in order.
var everySlot = sync.OnceValue(func() []uint16 {
	slots := make([]uint16, maxRangeSize)
	for i := range slots {
		slots[i] = uint16(i)
	}
	return slots
})

// populate makes n entities in promised places, from values that lie stride
// bytes apart. If born is not nil, it receives their handles.
func (t *table) populate(b *bundle, values unsafe.Pointer, stride uintptr, n int, born []Entity) {
	r, w := t.home, t.home.world
	first := len(t.slots)
	if first+n > cap(t.slots) {
		t.grow(n)
	}
	t.slots = t.slots[:first+n]
	reused := min(n, r.free)
	for row := first; row < first+reused; row++ {
		t.slots[row] = r.takeSlot()
		t.link(row)
	}
	// The rest are consecutive, which is worth a loop of its own.
	fresh := t.slots[first+reused:]
	records := w.records[int(r.base)+r.used:][:len(fresh)]
	copy(fresh, everySlot()[r.used:])
	rec := record{r.floor + 1, t.origin + uint32(first+reused)}
	for i := range records {
		records[i] = rec
		rec.location++
	}
	r.used += len(fresh)

	for i := range born {
		born[i] = r.entity(t.slots[first+i])
	}
	for _, p := range b.parts {
		src := unsafe.Add(values, p.offset)
		if col := t.column(p.component); col != nil {
			t.fillMany(col, first, n, src, stride)
			continue
		}
		for i, slot := range t.slots[first:] {
			r.insertSparse(slot, p.component, unsafe.Add(src, uintptr(i)*stride))
		}
	}
}

// fill stores a value that its entity has just gained.
func (t *table) fill(col *column, row int, value unsafe.Pointer) {
	col.shape.Copy(col.at(row), value)
	if !t.bare {
		t.gained(col, row, row+1)
	}
}

func (t *table) fillMany(col *column, first, n int, values unsafe.Pointer, stride uintptr) {
	col.shape.CopyMany(col.at(first), values, stride, n)
	t.gained(col, first, first+n)
}

func (t *table) gained(col *column, from, to int) {
	if col.tracker != nil {
		col.tracker.added.mark(from, to, len(t.slots), t.home.world.stamp)
		col.tracker.changed.mark(from, to, len(t.slots), t.home.world.stamp)
	}
	if col.component.relation != nil {
		for _, slot := range t.slots[from:to] {
			t.home.note(relinked, col.component, t.home.entity(slot))
		}
	}
}

func (r *entityRange) insertSparse(slot uint16, c *component, value unsafe.Pointer) {
	set := at(r.setOf, c.id)
	if set == nil {
		set = r.set(c)
	}
	row := set.push(slot)
	set.link(row)
	set.fill(&set.columns[0], row, value)
}

// put adds a component to a live entity, or overwrites it. The caller has seen
// to it that the entity has the component's owner.
func (r *entityRange) put(e Entity, c *component, value unsafe.Pointer) error {
	w := r.world
	col, row := w.find(c, e.Index())
	switch {
	case col != nil:
		col.shape.Copy(col.at(row), value)
		col.changed().set(row, w.stamp)
		if c.relation != nil {
			r.note(relinked, c, e)
		}
	case c.sparse:
		r.insertSparse(uint16(e.Index()&w.mask), c, value)
	default:
		from, _ := w.rowOf(e.Index())
		to, err := from.neighbour(c)
		if err != nil {
			return err
		}
		to.fill(to.column(c), from.move(row, to), value)
	}
	return nil
}

// putAll puts each part of a bundle or, past a limit, none.
func (r *entityRange) putAll(e Entity, b *bundle, value unsafe.Pointer) error {
	if len(b.parts) > 1 {
		t, _ := r.world.rowOf(e.Index())
		if err := t.makeWay(b); err != nil {
			return err
		}
	}
	for _, p := range b.parts {
		if err := r.put(e, p.component, unsafe.Add(value, p.offset)); err != nil {
			return err
		}
	}
	return nil
}

// makeWay makes the tables that an entity of t passes through as it gains b.
func (t *table) makeWay(b *bundle) (err error) {
	for _, p := range b.parts {
		if !p.sparse && t.column(p.component) == nil {
			if t, err = t.neighbour(p.component); err != nil {
				return err
			}
		}
	}
	return nil
}

// orphan returns a part of b whose owner neither b nor the entity has, or nil.
func (w *World) orphan(e Entity, b *bundle) *component {
	for _, p := range b.parts {
		if p.owner != nil && !b.has(p.owner) && !w.has(p.owner, e.Index()) {
			return p.component
		}
	}
	return nil
}

// strip takes a component, and those within it, from a live entity.
func (r *entityRange) strip(e Entity, c *component) (had bool, err error) {
	w := r.world
	for _, dependent := range c.dependents {
		if _, err := r.strip(e, dependent); err != nil {
			return false, err
		}
	}
	col, row := w.find(c, e.Index())
	if col == nil {
		return false, nil
	}
	if c.sparse {
		r.setOf[c.id].evict(row)
		return true, nil
	}
	from, _ := w.rowOf(e.Index())
	to, err := from.neighbour(c)
	if err != nil {
		return false, err
	}
	if c.noticed {
		r.noteLoss(c, e, col.at(row))
	}
	from.move(row, to)
	return true, nil
}

// stripAll strips each part of a bundle, and reports whether there was any.
func (r *entityRange) stripAll(e Entity, b *bundle) (hadAny bool, err error) {
	for _, p := range b.parts {
		had, err := r.strip(e, p.component)
		if hadAny = hadAny || had; err != nil {
			return hadAny, err
		}
	}
	return hadAny, nil
}

// evict removes a row of a set.
func (t *table) evict(row int) {
	slot := t.slots[row]
	if col := &t.columns[0]; col.component.noticed {
		t.home.noteLoss(col.component, t.home.entity(slot), col.at(row))
	}
	t.drop(row)
	t.rows[slot] = 0
	if f := t.columns[0].component.finder; f != nil {
		f.records[t.home.base+uint32(slot)] = record{}
	}
}

// despawn ends a live entity.
func (r *entityRange) despawn(e Entity) {
	t, row := r.world.rowOf(e.Index())
	slot := t.slots[row]
	t.bury(row)
	t.drop(row)
	r.releaseSlot(slot)
}

// despawnAll ends every entity of t.
func (t *table) despawnAll() {
	r := t.home
	noticed := len(r.sets) > 0 || len(r.world.relations) > 0
	for i := range t.columns {
		noticed = noticed || t.columns[i].component.noticed
	}
	for row := 0; noticed && row < len(t.slots); row++ {
		t.bury(row)
	}
	r.releaseSlots(t.slots)
	t.empty()
}

// bury does all of a despawn but freeing the entity's row and slot.
func (t *table) bury(row int) {
	r, slot := t.home, t.slots[row]
	for _, set := range r.sets {
		if held := set.rows[slot]; held != 0 {
			set.evict(int(held) - 1)
		}
	}
	for i := range t.columns {
		if col := &t.columns[i]; col.component.noticed {
			r.noteLoss(col.component, r.entity(slot), col.at(row))
		}
	}
	if len(r.world.relations) > 0 {
		r.note(died, nil, r.entity(slot))
	}
}
