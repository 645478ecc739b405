package ecs

import "slices"

// shrinkTicks is how often a ticking world gives back the memory that it has
// not needed since the time before.
const shrinkTicks = 64

// Shrink gives back the memory that the entities now alive do not need. A world
// that ticks does so by itself, once the memory has lain unused for 64 ticks.
// Neither changes any result.
func (w *World) Shrink() error {
	if err := w.idle("Shrink"); err != nil {
		return err
	}
	w.shrink(true)
	return nil
}

// shrink keeps room for the peaks since its last call, unless told to forget.
func (w *World) shrink(forget bool) {
	end := 0
	for _, r := range w.ranges {
		r.shrink(forget)
		if len(r.tables) > 0 {
			end = int(r.base) + int(w.mask) + 1
		}
	}
	if end < cap(w.records)/2 {
		w.records = resized(w.records, min(end, len(w.records)))
		w.fitFinders()
	}
	for _, a := range w.tables.archetypes {
		a.spare = nil
	}
	for _, s := range w.schedule.systems {
		for i, o := range s.outboxes {
			if o != nil && (forget || o.oversized()) {
				s.outboxes[i] = nil
			}
		}
	}
}

func (r *entityRange) shrink(forget bool) {
	before := len(r.tables)
	r.tables = slices.DeleteFunc(r.tables, func(t *table) bool {
		unused := t.shrink(forget)
		if unused {
			r.world.tables.withdraw(t)
		}
		return unused
	})
	if len(r.tables) < before {
		r.recent = nil
		for _, t := range r.tables {
			t.lastEdge, t.lastTable = nil, nil
			clear(t.edges)
		}
	}
	r.sets = slices.DeleteFunc(r.sets, func(set *table) bool {
		unused := set.shrink(forget)
		if unused {
			set.resize(0)
			r.setOf[set.columns[0].component.id] = nil
		}
		return unused
	})
	if forget || len(r.tables) == 0 {
		r.births, r.deliveries, r.noticeLog = nil, nil, noticeLog{}
		r.dropEmptyMail()
	}
}

// shrink fits the table to its peak, and reports whether that is no rows at all.
func (t *table) shrink(forget bool) (unused bool) {
	need, slack := max(t.peak, len(t.slots)), 4
	if forget {
		need, slack = len(t.slots), 2
	}
	t.peak = 0
	if need > 0 && need*slack <= cap(t.slots) && cap(t.slots) > minRows {
		t.resize(need)
	}
	return need == 0
}
