package actors

import (
	"cmp"
	"context"

	"github.com/asynkron/protoactor-go/actor"
)

// Starter is an actor with work to do before its first message, and again
// after each restart. An error from the first Start ends the actor; a later one
// counts as another failure. A panic in it always ends the actor.
type Starter interface {
	Start(c *Context) error
}

// Stopper is an actor with something to release. Stop runs once for each value
// that started: after its last message, or when a restart replaces it. A panic
// in it ends the actor.
type Stopper interface {
	Stop(c *Context)
}

// Drainer is an actor that is told when one of its links is closed and has had
// its last message handled. A panic in Drained counts as one in a handler.
type Drainer interface {
	Drained(c *Context, link LinkStats)
}

// Receiver is an actor that takes plain Proto.Actor messages, sent to its PID.
// Without Receive, they are dead letters.
type Receiver interface {
	Receive(c *Context, proto actor.Context)
}

// Actor is a *[Ref] of any type.
type Actor interface {
	Name() string
	PID() *actor.PID
	Close(ctx context.Context) error
	Done() <-chan struct{}
	Err() error
	Stats() Stats
	core() *cell
}

// Ref is the handle of an actor whose value has type A. It stays valid across
// restarts, and any goroutine may use it.
type Ref[A any] struct {
	cell  *cell
	value A // the actor's own
}

// Spawn starts an actor. Its name need not be unique. A may implement
// [Starter], [Stopper], [Drainer] and [Receiver].
//
// Spawn does not wait: create and Start run on the actor, while messages queue
// up. [Ref.Ready] waits for them. Each restart calls create again.
func Spawn[A any](s *System, name string, create func() A, options ...Option) (*Ref[A], error) {
	if create == nil {
		return nil, misuse("Spawn needs a function that creates the actor").From(name)
	}
	chosen := s.choose(options)
	if err := cmp.Or(chosen.supervision.Validate(), within("spin", chosen.spin, maxSpin)); err != nil {
		return nil, err
	}
	ref := newRef(s, name, create, chosen)
	if err := ref.cell.launch(); err != nil {
		return nil, err
	}
	return ref, nil
}

func newRef[A any](s *System, name string, create func() A, chosen options) *Ref[A] {
	ref := &Ref[A]{cell: newCell(s, name, chosen)}
	ref.cell.create = func() any {
		ref.value = create()
		return ref.value
	}
	ref.cell.forget = func() { ref.value = *new(A) }
	return ref
}

// Name returns the name given to Spawn.
func (r *Ref[A]) Name() string { return r.cell.name }

// PID returns the actor's Proto.Actor identity. Watching it works as usual,
// Poison drains the actor and Stop aborts it.
func (r *Ref[A]) PID() *actor.PID { return r.cell.pid }

// Ready waits until the actor's first Start has returned, and returns the
// error if the actor ended instead.
func (r *Ref[A]) Ready(ctx context.Context) error {
	select {
	case <-r.cell.ready:
		return r.cell.startErr
	case <-ctx.Done():
		return r.cell.record(CodeNoReply, `actor "$actor$" has not started`).CausedBy(context.Cause(ctx))
	}
}

// Close refuses new messages, frees blocked senders with an error, and waits
// until the actor has handled what it accepted and has ended. An actor that is
// waiting to restart skips its backoff.
//
// If ctx ends first, Close aborts the actor and returns an error that names it:
// its [Context] is cancelled, and it ends as soon as its handler returns.
// Closing an actor that has ended returns nil; [Ref.Err] tells how it ended.
// An actor ends itself with [Context.Close].
func (r *Ref[A]) Close(ctx context.Context) error { return r.cell.stop(ctx) }

// Done returns a channel that is closed when the actor has ended.
func (r *Ref[A]) Done() <-chan struct{} { return r.cell.done }

// Err returns the failure or abort that ends the actor. It is nil for one that
// is running, or that drained and stopped.
func (r *Ref[A]) Err() error { return r.cell.reason() }

// Stats returns the actor's state and counters, and those of its links.
func (r *Ref[A]) Stats() Stats { return r.cell.stats() }

func (r *Ref[A]) core() *cell { return r.cell }
