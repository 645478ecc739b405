package pipeline

import (
	"context"
	"reflect"
	"sync/atomic"
)

// Stage is a stage whose outputs have type T, and whose work is done by an F.
// It is a [Stream].
type Stage[T, F any] struct {
	out     *outlet[T]
	swapper swapper[F]
}

func (s *Stage[T, F]) wires() wires[T] { return s.out.wires() }

// Sink is a last stage, whose work is done by an F.
type Sink[F any] struct{ swapper swapper[F] }

// Swap replaces the stage's function while it runs. Each attempt at a message
// is made by the old one or the new one, and the stage's state stays.
//
// Swap returns when the old function no longer runs, so that what it uses can
// be closed. If ctx ends first, the swap still holds. The stage itself must
// not call Swap.
func (s *Stage[T, F]) Swap(ctx context.Context, replacement F) error {
	return s.swapper.swap(ctx, replacement)
}

// Swap replaces the sink's function, as [Stage.Swap] does.
func (s *Sink[F]) Swap(ctx context.Context, replacement F) error {
	return s.swapper.swap(ctx, replacement)
}

type swapper[F any] struct {
	stage   *stage
	install func(F) error
}

func (s swapper[F]) swap(ctx context.Context, replacement F) error {
	if err := s.install(replacement); err != nil {
		return err
	}
	s.stage.pipeline.mu.Lock()
	workers := s.stage.workers
	s.stage.pipeline.mu.Unlock()
	for _, w := range workers {
		if !w.awaitTurn(ctx, s.stage.pipeline.done) {
			return s.stage.problem(CodeStuck, "still runs its old function").CausedBy(context.Cause(ctx))
		}
	}
	return nil
}

// swappable makes f the stage's first function, and keeps the latest in current.
func swappable[F any](s *stage, current *atomic.Pointer[F], f F) swapper[F] {
	install := func(f F) error {
		if reflect.ValueOf(f).IsNil() {
			return s.problem(CodeMisuse, "needs a function")
		}
		current.Store(&f)
		return nil
	}
	s.pipeline.note(install(f))
	return swapper[F]{s, install}
}
