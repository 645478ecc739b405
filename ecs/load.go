package ecs

import (
	"context"
	"unsafe"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/layout"
)

// maxLoads is the most loads that may be under way in one world, each on a
// goroutine of its own.
const maxLoads = 1 << 12

// Loading marks an entity that waits for the result of a [LoadAsync]. Removing it
// makes that result stale.
type Loading[T any] struct{ ticket uint64 }

// LoadFailed marks an entity whose last [LoadAsync] of a T ended in an error.
type LoadFailed[T any] struct{ Reason string }

// LoadAsync runs work outside the tick, and gives the entity the result as a
// component. Like any input, the result arrives at the start of a tick. Until
// then the entity has a [Loading]; after an error or a panic, a [LoadFailed].
//
// A result is stale if the entity has been despawned, has lost its Loading or
// has begun another load of a T, or if the world has closed. A stale result goes
// to the finalizer of T, as does a value that the result replaces. The context
// of work ends when the world closes.
//
// A replay takes the result from the log, and does not run work. After a restore
// or a replay, an entity that is still Loading gets the result of its work if
// this world has been given that work, and a LoadFailed otherwise.
func LoadAsync[T any](w *World, e Entity, work func(context.Context) (T, error)) error {
	if w.spread != nil {
		return errSpreadLoad
	}
	return w.change(func() error {
		c, err := w.componentFor(layout.Of[T]())
		if err != nil {
			return err
		}
		ls := &w.loads
		// Work that a restore has dropped counts until it heeds its context.
		if len(ls.open) >= maxLoads || ls.running >= 2*maxLoads {
			return problem(CodeLimit, "$limit$ loads are already under way", maxLoads)
		}
		marker := Loading[T]{ls.tickets + 1}
		if err := Set(w, e, marker); err != nil {
			return err
		}
		Remove[LoadFailed[T]](w, e)
		ls.tickets++
		ls.begin(&load[T]{loadState{entity: e, ticket: marker.ticket, component: c, err: errExited}, work, *new(T)}, w.inputs.given)
		return nil
	})
}

// loadState is the part of a load that is the same for every type.
type loadState struct {
	entity    Entity
	ticket    uint64
	component *component
	cancel    context.CancelFunc // nil until the work has started
	err       error
}

func (l *loadState) state() *loadState { return l }

type load[T any] struct {
	loadState
	work  func(context.Context) (T, error)
	value T
}

// anyLoad is a load of any type.
type anyLoad interface {
	state() *loadState
	marker() *layout.Type
	result() layout.Column
	run(context.Context)
	// awaited reports whether the entity still waits for this load.
	awaited(*World) bool
	land(*World) error
	release()
}

// loadMarker is a Loading of any type. It stands for loads whose work is unknown.
type loadMarker interface {
	// standIn returns the load that an entity waits for. Its ticket is 0 if
	// there is none.
	standIn(*World, Entity) (anyLoad, error)
	filter() Filter
}

func (Loading[T]) filter() Filter { return With[Loading[T]]{} }

func (Loading[T]) standIn(w *World, e Entity) (anyLoad, error) {
	c, err := w.componentFor(layout.Of[T]())
	if err != nil {
		return nil, err
	}
	marker, _ := Get[Loading[T]](w, e)
	return &load[T]{loadState: loadState{entity: e, ticket: marker.ticket, component: c}, value: *(*T)(c.newDefault())}, nil
}

func (*load[T]) marker() *layout.Type { return layout.Of[Loading[T]]() }

func (l *load[T]) result() layout.Column {
	return layout.ColumnAt(l.component.typ, unsafe.Pointer(&l.value), 1)
}

func (l *load[T]) run(ctx context.Context) {
	defer func() {
		if cause := recover(); cause != nil {
			l.err = diagnostics.Recovered(cause)
		}
	}()
	l.value, l.err = l.work(ctx)
}

func (l *load[T]) awaited(w *World) bool {
	marker, ok := Get[Loading[T]](w, l.entity)
	return ok && marker.ticket == l.ticket
}

func (l *load[T]) land(w *World) error {
	e := l.entity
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
	w.report(diagnostics.Warn(CodeLoadFailed, "loading $component$ for entity $entity$ failed",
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
