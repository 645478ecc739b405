package atoll

import (
	"context"
	"time"

	"github.com/atoll/atoll/layout"
)

// Submit is [Send] that waits until the input is safe, and returns the tick
// that took it. That is once the tick has run and, if there is a journal, has
// been written to it, or synced if it is durable.
//
// An error with [CodeSetAside] means that the input was not applied, as does one
// that Send would give. After any other, as when ctx ends, it may have been.
func Submit[T any](ctx context.Context, e *Engine, input T) (tick uint64, err error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	receipt, err := SubmitAsync(e, input)
	if err != nil {
		return 0, err
	}
	return receipt.Wait(ctx)
}

// SubmitAsync is the first half of [Submit]: it queues an input, and never waits.
// Receipts are settled in the order submitted, except that failures may come
// early, so one goroutine can see to any number of them.
func SubmitAsync[T any](e *Engine, input T) (*Receipt, error) {
	e.inputs.RLock()
	defer e.inputs.RUnlock()
	e.acks.mutex.Lock()
	defer e.acks.mutex.Unlock()
	if err := e.takesInputs(); err != nil {
		return nil, err
	}
	number, err := e.control.Send(layout.ColumnOf([]T{input}))
	if err != nil {
		return nil, err
	}
	r := &Receipt{engine: e, number: number, done: make(chan struct{})}
	e.acks.queued = append(e.acks.queued, r)
	return r, nil
}

// A Receipt stands for an input that [SubmitAsync] queued. Any goroutine may use it.
type Receipt struct {
	engine *Engine
	number uint64
	done   chan struct{}
	tick   uint64
	err    error
}

// Done returns a channel that is closed when Wait no longer waits.
func (r *Receipt) Done() <-chan struct{} { return r.done }

// Wait is the second half of [Submit]. It may be called again.
func (r *Receipt) Wait(ctx context.Context) (tick uint64, err error) {
	if err := r.engine.waitFor(ctx, r.done); err != nil {
		return 0, err
	}
	return r.tick, r.err
}

func (r *Receipt) fail(err error) {
	r.tick, r.err = 0, err
	close(r.done)
}

// SafeTick returns the newest tick that is safe, in the sense of [Submit]. It
// costs one atomic load. Ticks without inputs may take [JournalConfig.Linger]
// to become safe, unless they are awaited. A restore or a load sets it to the
// world's tick, which may be an earlier one.
func (e *Engine) SafeTick() uint64 { return e.acks.safe.Load() }

// AwaitSafe waits until [Engine.SafeTick] has reached tick. It fails if the
// world halts or the engine closes before that.
func (e *Engine) AwaitSafe(ctx context.Context, tick uint64) error {
	e.acks.awaiting.Add(1)
	defer e.acks.awaiting.Add(-1)
	for {
		changed, err := e.acks.watch(tick)
		if changed == nil {
			return err
		}
		if j := e.journal.Load(); j != nil {
			j.segment.Load().Hurry()
		}
		if err := e.waitFor(ctx, changed); err != nil {
			return err
		}
	}
}

// waitFor waits for something that takes a tick, unless the caller holds that up.
func (e *Engine) waitFor(ctx context.Context, done <-chan struct{}) error {
	select {
	case <-done:
		return nil
	default:
	}
	impatient := time.NewTicker(patience)
	defer impatient.Stop()
	for suspected := false; ; {
		select {
		case <-done:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-impatient.C:
			if e.holdsUp(&suspected) {
				return e.errNested()
			}
		}
	}
}
