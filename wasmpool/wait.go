package wasmpool

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/wasmpool/internal/fuel"
)

// The results of memory.atomic.wait.
const (
	waitWoken = iota
	waitNotEqual
	waitTimedOut
)

// Word returns the 32 bits at an address, for atomic use by host and guests.
func (s *SharedMemory) Word(address uint32) (*atomic.Uint32, error) {
	bytes, err := s.memory.aligned(address, 4, 4)
	if err != nil {
		return nil, err
	}
	return &castBytes[atomic.Uint32](bytes, 1)[0], nil
}

// Wait blocks until a Notify on the address, by host or guest, or until ctx
// ends. It returns at once unless the word there is as expected. It is the
// host's memory.atomic.wait32.
func (s *SharedMemory) Wait(ctx context.Context, address, expected uint32) error {
	word, err := s.Word(address)
	if err != nil {
		return err
	}
	woken := s.waiters.add(address, func() bool { return word.Load() == expected })
	if woken == nil {
		return nil
	}
	select {
	case <-woken:
		waitChannels.Put(woken)
	case <-ctx.Done():
		if s.waiters.remove(address, woken) {
			return diagnostics.Error(CodeCanceled, "gave up waiting at address $address$",
				diagnostics.With("address", address)).CausedBy(context.Cause(ctx))
		}
	}
	return nil
}

// Notify wakes up to count of those who wait at an address, the earliest first,
// and returns how many it woke. It is the host's memory.atomic.notify.
func (s *SharedMemory) Notify(address, count uint32) uint32 { return s.waiters.wake(address, count) }

// Wait is memory.atomic.wait for the guest.
func (c *callState) Wait(address, size uint32, expected uint64, timeout time.Duration) uint32 {
	s := c.instance.shared
	if s == nil {
		panic(fuel.ErrNotShared)
	}
	c.instance.Spend(importPrice)
	bytes := s.memory.bytes[address:]
	woken := s.waiters.add(address, func() bool {
		if size == 8 {
			return castBytes[atomic.Uint64](bytes, 1)[0].Load() == expected
		}
		return castBytes[atomic.Uint32](bytes, 1)[0].Load() == uint32(expected)
	})
	if woken == nil {
		return waitNotEqual
	}
	c.sleep(woken, timeout)
	if !s.waiters.remove(address, woken) {
		return waitWoken
	}
	c.Yield()
	return waitTimedOut
}

// Notify is memory.atomic.notify for the guest.
func (c *callState) Notify(address, count uint32) uint32 {
	if s := c.instance.shared; s != nil {
		return s.Notify(address, count)
	}
	return 0
}

// waitList holds those who wait in one memory, the earliest first. They are as
// few as its threads, so a list serves, and a guest cannot make it grow.
type waitList struct {
	mu      sync.Mutex
	waiters []waiter
}

type waiter struct {
	address uint32
	woken   chan struct{}
}

var waitChannels = sync.Pool{New: func() any { return make(chan struct{}, 1) }}

// add returns the channel of a new waiter, or nil if it need not wait. A waker
// changes the word and then takes the lock, so no wake falls between the two.
func (l *waitList) add(address uint32, mustWait func() bool) chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !mustWait() {
		return nil
	}
	woken := waitChannels.Get().(chan struct{})
	l.waiters = append(l.waiters, waiter{address, woken})
	return woken
}

// remove ends a wait, and reports whether the waiter had not been woken.
func (l *waitList) remove(address uint32, woken chan struct{}) (waiting bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	at := slices.Index(l.waiters, waiter{address, woken})
	if at >= 0 {
		l.waiters = slices.Delete(l.waiters, at, at+1)
	}
	select {
	case <-woken:
	default:
	}
	waitChannels.Put(woken)
	return at >= 0
}

func (l *waitList) wake(address, count uint32) (woken uint32) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiters = slices.DeleteFunc(l.waiters, func(w waiter) bool {
		if w.address != address || woken == count {
			return false
		}
		w.woken <- struct{}{}
		woken++
		return true
	})
	return woken
}
