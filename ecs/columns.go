package ecs

import (
	"slices"

	"github.com/atoll/atoll/internal/memory"
)

// Read is a component of each row, which must not be changed. A build with the
// race detector or the tag atolldebug fails the tick if it is.
type Read[T any] []T

// Write is a component of each row. All of them count as changed, written or
// not, at no cost per row.
type Write[T any] []T

// ReadOptional is a [Read] that is nil for rows that lack the component.
type ReadOptional[T any] []T

// WriteOptional is a [Write] that is nil for rows that lack the component.
type WriteOptional[T any] []T

// WriteSome is a [Write] for systems that change few of their rows: only those
// count as changed.
type WriteSome[T any] struct {
	values []T
	marks  marks
}

// marks records changes to the rows of a span.
type marks struct {
	stamps *stamps
	first  int
	stamp  uint64
}

// binding has the memory layout of a WriteSome, and starts with that of a slice.
type binding struct {
	values memory.Slice
	marks  marks
}

// Len returns the number of rows.
func (e WriteSome[T]) Len() int { return len(e.values) }

// Get returns the component of row i.
func (e WriteSome[T]) Get(i int) T { return e.values[i] }

// Set changes the component of row i.
func (e WriteSome[T]) Set(i int, value T) {
	e.values[i] = value
	e.marks.stamps.set(e.marks.first+i, e.marks.stamp)
}

func (Read[T]) bind(d *declaration, offset uintptr) {
	d.addTerm(term{component: componentOf[T](d), offset: offset})
}

func (Write[T]) bind(d *declaration, offset uintptr) {
	d.addTerm(term{component: componentOf[T](d), offset: offset, use: writing})
}

func (WriteSome[T]) bind(d *declaration, offset uintptr) {
	d.addTerm(term{component: componentOf[T](d), offset: offset, use: editing})
}

func (ReadOptional[T]) bind(d *declaration, offset uintptr) {
	d.addTerm(term{component: componentOf[T](d), offset: offset, optional: true})
}

func (WriteOptional[T]) bind(d *declaration, offset uintptr) {
	d.addTerm(term{component: componentOf[T](d), offset: offset, use: writing, optional: true})
}

// term is a column that a query binds.
type term struct {
	component *component
	offset    uintptr
	use       use
	optional  bool
	// unbound marks a column with no field, which is reached through Span.Column.
	unbound bool
}

type use uint8

const (
	reading use = iota
	writing
	editing
)

func (d *declaration) addTerm(t term) {
	c := t.component
	if slices.ContainsFunc(d.terms, func(other term) bool { return other.component == c }) {
		d.failf("has two columns of $component$; keep one, and a Write can be read too", c.name)
	}
	if t.use != reading {
		if c.relation != nil {
			d.failf("writes the relation $component$ in place; change it with a Relater", c.name)
		}
		include(&d.writes, c.name)
	}
	d.terms = append(d.terms, t)
	if t.optional {
		d.mention(c)
	} else {
		presence{c, true}.apply(d)
	}
}
