package ecs

// A sync applies the effects of a stage: first all spawns, then all commands,
// each in the order of systems, ranges and calls. One goroutine decides where
// each run of them goes, and the shards then apply them to their own ranges.

import (
	"slices"
	"time"
)

// effectCost is roughly what applying one effect takes.
const effectCost = 10 * time.Nanosecond

// birth is a run of spawns that has been promised places in a table.
type birth struct {
	outbox *outbox
	table  *table
	spawnRun
	number uint32 // of the first, among the outbox's spawns
}

// delivery is a run of commands for one range.
type delivery struct {
	outbox   *outbox
	from, to uint32
}

func (w *World) sync(st *stage) error {
	outboxes, effects, pending := w.schedule.outboxes[:0], 0, false
	for _, s := range st.systems {
		if !s.due || len(s.ports) == 0 {
			continue
		}
		first := len(outboxes)
		for _, o := range s.outboxes {
			if o != nil {
				outboxes = append(outboxes, o)
				effects += len(o.commands) + int(o.spawned)
				pending = pending || o.pending
			}
		}
		if err := w.collect(s, outboxes[first:]); err != nil {
			return err
		}
	}
	w.schedule.outboxes = outboxes
	if effects > 0 {
		w.reclaim()
		if err := w.applyEffects(outboxes, time.Duration(effects)*effectCost, pending); err != nil {
			return err
		}
	}
	for _, o := range outboxes {
		o.reset()
	}
	clear(outboxes)
	w.schedule.applying = false
	w.settle()
	return nil
}

// collect folds a system's reductions and logs its events.
func (w *World) collect(s *system, outboxes []*outbox) error {
	for i := range s.ports {
		p := &s.ports[i]
		if p.collect == nil {
			continue
		}
		first := true
		w.crew.caller().enter(s, nil)
		for _, o := range outboxes {
			if values := &o.buffers[i]; values.Len > 0 {
				if err := p.collect(values, first); err != nil {
					return err
				}
				first = false
			}
		}
		if p.finish != nil {
			p.finish(first)
		}
		w.crew.caller().enter(nil, nil)
	}
	return nil
}

func (w *World) applyEffects(outboxes []*outbox, cost time.Duration, pending bool) error {
	for _, o := range outboxes {
		if err := w.routeSpawns(o); err != nil {
			return systemFailed(o.system, nil).CausedBy(err)
		}
	}
	// Commands can be routed only once their targets have handles.
	if pending {
		if _, err := w.crew.run(applying{}, cost); err != nil {
			return err
		}
	}
	for _, o := range outboxes {
		w.routeCommands(o)
	}
	w.schedule.applying = true
	if _, err := w.crew.run(applying{}, cost); err != nil {
		return err
	}
	for _, r := range w.ranges {
		if r.despawned > 0 {
			w.live -= r.despawned
			r.despawned = 0
			w.review(r)
		}
		w.enqueue(r)
	}
	return nil
}

func (w *World) routeSpawns(o *outbox) error {
	if err := w.admit(int(o.spawned)); err != nil {
		return err
	}
	if o.pending {
		o.born = slices.Grow(o.born[:0], int(o.spawned))[:o.spawned]
	}
	number := uint32(0)
	for _, spawns := range o.spawns {
		for spawns.count > 0 {
			t, n, err := w.reserve(o.system.ports[spawns.port].bundle.archetype, int(spawns.count))
			if err != nil {
				return err
			}
			count := uint32(n)
			t.home.births = append(t.home.births, birth{o, t, spawnRun{spawns.port, spawns.first, count}, number})
			spawns.first, spawns.count, number = spawns.first+count, spawns.count-count, number+count
		}
	}
	return nil
}

func (w *World) routeCommands(o *outbox) {
	if o.pending {
		o.bindPending()
		o.split(w.shift)
	}
	for _, run := range o.runs {
		// Any range can tell that a handle past the end is not alive.
		r := w.ranges[min(int(run.home), len(w.ranges)-1)]
		r.deliveries = append(r.deliveries, delivery{o, run.from, run.to})
	}
}

// applying is the task of working off what has been routed to each range. If a
// command fails, it and those after it stay routed.
type applying struct{}

func (applying) runOn(_ *shard, r *entityRange) error {
	for _, b := range r.births {
		var born []Entity
		if b.outbox.pending {
			born = b.outbox.born[b.number:][:b.count]
		}
		values := &b.outbox.buffers[b.port]
		b.table.populate(b.outbox.system.ports[b.port].bundle, values.At(int(b.first)), values.Shape.Size, int(b.count), born)
	}
	for i, d := range r.deliveries {
		for done, c := range d.outbox.commands[d.from:d.to] {
			if err := r.apply(d.outbox, c); err != nil {
				r.deliveries[i].from += uint32(done)
				r.births, r.deliveries = nil, r.deliveries[i:]
				return systemFailed(d.outbox.system, nil).CausedBy(err)
			}
		}
	}
	r.routed.note(len(r.births) + len(r.deliveries))
	clear(r.births)
	clear(r.deliveries)
	r.births, r.deliveries = r.births[:0], r.deliveries[:0]
	return nil
}

func (r *entityRange) apply(o *outbox, c command) (err error) {
	w, e := r.world, c.target
	alive := w.Alive(e)
	switch p := &o.system.ports[c.port]; {
	case c.operation == adding || c.operation == claiming:
		value := o.buffers[c.port].At(int(c.value))
		if alive && w.orphan(e, p.bundle) == nil && (c.operation == adding || !w.hasAny(e, p.bundle)) {
			return r.putAll(e, p.bundle, value)
		}
		r.abandon(e, p.bundle, value)
	case !alive:
	case c.operation == despawning:
		r.despawn(e)
		r.despawned++
	case c.operation == removing && p.component != nil:
		_, err = r.strip(e, p.component)
	case c.operation == removing:
		_, err = r.stripAll(e, p.bundle)
	case c.operation == sending:
		err = r.post(e, p.component, o.buffers[c.port].At(int(c.value)))
	}
	return err
}

func (w *World) hasAny(e Entity, b *bundle) bool {
	return slices.ContainsFunc(b.parts, func(p part) bool { return w.has(p.component, e.Index()) })
}
