package ecs

// A resident kernel keeps columns on its device. The host gets one back when it
// looks at it, and all of them before any row moves. World.busy has the flag
// lent from a resident kernel's run until then, which is what turns a change
// away from the shortcuts and into reclaim.

import (
	"context"

	"github.com/atoll/atoll/layout"
)

// residency is what a world knows of the columns that devices may hold.
type residency struct {
	stocked []*component
	// arrangement grows whenever rows may have moved since they were lent.
	arrangement uint64
}

// stock is a component's values as one column.
type stock struct {
	layout.Stock
	starts  map[*column]int // where each table's rows begin
	counted uint64          // the arrangement at which Len and starts were found, plus one
}

func (w *World) stockOf(c *component) *stock {
	if c.stock == nil {
		c.stock = &stock{Stock: layout.Stock{Type: c.typ}, starts: map[*column]int{}}
		c.stock.Pieces = func(yield func(layout.Column) bool) {
			w.columnsOf(c, func(col *column, rows int) bool { return yield(layout.ColumnAt(c.typ, col.data, rows)) })
		}
		w.residency.stocked = append(w.residency.stocked, c)
	}
	return c.stock
}

// columnsOf yields the columns of c that have rows, in the order of an [All].
func (w *World) columnsOf(c *component, yield func(col *column, rows int) bool) {
	for t := range w.storage {
		for i := range t.columns {
			if t.columns[i].component == c && len(t.slots) > 0 && !yield(&t.columns[i], len(t.slots)) {
				return
			}
		}
	}
}

func (w *World) count(c *component) {
	s := c.stock
	if s.counted == w.residency.arrangement+1 {
		return
	}
	clear(s.starts)
	s.Len, s.counted = 0, w.residency.arrangement+1
	w.columnsOf(c, func(col *column, rows int) bool {
		s.starts[col] = s.Len
		s.Len += rows
		return true
	})
}

// acquire makes the host's values of c current. If they are lost, the world halts.
func (w *World) acquire(c *component) {
	if c == nil || c.stock == nil {
		return
	}
	if err := c.stock.Acquire(context.Background()); err != nil {
		c.stock.Changed(nil)
		w.halt(problem(CodeHalted, "$component$ could not be fetched from its device, and the world has halted", c.name).
			CausedBy(err).At(w.tick).From(w.config.Name))
	}
}

func (w *World) acquireAll() {
	for _, c := range w.residency.stocked {
		w.acquire(c)
	}
}

// acquireTerms readies the columns of a selection for use on the host.
func (w *World) acquireTerms(terms []term) {
	for _, t := range terms {
		if w.acquire(t.component); t.use != reading && t.component.stock != nil {
			t.component.stock.Changed(nil)
		}
	}
}

// acquireFor readies all that the systems of a pass will look at.
func (w *World) acquireFor(p *pass) {
	for _, s := range p.systems {
		if s.due && !s.resident {
			w.acquireTerms(s.terms)
			for _, name := range s.lookups {
				w.acquire(w.named[name])
			}
		}
	}
}

// reclaim takes all columns back, so that rows may move and values be set.
func (w *World) reclaim() {
	if w.busy&lent == 0 {
		return
	}
	w.readable()
	w.busy &^= lent
	w.residency.arrangement++
	for _, c := range w.residency.stocked {
		w.acquire(c)
		c.stock.Changed(nil)
	}
}
