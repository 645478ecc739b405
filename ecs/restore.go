package ecs

import (
	"context"
	"slices"
)

// Restore makes the world what a State holds, so that it goes on exactly as the
// captured one would have. The State may be this world's, which is a rollback,
// or that of another with the same systems, which is a fork. If it fails, the
// world is as it was.
//
// A world that has halted runs again. Inputs that wait for a tick go on waiting.
// No finalizer runs for the values that are replaced. A [Query] with change
// filters sees every row once as new.
func (w *World) Restore(ctx context.Context, s *State) error { return w.restore(ctx, s, false) }

// restore uses up the State if told to adopt its memory.
func (w *World) restore(ctx context.Context, s *State, adopt bool) error {
	if err := w.restorable(ctx); err != nil {
		return err
	}
	live, err := w.bind(s)
	if err != nil {
		return err
	}
	if err := w.keeping.restore(ctx, s); err != nil {
		return err
	}

	if w.failure != nil {
		w.forgetFailure()
	}
	w.forgetDevices()
	w.spread.caughtUp()
	w.tick, w.live = s.tick, live
	w.keeping.state, w.keeping.adopt = s, adopt
	w.restoreMarks(s)
	w.arrangeRanges(s)
	w.lastSet = lastSet{}
	w.restorePlacement(s)
	if err := w.aside(restoring{}, live); err != nil {
		w.halt(problem(CodeHalted, "a restore was cut short, and the world has halted").CausedBy(err).From(w.config.Name))
		return w.failure
	}
	w.restoreGlobals(s)
	w.indexRelations()
	w.loads.restored(s.tickets)
	return nil
}

func (w *World) restorable(ctx context.Context) error {
	if err := w.crew.awaitStraggler(ctx); err != nil {
		return err
	}
	return w.idle("Restore")
}

// forgetFailure drops all that a failed tick has left half done.
func (w *World) forgetFailure() {
	w.failure, w.crew.failure, w.deferred, w.unsettled = nil, nil, nil, nil
	w.schedule.applying, w.schedule.outboxes = false, nil
	for _, s := range w.schedule.systems {
		s.outboxes = nil
	}
	for _, r := range w.ranges {
		r.births, r.deliveries, r.despawned, r.noticeLog = nil, nil, 0, noticeLog{}
		for id := range r.mail {
			if r.mail[id] != nil && id < len(r.setOf) {
				r.setOf[id] = nil
			}
		}
		r.mail = nil
	}
	w.inputs.reopen()
	w.observers.mutex.Lock()
	defer w.observers.mutex.Unlock()
	w.observers.refusal = nil
}

// forgetDevices is reclaim without the fetching.
func (w *World) forgetDevices() {
	w.busy &^= lent
	w.residency.arrangement++
	for _, c := range w.residency.stocked {
		c.stock.Changed(nil)
	}
}

// restoreMarks turns ranks into stamps later than all so far.
func (w *World) restoreMarks(s *State) {
	base := w.stamp
	w.keeping.base, w.stamp = base, base+latestRank+1
	for _, sys := range w.schedule.systems {
		if sys.stamp = 0; sys.addedAt != 0 {
			sys.addedAt = base + latestRank
		}
	}
	for _, m := range s.marks {
		if sys := w.schedule.named[m.System]; sys != nil {
			if sys.stamp = base + uint64(m.Changes); sys.addedAt != 0 {
				sys.addedAt = base + uint64(m.Removals)
			}
		}
	}
	for _, c := range w.watched {
		c.removals.entities, c.removals.stamps = c.removals.entities[:0], c.removals.stamps[:0]
	}
	for _, saved := range s.removals {
		if c := w.named[saved.component]; c != nil && c.removals != nil {
			l := c.removals
			l.entities, l.stamps = append(l.entities[:0], saved.entities...), l.stamps[:0]
			for _, rank := range saved.ranks {
				l.stamps = append(l.stamps, base+uint64(rank))
			}
		}
	}
}

// latestRank is above any other, as each system brings at most two times.
const latestRank = 2*maxSystems + 1

// arrangeRanges leaves as many ranges as the State has, empty, and with records
// and table ids enough for it.
func (w *World) arrangeRanges(s *State) {
	for len(w.ranges) < len(s.ranges) {
		w.addRange()
	}
	end, tables := 0, 0
	for i, r := range w.ranges {
		kept := 0
		if i < len(s.ranges) {
			kept, tables = s.ranges[i].used, tables+len(s.ranges[i].tables)
		}
		if kept > 0 {
			end = int(r.base) + kept
		}
		r.empty(kept)
	}
	crowded := w.tables.used-len(w.tables.free)+tables > w.tables.limit
	for i, r := range w.ranges {
		if crowded || i >= len(s.ranges) {
			r.shrink(true)
		}
	}
	if n := len(s.ranges); n < len(w.ranges) {
		w.dropRanges(n)
	}
	if end > len(w.records) {
		w.extendRecords(end)
	}
}

// empty ends all entities and mail, but leaves the first records to be overwritten.
func (r *entityRange) empty(overwritten int) {
	clear(r.usedRecords()[min(overwritten, r.used):])
	for _, t := range r.tables {
		t.empty()
	}
	for _, set := range r.sets {
		if f := set.columns[0].component.finder; f != nil {
			for _, slot := range set.slots {
				f.records[r.base+uint32(slot)] = record{}
			}
		}
		set.empty()
	}
	for _, box := range r.mail {
		if box != nil {
			box.to = box.to[:0]
			box.messages.Reset()
		}
	}
}

// dropRanges forgets the ranges from n on, which are empty.
func (w *World) dropRanges(n int) {
	w.ranges = slices.Delete(w.ranges, n, len(w.ranges))
	w.records = w.records[:min(len(w.records), n<<w.shift)]
	w.fitFinders()
	for _, sh := range w.crew.shards {
		sh.ranges = slices.DeleteFunc(sh.ranges, func(r *entityRange) bool { return r.index >= n })
	}
	for _, s := range w.schedule.systems {
		s.outboxes = slices.Delete(s.outboxes, min(n, len(s.outboxes)), len(s.outboxes))
	}
}

func (w *World) restorePlacement(s *State) {
	p := &w.placement
	p.sharers = s.sharers
	p.vacant.reset()
	for _, group := range p.groups {
		group.reset()
	}
	for _, a := range w.tables.all {
		a.spawned, a.shared = 0, nil
		a.home.reset()
	}
	for i, f := range s.families {
		a := w.keeping.archetypes[i]
		if a.spawned += f.spawned; f.group != 0 {
			a.shared = p.group(f.group - 1)
		}
	}
	for i, r := range w.ranges {
		saved := &s.ranges[i]
		r.slots, r.home = saved.slots, nil
		switch {
		case saved.family != 0:
			r.home = &w.keeping.archetypes[saved.family-1].home
		case saved.group != 0:
			r.home = p.group(saved.group - 1)
		case i > 0:
			p.vacant.add(i)
		}
		w.review(r)
	}
}

// restoring is the task of filling each range.
type restoring struct{}

func (restoring) runOn(_ *shard, r *entityRange) error {
	k := &r.world.keeping
	saved := &k.state.ranges[r.index]
	copy(r.usedRecords(), saved.records)
	for i := range saved.tables {
		var t *table
		if from := &saved.tables[i]; from.family == inSet {
			t = r.set(k.components[from.columns[0].kind])
		} else {
			var err error
			if t, err = r.tableFor(k.archetypes[from.family]); err != nil {
				return err
			}
		}
		t.restore(k, &saved.tables[i])
	}
	for _, mail := range saved.mail {
		box := r.mailbox(k.components[mail.kind])
		box.to = append(box.to, mail.to...)
		refill(&box.messages, box.inbox.message.typ, mail.values.Data, len(mail.to))
	}
	return nil
}

func (t *table) restore(k *keeping, saved *tableState) {
	rows := len(saved.slots)
	adopt := k.adopt && cap(t.slots) <= rows
	if adopt {
		t.slots = saved.slots[:rows:rows]
	} else {
		if cap(t.slots) < rows {
			t.resize(rows)
		}
		t.slots = append(t.slots, saved.slots...)
	}
	for i := range saved.columns {
		from, col := &saved.columns[i], &t.columns[0]
		if t.archetype != nil {
			col = t.column(k.components[from.kind])
		}
		if adopt {
			col.data = from.values.Data
		} else {
			cloneValues(col.shape, col.component.typ, col.data, from.values.Data, rows)
		}
		if col.tracker != nil {
			col.tracker.added.restore(from.added, cap(t.slots), k.base)
			col.tracker.changed.restore(from.changed, cap(t.slots), k.base)
		}
	}
	if adopt {
		t.home.world.tables.publish(t)
	}
	if t.archetype == nil || t.origin != saved.origin {
		for row := range rows {
			t.link(row)
		}
	}
}

// restore makes every row new if there are no ranks.
func (s *stamps) restore(ranks []rank, capacity int, base uint64) {
	if s == nil {
		return
	}
	if len(s.rows) != capacity {
		s.resize(capacity)
	}
	s.latest = base + latestRank
	for i := range s.chunks {
		if s.chunks[i] = (chunk{latest: s.latest}); len(ranks) == 0 {
			s.chunks[i].floor = s.latest
		}
	}
	for row, rank := range ranks {
		s.rows[row] = base + uint64(rank)
	}
}

// restoreGlobals replaces resources and events. A resource that another world
// lacked stays, if this one was given it in its set-up.
func (w *World) restoreGlobals(s *State) {
	own := s.origin == w.keeping.identity()
	for _, all := range [...]*stores{&w.resources, &w.eventLogs} {
		for _, held := range all.named {
			if own || !held.given {
				held.values.Reset()
			}
		}
	}
	for _, saved := range s.globals {
		if k := s.kinds[saved.kind]; k.role != keptRole {
			refill(&w.storesOf(k.role).named[k.name].values, k.typ, saved.values.Data, saved.values.Len)
		}
	}
}

func (w *World) indexRelations() {
	for _, c := range w.relations {
		x := c.relation
		clear(x.links)
		clear(x.targets)
		clear(x.stale)
		for t := range w.storage {
			i := slices.IndexFunc(t.columns, func(col column) bool { return col.component == c })
			for row := 0; i >= 0 && row < len(t.slots); row++ {
				x.add(t.home.entity(t.slots[row]), x.targetIn(t.columns[i].at(row)))
			}
		}
	}
}
