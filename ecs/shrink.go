package ecs

import (
	"slices"

	"github.com/atoll/atoll/internal/memory"
)

// shrinkTicks is how often a ticking world gives back the memory that it has
// not needed since the time before.
const shrinkTicks = 64

// usage is the most that a buffer has held: since it was last made to fit, and
// since the last look for spare memory.
type usage struct{ record, peak int }

func (u *usage) note(held int) { u.peak = max(u.peak, held) }

// oversized reports whether the buffer has lately been far larger than needed,
// in which case the caller makes it fit.
func (u *usage) oversized(held int, forget bool) bool {
	need := max(u.peak, held)
	u.record, u.peak = max(u.record, need), 0
	if forget {
		need = held
	}
	if u.record <= 64+4*need {
		return false
	}
	u.record = held
	return true
}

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
	w.lastSet = lastSet{}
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
			// Those of a failed tick still hold values that are owed a finalizer.
			if o != nil && o.count == 0 && (forget || o.usage.oversized(0, false)) {
				s.outboxes[i] = nil
			}
		}
	}
	for _, c := range w.relations {
		c.relation.shrink(forget)
	}
	for _, c := range w.watched {
		if l := c.removals; l.usage.oversized(len(l.entities), forget) {
			l.entities, l.stamps = resized(l.entities, len(l.entities)), resized(l.stamps, len(l.stamps))
		}
	}
	for _, log := range w.eventLogs.named {
		if log.values.Len == 0 && log.usage.oversized(0, forget) {
			log.values.Slice = memory.Slice{}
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
	all := forget || len(r.tables) == 0
	if len(r.births)+len(r.deliveries) == 0 && (all || r.routed.oversized(0, false)) {
		r.births, r.deliveries = nil, nil
	}
	if !r.queued && len(r.notices) == 0 && (all || r.noted.oversized(0, false)) {
		r.noticeLog = noticeLog{}
	}
	for id, box := range r.mail {
		if box != nil && len(box.to) == 0 && (all || box.usage.oversized(0, false)) {
			r.mail[id] = nil
			if id < len(r.setOf) {
				r.setOf[id] = nil
			}
		}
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
