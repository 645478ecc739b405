package ecs

import (
	"iter"
	"slices"
	"unsafe"
)

// Query visits entities outside a parallel system: in set-up, between ticks or
// in a [Serial] system. Q is a struct of columns and filters, as for [Each].
// Make a query once and keep it: it remembers which tables match, and when it
// last ran.
//
// Within a loop over a query, spawns, despawns, sets and removals wait until
// the loop ends, so no entity is visited twice or skipped. A query is in one
// loop at a time.
type Query[Q any] struct {
	cursor  cursor
	span    Span
	columns Q
	running bool
}

// NewQuery returns a query for the entities that Q and the options select.
func NewQuery[Q any](w *World, options ...Option) (*Query[Q], error) {
	w.readable()
	d := declare[Q](w, options)
	if len(d.prepare)+len(d.attach)+len(d.enrol) > 0 || d.timed() {
		d.failf("a query takes only columns and filters; the rest is for systems")
	}
	if d.err != nil {
		return nil, problem(CodeSchedule, "the query cannot be made").CausedBy(d.err)
	}
	q := new(Query[Q])
	q.cursor.init(d, unsafe.Pointer(&q.columns), &q.span)
	return q, nil
}

// Spans yields the selected entities by column, which is the fast way.
func (q *Query[Q]) Spans() iter.Seq2[*Span, *Q] {
	return func(yield func(*Span, *Q) bool) { q.walk(yield) }
}

func (q *Query[Q]) walk(yield func(*Span, *Q) bool) {
	c, w := &q.cursor, q.cursor.world
	if q.running {
		panic(problem(CodeMisuse, "a loop over a query was begun within another over the same; make two queries"))
	}
	w.beginLoop()
	q.running = true
	defer func() {
		q.running = false
		w.endLoop()
	}()
	if len(w.residency.stocked) > 0 {
		w.acquireTerms(c.terms)
	}
	c.since, c.stamp = c.stamp, w.newStamp()
	c.update(w)
	for _, r := range w.ranges {
		for c.open(r); c.next(); {
			if !yield(&q.span, &q.columns) {
				return
			}
		}
	}
}

// Rows yields the selected entities one by one, each with its row in the
// columns. Those change from one entity to the next:
//
//	for e, row := range query.Rows() {
//		fmt.Println(e, row.Columns.Positions[row.Index])
//	}
func (q *Query[Q]) Rows() iter.Seq2[Entity, Row[Q]] {
	return func(yield func(Entity, Row[Q]) bool) {
		for span, columns := range q.walk {
			for i := range span.Len() {
				if !yield(span.Entity(i), Row[Q]{columns, i}) {
					return
				}
			}
		}
	}
}

// Row is where one entity is in the columns of a query.
type Row[Q any] struct {
	Columns *Q
	Index   int
}

// Count returns the number of entities that pass the filters.
func (w *World) Count(filters ...Filter) (int, error) {
	c, err := w.filtering(filters)
	if err != nil {
		return 0, err
	}
	return c.count(), nil
}

// filtered is the cursor last made from filters alone. Callers tend to repeat
// themselves, and making one costs more than despawning a thousand entities.
type filtered struct {
	filters []Filter
	cursor  *cursor
}

func (w *World) filtering(filters []Filter) (*cursor, error) {
	w.readable()
	if last := &w.filtered; last.cursor == nil || !slices.Equal(last.filters, filters) {
		c, err := cursorFor(w, filters...)
		if err != nil {
			return nil, err
		}
		*last = filtered{slices.Clone(filters), c}
	}
	return w.filtered.cursor, nil
}

func (c *cursor) count() (n int) {
	for span := range c.spans {
		n += span.Len()
	}
	return n
}

// newStamp returns a stamp later than all before it, and earlier than any
// change that follows.
func (w *World) newStamp() uint64 {
	w.stamp += 2
	return w.stamp - 1
}
