package ecs

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/atoll/atoll/internal/memory"
	"github.com/atoll/atoll/layout"
)

// copyCost is roughly what capturing or restoring one entity takes.
const copyCost = 2 * time.Nanosecond

// largeWorld is the number of entities from which a copy is past the size of a
// core's cache, and would only push the world out of it.
const largeWorld = 1 << 16

// Capture copies the world into a State, between ticks. The shards share the
// work, and columns on a device are fetched. ctx is for the functions given to
// [Keep].
//
// A value that could not be saved and read back is an error that names its
// field. After any error the State is empty.
func (w *World) Capture(ctx context.Context, into *State) error {
	into.rangeSize = 0
	if w.failure != nil {
		return w.failure
	}
	if err := cmp.Or(w.idle("Capture"), w.gathered()); err != nil {
		return err
	}
	if w.acquireAll(); w.failure != nil {
		return w.failure
	}
	into.origin, into.tick, into.tickets, into.sharers = w.keeping.identity(), w.tick, w.loads.tickets, w.placement.sharers
	into.large = w.live >= largeWorld
	w.captureKinds(into)
	w.captureMarks(into)
	into.ranges = lengthen(into.ranges[:cap(into.ranges)], len(w.ranges))[:len(w.ranges)]
	w.keeping.state = into
	if err := w.aside(capturing{}, w.live); err != nil {
		return err
	}
	if err := w.captureGlobals(ctx, into); err != nil {
		return err
	}
	if err := into.count(); err != nil {
		return err
	}
	into.rangeSize = w.config.RangeSize
	return nil
}

// aside runs a task on the ranges outside a tick, where a failure halts nothing.
func (w *World) aside(t task, entities int) error {
	_, err := w.crew.run(t, time.Duration(entities)*copyCost)
	w.crew.failure, w.keeping.state = nil, nil
	return err
}

// captureKinds lists the components by id, and the archetypes by number.
func (w *World) captureKinds(s *State) {
	s.kinds = lengthen(s.kinds[:0], len(w.named))
	for _, c := range w.named {
		switch {
		case c.message != nil:
			s.kinds[c.id] = kind{role: messageRole, name: strings.TrimPrefix(c.name, inboxPrefix), typ: c.message.typ}
		case c.sparse:
			s.kinds[c.id] = kind{role: sparseRole, name: c.name, typ: c.typ}
		default:
			s.kinds[c.id] = kind{role: denseRole, name: c.name, typ: c.typ}
		}
	}
	s.families = s.families[:0]
	for _, a := range w.tables.all {
		f := family{key: a.key, spawned: a.spawned}
		if a.shared != nil {
			f.group = a.shared.group + 1
		}
		s.families = append(s.families, f)
	}
}

// captureMarks takes how far systems have seen changes and removals. Queries
// are left out, so that looking at a world does not change its snapshots.
func (w *World) captureMarks(s *State) {
	s.times, s.marks, s.removals = s.times[:0], s.marks[:0], s.removals[:0]
	for _, sys := range w.schedule.systems {
		if sys.remembers() {
			s.times = append(s.times, sys.stamp, max(sys.stamp, sys.addedAt))
		}
		for _, f := range sys.changes {
			k := &s.kinds[f.component.id]
			k.added, k.changed = k.added || f.added, k.changed || !f.added
		}
	}
	slices.Sort(s.times)
	s.times = slices.Compact(s.times)
	for _, sys := range w.schedule.systems {
		if sys.remembers() {
			s.marks = append(s.marks, mark{sys.name, s.rankOf(sys.stamp), s.rankOf(max(sys.stamp, sys.addedAt))})
		}
	}
	for _, c := range w.watched {
		if l := c.removals; len(l.entities) > 0 {
			saved := extend(&s.removals)
			saved.component, saved.entities, saved.ranks = c.name, append(saved.entities[:0], l.entities...), saved.ranks[:0]
			for _, stamp := range l.stamps {
				saved.ranks = append(saved.ranks, s.rankOf(stamp))
			}
		}
	}
}

// remembers reports whether what a system sees depends on when it last ran.
func (s *system) remembers() bool { return len(s.changes) > 0 || s.addedAt != 0 }

func (s *State) rankOf(stamp uint64) rank {
	n, _ := slices.BinarySearch(s.times, stamp)
	return rank(n)
}

func (s *State) appendRanks(ranks []rank, from *stamps, rows int) []rank {
	var last uint64
	var lastRank rank
	for row := range rows {
		if stamp := from.get(row); stamp != last {
			last, lastRank = stamp, s.rankOf(stamp)
		}
		ranks = append(ranks, lastRank)
	}
	return ranks
}

// capturing is the task of copying each range.
type capturing struct{}

func (capturing) runOn(_ *shard, r *entityRange) error {
	s := r.world.keeping.state
	saved := &s.ranges[r.index]
	saved.slots, saved.family, saved.group = r.slots, 0, 0
	if h := r.home; h != nil && h.owner != nil {
		saved.family = h.owner.number + 1
	} else if h != nil {
		saved.group = h.group + 1
	}
	saved.records, saved.tables, saved.mail = copyOf(s, saved.records, r.usedRecords()), saved.tables[:0], saved.mail[:0]
	for _, list := range [...][]*table{r.tables, r.sets} {
		for _, t := range list {
			if len(t.slots) > 0 {
				s.captureTable(extend(&saved.tables), t)
			}
		}
	}
	for _, box := range r.mail {
		if box != nil && len(box.to) > 0 {
			mail := extend(&saved.mail)
			mail.to = append(mail.to[:0], box.to...)
			mail.take(s, box.inbox.id, box.messages.Shape, box.messages.Data, len(box.to))
		}
	}
	return nil
}

func (r *entityRange) usedRecords() []record {
	if r.used == 0 {
		return nil // The world's records may end before the range begins.
	}
	return r.world.records[r.base:][:r.used]
}

func (s *State) captureTable(saved *tableState, t *table) {
	saved.family, saved.origin, saved.slots = inSet, t.origin, copyOf(s, saved.slots, t.slots)
	if t.archetype != nil {
		saved.family = t.archetype.number
	}
	saved.columns = saved.columns[:0]
	for i := range t.columns {
		col, c := &t.columns[i], extend(&saved.columns)
		c.take(s, col.component.id, col.shape, col.data, len(t.slots))
		if s.kinds[c.kind].added {
			c.added = s.appendRanks(c.added, col.tracker.added, len(t.slots))
		}
		if s.kinds[c.kind].changed {
			c.changed = s.appendRanks(c.changed, col.tracker.changed, len(t.slots))
		}
	}
}

// take replaces the column with a copy of n values, at least one.
func (c *columnState) take(s *State, kind int, shape *memory.Shape, data unsafe.Pointer, n int) {
	if c.values.Shape != shape {
		c.values = memory.Vector{Shape: shape}
	}
	c.kind, c.added, c.changed = kind, c.added[:0], c.changed[:0]
	if typ := s.kinds[kind].typ; s.large && typ.Plain() {
		c.values.Len = 0
		memory.Stream(layout.ColumnAt(typ, c.values.Extend(n), n).Bytes(), layout.ColumnAt(typ, data, n).Bytes())
	} else {
		refill(&c.values, typ, data, n)
	}
}

func copyOf[T record | uint16](s *State, spare, list []T) []T {
	if !s.large {
		return append(spare[:0], list...)
	}
	spare = slices.Grow(spare[:0], len(list))[:len(list)]
	memory.Stream(layout.ColumnOf(spare).Bytes(), layout.ColumnOf(list).Bytes())
	return spare
}

// refill replaces the values of a vector with copies that share nothing with
// their originals.
func refill(v *memory.Vector, typ *layout.Type, data unsafe.Pointer, n int) {
	v.Reset()
	cloneValues(v.Shape, typ, v.Extend(n), data, n)
}

func cloneValues(shape *memory.Shape, typ *layout.Type, into, from unsafe.Pointer, n int) {
	shape.CopyMany(into, from, shape.Size, n)
	layout.ColumnAt(typ, into, n).Unshare()
}

func (w *World) captureGlobals(ctx context.Context, s *State) (err error) {
	defer rescue(&err) // A copy runs codecs.
	if err := w.keeping.fetch(ctx); err != nil {
		return err
	}
	s.globals = s.globals[:0]
	for role, all := range w.globals {
		first := len(s.kinds)
		for name, held := range all.named {
			if held.values.Len > 0 && !held.blank {
				s.kinds = append(s.kinds, kind{role: role, name: name, typ: held.typ})
			}
		}
		// In a steady order, each finds the memory that it had the last time.
		slices.SortFunc(s.kinds[first:], func(a, b kind) int { return strings.Compare(a.name, b.name) })
		for i := first; i < len(s.kinds); i++ {
			values := &all.named[s.kinds[i].name].values
			extend(&s.globals).take(s, i, values.Shape, values.Data, values.Len)
		}
	}
	return nil
}

// globals yields the stores of each role.
func (w *World) globals(yield func(role, *stores) bool) {
	_ = yield(resourceRole, &w.resources) && yield(eventRole, &w.eventLogs) && yield(keptRole, &w.keeping.stores)
}

// count fills in how many values each kind has, and checks that those with any
// can be saved.
func (s *State) count() error {
	for c := range s.columns {
		s.kinds[c.kind].count += c.values.Len
	}
	for _, k := range s.kinds {
		if k.count == 0 {
			continue
		}
		if _, err := k.typ.Schema(); err != nil {
			return problem(CodeComponent, "$kind$ cannot be saved", k.String()).CausedBy(err)
		}
	}
	return nil
}

func (s *State) columns(yield func(*columnState) bool) {
	more := true
	for i := range s.ranges {
		r := &s.ranges[i]
		for _, t := range r.tables {
			for j := range t.columns {
				more = more && yield(&t.columns[j])
			}
		}
		for j := range r.mail {
			more = more && yield(&r.mail[j].columnState)
		}
	}
	for i := range s.globals {
		more = more && yield(&s.globals[i])
	}
}
