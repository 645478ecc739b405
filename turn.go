package atoll

import (
	"context"
	"reflect"
	"runtime"
	"strings"
	"time"

	"github.com/atoll/atoll/ecs"
)

// patience is how long a system or a View may wait for an engine. Go cannot
// tell cheaply whether the one it waits for is its own, which would be for
// ever, or a neighbour, whose tick soon ends.
const patience = time.Second

// acquire takes the turn at a world that is open and has not halted.
//
// The turn is a channel and not a mutex because its waiters can be cancelled,
// and are served strictly in order.
func (e *Engine) acquire(ctx context.Context) error {
	if err := e.admit(ctx); err != nil {
		return err
	}
	select {
	case e.turn <- struct{}{}:
	default:
		if err := e.awaitTurn(ctx); err != nil {
			return err
		}
	}
	err := e.admit(ctx)
	if err == nil {
		err = e.world.Err()
	}
	if err != nil {
		e.release()
	}
	return err
}

func (e *Engine) release() { <-e.turn }

func (e *Engine) admit(ctx context.Context) error {
	if e.closing.Err() != nil {
		return e.errClosed()
	}
	return ctx.Err()
}

func (e *Engine) awaitTurn(ctx context.Context) error {
	timer, ok := e.timers.Get().(*time.Timer)
	if ok {
		timer.Reset(patience)
	} else {
		timer = time.NewTimer(patience)
	}
	defer e.timers.Put(timer)
	defer timer.Stop()

	for {
		select {
		case e.turn <- struct{}{}:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-e.closing.Done():
			return e.errClosed()
		case <-timer.C:
			if nested() {
				return e.errNested()
			}
		}
	}
}

// lend exists to be a frame on the stack that nested can find.
func lend(w *ecs.World, read func(*ecs.World) error) error { return read(w) }

// nested reports whether this goroutine is inside a system or a View, of any
// engine. It walks the stack, so it is only for a wait that is already long.
func nested() bool {
	inSystem := reflect.TypeFor[ecs.World]().PkgPath() + "."
	inView := reflect.TypeFor[Engine]().PkgPath() + ".lend"

	var callers [256]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers[:])])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if frame.Function == inView || strings.HasPrefix(frame.Function, inSystem) {
			return true
		}
	}
	return false
}
