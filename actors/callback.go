package actors

// callback is something an actor waits for: a timer, a watch or a reply. It
// belongs to the actor's current value, and a restart cancels it.
//
// A callback is never refused for lack of room. It is in the control queue at
// most once, so maxPending bounds them.
type callback struct {
	owner   *cell
	run     func(*Context)
	release func()
	repeats bool
}

func (c *cell) expect() (*callback, error) {
	if len(c.callbacks) >= maxPending {
		return nil, overLimit("timers, watches and requests", maxPending).From(c.name)
	}
	if c.callbacks == nil {
		c.callbacks = map[*callback]struct{}{}
	}
	pending := &callback{owner: c}
	c.callbacks[pending] = struct{}{}
	return pending, nil
}

// post queues the callback on its owner. Any goroutine may call it.
func (b *callback) post() {
	c := b.owner
	c.mu.Lock()
	if c.state == Ended {
		c.mu.Unlock()
		return
	}
	c.control.letters = append(c.control.letters, b)
	c.mu.Unlock()
	c.signal(signalControl)
}

func (b *callback) live() bool {
	_, live := b.owner.callbacks[b]
	return live
}

func (b *callback) cancel() {
	if b.live() {
		delete(b.owner.callbacks, b)
		b.release()
	}
}

func (b *callback) deliver(c *Context) {
	if !b.live() {
		return
	}
	if !b.repeats {
		b.cancel()
	}
	b.run(c)
}

func (*callback) abandon(error) {}
