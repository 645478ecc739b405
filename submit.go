package atoll

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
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

// acks follows ticks from having run to being safe. Any goroutine may use it.
type acks struct {
	safe     atomic.Uint64
	awaiting atomic.Int32 // calls of AwaitSafe

	mutex sync.Mutex
	// queued is the receipts that no tick has taken, and taken those whose tick
	// is not yet safe. Both are in the order submitted.
	queued, taken []*Receipt
	changed       chan struct{} // nil unless someone watches
	// last is the last tick that can become safe while failure is set.
	last    uint64
	failure error
	aborted bool
}

func (a *acks) awaited() bool { return a.awaiting.Load() > 0 }

// ran notes a tick that has succeeded, and has taken the inputs up to a number.
func (a *acks) ran(tick, taken uint64, safe bool) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.aborted {
		return
	}
	n := 0
	for ; n < len(a.queued) && a.queued[n].number <= taken; n++ {
		a.queued[n].tick = tick
	}
	a.taken = append(a.taken, a.queued[:n]...)
	a.queued = slices.Delete(a.queued, 0, n)
	if a.last, a.failure = tick, nil; safe {
		a.settle(tick)
	}
}

// secure notes that the ticks up to one are safe.
func (a *acks) secure(tick uint64) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.settle(tick)
}

func (a *acks) settle(tick uint64) {
	a.safe.Store(tick)
	n := 0
	for ; n < len(a.taken) && a.taken[n].tick <= tick; n++ {
		close(a.taken[n].done)
	}
	a.taken = slices.Delete(a.taken, 0, n)
	a.wake()
}

func (a *acks) wake() {
	if a.changed != nil {
		close(a.changed)
		a.changed = nil
	}
}

// watch returns a channel that is closed when there is news of a tick, or nil
// if the tick is safe or never will be.
func (a *acks) watch(tick uint64) (<-chan struct{}, error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	switch {
	case tick <= a.safe.Load():
		return nil, nil
	case a.aborted, a.failure != nil && tick > a.last:
		return nil, a.failure
	case a.changed == nil:
		a.changed = make(chan struct{})
	}
	return a.changed, nil
}

// reject fails the receipts of the inputs with the given numbers.
func (a *acks) reject(failures map[uint64]error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.queued = slices.DeleteFunc(a.queued, func(r *Receipt) bool {
		err := failures[r.number]
		if err != nil {
			r.fail(err)
		}
		return err != nil
	})
}

// stop fails those who wait for a tick that has not run.
func (a *acks) stop(err error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.failQueued(err)
}

// abort fails all who wait, now and later.
func (a *acks) abort(err error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	for _, r := range a.taken {
		r.fail(err)
	}
	a.failQueued(err)
	a.taken, a.aborted = nil, true
}

func (a *acks) failQueued(err error) {
	for _, r := range a.queued {
		r.fail(err)
	}
	if a.queued = nil; !a.aborted {
		a.failure = err
	}
	a.wake()
}
