package pipeline

import (
	"context"
	"errors"
	"sync"

	"github.com/atoll/atoll/actors"
)

// Inlet is a source that any goroutine may send to, such as a request handler.
// It is a [Stream].
type Inlet[T any] struct {
	source *Source[T]
	opened chan struct{} // closed when the source runs
	closed context.Context
	close  context.CancelFunc

	// The link takes one sender at a time: whoever holds mu while blocked is
	// false, or the one who has set blocked to wait for room. Those who would
	// also wait line up for the turn, a lock that a context can leave.
	mu      sync.Mutex
	blocked bool
	turn    chan struct{}
}

// NewInlet adds a source that lasts until it is closed or the pipeline drains.
func NewInlet[T any](p *Pipeline, name string) *Inlet[T] {
	in := &Inlet[T]{opened: make(chan struct{}), turn: make(chan struct{}, 1)}
	in.closed, in.close = context.WithCancel(p.feeding)
	in.source = newSource(p, name, func(*Source[T]) error {
		close(in.opened)
		in.turn <- struct{}{}
		<-in.closed.Done()
		return nil
	})
	return in
}

func (in *Inlet[T]) wires() wires[T] { return in.source.wires() }

// Ack sets what is told of each message that the inlet takes, as [Source.Ack] does.
func (in *Inlet[T]) Ack(ack func(value T, err error)) *Inlet[T] {
	in.source.Ack(ack)
	return in
}

// Send waits until the pipeline has started and has room for the value. The error
// has [CodeFull] if ctx ends first, and [CodeClosed] if the inlet is closed. The
// value is then neither a dead letter nor acknowledged.
func (in *Inlet[T]) Send(ctx context.Context, value T) error {
	if in.offer(value) {
		return nil
	}
	if in.closed.Err() != nil {
		return in.refusal(nil)
	}
	select {
	case <-in.turn:
	case <-ctx.Done():
		return in.refusal(context.Cause(ctx))
	case <-in.closed.Done():
		return in.refusal(nil)
	}
	in.setBlocked(true)
	err := in.push(ctx, value)
	in.setBlocked(false)
	in.turn <- struct{}{}
	return err
}

// TrySend is [Inlet.Send] that does not wait for room: it fails with [CodeFull] if
// the next stage's link is full, or the pipeline has not started.
func (in *Inlet[T]) TrySend(value T) error {
	if in.offer(value) {
		return nil
	}
	return in.refusal(nil)
}

// offer takes the value if there is room. It looks first, as a send that fails
// allocates its error.
func (in *Inlet[T]) offer(value T) bool {
	if !in.isOpen() {
		return false
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.blocked {
		return false
	}
	link := in.source.link.Stats()
	return link.Depth < link.Capacity && in.push(noWaiting, value) == nil
}

// noWaiting has ended, so a send with it fails where it would block.
var noWaiting = func() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}()

func (in *Inlet[T]) isOpen() bool {
	select {
	case <-in.opened:
		return in.closed.Err() == nil
	default:
	}
	if !in.source.out.stage.pipeline.hasStarted() {
		return false
	}
	select { // The source starts a moment after its pipeline, unless that has failed.
	case <-in.opened:
	case <-in.closed.Done():
	}
	return in.closed.Err() == nil
}

func (in *Inlet[T]) setBlocked(blocked bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.blocked = blocked
}

func (in *Inlet[T]) push(ctx context.Context, value T) error {
	switch err := in.source.link.Send(ctx, message[T]{value, in.source.receipts.issue(value)}); {
	case err == nil:
		return nil
	case errors.Is(err, actors.CodeLinkFull):
		return in.refusal(err)
	default:
		return in.source.out.stage.problem(CodeClosed, "is closed").CausedBy(err)
	}
}

func (in *Inlet[T]) refusal(cause error) error {
	s := in.source.out.stage
	if in.closed.Err() != nil {
		return s.problem(CodeClosed, "is closed").CausedBy(s.pipeline.Err())
	}
	return s.problem(CodeFull, "has no room for the message").CausedBy(cause)
}

// Close ends the source. What it has taken is still handled.
func (in *Inlet[T]) Close() { in.close() }
