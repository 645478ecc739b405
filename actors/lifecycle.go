package actors

import (
	"slices"
	"time"

	"github.com/atoll/atoll/diagnostics"
)

// phase is where an actor is in its life. User code may leave any step by a
// panic or by runtime.Goexit, so each step can be entered again.
type phase uint8

const (
	starting   phase = iota
	serving          // handling messages
	failed           // the value is yet to be stopped
	backingOff       // waiting to start again
	ended            // answering Proto.Actor's system messages only
)

// step does the next piece of work, and reports whether there was any.
func (c *cell) step() bool {
	switch {
	case c.phase == ended:
		return c.systemTurn()
	case c.aborted.Load():
		c.end()
	case c.phase == serving:
		if c.serve() {
			return true
		}
		if !c.draining() || !c.drained() {
			return false
		}
		c.end()
	case c.phase == starting:
		c.start()
	case c.phase == failed:
		c.retire()
		c.phase = backingOff
		c.restart = time.AfterFunc(c.backoff, func() { c.signal(signalBackoffOver) })
	case c.draining() && !c.hasMessages():
		c.end()
	case c.draining() || c.pending&signalBackoffOver != 0:
		c.restart.Stop()
		c.pending &^= signalBackoffOver
		c.phase = starting
	default:
		return false
	}
	return true
}

func (c *cell) start() {
	c.inHook = true
	value := c.create()
	var failure *diagnostics.Record
	if starter, ok := value.(Starter); ok {
		if err := starter.Start(&c.context); err != nil {
			failure = c.record(CodeStartFailed, `actor "$actor$" failed to start`).CausedBy(err)
		}
	}
	c.inHook = false

	if failure != nil {
		c.report(failure)
		if c.started && !c.draining() {
			c.scheduleRestart(failure)
		} else {
			c.abort(failure)
		}
		return
	}
	c.value, c.phase = value, serving
	c.mu.Lock()
	c.state = Running
	c.mu.Unlock()
	if !c.started {
		c.started = true
		close(c.ready)
	}
}

// crashed runs in the function that recovered. A nil value is runtime.Goexit.
func (c *cell) crashed(value any) {
	if value == nil {
		value = "runtime.Goexit was called"
	}
	failure := c.record(CodePanic, `actor "$actor$" failed`).CausedBy(diagnostics.Recovered(value).From(c.name))
	c.report(failure)
	if message := c.current; message != nil {
		c.current = nil
		message.abandon(failure)
	}
	switch {
	case c.inHook || c.supervisor.OnPanic == End:
		c.inHook = false
		c.abort(failure)
	case c.phase == serving && c.supervisor.OnPanic == Restart && !c.aborted.Load():
		c.scheduleRestart(failure)
	}
}

func (c *cell) scheduleRestart(failure error) {
	backoff, allowed := c.supervisor.allowRestart(time.Now())
	if !allowed {
		gaveUp := c.record(CodeGaveUp, `actor "$actor$" ends after $restarts$ restarts within $window$`,
			diagnostics.With("restarts", c.supervisor.MaxRestarts),
			diagnostics.With("window", c.supervisor.Window)).CausedBy(failure)
		c.report(gaveUp)
		c.abort(gaveUp)
		return
	}
	c.phase, c.backoff = failed, backoff
	c.mu.Lock()
	c.state = Restarting
	c.restarts++
	c.mu.Unlock()
}

// retire stops the current value, and cancels what it was waiting for.
func (c *cell) retire() {
	value := c.value
	c.value = nil
	if stopper, ok := value.(Stopper); ok {
		c.inHook = true
		stopper.Stop(&c.context)
		c.inHook = false
	}
	for pending := range c.callbacks {
		pending.cancel()
	}
	c.forget()
}

// end takes the actor through its last steps. It is closed already.
func (c *cell) end() {
	c.retire()
	if c.restart != nil {
		c.restart.Stop()
	}
	c.unregister()

	c.mu.Lock()
	c.state = Ended
	letters, watchers, reason := c.control.takeAll(), c.watchers, c.err
	c.watchers = nil
	c.mu.Unlock()
	c.phase = ended

	links := c.closeInputs()
	c.discard(letters, links)
	c.cancel(c.stoppedError())
	c.system.remove(c)
	if !c.started {
		c.startErr = reason
		close(c.ready)
	}
	close(c.done)
	for watch := range watchers {
		watch.post()
	}
}

// discard gives up the messages that the actor will not handle, and reports them.
func (c *cell) discard(letters []letter, links []*ring) {
	stopped, count := c.stoppedError(), uint64(0)
	for _, l := range letters {
		if _, own := l.(*callback); !own {
			count++
		}
		l.abandon(stopped)
	}
	for _, link := range links {
		count += link.discard()
	}
	if count > 0 {
		c.report(c.warning(CodeUndelivered, `actor "$actor$" left $count$ messages behind`,
			diagnostics.With("count", count)).CausedBy(c.reason()))
	}
	for _, link := range links {
		c.detach(link)
		close(link.done)
	}
}

func (c *cell) draining() bool { return c.pending&signalDrain != 0 }

// drained reports whether a draining actor has nothing left to wait for.
func (c *cell) drained() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.links) == 0 && len(c.control.letters) == 0 && c.requests == 0
}

// hasMessages reports whether anything waits in the actor's queues.
func (c *cell) hasMessages() bool {
	stats := c.stats()
	return stats.Queued > 0 || slices.ContainsFunc(stats.Links, func(l LinkStats) bool { return l.Depth > 0 })
}
