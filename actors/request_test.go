package actors_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
)

func TestAsk(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		ref := failsOn(13).spawn(system, "oracle")
		want(t, "answer", must(actors.Ask(t.Context(), ref, (*probe).Double, 21)), 42)

		_, err := actors.Ask(t.Context(), ref, (*probe).Double, 13)
		wantError(t, err, actors.CodePanic)

		unknown := errors.New("unknown")
		_, err = actors.Ask(t.Context(), ref, func(*probe, *actors.Context, int) (int, error) { return 0, unknown }, 0)
		want(t, "error", err, unknown)

		check(t, ref.Close(t.Context()))
		_, err = actors.Ask(t.Context(), ref, (*probe).Double, 1)
		wantError(t, err, actors.CodeStopped)
	})
}

func TestAskEndsAtItsDeadlineAndIsNotRunLater(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		p, gate := gated()
		ref := p.spawn(system, "slow")
		check(t, actors.Tell(ref, (*probe).Note, 1))
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := actors.Ask(ctx, ref, (*probe).Double, 2)
		wantError(t, err, actors.CodeNoReply, context.DeadlineExceeded)

		close(gate)
		synctest.Wait()
		wantList(t, p.all(), 1)
	})
}

func TestAskFailsWhenTheActorEnds(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		ref := new(probe).spawn(system, "doomed", actors.Supervise(actors.Supervision{OnPanic: actors.End}))
		do(t, ref, func(*actors.Context) { time.Sleep(time.Second); panic("fail") })
		_, err := actors.Ask(t.Context(), ref, (*probe).Double, 1)
		wantError(t, err, actors.CodeStopped, actors.CodePanic)
	})
}

func TestReplyGetsThroughFullQueues(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		system := newSystem(t, actors.Config{LinkCapacity: 4, ControlCapacity: 4})
		oracle := (&probe{before: func(*actors.Context, int) { time.Sleep(time.Second) }}).spawn(system, "oracle")
		p := new(probe)
		asker := p.spawn(system, "asker")
		do(t, asker, func(c *actors.Context) {
			check(t, actors.Request(c, oracle, (*probe).Double, 100, time.Minute, func(_ *actors.Context, n int, err error) {
				check(t, err)
				p.add(n)
			}))
			p.add(must(actors.Ask(c, oracle, (*probe).Double, 50)))
		})
		synctest.Wait()
		must(notes(asker, actors.LinkConfig{}).SendBatch(t.Context(), []int{2, 2, 2, 2}))
		for range 4 {
			check(t, actors.Tell(asker, (*probe).Note, 1))
		}
		wantError(t, actors.Tell(asker, (*probe).Note, -1), actors.CodeDeadLetter)
		want(t, "dead letters", len(reported(system, actors.CodeDeadLetter)), 1)

		time.Sleep(time.Hour)
		wantList(t, p.all(), 100, 1, 1, 1, 1, 200, 2, 2, 2, 2)
	})
}

func TestRequestIsAnsweredOnceEvenWhileStopping(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		oracle := (&probe{before: func(*actors.Context, int) { time.Sleep(time.Minute) }}).spawn(system, "oracle")
		asker := new(probe).spawn(system, "asker")
		var replies journal[error]
		do(t, asker, func(c *actors.Context) {
			for _, timeout := range []time.Duration{time.Second, time.Hour} {
				check(t, actors.Request(c, oracle, (*probe).Double, 1, timeout, func(_ *actors.Context, _ int, err error) {
					replies.add(err)
				}))
			}
		})
		check(t, asker.Close(t.Context()))
		want(t, "replies", len(replies.all()), 2)
		wantError(t, replies.all()[0], actors.CodeNoReply, context.DeadlineExceeded)
		check(t, replies.all()[1])
	})
}

func TestTraceRunsFromRootCauseToEffectAcrossActors(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		disk := failsOn(1).spawn(system, "disk")
		store := new(probe).spawn(system, "store")
		save := func(_ *probe, c *actors.Context, n int) (int, error) {
			_, err := actors.Ask(c, disk, (*probe).Double, n)
			return 0, diagnostics.Error("store.save", "cannot save").CausedBy(err)
		}
		do(t, new(probe).spawn(system, "game"), func(c *actors.Context) {
			_, err := actors.Ask(c, store, save, 1)
			c.Report(diagnostics.Warn("game.unsaved", "playing on").CausedBy(err).At(7))
		})
		synctest.Wait()

		effect := reported(system, "game.unsaved")[0]
		var steps []string
		for _, r := range diagnostics.Trace(effect) {
			steps = append(steps, r.Source+" "+string(r.Code))
		}
		wantList(t, steps, "disk panic", "disk actors.panic", "store store.save", "game game.unsaved")
		wantList(t, system.Diagnostics().Effects(reported(system, actors.CodePanic)[0].ID), effect)
	})
}
