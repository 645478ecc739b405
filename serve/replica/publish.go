package replica

import (
	"encoding/json"
	"time"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/serve/replica/internal/wire"
)

// A publisher is what a room's goroutine keeps from one publish to the next.
type publisher struct {
	round   uint64 // counts publishes
	tick    uint64
	step    float64 // seconds
	safe    uint64  // the last tick that a crash cannot undo
	members int     // who may come back
	catalog []byte
	// The sections that are the same for all clients. full is made on demand.
	// Both end with events.
	delta, full, events []byte
	receipts            []uint64
	// What each client alone gets of a publish waits here, end to end, until the
	// world is free.
	outgoing []byte
	parcels  []parcel
	message  []byte // the one being written
}

// A parcel is a message without the common sections. They are left to deliver,
// so that a resync does not keep the world from its next tick.
type parcel struct {
	to         *conn
	full       bool
	split, end int // in outgoing: where the common sections belong, and the end
}

// A viewer is what the publisher knows of one connection.
type viewer struct {
	joined   bool   // a tick has taken its join
	found    uint64 // the last round in which a member had it
	welcomed bool
	synced   bool       // it has had every frame since a full one
	held     []indexSet // by component, for those with a rule

	seenBefore uint64
	silence    time.Duration
}

// publish makes a frame for every connection that can take one. It runs between
// ticks, so a tick that failed is never sent.
func (r *room) publish(w *ecs.World) (err error) {
	r.round++
	r.step = r.model.step
	r.delta = r.delta[:0]
	for _, m := range r.model.mirrors {
		if err := m.refresh(w); err != nil {
			return err
		}
		if m.visible == nil {
			r.delta = m.appendDelta(r.delta)
		}
	}
	if r.news.collect(r.model.feeds, w); r.news.err != nil {
		return r.news.err
	}
	r.events, r.news.sections = r.news.sections, trimmed(r.events)[:0]
	r.delta = append(r.delta, r.events...)
	if r.catalog == nil && len(r.joined) > 0 { // A tick has run, so the step is known.
		catalog := r.model.catalog
		catalog.Step, catalog.MaxInputBytes = r.step, r.handler.config.InputBytes
		if r.catalog, err = json.Marshal(catalog); err != nil {
			return err
		}
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	for _, c := range r.conns {
		if c.failedTick() {
			_ = r.send(command{Kind: leaveCommand, Link: c.link, Member: ecs.Entity(c.member.Load())}) // Or else its grace will end.
			r.dismiss(c, wire.Stop, "what you sent made the room fail")
		}
	}
	if r.restored {
		// Inputs in flight may have been undone. Resuming sends them again.
		r.dismissAll("the world was restored")
	}
	for _, link := range r.joined {
		if c := r.conns[link]; c != nil {
			c.joined = true
		}
	}
	advanced := r.restored || r.tick != w.Tick()
	r.joined, r.restored, r.tick, r.safe = r.joined[:0], false, w.Tick(), r.engine.SafeTick()
	r.visitMembers(w, advanced)
	for _, c := range r.conns {
		if c.joined && c.found != r.round {
			r.dismiss(c, wire.Stop, "you are no longer in the room")
		}
	}
	return nil
}

func (r *room) visitMembers(w *ecs.World, advanced bool) {
	r.members = 0
	for span, columns := range r.model.members.Spans() {
		r.members += span.Len()
		for i := range columns.Sessions {
			s := &columns.Sessions[i]
			if s.Link&seated != 0 {
				r.members--
			} else if c := r.conns[s.Link]; c != nil {
				c.found = r.round
				r.update(c, w, span.Entity(i), s)
			} else if s.Link != 0 && advanced {
				// Its connection broke, or was to another server. If the engine
				// refuses the command, the next publish finds the same.
				_ = r.send(command{Kind: awayCommand, Link: s.Link, Member: span.Entity(i), Limit: uint64(r.handler.config.Grace.Milliseconds())})
			}
		}
	}
}

// update makes one client's frame.
func (r *room) update(c *conn, w *ecs.World, member ecs.Entity, s *session) {
	acked := c.acked.Load()
	switch {
	case s.Applied-acked > wire.InputWindow:
		r.dismiss(c, wire.Stop, "the session has more inputs than this client can have sent")
		return
	case !c.welcomed && s.LinkedAt > r.safe:
		return
	case c.behind():
		if c.synced {
			c.synced = false
			r.handler.resyncs.Add(1)
		}
		return
	}
	b := r.outgoing
	if !c.welcomed {
		c.welcomed, c.held = true, make([]indexSet, len(r.model.mirrors))
		if s.First != c.link {
			c.resentTo.Store(acked + wire.InputWindow)
		}
		c.member.Store(uint64(member))
		b = wire.Welcome{Session: s.First, Index: member.Index(), Generation: member.Generation(), Catalog: r.catalog}.Append(b)
	}
	r.receipts = r.receipts[:0]
	for ; acked < s.Applied && s.Ticks[(acked+1)%wire.InputWindow] <= r.safe; acked++ {
		r.receipts = append(r.receipts, s.Ticks[(acked+1)%wire.InputWindow])
	}
	c.acked.Store(acked)
	frame := wire.Frame{Full: !c.synced, Tick: r.tick, Applied: s.Applied, Receipts: r.receipts}
	b = frame.Append(b)
	split := len(b)
	for i, m := range r.model.mirrors {
		if m.visible != nil {
			if frame.Full {
				clear(c.held[i])
			}
			b = m.appendVisible(b, w, member, &c.held[i])
		}
	}
	r.outgoing, c.synced = wire.EndFrame(b), true
	r.parcels = append(r.parcels, parcel{c, frame.Full, split, len(r.outgoing)})
}

// deliver writes what publish has made.
func (r *room) deliver() {
	start := 0
	for _, p := range r.parcels {
		if !p.to.dismissed.Load() {
			r.message = appendMessage(r.message[:0], r.outgoing[start:p.split], r.common(p.full), r.outgoing[p.split:p.end])
			p.to.sent.Add(1)
			p.to.socket.put(r.message)
		}
		start = p.end
	}
	clear(r.parcels)
	r.outgoing, r.parcels = trimmed(r.outgoing)[:0], r.parcels[:0]
	r.message, r.full = trimmed(r.message), nil
}

// common returns the sections that every client gets. It needs no turn at the
// world, as only a publish changes the mirrors.
func (r *room) common(full bool) []byte {
	if !full {
		return r.delta
	}
	if r.full == nil {
		for _, m := range r.model.mirrors {
			if m.visible == nil {
				r.full = m.appendFull(r.full)
			}
		}
		r.full = append(r.full, r.events...)
	}
	return r.full
}
