package ecs

// These calls are for tools, which know none of a world's types. They register
// nothing, so a world that was looked at goes on as one that was not.

import (
	"iter"
	"maps"
	"slices"

	"github.com/atoll/atoll/layout"
)

// Components yields every component that the world knows, by name, with the number
// of entities that have it. It visits tables, not entities.
func (w *World) Components() iter.Seq2[Dynamic, int] {
	return func(yield func(Dynamic, int) bool) {
		w.readable()
		counts := map[*component]int{}
		for t := range w.storage {
			for i := range t.columns {
				counts[t.columns[i].component] += len(t.slots)
			}
		}
		for _, c := range slices.SortedFunc(maps.Values(w.named), byName) {
			if c.message == nil && !yield(Dynamic{w, c}, counts[c]) {
				return
			}
		}
	}
}

// ComponentsOf returns the components of an entity, by name, or nil if it is not alive.
func (w *World) ComponentsOf(e Entity) []Dynamic {
	var all []Dynamic
	if w.readable(); w.Alive(e) {
		for col := range w.rangeOf(e).componentsOf(e) {
			all = append(all, Dynamic{w, col.component})
		}
	}
	return all
}

// Resources yields each resource by the name of its type, in that order. The
// values are views, as those of [Dynamic.Get] are.
func (w *World) Resources() iter.Seq2[string, layout.Column] {
	return func(yield func(string, layout.Column) bool) {
		w.readable()
		for _, name := range slices.Sorted(maps.Keys(w.resources.named)) {
			if s := w.resources.named[name]; s.values.Len > 0 && !yield(name, layout.ColumnAt(s.typ, s.values.Data, 1)) {
				return
			}
		}
	}
}

// EntitiesFrom is [World.Entities] from an index on, for paging.
func (w *World) EntitiesFrom(index uint32) iter.Seq[Entity] { return w.entitiesFrom(index, nil) }

// EntitiesFrom is [World.EntitiesFrom] for the entities that have the component.
// It skips the ranges in which none has.
func (d Dynamic) EntitiesFrom(index uint32) iter.Seq[Entity] {
	return d.world.entitiesFrom(index, d.component)
}

func (w *World) entitiesFrom(index uint32, c *component) iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		w.beginLoop()
		defer w.endLoop()
		for _, r := range w.ranges[min(int(index>>w.shift), len(w.ranges)):] {
			if c != nil && !r.stores(c) {
				continue
			}
			for slot := int(max(index, r.base) - r.base); slot < r.used; slot++ {
				if e := r.entity(uint16(slot)); w.Alive(e) && (c == nil || w.has(c, e.Index())) && !yield(e) {
					return
				}
			}
		}
	}
}

// stores reports whether any entity of the range has c.
func (r *entityRange) stores(c *component) bool {
	if set := at(r.setOf, c.id); set != nil {
		return len(set.slots) > 0
	}
	return slices.ContainsFunc(r.tables, func(t *table) bool { return len(t.slots) > 0 && t.archetype.has(c) })
}

// Sample yields at most limit entities that have the component, evenly spread,
// each with a view of its value as [Dynamic.Get] gives. They stay the same while
// no entity gains or loses a component. It visits tables and those entities alone.
func (d Dynamic) Sample(limit int) iter.Seq2[Entity, layout.Column] {
	return func(yield func(Entity, layout.Column) bool) {
		w, c := d.world, d.component
		w.beginLoop()
		defer w.endLoop()
		w.acquire(c)
		total := 0
		w.columnsOf(c, func(_ *column, rows int) bool { total += rows; return true })
		count, taken, passed := min(limit, total), 0, 0
		for t := range w.storage {
			i := slices.IndexFunc(t.columns, func(col column) bool { return col.component == c })
			if i < 0 {
				continue
			}
			for ; taken < count; taken++ {
				row := scatter(taken, total, count) - passed
				if row >= len(t.slots) {
					break
				}
				if !yield(t.home.entity(t.slots[row]), layout.ColumnAt(c.typ, t.columns[i].at(row), 1)) {
					return
				}
			}
			passed += len(t.slots)
		}
	}
}

// scatter picks one place in the ith of count equal parts of total. A fixed
// stride would show a grid as a few lines.
func scatter(i, total, count int) int {
	from, to := i*total/count, (i+1)*total/count
	return from + int(uint64(uint32(i)*0x9e3779b9)*uint64(to-from)>>32)
}
