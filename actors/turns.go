package actors

const (
	// linkQuantum is the most messages of one link that an actor handles
	// before its other queues have their turn.
	linkQuantum = 256
	// watchedLinks is how many empty links an actor that is awake keeps looking
	// at. The others sleep, so idle links cost nothing, however many they are.
	watchedLinks = 4
)

// batchReader is the typed half of a link, as its actor sees it.
type batchReader interface {
	abandoner
	// read hands up to n messages, from the head on, to the handler.
	read(n uint64)
	// release lets go of n messages, from the head on.
	release(n uint64)
}

// ringQueue holds the links that are awake, in the order of their turns.
type ringQueue struct {
	first, last *ring
	length      int
}

func (q *ringQueue) push(r *ring) {
	r.next = nil
	if q.length == 0 {
		q.first = r
	} else {
		q.last.next = r
	}
	q.last = r
	q.length++
}

func (q *ringQueue) pop() *ring {
	r := q.first
	q.first = r.next
	if q.length--; q.length == 0 {
		q.last = nil
	}
	return r
}

// rotate moves the first link to the end.
func (q *ringQueue) rotate() {
	if q.length > 1 {
		q.push(q.pop())
	}
}

// anyBusy reports whether a link has messages or was closed.
func (q *ringQueue) anyBusy() bool {
	for r := q.first; r != nil; r = r.next {
		if r.tail.Load() != r.head.Load() {
			return true
		}
	}
	return false
}

func (c *cell) attach(r *ring) error {
	c.mu.Lock()
	closed, full := c.closed, len(c.links) >= maxLinks
	if !closed && !full {
		if c.links == nil {
			c.links = map[*ring]struct{}{}
		}
		c.linkIDs++
		r.id = c.linkIDs
		c.links[r] = struct{}{}
	}
	c.mu.Unlock()
	switch {
	case closed:
		return c.stoppedError()
	case full:
		return overLimit("links to an actor", maxLinks).From(c.name)
	}
	return nil
}

func (c *cell) detach(r *ring) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.links, r)
}

// activateWoken queues the links that senders have handed back.
func (c *cell) activateWoken() {
	if c.pending&signalLinks == 0 {
		return
	}
	c.pending &^= signalLinks
	for r := c.woken.Swap(nil); r != nil; {
		next := r.next
		c.active.push(r)
		r = next
	}
}

// linkTurns gives each link that is awake one turn, and reports whether any
// had work.
func (c *cell) linkTurns() bool {
	worked := false
	for range c.active.length {
		if c.aborted.Load() {
			return true
		}
		r := c.active.first
		head, tail := r.head.Load(), r.known
		if head == tail {
			tail = r.tail.Load()
			r.known = tail & countBits
		}
		switch {
		case head != r.known:
			c.active.rotate()
			c.current = r.reader
			r.reader.read(min(r.known-head, linkQuantum))
			c.current = nil
			worked = true
		case tail&closedBit != 0:
			c.finish(c.active.pop())
			worked = true
		case c.active.length > watchedLinks:
			worked = !c.restFirst() || worked
		default:
			c.active.rotate()
		}
	}
	return worked
}

// restFirst puts the first active link to sleep, unless it has work.
func (c *cell) restFirst() bool {
	r := c.active.pop()
	if head := r.head.Load(); r.tail.CompareAndSwap(head, head|asleepBit) {
		return true
	}
	c.active.push(r)
	return false
}

// restLinks puts all links to sleep, and returns false if one has work.
func (c *cell) restLinks() bool {
	for c.active.length > 0 {
		if !c.restFirst() {
			return false
		}
	}
	return true
}

// finish retires a link that is closed and empty.
func (c *cell) finish(r *ring) {
	c.detach(r)
	defer close(r.done)
	if drainer, ok := c.value.(Drainer); ok {
		drainer.Drained(&c.context, r.stats())
	}
}

// advance frees the slots of n handled messages.
func (r *ring) advance(n uint64) {
	r.head.Add(n)
	if r.waiting.Load() {
		r.waiting.Store(false)
		r.wakeSender()
	}
}

// discard gives up what a closed link still holds, and returns the count.
func (r *ring) discard() uint64 {
	n := r.tail.Load()&countBits - r.head.Load()
	r.reader.release(n)
	r.lost.Store(n)
	return n
}
