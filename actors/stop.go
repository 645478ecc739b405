package actors

import (
	"cmp"
	"context"
	"maps"
	"slices"
)

// How an actor is told to end. Any goroutine may call these.

func (c *cell) stop(ctx context.Context) error {
	if c.drain(); c.endsWithin(ctx) {
		return nil
	}
	return c.abortAsLate(ctx)
}

func (c *cell) endsWithin(ctx context.Context) bool {
	select {
	case <-c.done:
		return true
	case <-ctx.Done():
	}
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

// abortAsLate returns nil if the actor has ended after all.
func (c *cell) abortAsLate(ctx context.Context) error {
	late := c.record(CodeAborted, `actor "$actor$" did not stop in time`).CausedBy(context.Cause(ctx))
	if !c.condemn(late) {
		<-c.done // It is past all user code.
		return nil
	}
	c.report(late) // First, while the log is sure to be running.
	c.abort(late)
	return late
}

// drain makes the actor end once it has handled what it accepted.
func (c *cell) drain() {
	c.closeInputs()
	c.signal(signalDrain)
}

// abort makes the actor end after its current message.
func (c *cell) abort(reason error) {
	if c.condemn(reason) {
		c.aborted.Store(true)
		c.closeInputs()
		c.cancel(reason)
		c.signal(signalLook)
	}
}

// condemn notes why the actor ends, and returns false if it has ended already.
// The first reason stands.
func (c *cell) condemn(reason error) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.state == Ended {
		return false
	}
	c.err, c.closed = cmp.Or(c.err, reason), true
	return true
}

// closeInputs refuses further messages, and returns the links not yet drained.
func (c *cell) closeInputs() []*ring {
	c.mu.Lock()
	c.closed = true
	links := slices.Collect(maps.Keys(c.links))
	c.mu.Unlock()
	for _, link := range links {
		link.close()
	}
	return links
}

func (c *cell) isClosed() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.closed
}

func (c *cell) reason() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

func (c *cell) stoppedError() error {
	return c.record(CodeStopped, `actor "$actor$" is stopped`).CausedBy(c.reason())
}
