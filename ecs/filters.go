package ecs

import (
	"slices"

	"github.com/atoll/atoll/layout"
)

// Filter chooses entities by the components that they have: [With], [Without]
// or [AnyOf]. A filter is a field of a query, or a value among the options:
//
//	ecs.Each2("move", move, ecs.Without[Frozen]{})
type Filter interface {
	Option
	filter()
}

// With passes entities that have a component.
type With[T any] struct{}

// Without passes entities that lack a component.
type Without[T any] struct{}

// AnyOf passes entities that have A, B or both. For more, let B be an AnyOf.
type AnyOf[A, B any] struct{}

// Added passes entities that have gained a component since the system or query
// last ran. The first time, that is all that have it.
type Added[T any] struct{}

// Changed is like [Added], and also passes those whose component has been set,
// edited or given to a [Write]. A system or query does not see the changes that
// it makes through its own columns.
type Changed[T any] struct{}

func (With[T]) apply(d *declaration)    { presence{componentOf[T](d), true}.apply(d) }
func (Without[T]) apply(d *declaration) { presence{componentOf[T](d), false}.apply(d) }
func (Added[T]) apply(d *declaration)   { d.addChange(change{componentOf[T](d), true}) }
func (Changed[T]) apply(d *declaration) { d.addChange(change{componentOf[T](d), false}) }

func (f AnyOf[A, B]) apply(d *declaration) {
	choices := f.choices(d)
	for _, c := range choices {
		d.mention(c)
	}
	d.anyOf = append(d.anyOf, choices)
}

func (f With[T]) bind(d *declaration, _ uintptr)     { f.apply(d) }
func (f Without[T]) bind(d *declaration, _ uintptr)  { f.apply(d) }
func (f AnyOf[A, B]) bind(d *declaration, _ uintptr) { f.apply(d) }
func (f Added[T]) bind(d *declaration, _ uintptr)    { f.apply(d) }
func (f Changed[T]) bind(d *declaration, _ uintptr)  { f.apply(d) }

func (With[T]) filter()     {}
func (Without[T]) filter()  {}
func (AnyOf[A, B]) filter() {}

func (With[T]) component(w *World) (*component, error) { return w.componentFor(layout.Of[T]()) }

func (AnyOf[A, B]) choices(d *declaration) []*component {
	return append(choicesOf[A](d), choicesOf[B](d)...)
}

func choicesOf[T any](d *declaration) []*component {
	if nested, ok := any(new(T)).(interface {
		choices(*declaration) []*component
	}); ok {
		return nested.choices(d)
	}
	return []*component{componentOf[T](d)}
}

// presence is a With or Without for a component known at run time.
type presence struct {
	component *component
	wanted    bool
}

func (presence) filter() {}

func (p presence) apply(d *declaration) {
	p.component = d.own(p.component)
	d.mention(p.component)
	if slices.Contains(d.presences, presence{p.component, !p.wanted}) {
		d.failf("asks for entities both with and without $component$", p.component.name)
	}
	if !slices.Contains(d.presences, p) {
		d.presences = append(d.presences, p)
	}
}

// change is an Added or a Changed.
type change struct {
	component *component
	added     bool
}

func (f change) stamps(col *column) *stamps {
	if f.added {
		return col.tracker.added
	}
	return col.tracker.changed
}

func (d *declaration) addChange(f change) {
	presence{f.component, true}.apply(d)
	d.changes = append(d.changes, f)
	c := f.component
	if f.added && c.tracksAdded || !f.added && c.tracksChanged {
		return
	}
	c.tracksAdded, c.tracksChanged = c.tracksAdded || f.added, c.tracksChanged || !f.added
	c.involved = true
	for t := range d.world.storage {
		for i := range t.columns {
			t.columns[i].track(t)
		}
	}
}

func (d *declaration) mention(c *component) {
	d.see(c)
	d.joined = d.joined || c.sparse
}

// selection is the rows that a query visits and the columns that it binds.
type selection struct {
	terms     []term
	presences []presence
	anyOf     [][]*component
	changes   []change
	// joined is set if a sparse component has a say, so that rows must be
	// tested one by one.
	joined bool
	// matched says, by archetype id, whether a table may have rows to visit.
	matched []bool
}

// selects reports whether there is any column or filter.
func (s *selection) selects() bool { return len(s.terms)+len(s.presences)+len(s.anyOf) > 0 }

// restricted reports whether an entity needs some component to be selected.
func (s *selection) restricted() bool {
	return len(s.anyOf) > 0 || slices.ContainsFunc(s.presences, func(p presence) bool { return p.wanted })
}

// update takes in the archetypes that are new since the last call.
func (s *selection) update(w *World) {
	for _, a := range w.tables.archetypes[len(s.matched):] {
		s.matched = append(s.matched, s.admits(a))
	}
}

func (s *selection) admits(a *archetype) bool {
	for _, p := range s.presences {
		if !p.component.sparse && a.has(p.component) != p.wanted {
			return false
		}
	}
	for _, choices := range s.anyOf {
		if !slices.ContainsFunc(choices, func(c *component) bool { return c.sparse || a.has(c) }) {
			return false
		}
	}
	return true
}
