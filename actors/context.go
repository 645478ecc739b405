package actors

import (
	"context"

	"github.com/atoll/atoll/diagnostics"
)

// Context is an actor's view of itself, passed to its handlers and hooks.
//
// It is also a context.Context that ends when the actor is aborted or has
// ended. Pass it to whatever blocks, such as [Link.Send], so that a Close that
// runs out of time frees the handler.
//
// Only the actor itself may start timers, watches and requests. Any goroutine
// may use the rest.
type Context struct {
	context.Context
	cell *cell
}

// Name returns the actor's name.
func (c *Context) Name() string { return c.cell.name }

// System returns the system that the actor lives in.
func (c *Context) System() *System { return c.cell.system }

// Close makes the actor refuse new messages, and end when it has handled the
// ones it accepted. It does not wait.
func (c *Context) Close() { c.cell.drain() }

// Report is [System.Report], with the actor as the source of a record that has
// none.
func (c *Context) Report(r *diagnostics.Record) { c.cell.system.Report(c.sign(r)) }

func (c *Context) sign(r *diagnostics.Record) *diagnostics.Record {
	if r == nil || r.Source != "" {
		return r
	}
	return r.From(c.cell.name)
}

// Watch runs ended on this actor, once, when the other has ended, also if it
// has already. The error is the other's [Ref.Err]. The watch lasts until
// unwatch is called, or this actor restarts or ends.
func (c *Context) Watch(other Actor, ended func(*Context, error)) (unwatch func(), err error) {
	watch, err := c.cell.expect()
	if err != nil {
		return nil, err
	}
	watched := other.core()
	watch.run = func(c *Context) { ended(c, watched.reason()) }
	watch.release = func() {
		watched.mu.Lock()
		defer watched.mu.Unlock()
		delete(watched.watchers, watch)
	}
	if !watched.addWatcher(watch) {
		watch.post()
	}
	return watch.cancel, nil
}

func (c *cell) addWatcher(watch *callback) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.state == Ended {
		return false
	}
	if c.watchers == nil {
		c.watchers = map[*callback]struct{}{}
	}
	c.watchers[watch] = struct{}{}
	return true
}
