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

// channelQueue holds the links that are awake, in the order of their turns.
type channelQueue struct {
	first, last *channel
	length      int
}

func (q *channelQueue) push(ch *channel) {
	ch.next = nil
	if q.length == 0 {
		q.first = ch
	} else {
		q.last.next = ch
	}
	q.last = ch
	q.length++
}

func (q *channelQueue) pop() *channel {
	ch := q.first
	q.first = ch.next
	if q.length--; q.length == 0 {
		q.last = nil
	}
	return ch
}

// rotate moves the first link to the end.
func (q *channelQueue) rotate() {
	if q.length > 1 {
		q.push(q.pop())
	}
}

// anyBusy reports whether a link has messages or was closed.
func (q *channelQueue) anyBusy() bool {
	for ch := q.first; ch != nil; ch = ch.next {
		if ch.tail.Load() != ch.head.Load() {
			return true
		}
	}
	return false
}

func (c *cell) attach(ch *channel) error {
	c.mu.Lock()
	closed, full := c.closed, len(c.links) >= MaxLinks
	if !closed && !full {
		if c.links == nil {
			c.links = map[*channel]struct{}{}
		}
		c.linkIDs++
		ch.id = c.linkIDs
		c.links[ch] = struct{}{}
	}
	c.mu.Unlock()
	switch {
	case closed:
		return c.stoppedError()
	case full:
		return overLimit("links to an actor", MaxLinks).From(c.name)
	}
	return nil
}

func (c *cell) detach(ch *channel) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.links, ch)
}

// activateWoken queues the links that senders have handed back.
func (c *cell) activateWoken() {
	if c.pending&signalLinks == 0 {
		return
	}
	c.pending &^= signalLinks
	for ch := c.woken.Swap(nil); ch != nil; {
		next := ch.next
		c.active.push(ch)
		ch = next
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
		ch := c.active.first
		head, tail := ch.head.Load(), ch.known
		if head == tail {
			tail = ch.tail.Load()
			ch.known = tail & countBits
		}
		switch {
		case head != ch.known:
			c.active.rotate()
			c.current = ch.reader
			ch.reader.read(min(ch.known-head, linkQuantum))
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
	ch := c.active.pop()
	if head := ch.head.Load(); ch.tail.CompareAndSwap(head, head|asleepBit) {
		return true
	}
	c.active.push(ch)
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
func (c *cell) finish(ch *channel) {
	c.detach(ch)
	defer close(ch.done)
	if drainer, ok := c.value.(Drainer); ok {
		drainer.Drained(&c.context, ch.stats())
	}
}

// advance frees the slots of n handled messages.
func (ch *channel) advance(n uint64) {
	ch.head.Add(n)
	if ch.waiting.Load() {
		ch.waiting.Store(false)
		ch.wakeSender()
	}
}

// discard gives up what a closed link still holds, and returns the count.
func (ch *channel) discard() uint64 {
	n := ch.tail.Load()&countBits - ch.head.Load()
	ch.reader.release(n)
	ch.lost.Store(n)
	return n
}
