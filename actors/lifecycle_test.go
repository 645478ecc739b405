package actors_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/atoll/atoll/actors"
)

func TestNoHandlerRunsBeforeStartHasFinished(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		p := new(probe)
		p.start = func(*actors.Context) error {
			time.Sleep(time.Minute)
			p.add(-1)
			return nil
		}
		ref := p.spawn(system, "slow")
		check(t, notes(ref, actors.LinkConfig{}).Send(t.Context(), 1))
		check(t, actors.Tell(ref, (*probe).Note, 1))
		want(t, "state", ref.Stats().State, actors.Starting)
		soon, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		wantError(t, ref.Ready(soon), context.DeadlineExceeded)

		check(t, ref.Close(t.Context()))
		check(t, ref.Ready(t.Context()))
		wantList(t, p.all(), -1, 1, 1)
	})
}

// watchBothWays watches an actor from one of ours and from a plain Proto.Actor
// one, and counts how often each is told.
func watchBothWays(t *testing.T, system *actors.System, ref actors.Actor) (ours, theirs *atomic.Int32) {
	t.Helper()
	ours, theirs = new(atomic.Int32), new(atomic.Int32)
	do(t, new(probe).spawn(system, "watcher"), func(c *actors.Context) {
		must(c.Watch(ref, func(*actors.Context, error) { ours.Add(1) }))
	})
	system.Proto().Root.Spawn(actor.PropsFromFunc(func(c actor.Context) {
		switch c.Message().(type) {
		case *actor.Started:
			c.Watch(ref.PID())
		case *actor.Terminated:
			theirs.Add(1)
		}
	}))
	synctest.Wait()
	return ours, theirs
}

func TestFailureInAnyHookEndsTheActor(t *testing.T) {
	// The actor is created, started, fails, restarts and is stopped.
	hooks := []string{"create", "Start", "Stop before restart", "create again", "Start again", "last Stop"}
	for failing, hook := range hooks {
		for how, fail := range failures {
			t.Run(hook+"/"+how, func(t *testing.T) {
				inBubble(t, func(t *testing.T, system *actors.System) {
					calls := 0
					enter := func() {
						time.Sleep(time.Second)
						if calls++; calls == failing+1 {
							fail()
						}
					}
					p := failsOn(0)
					p.start = func(*actors.Context) error { enter(); return nil }
					p.stop = func(*actors.Context) { enter() }
					ref := must(actors.Spawn(system, "fragile", func() *probe { enter(); return p }))
					must(notes(ref, actors.LinkConfig{}).SendBatch(t.Context(), upTo(2)))
					ours, theirs := watchBothWays(t, system, ref)

					check(t, ref.Close(t.Context()))
					time.Sleep(time.Hour)
					wantError(t, ref.Err(), actors.CodePanic)
					want(t, "hooks called", calls, failing+1)
					want(t, "our watcher was told", ours.Load(), 1)
					want(t, "Proto.Actor's watcher was told", theirs.Load(), 1)
					want(t, "the last message is handled or reported", len(p.all())+len(reported(system, actors.CodeUndelivered)), 1)
				})
			})
		}
	}
}

func TestWatchingAnActorThatHasEnded(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		ref := new(probe).spawn(system, "gone")
		check(t, ref.Close(t.Context()))
		ours, theirs := watchBothWays(t, system, ref)
		want(t, "our watcher was told", ours.Load(), 1)
		want(t, "Proto.Actor's watcher was told", theirs.Load(), 1)
		time.Sleep(time.Second) // Proto.Actor's dead letter throttle ends.
	})
}

func TestUnwatch(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		early, late := new(probe).spawn(system, "early"), new(probe).spawn(system, "late")
		check(t, early.Close(t.Context()))
		do(t, new(probe).spawn(system, "watcher"), func(c *actors.Context) {
			for _, ref := range []actors.Actor{early, late} {
				must(c.Watch(ref, func(*actors.Context, error) { t.Error("told of", ref.Name()) }))()
			}
		})
		synctest.Wait()
		check(t, late.Close(t.Context()))
		synctest.Wait()
	})
}

func TestStopFreesABlockedSender(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		p, gate := gated()
		ref := p.spawn(system, "slow")
		link := notes(ref, actors.LinkConfig{Capacity: 2})
		go func() {
			defer close(gate)
			n, err := link.SendBatch(t.Context(), upTo(5))
			want(t, "sent", n, 2)
			want(t, "state", ref.Stats().State, actors.Stopping)
			wantError(t, err, actors.CodeStopped)
		}()
		synctest.Wait()

		check(t, ref.Close(t.Context()))
		wantList(t, p.all(), 0, 1)
		check(t, ref.Err())
		wantError(t, link.Send(t.Context(), 0), actors.CodeStopped)
		wantError(t, actors.Tell(ref, (*probe).Note, 0), actors.CodeStopped)
	})
}

func TestStopAtItsDeadlineFreesABlockedHandler(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		p, _ := gated()
		ref := p.spawn(system, "blocked")
		check(t, actors.Tell(ref, (*probe).Note, 1))
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		err := ref.Close(ctx)
		wantError(t, err, actors.CodeAborted, context.DeadlineExceeded)
		<-ref.Done()
		want(t, "reason", ref.Err(), err)
		check(t, ref.Close(ctx))
	})
}

func TestActorStopsItself(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		p := &probe{before: func(c *actors.Context, _ int) { c.Close() }}
		ref := p.spawn(system, "brief")
		must(notes(ref, actors.LinkConfig{}).SendBatch(t.Context(), upTo(3)))
		<-ref.Done()
		wantList(t, p.all(), 0, 1, 2)
	})
}

func TestCloseDrainsInReverseSpawnOrder(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		sink := new(probe)
		next := notes(sink.spawn(system, "sink"), actors.LinkConfig{Capacity: 4})
		for stage := 1; stage <= 3; stage++ {
			out := next
			next = notes((&probe{
				before: func(c *actors.Context, n int) { time.Sleep(time.Second); check(t, out.Send(c, n)) },
				stop:   func(c *actors.Context) { check(t, out.Send(c, -stage)) },
			}).spawn(system, "stage"), actors.LinkConfig{Capacity: 4})
		}
		must(next.SendBatch(t.Context(), upTo(4)))

		check(t, system.Close(t.Context()))
		wantList(t, sink.all(), 0, 1, 2, 3, -3, -2, -1)
		want(t, "actors left", len(system.Actors()), 0)
		want(t, "Proto.Actor stopped", system.Proto().IsStopped(), true)
		check(t, system.Close(t.Context()))
		_, err := actors.Spawn(system, "late", func() int { return 0 })
		wantError(t, err, actors.CodeClosed)
	})
}

func TestCloseEndsAtTheDeadlineAndNamesTheStuckActor(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		bystander := new(probe).spawn(system, "bystander")
		gate := make(chan struct{})
		p := &probe{before: func(*actors.Context, int) { <-gate }}
		link := notes(p.spawn(system, "stuck"), actors.LinkConfig{})
		must(link.SendBatch(t.Context(), upTo(5)))

		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		began := time.Now()
		err := system.Close(ctx)
		want(t, "wait", time.Since(began), time.Minute)
		wantError(t, err, actors.CodeAborted, context.DeadlineExceeded)
		want(t, "names the actor", strings.Contains(err.Error(), `"stuck"`), true)
		<-bystander.Done()

		close(gate)
		synctest.Wait()
		wantList(t, p.all(), 0)
		want(t, "lost", link.Stats().Lost, 4)
		want(t, "actors left", len(system.Actors()), 0)
	})
}

func TestCloseNamesAStuckActorBehindABlockedOne(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		sink, _ := gated()
		out := notes(sink.spawn(system, "stuck sink"), actors.LinkConfig{Capacity: 1})
		source := &probe{before: func(c *actors.Context, n int) { _ = out.Send(c, n) }}
		must(notes(source.spawn(system, "source"), actors.LinkConfig{}).SendBatch(t.Context(), upTo(5)))

		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		want(t, "error", system.Close(ctx).Error(), `the system did not close in time, with work left in ["stuck sink"]: `+
			`actor "source" did not stop in time: context deadline exceeded`)
	})
}
