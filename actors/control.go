package actors

import "github.com/atoll/atoll/diagnostics"

// controlQuantum is the most control messages that an actor handles before its
// links have their turn.
const controlQuantum = 64

// abandoner is a message that may have to be given up, because its handler
// panicked or its actor ended.
type abandoner interface {
	abandon(reason error)
}

// letter is an entry of the control queue.
type letter interface {
	abandoner
	deliver(c *Context)
}

// controlQueue is guarded by its cell's mutex.
type controlQueue struct {
	letters  []letter
	capacity int
	handled  uint64
	refused  uint64
}

func (q *controlQueue) takeAll() []letter {
	letters := q.letters
	q.letters = nil
	return letters
}

// popFront removes the first of a queue, which keeps its array if it is small.
func popFront[T any](queue *[]T) (first T, ok bool) {
	all := *queue
	if len(all) == 0 {
		return first, false
	}
	first, all[0] = all[0], first
	switch {
	case len(all) > 1:
		*queue = all[1:]
	case cap(all) > controlQuantum:
		*queue = nil
	default:
		*queue = all[:0]
	}
	return first, true
}

type verdict uint8

const (
	accepted verdict = iota
	refusedFull
	refusedClosed
)

func (c *cell) enqueue(l letter) verdict {
	c.mu.Lock()
	switch {
	case c.closed:
		c.mu.Unlock()
		return refusedClosed
	case len(c.control.letters) >= c.control.capacity:
		c.mu.Unlock()
		return refusedFull
	}
	c.control.letters = append(c.control.letters, l)
	c.mu.Unlock()
	c.signal(signalControl)
	return accepted
}

// post queues a letter, or says why not.
func (c *cell) post(l letter) error {
	switch c.enqueue(l) {
	case refusedClosed:
		return c.stoppedError()
	case refusedFull:
		return c.overflow()
	default:
		return nil
	}
}

func (c *cell) overflow() error {
	c.mu.Lock()
	c.control.refused++
	refused := c.control.refused
	c.mu.Unlock()
	full := c.warning(CodeDeadLetter, `the control queue of actor "$actor$" is full at $capacity$ messages, and has refused $count$`,
		diagnostics.With("capacity", c.control.capacity), diagnostics.With("count", refused))
	if worthReporting(refused-1, refused) {
		c.report(full)
	}
	return full
}

func (c *cell) controlTurn() bool {
	if c.pending&signalControl == 0 {
		return false
	}
	for i := 0; i < controlQuantum && c.pending&signalControl != 0 && !c.aborted.Load(); i++ {
		c.mu.Lock()
		l, ok := popFront(&c.control.letters)
		if ok {
			c.control.handled++
		}
		if len(c.control.letters) == 0 {
			c.pending &^= signalControl
		}
		c.mu.Unlock()
		if ok {
			c.current = l
			l.deliver(&c.context)
			c.current = nil
		}
	}
	return true
}

// Tell queues a message for a handler of the actor. Any goroutine may call it,
// and it never blocks. Messages from one goroutine keep their order.
//
// It fails with [CodeDeadLetter] if the control queue is full, and with
// [CodeStopped] if the actor is stopping.
func Tell[A, M any](to *Ref[A], handler func(A, *Context, M), message M) error {
	return to.cell.post(&told[A, M]{to, handler, message})
}

type told[A, M any] struct {
	to      *Ref[A]
	handler func(A, *Context, M)
	message M
}

func (t *told[A, M]) deliver(c *Context) { t.handler(t.to.value, c, t.message) }
func (*told[A, M]) abandon(error)        {}
