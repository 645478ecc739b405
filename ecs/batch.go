package ecs

import (
	"slices"
	"unsafe"

	"github.com/atoll/atoll/layout"
)

// SpawnN makes n entities from one component or [Bundle]. They share none of
// its slices or maps.
func SpawnN[B any](w *World, n int, value B) error {
	if n < 0 {
		return problem(CodeMisuse, "cannot spawn $count$ entities", n)
	}
	b, err := spawning[B](w, n)
	if err != nil {
		return err
	}
	if layout.Of[B]().Plain() {
		return w.spawnMany(b, unsafe.Pointer(&value), 0, n, nil)
	}
	values := slices.Repeat([]B{value}, n)
	layout.ColumnOf(values).Unshare()
	return w.spawnMany(b, unsafe.Pointer(unsafe.SliceData(values)), unsafe.Sizeof(value), n, nil)
}

// SpawnAll makes an entity from each value, and returns them in order.
func SpawnAll[B any](w *World, values []B) ([]Entity, error) {
	b, err := spawning[B](w, len(values))
	if err != nil || len(values) == 0 {
		return nil, err
	}
	if w.busy != 0 {
		values = slices.Clone(values)
	}
	born := make([]Entity, len(values))
	return born, w.spawnMany(b, unsafe.Pointer(&values[0]), unsafe.Sizeof(values[0]), len(values), born)
}

func (w *World) spawnMany(b *bundle, values unsafe.Pointer, stride uintptr, n int, born []Entity) error {
	defer w.settle()
	for done := 0; done < n; {
		next := unsafe.Add(values, uintptr(done)*stride)
		if w.busy != 0 {
			e, err := w.spawn(b, next)
			if err != nil {
				return err
			}
			if born != nil {
				born[done] = e
			}
			done++
			continue
		}
		t, count, err := w.reserve(b.archetype, n-done)
		if err != nil {
			return err
		}
		t.populate(b, next, stride, count, born[min(done, len(born)):min(done+count, len(born))])
		w.enqueue(t.home)
		done += count
	}
	return nil
}

// DespawnAll ends every entity that passes the filters.
func (w *World) DespawnAll(filters ...Filter) error {
	return w.inBulk(filters, func(t *table) (bool, error) {
		w.live -= len(t.slots)
		t.despawnAll()
		return true, nil
	}, func(r *entityRange, e Entity) error {
		w.live--
		r.despawn(e)
		return nil
	})
}

// SetAll gives a copy of one component to every entity that passes the filters
// and, if the component exists only within another, has that.
func SetAll[T any](w *World, value T, filters ...Filter) error {
	if err := w.writable(); err != nil {
		return err
	}
	c, err := w.componentFor(layout.Of[T]())
	if err != nil {
		return err
	}
	if c.owner != nil {
		filters = append(slices.Clip(filters), presence{c.owner, true})
	}
	return w.inBulk(filters, func(t *table) (bool, error) {
		if c.sparse || !c.shape.Plain() || t.archetype.has(c) {
			return false, nil
		}
		to, err := t.neighbour(c)
		if err == nil {
			n := len(t.slots)
			to.fillMany(to.column(c), t.moveAll(to), n, unsafe.Pointer(&value), 0)
		}
		return true, err
	}, func(r *entityRange, e Entity) error {
		clone := layout.Clone(value)
		return r.put(e, c, unsafe.Pointer(&clone))
	})
}

// RemoveAll takes a component from every entity that passes the filters.
func RemoveAll[T any](w *World, filters ...Filter) error {
	if err := w.writable(); err != nil {
		return err
	}
	c, err := w.componentFor(layout.Of[T]())
	if err != nil {
		return err
	}
	return w.inBulk(append(slices.Clip(filters), presence{c, true}), func(t *table) (bool, error) {
		if c.noticed || len(c.dependents) > 0 {
			return false, nil
		}
		to, err := t.neighbour(c)
		if err == nil {
			t.moveAll(to)
		}
		return true, err
	}, func(r *entityRange, e Entity) error {
		_, err := r.strip(e, c)
		return err
	})
}

// inBulk changes all that passes the filters: a whole table at once where whole
// reports that it could, and otherwise one entity after another.
func (w *World) inBulk(filters []Filter, whole func(*table) (bool, error), single func(*entityRange, Entity) error) error {
	c, err := w.filtering(filters)
	if err != nil {
		return err
	}
	return w.change(func() error {
		defer w.settle()
		var entities []Entity
		var tables []*table
		c.update(w)
		for _, r := range w.ranges {
			// The range is listed first, so that nothing that moves is met twice.
			entities, tables = entities[:0], tables[:0]
			for c.open(r); c.next(); {
				if c.joined {
					entities = c.span.appendEntities(entities)
				} else {
					tables = append(tables, c.tables[c.table])
				}
			}
			err := r.changeAll(tables, entities, whole, single)
			c.update(w)
			w.review(r)
			w.enqueue(r)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (r *entityRange) changeAll(tables []*table, entities []Entity, whole func(*table) (bool, error), single func(*entityRange, Entity) error) error {
	for _, t := range tables {
		done, err := whole(t)
		if err != nil {
			return err
		}
		if !done {
			entities = (&Span{home: r, slots: t.slots}).appendEntities(entities)
		}
	}
	for _, e := range entities {
		if err := single(r, e); err != nil {
			return err
		}
	}
	return nil
}

// moveAll takes every entity to another table, and returns the first new row.
func (t *table) moveAll(to *table) int {
	first, n := len(to.slots), len(t.slots)
	if first+n > cap(to.slots) {
		to.grow(n)
	}
	to.slots = append(to.slots, t.slots...)
	for i := range t.columns {
		from := &t.columns[i]
		into := to.column(from.component)
		if into == nil {
			continue
		}
		into.shape.CopyMany(into.at(first), from.data, from.shape.Size, n)
		for row := 0; row < n && into.tracker != nil; row++ {
			into.tracker.take(first+row, from.tracker, row)
		}
	}
	for row := range n {
		to.link(first + row)
	}
	t.empty()
	return first
}
