package wasmpool

import (
	"context"
	"sync/atomic"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
)

// A worker is an actor with an instance. Whoever takes it from the pool's idle
// list either works in its place or offers it a job.
type worker struct {
	pool    *Pool
	actor   *actors.Ref[*worker]
	link    *actors.Link[struct{}]
	offered atomic.Pointer[job]
	guest   *guest // nil until a job needs one; set under the pool's mutex

	spans, instances atomic.Uint64

	_ [64]byte // keeps the next worker off this one's cache lines
}

func (w *worker) offer(ctx context.Context, j *job) {
	j.helping.Add(1)
	w.offered.Store(j)
	// A full link holds a call already, and an actor that has ended leaves the
	// job to the others.
	_ = w.link.Send(ctx, struct{}{})
}

// retract takes back an offer that the actor has not yet seen.
func (w *worker) retract(j *job) {
	if w.offered.CompareAndSwap(j, nil) {
		j.helping.Done()
	}
}

func (w *worker) wake(*actors.Context, struct{}) {
	if j := w.offered.Swap(nil); j != nil {
		defer j.helping.Done()
		w.work(j)
	}
}

// work takes spans until none is left, or one fails.
func (w *worker) work(j *job) {
	n, ok := j.take()
	if !ok {
		return
	}
	var err error
	defer func() {
		if value := recover(); value != nil { // A caller's columns do not match the ports.
			err = diagnostics.Recovered(value)
		}
		if err != nil {
			j.fail(n, err)
			w.dismiss()
		}
	}()
	if err = w.prepare(j); err != nil {
		return
	}
	for ; ok; n, ok = j.take() {
		if n == j.freshAt {
			w.dismiss()
			if err = w.prepare(j); err != nil {
				return
			}
		}
		w.spans.Add(1)
		if err = w.guest.runSpan(j, n); err != nil {
			return
		}
	}
}

// prepare gives the worker an instance of the job's version, ready for its spans.
func (w *worker) prepare(j *job) error {
	if w.guest == nil || w.guest.version.module.program != j.version.module.program {
		w.dismiss()
		g, err := newGuest(j.ctx, j.version)
		if err != nil {
			return err
		}
		w.instances.Add(1)
		if open := w.set(g); !open {
			return closedError("pool")
		}
	}
	return w.guest.prepare(j)
}

func (w *worker) dismiss() {
	if w.guest != nil {
		w.guest.discard()
		w.set(nil)
	}
}

// set reports whether the pool is open, and so will close the guest in the end.
func (w *worker) set(g *guest) bool {
	w.pool.mu.Lock()
	defer w.pool.mu.Unlock()
	w.guest = g
	return !w.pool.closed
}
