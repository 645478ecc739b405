package ecs

import (
	"math"
	"slices"
	"strings"
	"time"
)

// entityRange is a block of consecutive entity indices and all that belongs to
// them. Within a stage or a sync one shard alone touches it.
type entityRange struct {
	world *World
	index int
	base  uint32 // the first entity index

	tables []*table // by archetype key
	recent *table   // the last result of tableFor
	sets   []*table // by component name
	setOf  []*table // by component id; also has the sets behind inboxes

	slots
	home *home // nil if it is vacant

	mail       []*mailbox // by the id of the inbox's component
	births     []birth
	deliveries []delivery
	routed     usage // of both
	despawned  int   // during this sync
	noticeLog

	cost [2]time.Duration // of the last two ticks that were measured
}

// slots gives out the places of a range.
type slots struct {
	room     int // neither live, promised to a spawn, nor retired
	used     int // places from here on are free and not on the list
	free     int // length of the free list, which runs through the records
	freeHead uint32
	// Places not yet used have generation floor; none that was freed was above top.
	floor, top uint32
}

func (w *World) addRange() *entityRange {
	r := &entityRange{world: w, index: len(w.ranges), base: uint32(len(w.ranges)) << w.shift}
	r.room = int(w.mask) + 1
	w.ranges = append(w.ranges, r)
	w.crew.adopt(r)
	w.fitFinders()
	return r
}

func (w *World) rangeOf(e Entity) *entityRange { return w.ranges[e.Index()>>(w.shift&31)] }

// rowOf returns where the live entity with some index is stored.
func (w *World) rowOf(index uint32) (*table, int) {
	location := w.records[index].location
	return (*w.tables.byID.Load())[location>>(w.shift&31)], int(location & w.mask)
}

// find returns where the live entity with some index keeps c, or a nil column.
func (w *World) find(c *component, index uint32) (*column, int) {
	if !c.sparse {
		t, row := w.rowOf(index)
		return t.column(c), row
	}
	if set := at(w.ranges[index>>(w.shift&31)].setOf, c.id); set != nil {
		if row := set.rows[index&w.mask]; row != 0 {
			return &set.columns[0], int(row) - 1
		}
	}
	return nil, 0
}

func (w *World) has(c *component, index uint32) bool {
	col, _ := w.find(c, index)
	return col != nil
}

// entity returns the handle of the live entity in a slot.
func (r *entityRange) entity(slot uint16) Entity {
	index := r.base + uint32(slot)
	return entityAt(index, r.world.records[index].generation)
}

// takeSlot uses up a promised place. The entity is alive once a table links it.
func (r *entityRange) takeSlot() uint16 {
	if r.free == 0 {
		r.world.records[r.base+uint32(r.used)].generation = r.floor + 1
		r.used++
		return uint16(r.used - 1)
	}
	slot := r.freeHead
	rec := &r.world.records[r.base+slot]
	rec.generation++
	r.freeHead = rec.location
	r.free--
	return uint16(slot)
}

// releaseSlot frees a place, or retires it if its generation would wrap.
func (r *entityRange) releaseSlot(slot uint16) {
	rec := &r.world.records[r.base+uint32(slot)]
	rec.location = r.freeHead
	if rec.generation == math.MaxUint32 {
		return
	}
	r.top = max(r.top, rec.generation)
	r.freeHead = uint32(slot)
	r.free++
	// An empty range starts over above every generation it has used, so its
	// records hold nothing worth keeping and their memory can go.
	if r.room++; r.room > int(r.world.mask) {
		r.slots = slots{room: r.room, floor: r.top, top: r.top}
	}
}

// releaseSlots is releaseSlot for many, and quicker if they are all there are.
func (r *entityRange) releaseSlots(list []uint16) {
	// No live generation is more than one above top, so none is due to retire.
	if size := int(r.world.mask) + 1; r.room+len(list) == size && r.top < math.MaxUint32-1 {
		top, records := r.top, r.world.records[r.base:][:r.used]
		for i := range records {
			top = max(top, records[i].generation)
			records[i].location = 0
		}
		r.slots = slots{room: size, floor: top, top: top}
		return
	}
	for _, slot := range list {
		r.releaseSlot(slot)
	}
}

func (r *entityRange) tableFor(a *archetype) (*table, error) {
	i, found := slices.BinarySearchFunc(r.tables, a, func(t *table, a *archetype) int {
		return strings.Compare(t.archetype.key, a.key)
	})
	if !found {
		t := newTable(r, a.components...)
		t.archetype = a
		if err := r.world.tables.enrol(t); err != nil {
			return nil, err
		}
		// A loop may be walking the old list, in which case the new one is a copy.
		if r.world.busy != 0 {
			r.tables = slices.Clip(r.tables)
		}
		r.tables = slices.Insert(r.tables, i, t)
	}
	r.recent = r.tables[i]
	return r.recent, nil
}

// set returns the set of a sparse component, making it if need be.
func (r *entityRange) set(c *component) *table {
	if set := at(r.setOf, c.id); set != nil {
		return set
	}
	set := newTable(r, c)
	set.id, set.origin = uint32(r.index+1), r.base+r.world.mask+1
	set.rows = make([]uint16, r.world.mask+1)
	r.setOf = lengthen(r.setOf, c.id+1)
	r.setOf[c.id] = set
	if c.message == nil {
		i, _ := slices.BinarySearchFunc(r.sets, c, func(t *table, c *component) int { return byName(t.columns[0].component, c) })
		r.sets = slices.Insert(r.sets, i, set)
	}
	return set
}

// storage yields every table and set of the world.
func (w *World) storage(yield func(*table) bool) {
	for _, r := range w.ranges {
		for _, list := range [...][]*table{r.tables, r.sets} {
			for _, t := range list {
				if !yield(t) {
					return
				}
			}
		}
	}
}
