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

// channel is a link without its type: the cursors, and the handshakes between
// sender and actor. This file has the sender's side; turns.go has the actor's.
type channel struct {
	// The sender's.
	tail    atomic.Uint64
	limit   uint64 // the head as last seen, plus the capacity
	sending atomic.Bool
	_       cacheLine

	// The actor's.
	head    atomic.Uint64 // the count of messages handled
	waiting atomic.Bool   // the sender is parked, or about to be
	known   uint64        // the tail's count as last seen
	next    *channel      // in the cell's woken stack or active queue
	reader  batchReader
	_       cacheLine

	to       *cell
	id       uint64
	name     string
	capacity uint64
	whenFull WhenFull
	space    chan struct{} // wakes the sender
	done     chan struct{}
	fullErr  error

	dropped, rejected, waits, lost atomic.Uint64
}

func (ch *channel) init(to *cell, config LinkConfig, reader batchReader) {
	ch.to, ch.reader = to, reader
	ch.name, ch.capacity, ch.whenFull = config.Name, uint64(config.Capacity), config.WhenFull
	ch.space, ch.done = make(chan struct{}, 1), make(chan struct{})
	ch.tail.Store(asleepBit)
	if ch.whenFull == Reject {
		ch.fullErr = to.warning(CodeLinkFull, `link "$link$" to actor "$actor$" is full at $capacity$ messages`,
			diagnostics.With("link", ch.name), diagnostics.With("capacity", ch.capacity))
	}
}

// room returns how many of the wanted messages fit. It reads the head, which
// is in the actor's cache, only when the room known so far is too little.
func (ch *channel) room(count, wanted uint64) uint64 {
	if ch.limit-count < wanted {
		ch.limit = ch.head.Load() + ch.capacity
	}
	return min(wanted, ch.limit-count)
}

// publish shows the actor n more messages, unless the link is closed.
func (ch *channel) publish(tail, n uint64) bool {
	for ; tail&closedBit == 0; tail = ch.tail.Load() {
		if ch.tail.CompareAndSwap(tail, tail&countBits+n) {
			if tail&asleepBit != 0 {
				ch.handBack()
			}
			return true
		}
	}
	return false
}

// handBack returns a link that was asleep to its actor.
func (ch *channel) handBack() {
	for {
		top := ch.to.woken.Load()
		ch.next = top
		if ch.to.woken.CompareAndSwap(top, ch) {
			ch.to.signal(signalLinks)
			return
		}
	}
}

// full deals with n messages that find no room, and says whether to try again.
func (ch *channel) full(ctx context.Context, count, n uint64) (again bool, err error) {
	switch ch.whenFull {
	case Drop:
		if dropped := ch.dropped.Add(n); worthReporting(dropped-n, dropped) {
			ch.to.report(ch.to.warning(CodeDropped, `link "$link$" to actor "$actor$" is full, and has dropped $count$ messages`,
				diagnostics.With("link", ch.name), diagnostics.With("count", dropped)))
		}
		return false, nil
	case Reject:
		ch.rejected.Add(n)
		return false, ch.fullErr
	default:
		err := ch.wait(ctx, count)
		return err == nil, err
	}
}

// wait parks the sender until the link may have room, or is closed. The sender
// sets waiting and then reads the head; the actor sets the head and then reads
// waiting. One of them sees the other.
func (ch *channel) wait(ctx context.Context, count uint64) error {
	ch.waiting.Store(true)
	if ch.head.Load()+ch.capacity > count {
		return nil
	}
	ch.waits.Add(1)
	done := ctx.Done()
	if done == nil {
		<-ch.space
		return nil
	}
	select {
	case <-ch.space:
		return nil
	case <-done:
		return context.Cause(ctx)
	}
}

func (ch *channel) wakeSender() {
	select {
	case ch.space <- struct{}{}:
	default:
	}
}

func (ch *channel) close() {
	for tail := ch.tail.Load(); tail&closedBit == 0; tail = ch.tail.Load() {
		if ch.tail.CompareAndSwap(tail, tail&countBits|closedBit) {
			ch.wakeSender()
			if tail&asleepBit != 0 {
				ch.handBack()
			}
			return
		}
	}
}

func (ch *channel) closedError() error {
	c := ch.to
	c.mu.Lock()
	stopped := c.closed
	c.mu.Unlock()
	closed := c.record(CodeLinkClosed, `link "$link$" to actor "$actor$" is closed`, diagnostics.With("link", ch.name))
	if stopped {
		return closed.CausedBy(c.stoppedError())
	}
	return closed
}

// enter and leave bracket a send in a debug build.
func (ch *channel) enter() {
	if !ch.sending.CompareAndSwap(false, true) {
		panic(ch.to.record(CodeMisuse, `link "$link$" to actor "$actor$" has two senders at once; give each its own link`,
			diagnostics.With("link", ch.name)))
	}
}

func (ch *channel) leave() { ch.sending.Store(false) }
