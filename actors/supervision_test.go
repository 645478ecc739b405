package actors_test

import (
	"errors"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
)

// failures are the ways in which user code can leave without returning.
var failures = map[string]func(){
	"panic":  func() { panic("bad number") },
	"Goexit": runtime.Goexit,
}

func TestFailureInABatchCostsOneMessage(t *testing.T) {
	senders := map[string]func(*testing.T, *actors.Ref[*probe]){
		"link": func(t *testing.T, ref *actors.Ref[*probe]) {
			must(notes(ref, actors.LinkConfig{}).SendBatch(t.Context(), upTo(6)))
		},
		"batch": func(t *testing.T, ref *actors.Ref[*probe]) {
			must(must(actors.ConnectBatch(ref, (*probe).NoteAll, actors.LinkConfig{})).SendBatch(t.Context(), upTo(6)))
		},
		"control": func(t *testing.T, ref *actors.Ref[*probe]) {
			for n := range 6 {
				check(t, actors.Tell(ref, (*probe).Note, n))
			}
		},
	}
	for way, send := range senders {
		for how, fail := range failures {
			t.Run(way+"/"+how, func(t *testing.T) {
				inBubble(t, func(t *testing.T, system *actors.System) {
					const started, stopped = -1, -2
					p := &probe{before: func(_ *actors.Context, n int) {
						if n == 2 {
							fail()
						}
					}}
					p.start = func(*actors.Context) error { p.add(started); return nil }
					p.stop = func(*actors.Context) { p.add(stopped) }
					send(t, p.spawn(system, "fragile"))
					time.Sleep(time.Second)

					wantList(t, p.all(), started, 0, 1, stopped, started, 3, 4, 5)
					records := system.Diagnostics().Records()
					want(t, "records", len(records), 1)
					want(t, "source", records[0].Source, "fragile")
					wantError(t, records[0], actors.CodePanic, diagnostics.CodePanic)
					if stack := diagnostics.Trace(records[0])[0].Stack; !strings.Contains(stack, "(*probe).Note") {
						t.Errorf("the stack lacks the handler:\n%s", stack)
					}
				})
			})
		}
	}
}

func TestRestartCreatesAFreshValue(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		var values journal[*probe]
		ref := must(actors.Spawn(system, "fragile", func() *probe {
			p := failsOn(1)
			values.add(p)
			return p
		}))
		must(notes(ref, actors.LinkConfig{}).SendBatch(t.Context(), upTo(3)))
		check(t, ref.Close(t.Context()))
		wantList(t, values.all()[0].all(), 0)
		wantList(t, values.all()[1].all(), 2)
		want(t, "restarts", ref.Stats().Restarts, 1)
	})
}

func TestBackoffDoublesAndTheLimitEndsTheActor(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		p, began := failsOn(upTo(8)...), time.Now()
		p.start = func(*actors.Context) error { p.add(int(time.Since(began) / time.Second)); return nil }
		ref := p.spawn(system, "doomed", actors.Supervise(actors.Supervision{
			MaxRestarts: 4, Window: time.Hour, Backoff: time.Second, MaxBackoff: 5 * time.Second,
		}))
		link := notes(ref, actors.LinkConfig{})
		must(link.SendBatch(t.Context(), upTo(8)))
		<-ref.Done()

		wantList(t, p.all(), 0, 1, 3, 7, 12)
		wantError(t, ref.Err(), actors.CodeGaveUp, actors.CodePanic)
		wantError(t, link.Send(t.Context(), 0), actors.CodeLinkClosed, actors.CodeStopped, actors.CodeGaveUp)
		want(t, "lost", link.Stats().Lost, 3)
		left := reported(system, actors.CodeUndelivered)[0]
		want(t, "report", left.Message(), `actor "doomed" left 3 messages behind`)
		wantError(t, left, actors.CodeGaveUp)
	})
}

func TestOldRestartsAreForgiven(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		ref := failsOn(0).spawn(system, "unlucky")
		for range 50 {
			check(t, actors.Tell(ref, (*probe).Note, 0))
			time.Sleep(2 * time.Second)
		}
		want(t, "restarts", ref.Stats().Restarts, 50)
		want(t, "state", ref.Stats().State, actors.Running)
	})
}

func TestResumeHasNoLimit(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		p := failsOn(upTo(50)...)
		ref := p.spawn(system, "stoic", actors.Supervise(actors.Supervision{OnPanic: actors.Resume}))
		must(notes(ref, actors.LinkConfig{}).SendBatch(t.Context(), upTo(52)))
		synctest.Wait()
		wantList(t, p.all(), 50, 51)
		want(t, "restarts", ref.Stats().Restarts, 0)
	})
}

func TestFailedStart(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		offline := errors.New("offline")
		never := (&probe{start: func(*actors.Context) error { return offline }}).spawn(system, "never")
		wantError(t, never.Ready(t.Context()), actors.CodeStartFailed, offline)
		wantError(t, never.Err(), offline)

		starts, p := 0, failsOn(0)
		p.start = func(*actors.Context) error {
			if starts++; starts == 2 || starts == 3 {
				return offline
			}
			return nil
		}
		ref := p.spawn(system, "reconnects")
		check(t, actors.Tell(ref, (*probe).Note, 0))
		want(t, "answer", must(actors.Ask(t.Context(), ref, (*probe).Double, 4)), 8)
		want(t, "starts", starts, 4)
	})
}

func TestSuspendedActorCanBeStopped(t *testing.T) {
	for _, queued := range []int{0, 2} {
		inBubble(t, func(t *testing.T, system *actors.System) {
			p, began := failsOn(0), time.Now()
			ref := p.spawn(system, "suspended", actors.Supervise(actors.Supervision{Backoff: time.Hour}))
			must(notes(ref, actors.LinkConfig{}).SendBatch(t.Context(), upTo(1+queued)))
			synctest.Wait()
			want(t, "state", ref.Stats().State, actors.Restarting)

			check(t, ref.Close(t.Context()))
			want(t, "wait", time.Since(began), 0)
			want(t, "handled", len(p.all()), queued)
		})
	}
}

func TestSuspendedActorThatCannotRestartReportsWhatIsLeft(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		p := failsOn(0)
		p.stop = func(*actors.Context) { p.start = func(*actors.Context) error { return errors.New("offline") } }
		ref := p.spawn(system, "suspended", actors.Supervise(actors.Supervision{Backoff: time.Hour}))
		must(notes(ref, actors.LinkConfig{}).SendBatch(t.Context(), upTo(3)))
		synctest.Wait()
		check(t, actors.Tell(ref, (*probe).Note, 3))

		check(t, ref.Close(t.Context()))
		wantError(t, ref.Err(), actors.CodeStartFailed)
		count, _ := diagnostics.Value[uint64](reported(system, actors.CodeUndelivered)[0], "count")
		want(t, "left behind", count, 3)
	})
}
