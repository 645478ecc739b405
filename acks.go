package atoll

import (
	"slices"
	"sync"
	"sync/atomic"
)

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
