package atoll

import (
	"context"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/ecs"
)

// patience is how long a system or a View may wait for an engine. Go cannot
// tell cheaply whether the one it waits for is its own, which would be for
// ever, or a neighbour, whose tick soon ends.
const patience = time.Second

// A turn is a lock whose waiters can give up, and are served in order, neither
// of which a mutex offers. With nobody waiting it costs one atomic each way.
type turn struct {
	claims  atomic.Int32  // the holder and the waiters
	granted chan struct{} // holds one token; a waiter that receives it has the turn
}

// claim takes a free turn. If it returns false, the caller is a waiter, and
// must receive from granted or withdraw.
func (t *turn) claim() bool { return t.claims.Add(1) == 1 }

func (t *turn) release() {
	if t.claims.Add(-1) > 0 {
		t.granted <- struct{}{}
	}
}

func (t *turn) withdraw() {
	for {
		switch claims := t.claims.Load(); {
		case claims == 1: // The turn is already on its way, and to nobody else.
			<-t.granted
			t.release()
			return
		case t.claims.CompareAndSwap(claims, claims-1):
			return
		}
	}
}

// acquire takes the turn at a world that is open and has not halted.
func (e *Engine) acquire(ctx context.Context) error {
	if err := e.acquireHalted(ctx); err != nil {
		return err
	}
	err := e.halted()
	if err != nil {
		e.turn.release()
	}
	return err
}

// acquireHalted takes the turn at a world that is open, even if it has halted.
func (e *Engine) acquireHalted(ctx context.Context) error {
	if err := e.admit(ctx); err != nil {
		return err
	}
	if !e.turn.claim() {
		if err := e.awaitTurn(ctx); err != nil {
			e.turn.withdraw()
			return err
		}
	}
	err := e.admit(ctx)
	if err != nil {
		e.turn.release()
	}
	return err
}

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

	for suspected := false; ; {
		select {
		case <-e.turn.granted:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-e.closing.Done():
			return e.errClosed()
		case <-timer.C:
			if e.holdsUp(&suspected) {
				return e.errNested()
			}
			timer.Reset(patience)
		}
	}
}

// holdsUp reports whether this goroutine, which has long waited for the engine,
// is what the engine waits for. A system actor that waits cannot take its part
// in the tick; a second look tells that from a tick that is just passing by.
func (e *Engine) holdsUp(suspected *bool) bool {
	before := *suspected
	*suspected = inActor() && e.waitsForActor()
	return nested() || before && *suspected
}

// lend exists to be a frame on the stack that nested can find.
func lend(w *ecs.World, read func(*ecs.World) error) error { return read(w) }

// waitsForActor reports whether the tick is with a system actor: the link by
// which [ecs.OnActor] calls one has the name of its system.
func (e *Engine) waitsForActor() bool {
	running := e.world.Monitor().Running()
	for _, actor := range e.system.Actors() {
		for _, link := range actor.Links {
			if link.Depth > 0 && slices.Contains(running, link.Name) {
				return true
			}
		}
	}
	return false
}

// nested reports whether this goroutine is inside a system or a View, of any
// engine.
func nested() bool {
	return calledBy(reflect.TypeFor[ecs.World]().PkgPath()+".") || calledBy(reflect.TypeFor[Engine]().PkgPath()+".lend")
}

// inActor reports whether this goroutine is that of an actor, in any system.
func inActor() bool { return calledBy(reflect.TypeFor[actors.System]().PkgPath() + ".") }

// calledBy looks for a caller whose name has the prefix. It walks the stack, so
// it is only for a wait that is already long.
func calledBy(prefix string) bool {
	var callers [256]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers[:])])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if strings.HasPrefix(frame.Function, prefix) {
			return true
		}
	}
	return false
}
