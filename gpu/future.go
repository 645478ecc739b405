package gpu

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/atoll/atoll/actors"
)

// maxFailures is how many of a client's latest failures its futures remember.
const maxFailures = 4096

// Future is the outcome of a piece of [Work]. It is settled when the work has
// returned; the GPU may still be busy, unless the work read back or called
// [Device.Wait]. Any goroutine may use it. The zero value has succeeded.
type Future struct {
	outcomes *outcomes
	number   int64 // Of the work among its client's, from 1.
}

// Done reports whether Wait would return at once.
func (f Future) Done() bool {
	if f.ran() {
		return true
	}
	select {
	case <-f.outcomes.actor.Done():
		return true
	default:
		return false
	}
}

func (f Future) ran() bool { return f.outcomes == nil || f.outcomes.done.Load() >= f.number }

// Wait returns nil, or the work's error under [CodeWorkFailed], or why the work
// will never run, or the cause of ctx's end. It allocates nothing.
func (f Future) Wait(ctx context.Context) error {
	if f.outcomes == nil {
		return nil
	}
	if !f.ran() {
		f.outcomes.wait(ctx, f.number)
	}
	switch done := f.Done(); {
	case f.ran():
		return f.outcomes.of(f.number)
	case done:
		return failure(CodeClosed, "the GPU actor ended before the work ran").CausedBy(f.outcomes.actor.Err())
	default:
		return context.Cause(ctx)
	}
}

// outcomes is how a client's work has ended. As work runs in order, a count
// stands for all that succeeded.
type outcomes struct {
	actor actors.Actor
	done  atomic.Int64

	mutex     sync.Mutex
	failures  []failedWork // Oldest first.
	forgotten int64        // The newest failure that has left the list.
	first     error        // Since the last Flush.
	waiters   []waiter
	spare     []chan struct{} // Of earlier waiters. A collection would empty a pool.
}

type failedWork struct {
	number int64
	err    error
}

type waiter struct {
	number int64
	wake   chan struct{}
}

// settle ends the next piece of work.
func (o *outcomes) settle(err error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	number := o.done.Load() + 1
	if err != nil {
		if len(o.failures) == maxFailures {
			o.forgotten, o.failures = o.failures[0].number, o.failures[1:]
		}
		o.failures = append(o.failures, failedWork{number, err})
		o.first = cmp.Or(o.first, err)
	}
	o.done.Store(number)
	for _, w := range o.waiters {
		if w.number == number {
			w.wake <- struct{}{}
		}
	}
}

// note keeps a failure that has no future for the next Flush.
func (o *outcomes) note(err error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.first = cmp.Or(o.first, err)
}

// wait returns when the work has run, or the actor or ctx has ended.
func (o *outcomes) wait(ctx context.Context, number int64) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.done.Load() >= number {
		return
	}
	if len(o.spare) == 0 {
		o.spare = append(o.spare, make(chan struct{}, 1))
	}
	self := waiter{number, o.spare[len(o.spare)-1]}
	o.waiters, o.spare = append(o.waiters, self), o.spare[:len(o.spare)-1]
	o.mutex.Unlock()
	select {
	case <-self.wake:
	case <-o.actor.Done():
	case <-ctx.Done():
	}
	o.mutex.Lock()
	if len(self.wake) > 0 {
		<-self.wake
	}
	o.waiters, o.spare = slices.DeleteFunc(o.waiters, func(w waiter) bool { return w == self }), append(o.spare, self.wake)
}

// of returns the error of work that has run.
func (o *outcomes) of(number int64) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if number <= o.forgotten {
		return failure(CodeLimit, "the work's outcome is forgotten, as %d later pieces have failed", maxFailures)
	}
	i, failed := slices.BinarySearchFunc(o.failures, number, func(f failedWork, n int64) int { return cmp.Compare(f.number, n) })
	if !failed {
		return nil
	}
	return o.failures[i].err
}

func (o *outcomes) takeFirstFailure() (err error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	err, o.first = o.first, nil
	return err
}
