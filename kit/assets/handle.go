package assets

import (
	"context"
	"sync/atomic"

	"github.com/atoll/atoll/diagnostics"
)

// Handle is one user's claim on an asset. Close it when done.
//
// A handle holds on to the value that it last gave, so a reload never releases
// a value in the middle of a frame. Where a [Loader.Close] makes a value
// unusable, each goroutine therefore needs a handle of its own.
type Handle[T any] struct {
	kind     *Kind[T]
	asset    *asset
	held     atomic.Pointer[version]
	released bool // under the library's lock
}

// Value returns the newest value that has loaded, or else the placeholder. It
// is valid until the handle is next read or is closed, or the library closes.
// Unless the value has just changed, Value takes no lock.
func (h *Handle[T]) Value() T {
	value, _ := h.Versioned()
	return value
}

// Versioned is Value with a number that is 0 for the placeholder, and higher
// after each load. Compare it to know when to upload a value again.
func (h *Handle[T]) Versioned() (value T, number uint64) {
	v := h.held.Load()
	if v != h.asset.current.Load() {
		v = h.catchUp()
	}
	if v == nil {
		return h.kind.placeholder, 0
	}
	return *v.value.(*T), v.number
}

func (h *Handle[T]) catchUp() *version {
	l := h.kind.untyped.library
	l.mu.Lock()
	defer l.unlock()
	if h.released {
		return nil
	}
	v := h.asset.current.Load()
	if v != nil {
		v.holders++
	}
	l.letGo(h.held.Swap(v))
	return v
}

// Path returns the asset's path in the library's file system.
func (h *Handle[T]) Path() string { return h.asset.path }

// Err returns why the latest load to end has failed, or nil. After a reload
// that fails, Value goes on giving the last good value.
func (h *Handle[T]) Err() error {
	l := h.kind.untyped.library
	l.mu.Lock()
	defer l.mu.Unlock()
	if h.released {
		return h.asset.failure(diagnostics.Error(CodeClosed, "the handle is closed"))
	}
	return h.asset.err
}

// Wait waits for the load or reload under way, if any, and returns Value and Err.
func (h *Handle[T]) Wait(ctx context.Context) (T, error) {
	l := h.kind.untyped.library
	l.mu.Lock()
	job := h.asset.job
	l.mu.Unlock()
	if job != nil {
		select {
		case <-job.done:
		case <-ctx.Done():
			return h.Value(), h.asset.failure(context.Cause(ctx))
		}
	}
	return h.Value(), h.Err()
}

// Close ends the claim; the handle gives the placeholder from then on. If it
// was the last one, a load under way is cancelled, and the value is released
// or cached. Closing again does nothing.
func (h *Handle[T]) Close() {
	l := h.kind.untyped.library
	l.mu.Lock()
	defer l.unlock()
	if !h.released {
		h.released = true
		l.letGo(h.held.Swap(nil))
		l.release(h.asset)
	}
}
