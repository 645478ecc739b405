package ecs

import (
	"context"

	"github.com/atoll/atoll/actors"
)

// OnActor returns a system that runs on an actor of yours. The tick waits while
// update is called there for each span, in order, as for [Each]; or once, as
// for [Once], if Q has no column or filter. So update may use the actor's state
// freely, and the actor's other messages are handled between ticks.
//
// If A has the method BeginTick(*Tick) or EndTick(*Tick), that is called before
// the first span or after the last. A panic, or an actor that has ended, fails
// the tick.
//
// What the actor has learnt from its messages is not part of the world. To keep
// a run repeatable, let it change the world only by inputs.
func OnActor[A, Q any](name string, actor *actors.Ref[A], update func(A, *Tick, *Q), options ...Option) System {
	return System{name, func(w *World) *system {
		turn := &actorTurn[A]{done: make(chan error, 1)}
		s := newSystem(name, eachSpan, options, update == nil, func(t *Tick, q *Q) { update(turn.actor, t, q) }).build(w)
		if !s.selects() {
			s.mode = once
		}
		if actor == nil {
			s.failf("its actor is nil")
		}
		turn.system, s.onActor = s, true
		var link *actors.Link[struct{}]
		s.delegate = func(ctx context.Context) (err error) {
			if link == nil {
				if link, err = actors.Connect(actor, turn.take, actors.LinkConfig{Name: name, Capacity: 2}); err != nil {
					return err
				}
				w.schedule.links = append(w.schedule.links, link.Close)
			}
			if err := link.Send(ctx, struct{}{}); err != nil {
				return err
			}
			return turn.await(ctx, actor)
		}
		return s
	}}
}

// actorTurn is a system actor's part in a tick.
type actorTurn[A any] struct {
	system *system
	actor  A
	done   chan error
}

func (t *actorTurn[A]) take(actor A, _ *actors.Context, _ struct{}) {
	w, err := t.system.world, errExited
	defer func() {
		if cause := recover(); cause != nil {
			err = recovered(cause)
		}
		t.done <- err
	}()
	t.actor = actor
	r := t.system.runner(0)
	r.tick.slots = nil
	if hook, ok := any(actor).(interface{ BeginTick(*Tick) }); ok {
		hook.BeginTick(&r.tick)
	}
	for _, home := range w.ranges {
		if t.system.mode == eachSpan || home.index == 0 {
			r.run(home)
		}
	}
	r.tick.slots = nil
	if hook, ok := any(actor).(interface{ EndTick(*Tick) }); ok {
		hook.EndTick(&r.tick)
	}
	err = nil
}

func (t *actorTurn[A]) await(ctx context.Context, actor *actors.Ref[A]) error {
	select {
	case err := <-t.done:
		return err
	case <-actor.Done():
		if len(t.done) > 0 {
			return <-t.done
		}
		return problem(CodeHalted, `its actor "$actor$" has ended`, actor.Name()).CausedBy(actor.Err())
	case <-ctx.Done():
		t.system.world.crew.straggler = func(ctx context.Context) bool {
			select {
			case <-t.done: //nolint:errcheck // The tick has failed already.
			case <-actor.Done():
			case <-ctx.Done():
				return false
			}
			return true
		}
		return problem(CodeHalted, `its actor "$actor$" did not answer`, actor.Name()).CausedBy(context.Cause(ctx))
	}
}
