package actors

import (
	"context"
	"sync/atomic"

	"github.com/atoll/atoll/diagnostics"
)

// The tail of a link is the count of messages sent, and two flags. Sharing a
// word, they cost the sender nothing: the one compare-and-swap that publishes a
// message fails if the link has fallen asleep or was closed. So no message
// misses its wake-up, and none is accepted after the close.
const (
	// asleepBit says that the actor is not looking at the link. The actor sets
	// it on an empty link. Whoever clears it must hand the link back.
	asleepBit uint64 = 1 << 62
	closedBit uint64 = 1 << 63
	countBits        = asleepBit - 1
)

// ring is a link without its type: the cursors, and the handshakes between
// sender and actor. This file has the sender's side; turns.go has the actor's.
type ring struct {
	// The sender's.
	tail    atomic.Uint64
	sent    uint64 // the tail's count: loading the tail itself would wait for the last swap
	limit   uint64 // the head as last seen, plus the capacity
	sending atomic.Bool
	_       cacheLine

	// The actor's.
	head    atomic.Uint64 // the count of messages handled
	waiting atomic.Bool   // the sender is parked, or about to be
	known   uint64        // the tail's count as last seen
	next    *ring         // in the cell's woken stack or active queue
	reader  batchReader
	_       cacheLine

	to        *cell
	id        uint64
	name      string
	capacity  uint64
	whenFull  WhenFull
	fork      bool
	space     chan struct{} // wakes the sender
	done      chan struct{}
	rejection error // made once, so that rejecting allocates nothing

	dropped, rejected, waits, lost atomic.Uint64
}

func (r *ring) init(to *cell, config LinkConfig, reader batchReader) {
	r.to, r.reader, r.fork = to, reader, config.Fork
	r.name, r.capacity, r.whenFull = config.Name, uint64(config.Capacity), config.WhenFull
	r.space, r.done = make(chan struct{}, 1), make(chan struct{})
	r.tail.Store(asleepBit)
	if r.whenFull == Reject {
		r.rejection = r.fullError()
	}
}

func (r *ring) fullError() *diagnostics.Record {
	return r.to.warning(CodeLinkFull, `link "$link$" to actor "$actor$" is full at $capacity$ messages`,
		diagnostics.With("link", r.name), diagnostics.With("capacity", r.capacity))
}

// room returns how many of the wanted messages fit. It reads the head, which
// is in the actor's cache, only when the room known so far is too little.
func (r *ring) room(wanted uint64) uint64 {
	if r.limit-r.sent < wanted {
		r.limit = r.head.Load() + r.capacity
	}
	return min(wanted, r.limit-r.sent)
}

// publish moves the tail up to sent, or takes sent back if the link is closed.
func (r *ring) publish() error {
	for {
		tail := r.tail.Load()
		if tail&closedBit != 0 {
			r.sent = tail & countBits
			return r.closedError()
		}
		if r.tail.CompareAndSwap(tail, r.sent) {
			if tail&asleepBit != 0 {
				r.handBack()
			}
			return nil
		}
	}
}

// handBack returns a link that was asleep to its actor.
func (r *ring) handBack() {
	for {
		top := r.to.woken.Load()
		r.next = top
		if r.to.woken.CompareAndSwap(top, r) {
			break
		}
	}
	if r.to.signal(signalLinks) && r.fork {
		// The newest goroutine takes this core's "run next" place, from which
		// other cores steal only after a sleep. This one pushes the actor out.
		go func() {}()
	}
}

// full deals with n messages that find no room, and says whether to try again.
func (r *ring) full(ctx context.Context, n uint64) (again bool, err error) {
	if r.tail.Load()&closedBit != 0 {
		return false, r.closedError()
	}
	switch r.whenFull {
	case Drop:
		if dropped := r.dropped.Add(n); worthReporting(dropped-n, dropped) {
			r.to.report(r.to.warning(CodeDropped, `link "$link$" to actor "$actor$" is full, and has dropped $count$ messages`,
				diagnostics.With("link", r.name), diagnostics.With("count", dropped)))
		}
		return false, nil
	case Reject:
		r.rejected.Add(n)
		return false, r.rejection
	default:
		err := r.wait(ctx)
		return err == nil, err
	}
}

// wait parks the sender until the link may have room, or is closed. The sender
// sets waiting and then reads the head; the actor sets the head and then reads
// waiting. One of them sees the other.
func (r *ring) wait(ctx context.Context) error {
	r.waiting.Store(true)
	if r.head.Load()+r.capacity > r.sent {
		return nil
	}
	r.waits.Add(1)
	done := ctx.Done()
	if done == nil {
		<-r.space
		return nil
	}
	select {
	case <-r.space:
		return nil
	case <-done:
		return r.fullError().CausedBy(context.Cause(ctx))
	}
}

func (r *ring) wakeSender() {
	select {
	case r.space <- struct{}{}:
	default:
	}
}

func (r *ring) close() {
	for tail := r.tail.Load(); tail&closedBit == 0; tail = r.tail.Load() {
		if r.tail.CompareAndSwap(tail, tail&countBits|closedBit) {
			r.wakeSender()
			if tail&asleepBit != 0 {
				r.handBack()
			}
			return
		}
	}
}

func (r *ring) closedError() error {
	c := r.to
	closed := c.record(CodeLinkClosed, `link "$link$" to actor "$actor$" is closed`, diagnostics.With("link", r.name))
	if c.isClosed() {
		return closed.CausedBy(c.stoppedError())
	}
	return closed
}

// enter and leave bracket a send in a debug build.
func (r *ring) enter() {
	if !r.sending.CompareAndSwap(false, true) {
		panic(r.to.record(CodeMisuse, `link "$link$" to actor "$actor$" has two senders at once; give each its own link`,
			diagnostics.With("link", r.name)))
	}
}

func (r *ring) leave() { r.sending.Store(false) }
