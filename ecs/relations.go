package ecs

import (
	"iter"
	"slices"
	"unsafe"

	"github.com/atoll/atoll/layout"
)

// Relation is embedded in a component to tie its entity to another:
//
//	type Follows struct{ ecs.Relation }
//
// The world knows the [Sources] of each target. When the target is despawned,
// or if it is not alive to begin with, the source loses the component or, with
// [Component.Cascade], is despawned too. Relations may form cycles.
type Relation struct{ Target Entity }

// ChildOf ties an entity to its parent, with which it is despawned.
type ChildOf struct{ Relation }

// Parent returns the relation of a child to its parent.
func Parent(parent Entity) ChildOf { return ChildOf{Relation{parent}} }

// Sources yields the entities whose relation R has the target, in index order.
// Changes made meanwhile take effect when the loop ends.
func Sources[R any](w *World, target Entity) iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		w.beginLoop()
		defer w.endLoop()
		if c := known[R](w); c != nil && c.relation != nil && c.relation.targets[target] != nil {
			c.relation.targets[target].all(yield)
		}
	}
}

// Related is a lookup of the sources of a [Relation], for a parallel system.
type Related[R any] struct{ index *relationIndex }

// Sources returns the entities whose relation has the target, in index order.
// The slice must not be changed.
func (r Related[R]) Sources(target Entity) []Entity { return r.index.sourcesOf(target) }

func (Related[R]) bind(d *declaration, offset uintptr) {
	c := d.lookUp(relationOf[R](d))
	share(d, offset, func() Related[R] {
		c.relation.flatten()
		return Related[R]{c.relation}
	})
}

func relationOf[R any](d *declaration) *component {
	c := componentOf[R](d)
	if c.relation == nil {
		d.failf("$type$ does not embed ecs.Relation", layout.Of[R]())
	}
	return c
}

func relationOffset(typ *layout.Type) (uintptr, bool) { return embedded[Relation](typ) }

func (x *relationIndex) targetIn(value unsafe.Pointer) Entity {
	return *(*Entity)(unsafe.Add(value, x.offset))
}

// relink brings the index up to date with one source.
func (w *World) relink(c *component, source Entity) {
	x := c.relation
	col, row := w.locate(c, source)
	if col == nil {
		x.remove(source)
		return
	}
	target := x.targetIn(col.at(row))
	if list := x.links[source]; list == nil || list.target != target {
		x.remove(source)
		x.add(source, target)
	}
	if !w.Alive(target) {
		w.sever(c, source)
	}
}

// orphanSources deals with the sources of an entity that has been despawned.
func (w *World) orphanSources(target Entity) {
	for _, c := range w.relations {
		list := c.relation.targets[target]
		if list == nil {
			continue
		}
		// A source may have a new target whose notice is yet to come, so each is
		// looked at afresh.
		for _, source := range slices.Concat(list.blocks...) {
			w.relink(c, source)
		}
	}
}

// sever ends a relation whose target is gone.
func (w *World) sever(c *component, source Entity) {
	if c.relation.cascade {
		w.Despawn(source)
	} else {
		w.remove(source, c)
	}
}
