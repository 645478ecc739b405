package ecs

import (
	"cmp"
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
		if c := known[R](w); c != nil && c.relation != nil {
			c.relation.sort()
			slices.Values(c.relation.sourcesOf(target))(yield)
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
		c.relation.sort()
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

// relationIndex finds the sources of a target. It follows from the components
// alone, and catches up with them as notices are settled.
type relationIndex struct {
	offset  uintptr
	cascade bool
	links   map[Entity]link // by source
	targets map[Entity]*sourceList
	// unsorted lists are put in order when someone next reads one.
	unsorted []*sourceList
	usage    usage // of links
}

type link struct {
	list  *sourceList
	place int
}

type sourceList struct {
	target   Entity
	sources  []Entity
	unsorted int // one more than its place in relationIndex.unsorted
}

func newRelationIndex(offset uintptr, cascade bool) *relationIndex {
	return &relationIndex{offset: offset, cascade: cascade, links: map[Entity]link{}, targets: map[Entity]*sourceList{}}
}

func (x *relationIndex) sourcesOf(target Entity) []Entity {
	if list := x.targets[target]; list != nil {
		return slices.Clip(list.sources)
	}
	return nil
}

func (x *relationIndex) add(source, target Entity) {
	list := x.targets[target]
	if list == nil {
		list = &sourceList{target: target}
		x.targets[target] = list
	} else if source.Index() < list.sources[len(list.sources)-1].Index() {
		x.disorder(list)
	}
	x.links[source] = link{list, len(list.sources)}
	list.sources = append(list.sources, source)
}

func (x *relationIndex) remove(source Entity) {
	l, ok := x.links[source]
	if !ok {
		return
	}
	x.usage.note(len(x.links))
	delete(x.links, source)
	list, last := l.list, len(l.list.sources)-1
	if l.place != last {
		list.sources[l.place] = list.sources[last]
		x.links[list.sources[l.place]] = l
		x.disorder(list)
	}
	if list.sources = list.sources[:last]; last == 0 {
		delete(x.targets, list.target)
		x.forget(list)
	}
}

func (x *relationIndex) disorder(list *sourceList) {
	if list.unsorted == 0 {
		x.unsorted = append(x.unsorted, list)
		list.unsorted = len(x.unsorted)
	}
}

// forget takes a list off those to be sorted.
func (x *relationIndex) forget(list *sourceList) {
	if place, last := list.unsorted-1, len(x.unsorted)-1; place >= 0 {
		x.unsorted[place] = x.unsorted[last]
		x.unsorted[place].unsorted = place + 1
		x.unsorted, list.unsorted = slices.Delete(x.unsorted, last, last+1), 0
	}
}

func (x *relationIndex) sort() {
	for len(x.unsorted) > 0 {
		x.sortList(x.unsorted[0])
	}
}

func (x *relationIndex) sortList(list *sourceList) {
	slices.SortFunc(list.sources, byIndex)
	for place, source := range list.sources {
		x.links[source] = link{list, place}
	}
	x.forget(list)
}

func byIndex(a, b Entity) int { return cmp.Compare(a.Index(), b.Index()) }

// relink brings the index up to date with one source.
func (w *World) relink(c *component, source Entity) {
	x := c.relation
	col, row := w.locate(c, source)
	if col == nil {
		x.remove(source)
		return
	}
	target := *(*Entity)(unsafe.Add(col.at(row), x.offset))
	if l, ok := x.links[source]; !ok || l.list.target != target {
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
		c.relation.sortList(list)
		for _, source := range slices.Clone(list.sources) {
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
