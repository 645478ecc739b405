package actors

import (
	"cmp"
	"context"
	"fmt"
	"math/bits"
	"reflect"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/internal/debug"
)

// WhenFull is what a send does on a full link.
type WhenFull uint8

const (
	// Block parks the sender until there is room.
	Block WhenFull = iota
	// Drop discards the new message, counts it and returns nil.
	Drop
	// Reject returns an error with [CodeLinkFull].
	Reject
)

// LinkConfig sets up a [Link]. The zero value works.
type LinkConfig struct {
	// Name appears in errors and stats. Default: the type of the message.
	Name string
	// Capacity is how many messages the link holds, with those being handled.
	// Default [Config.LinkCapacity].
	Capacity int
	// WhenFull is Block by default.
	WhenFull WhenFull
	// Fork says that the sender goes on computing after a send, as in a fork
	// and join. Go holds a new goroutine for its creator's core for a while,
	// which is best if the sender soon waits. With Fork, an idle core may take
	// the woken actor at once, and each wake costs a second, empty goroutine.
	Fork bool
}

// Validate returns a [diagnostics.BadSetting] for the first setting out of range.
func (c LinkConfig) Validate() error {
	if c.WhenFull > Reject {
		return diagnostics.BadSetting("WhenFull", "must be Block, Drop or Reject")
	}
	return within("Capacity", c.Capacity, maxCapacity)
}

// Link carries messages of type M to one handler of one actor, in order,
// through a bounded ring. It takes no lock and allocates nothing. A send
// happens before the handling of its message.
//
// A link has one sender at a time: several goroutines need a link each, or a
// mutex. A race or atolldebug build panics when two send at once. Any goroutine
// may call Close, Done and Stats.
type Link[M any] struct {
	slots []M // a power of two long
	ring
}

// Connect makes a link to a handler of the actor. Any goroutine may call it.
// The link lasts until it is closed or the actor stops.
func Connect[A, M any](to *Ref[A], handler func(A, *Context, M), config LinkConfig) (*Link[M], error) {
	if handler == nil {
		return nil, misuse("Connect needs a handler").From(to.cell.name)
	}
	c := to.cell
	return connect(c, config, func(batch *Batch[M]) {
		for i, message := range batch.messages {
			batch.taken = i + 1
			handler(to.value, &c.context, message)
			if c.aborted.Load() {
				return
			}
		}
	})
}

// ConnectBatch is [Connect] for a handler that takes messages from a [Batch].
// It suits a handler that has work to do once per batch, or whose work per
// message is so small that a call would dominate it.
func ConnectBatch[A, M any](to *Ref[A], handler func(A, *Context, *Batch[M]), config LinkConfig) (*Link[M], error) {
	if handler == nil {
		return nil, misuse("ConnectBatch needs a handler").From(to.cell.name)
	}
	c := to.cell
	return connect(c, config, func(batch *Batch[M]) {
		handler(to.value, &c.context, batch)
		if batch.taken == 0 {
			panic(misuse("a batch handler must take at least one message"))
		}
	})
}

func connect[M any](to *cell, config LinkConfig, handle func(*Batch[M])) (*Link[M], error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	message := reflect.TypeFor[M]()
	config.Name = cmp.Or(config.Name, message.String())
	config.Capacity = cmp.Or(config.Capacity, to.system.config.LinkCapacity)
	length := 1 << bits.Len(uint(config.Capacity-1))
	if size := uint64(length) * uint64(message.Size()); size > maxLinkBytes {
		return nil, diagnostics.BadSetting("Capacity", fmt.Sprintf("%d messages of type %v take %d bytes, and the limit is %d",
			config.Capacity, message, size, maxLinkBytes))
	}
	l := &Link[M]{slots: make([]M, length)}
	l.init(to, config, &reader[M]{ring: &l.ring, slots: l.slots, handle: handle, pointers: holdsPointers(message)})
	if err := to.attach(&l.ring); err != nil {
		return nil, err
	}
	return l, nil
}

// Send queues a message. If it returns nil, the message is handled once, or
// counted as dropped or lost.
//
// It fails with [CodeLinkClosed], [CodeStopped] or [CodeLinkFull]. ctx matters
// only while the sender is blocked: if it ends then, it is the error's cause.
func (l *Link[M]) Send(ctx context.Context, message M) error {
	if debug.Enabled {
		l.enter()
		defer l.leave()
	}
	count := l.sent
	if count >= l.limit {
		return l.sendOne(ctx, message)
	}
	l.slots[count&uint64(len(l.slots)-1)] = message
	l.sent = count + 1
	if l.tail.CompareAndSwap(count, count+1) {
		return nil
	}
	return l.publish()
}

// sendOne is kept out of Send, whose fast path is then a few instructions shorter.
//
//go:noinline
func (l *Link[M]) sendOne(ctx context.Context, message M) error {
	_, err := l.send(ctx, []M{message})
	return err
}

// SendBatch queues copies of the messages, and returns how many of them, from
// the first on, the link accepted. That is fewer than all only with an error,
// or if the link drops. The batch may be longer than the link's capacity.
func (l *Link[M]) SendBatch(ctx context.Context, messages []M) (int, error) {
	if debug.Enabled {
		l.enter()
		defer l.leave()
	}
	return l.send(ctx, messages)
}

func (l *Link[M]) send(ctx context.Context, messages []M) (int, error) {
	sent := 0
	for sent < len(messages) {
		rest := messages[sent:]
		n := l.room(uint64(len(rest)))
		if n == 0 {
			if again, err := l.full(ctx, uint64(len(rest))); !again {
				return sent, err
			}
			continue
		}
		copied := copy(l.slots[l.sent&uint64(len(l.slots)-1):], rest[:n])
		copy(l.slots, rest[copied:n])
		l.sent += n
		if err := l.publish(); err != nil {
			return sent, err
		}
		sent += int(n)
	}
	return sent, nil
}

// Close refuses further messages, and frees a blocked sender with an error.
// The messages accepted so far are still handled. Closing again does nothing.
func (l *Link[M]) Close() { l.close() }

// Done returns a channel that is closed when the link is closed and empty:
// its last handler has returned, or the actor ended and the rest are lost.
func (l *Link[M]) Done() <-chan struct{} { return l.done }

// Stats returns the link's depth and counters.
func (l *Link[M]) Stats() LinkStats { return l.stats() }
