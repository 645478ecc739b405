package actors

import (
	"context"
	"sync"
	"time"

	"github.com/atoll/atoll/diagnostics"
)

// Ask runs a handler on the actor and waits for its result. Any goroutine may
// call it. An actor that asks handles nothing meanwhile, so two that ask each
// other wait until ctx ends: they should use [Request].
//
// Besides the handler's error and those of [Tell], Ask fails with [CodePanic]
// if the handler panics, and with [CodeNoReply] and ctx's cause if ctx ends. A
// handler that has not begun by then never runs.
func Ask[A, M, R any](ctx context.Context, to *Ref[A], handler func(A, *Context, M) (R, error), message M) (R, error) {
	type answer struct {
		result R
		err    error
	}
	answers := make(chan answer, 1)
	var none R
	err := to.cell.post(&question[A, M, R]{ctx, to, handler, message, func(result R, err error) {
		answers <- answer{result, err}
	}})
	if err != nil {
		return none, err
	}
	select {
	case a := <-answers:
		return a.result, a.err
	case <-ctx.Done():
		err = to.cell.noReply(ctx)
	case <-to.cell.context.Done():
		err = to.cell.stoppedError()
	}
	select {
	case a := <-answers:
		return a.result, a.err
	default:
		return none, err
	}
}

// Request is [Ask] for an actor that must not wait: it returns at once, and
// reply later runs on the asking actor with the result or the error, once,
// however full that actor's queues are. If Request fails, reply never runs.
//
// A stopping actor waits for its replies. One that restarts forgets them.
func Request[A, M, R any](from *Context, to *Ref[A], handler func(A, *Context, M) (R, error), message M,
	timeout time.Duration, reply func(*Context, R, error),
) error {
	asker := from.cell
	pending, err := asker.expect()
	if err != nil {
		return err
	}
	var once sync.Once
	answer := func(result R, err error) {
		once.Do(func() {
			pending.run = func(c *Context) { reply(c, result, err) }
			pending.post()
		})
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	unwatch := context.AfterFunc(ctx, func() { answer(*new(R), to.cell.noReply(ctx)) })
	asker.requests++
	pending.release = func() {
		asker.requests--
		unwatch()
		cancel()
	}
	if err := to.cell.post(&question[A, M, R]{ctx, to, handler, message, answer}); err != nil {
		pending.cancel()
		return err
	}
	return nil
}

func (c *cell) noReply(ctx context.Context) error {
	return c.record(CodeNoReply, `actor "$actor$" did not reply`).CausedBy(context.Cause(ctx))
}

type question[A, M, R any] struct {
	asker   context.Context
	to      *Ref[A]
	handler func(A, *Context, M) (R, error)
	message M
	answer  func(R, error)
}

func (q *question[A, M, R]) deliver(c *Context) {
	if q.asker.Err() != nil {
		return
	}
	result, err := q.handler(q.to.value, c, q.message)
	if record, ok := err.(*diagnostics.Record); ok { //nolint:errorlint // A wrapped record cannot be replaced.
		err = c.sign(record)
	}
	q.answer(result, err)
}

func (q *question[A, M, R]) abandon(reason error) { q.answer(*new(R), reason) }
