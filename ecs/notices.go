package ecs

import (
	"errors"
	"unsafe"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/internal/memory"
)

// A notice is a consequence of a change that reaches beyond its range. Notices
// are settled on one goroutine, in the order of ranges and then of changes.
type notice struct {
	kind      noticeKind
	value     int32 // for a finalizer: its place in noticeLog.gone
	component *component
	entity    Entity
}

type noticeKind uint8

const (
	lost      noticeKind = iota // the entity lost the component
	abandoned                   // a value meant for the entity never reached it
	relinked                    // the entity's relation may have a new target
	died                        // the entity may have been the target of relations
)

type noticeLog struct {
	notices []notice
	noted   usage
	settled int
	queued  bool // the range is in World.unsettled
	gone    map[*component]*memory.Vector
}

func (l *noticeLog) note(kind noticeKind, c *component, e Entity) {
	l.notices = append(l.notices, notice{kind: kind, component: c, entity: e})
}

func (l *noticeLog) noteLoss(c *component, e Entity, value unsafe.Pointer) {
	l.noteValue(lost, c, e, value)
}

// abandon sees to the finalizers of a bundle that will not be stored.
func (l *noticeLog) abandon(e Entity, b *bundle, value unsafe.Pointer) {
	for _, p := range b.parts {
		if p.finalize != nil {
			l.noteValue(abandoned, p.component, e, unsafe.Add(value, p.offset))
		}
	}
}

func (l *noticeLog) noteValue(kind noticeKind, c *component, e Entity, value unsafe.Pointer) {
	l.note(kind, c, e)
	if c.finalize != nil {
		if l.gone[c] == nil {
			put(&l.gone, c, &memory.Vector{Shape: c.shape})
		}
		l.notices[len(l.notices)-1].value = int32(l.gone[c].Len)
		l.gone[c].Append(value)
	}
}

// enqueue lists r for the next settle, if it has notices.
func (w *World) enqueue(r *entityRange) {
	if len(r.notices) > 0 && !r.queued {
		r.queued = true
		w.unsettled = append(w.unsettled, r)
	}
}

// conclude settles what a change to r has left.
func (w *World) conclude(r *entityRange) {
	if len(r.notices) > 0 {
		w.enqueue(r)
		w.settle()
	}
}

// settle works off all notices, and those that they give rise to. It is a loop
// and not a recursion, so a chain of any length can fall. If a finalizer
// panics, the next settle goes on behind it.
func (w *World) settle() {
	if w.settling || len(w.unsettled) == 0 {
		return
	}
	w.settling = true
	defer func() { w.settling = false }()
	for i := 0; i < len(w.unsettled); i++ { //nolint:intrange // The list grows meanwhile.
		r := w.unsettled[i]
		for r.settled < len(r.notices) {
			r.settled++
			w.handle(r, r.notices[r.settled-1])
		}
		r.noted.note(len(r.notices))
		r.notices, r.settled, r.queued = r.notices[:0], 0, false
		for _, values := range r.gone {
			values.Reset()
		}
	}
	w.unsettled = w.unsettled[:0]
}

func (w *World) handle(r *entityRange, n notice) {
	c := n.component
	if n.kind == died {
		w.orphanSources(n.entity)
		return
	}
	if c.relation != nil && n.kind != abandoned {
		w.relink(c, n.entity)
	}
	if c.removals != nil && n.kind == lost {
		w.logRemoval(c, n.entity)
	}
	if c.finalize != nil && n.kind != relinked {
		c.finalize(n.entity, r.gone[c].At(int(n.value)))
	}
}

// abandonOutboxes gives up the values of the commands and spawns that a failed
// tick did not apply. Those meant for no entity yet get the zero Entity.
func (w *World) abandonOutboxes() {
	if w.schedule.applying {
		for _, r := range w.ranges {
			for _, b := range r.births {
				r.abandonSpawns(b.outbox, b.spawnRun)
			}
			for _, d := range r.deliveries {
				r.abandonCommands(d.outbox, d.outbox.commands[d.from:d.to])
			}
		}
		return
	}
	for _, s := range w.schedule.systems {
		for i, o := range s.outboxes {
			if o != nil {
				w.ranges[i].abandonSpawns(o, o.spawns...)
				w.ranges[i].abandonCommands(o, o.commands)
			}
		}
	}
}

func (l *noticeLog) abandonSpawns(o *outbox, runs ...spawnRun) {
	for _, spawns := range runs {
		for i := range spawns.count {
			l.abandon(0, o.system.ports[spawns.port].bundle, o.buffers[spawns.port].At(int(spawns.first+i)))
		}
	}
}

func (l *noticeLog) abandonCommands(o *outbox, commands []command) {
	for _, c := range commands {
		if c.pending {
			c.target = 0
		}
		if c.operation == adding || c.operation == claiming {
			l.abandon(c.target, o.system.ports[c.port].bundle, o.buffers[c.port].At(int(c.value)))
		}
	}
}

// finalizeAll runs the finalizer of every value that the world still holds or,
// after a failed tick, still owes one. A panic in one does not stop the rest.
func (w *World) finalizeAll() error {
	w.abandonOutboxes()
	var errs []error
	finalize := func(c *component, e Entity, value unsafe.Pointer) {
		defer func() {
			if cause := recover(); cause != nil {
				errs = append(errs, problem(CodeComponent, "the finalizer of $component$ failed for entity $entity$", c.name, e).
					CausedBy(diagnostics.Recovered(cause)))
			}
		}()
		c.finalize(e, value)
	}
	for _, r := range w.ranges {
		for _, n := range r.notices[r.settled:] {
			if (n.kind == lost || n.kind == abandoned) && n.component.finalize != nil {
				finalize(n.component, n.entity, r.gone[n.component].At(int(n.value)))
			}
		}
	}
	for t := range w.storage {
		for i := range t.columns {
			col := &t.columns[i]
			for row := 0; row < len(t.slots) && col.component.finalize != nil; row++ {
				finalize(col.component, t.home.entity(t.slots[row]), col.at(row))
			}
		}
	}
	return errors.Join(errs...)
}
