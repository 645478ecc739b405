package ecs

import "errors"

// World.busy counts the loops over the world that are under way, and has
// these flags above the count.
const (
	lent   = 1 << 29 // a device may hold columns: see residency.go
	sealed = 1 << 30 // systems are running in parallel
	closed = 1 << 31
)

// readable panics in a parallel system, where an undeclared access would be a
// data race that no error return could make safe to ignore.
func (w *World) readable() {
	if w.busy&sealed != 0 {
		panic(errSealed)
	}
}

var (
	errSealed = problem(CodeMisuse,
		"the World was used while systems run in parallel; declare a Lookup or a command, or use a Serial system")
	errClosed = problem(CodeClosed, "the world is closed")
)

// writable returns an error if the world must not change.
func (w *World) writable() error {
	w.readable()
	if w.busy&closed != 0 {
		return errClosed
	}
	return nil
}

// idle returns an error unless the caller is outside all ticks, loops and finalizers.
func (w *World) idle(call string) error {
	if w.ticking || w.settling || w.busy&^(closed|lent) != 0 {
		return problem(CodeMisuse, "$call$ was called from within a tick, a finalizer or a loop over the world", call)
	}
	return w.writable()
}

func (w *World) beginLoop() {
	w.readable()
	w.busy++
}

func (w *World) endLoop() {
	if w.busy--; w.busy == 0 && len(w.deferred) > 0 {
		w.catchUp()
	}
}

// change makes a change now or, within a loop, when the outermost loop ends.
// Rows therefore never move under a loop.
func (w *World) change(apply func() error) error {
	if err := w.writable(); err != nil {
		return err
	}
	if w.mustWait() {
		w.deferred = append(w.deferred, apply)
		return nil
	}
	return apply()
}

// mustWait readies the world for a change, and reports whether that cannot be
// made at once.
func (w *World) mustWait() bool {
	w.reclaim()
	return w.busy != 0
}

func (w *World) catchUp() {
	// A finalizer may loop and defer in turn, so the list is detached first.
	deferred := w.deferred
	w.deferred = nil
	for _, apply := range deferred {
		if err := apply(); errors.Is(err, CodeLimit) {
			w.halt(problem(CodeHalted, "a change made during a loop failed").CausedBy(err))
		}
	}
}
