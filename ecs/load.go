package ecs

import (
	"context"
	"unsafe"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/layout"
)

// MaxLoads is the most loads that may be under way in one world, each on a
// goroutine of its own.
const MaxLoads = 1 << 12

// Loading marks an entity that waits for the result of a [Load]. Removing it
// makes that result stale.
type Loading[T any] struct{ ticket uint64 }

// LoadFailed marks an entity whose last [Load] of a T ended in an error.
type LoadFailed[T any] struct{ Reason string }

// Load runs work outside the tick, and gives the entity the result as a
// component. Like any input, the result arrives at the start of a tick. Until
// then the entity has a [Loading]; after an error or a panic, a [LoadFailed].
//
// A result is stale if the entity has been despawned, has lost its Loading or
// has begun another load of a T, or if the world has closed. A stale result goes
// to the finalizer of T, as does a value that the result replaces. The context
// of work ends when the world closes.
func Load[T any](w *World, e Entity, work func(context.Context) (T, error)) error {
	return w.change(func() error {
		c, err := w.componentFor(layout.Of[T]())
		if err != nil {
			return err
		}
		l := &w.loads
		if l.running == MaxLoads {
			return problem(CodeLimit, "$limit$ loads are already under way", MaxLoads)
		}
		marker := Loading[T]{l.tickets + 1}
		if err := Set(w, e, marker); err != nil {
			return err
		}
		Remove[LoadFailed[T]](w, e)
		l.start(&load[T]{entity: e, component: c, marker: marker, work: work, err: errExited})
		return nil
	})
}

type load[T any] struct {
	entity    Entity
	component *component
	marker    Loading[T]
	work      func(context.Context) (T, error)
	value     T
	err       error
}

// anyLoad is a load of any type.
type anyLoad interface {
	run(context.Context)
	land(*World) error
	release()
}

func (l *load[T]) run(ctx context.Context) {
	defer func() {
		if cause := recover(); cause != nil {
			l.err = diagnostics.Recovered(cause)
		}
	}()
	l.value, l.err = l.work(ctx)
}

func (l *load[T]) land(w *World) error {
	e := l.entity
	if marker, _ := Get[Loading[T]](w, e); marker != l.marker {
		l.release()
		return nil
	}
	Remove[Loading[T]](w, e)
	if l.err == nil {
		Remove[T](w, e)
		err := Set(w, e, l.value)
		if err == nil {
			return nil
		}
		l.release()
		l.err = err
	}
	w.report(diagnostics.Warn("ecs.load_failed", "loading $component$ for entity $entity$ failed",
		diagnostics.With("component", l.component.name), diagnostics.With("entity", e)).CausedBy(l.err).At(w.tick + 1))
	if !w.Alive(e) {
		return nil
	}
	return Set(w, e, LoadFailed[T]{l.err.Error()})
}

func (l *load[T]) release() {
	if l.err == nil && l.component.finalize != nil {
		l.component.finalize(l.entity, unsafe.Pointer(&l.value))
	}
}

// loads is the work that a world has under way outside its ticks.
type loads struct {
	tickets uint64
	running int // started and not landed
	ctx     context.Context
	cancel  context.CancelFunc
	// finished has room for every load, so none ever waits to hand in its result.
	finished chan anyLoad
}

func (ls *loads) start(l anyLoad) {
	if ls.finished == nil {
		ls.finished = make(chan anyLoad, MaxLoads)
		ls.ctx, ls.cancel = context.WithCancel(context.Background())
	}
	ls.tickets++
	ls.running++
	go func() {
		defer func() { ls.finished <- l }()
		l.run(ls.ctx)
	}()
}

// land takes in the results that are there as a tick starts.
func (ls *loads) land(w *World) error {
	for range len(ls.finished) {
		ls.running--
		if err := (<-ls.finished).land(w); err != nil {
			return err
		}
	}
	return nil
}

func (ls *loads) close(ctx context.Context) error {
	if ls.running > 0 {
		ls.cancel()
	}
	for ; ls.running > 0; ls.running-- {
		select {
		case l := <-ls.finished:
			l.release()
		case <-ctx.Done():
			return problem(CodeClosed, "$count$ loads have not ended", ls.running).CausedBy(context.Cause(ctx))
		}
	}
	return nil
}

// restored follows a restore to a state that had given out so many tickets.
func (ls *loads) restored(tickets uint64) { ls.tickets = tickets }
