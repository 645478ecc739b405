package actors_test

import (
	"context"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/internal/debug"
)

func TestFullLinkBlocksUntilThereIsRoom(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		p, gate := gated()
		link := notes(p.spawn(system, "slow"), actors.LinkConfig{Capacity: 5})
		sent := make(chan int, 1)
		go func() { sent <- must(link.SendBatch(t.Context(), upTo(100))) }()
		synctest.Wait() // So neither side spins.
		want(t, "stats", link.Stats(), actors.LinkStats{ID: 1, Name: "int", Capacity: 5, Depth: 5, Sent: 5, Waits: 1})

		close(gate)
		want(t, "sent", <-sent, 100)
		synctest.Wait()
		wantList(t, p.all(), upTo(100)...)
	})
}

func TestBlockedSenderCanBeCancelled(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		p, gate := gated()
		link := notes(p.spawn(system, "slow"), actors.LinkConfig{Capacity: 2})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		n, err := link.SendBatch(ctx, upTo(5))
		want(t, "sent", n, 2)
		wantError(t, err, context.DeadlineExceeded, actors.CodeLinkFull)

		close(gate)
		check(t, link.Send(t.Context(), 9))
		synctest.Wait()
		wantList(t, p.all(), 0, 1, 9)
	})
}

func TestFullLinkDropsOrRejects(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		p, gate := gated()
		ref := p.spawn(system, "slow")
		drops := notes(ref, actors.LinkConfig{Capacity: 3, WhenFull: actors.Drop})
		want(t, "accepted", must(drops.SendBatch(t.Context(), upTo(4))), 3)
		for range 999 {
			check(t, drops.Send(t.Context(), -1))
		}
		want(t, "dropped", drops.Stats().Dropped, 1000)
		want(t, "reports, at 1, 2, 4 ... 512", len(reported(system, actors.CodeDropped)), 10)
		synctest.Wait()

		rejects := notes(ref, actors.LinkConfig{Capacity: 1, WhenFull: actors.Reject})
		n, err := rejects.SendBatch(t.Context(), []int{3, -1, -1})
		want(t, "accepted", n, 1)
		wantError(t, err, actors.CodeLinkFull)
		wantError(t, rejects.Send(t.Context(), -1), actors.CodeLinkFull)
		want(t, "rejected", rejects.Stats().Rejected, 3)

		close(gate)
		synctest.Wait()
		wantList(t, p.all(), 0, 1, 2, 3)
	})
}

type drainer struct{ journal[any] }

func (d *drainer) Note(_ *actors.Context, n int) {
	time.Sleep(time.Second)
	d.add(n)
}

func (d *drainer) Drained(_ *actors.Context, link actors.LinkStats) { d.add(link.Name) }

func TestClosedLinkDrains(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		d := new(drainer)
		ref := must(actors.Spawn(system, "stage", func() *drainer { return d }))
		unused := must(actors.Connect(ref, (*drainer).Note, actors.LinkConfig{Name: "unused"}))
		unused.Close()
		<-unused.Done()

		for _, whenFull := range []actors.WhenFull{actors.Block, actors.Drop} {
			link := must(actors.Connect(ref, (*drainer).Note, actors.LinkConfig{Name: "in", Capacity: 2, WhenFull: whenFull}))
			must(link.SendBatch(t.Context(), upTo(2)))
			link.Close()
			link.Close()
			wantError(t, link.Send(t.Context(), -1), actors.CodeLinkClosed)
			<-link.Done()
			wantError(t, link.Send(t.Context(), -1), actors.CodeLinkClosed)
			want(t, "sent", link.Stats().Sent, 2)
		}
		wantList[any](t, d.all(), "unused", 0, 1, "in", 0, 1, "in")
		want(t, "links left", len(ref.Stats().Links), 0)
	})
}

func TestBatchOffersAgainWhatWasNotTaken(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		p := new(probe)
		link := must(actors.ConnectBatch(p.spawn(system, "picky"), func(p *probe, _ *actors.Context, batch *actors.Batch[int]) {
			p.add(-batch.Len())
			for _, n := range batch.Take(2) {
				p.add(n)
			}
			for n := range batch.All() {
				p.add(n)
				break
			}
		}, actors.LinkConfig{}))
		must(link.SendBatch(t.Context(), upTo(7)))
		synctest.Wait()
		wantList(t, p.all(), -7, 0, 1, 2, -4, 3, 4, 5, -1, 6)
	})
}

func TestBatchHandlerThatTakesNothingCannotSpin(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		ref := new(probe).spawn(system, "lazy")
		link := must(actors.ConnectBatch(ref, func(*probe, *actors.Context, *actors.Batch[int]) {}, actors.LinkConfig{}))
		must(link.SendBatch(t.Context(), upTo(3)))
		check(t, ref.Close(t.Context()))
		failures := reported(system, actors.CodePanic)
		want(t, "failures", len(failures), 3)
		wantError(t, failures[0], actors.CodeMisuse)
	})
}

func TestLinksAndControlQueueTakeTurns(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		const queues, each = 8, 1024
		gate := make(chan struct{})
		p := &probe{start: func(*actors.Context) error { <-gate; return nil }}
		ref := p.spawn(system, "busy")
		for queue := 1; queue < queues; queue++ {
			must(notes(ref, actors.LinkConfig{}).SendBatch(t.Context(), slices.Repeat([]int{queue}, each)))
		}
		for range each {
			check(t, actors.Tell(ref, (*probe).Note, 0))
		}
		close(gate)
		synctest.Wait()

		want(t, "handled", len(p.all()), queues*each)
		var last [queues]int
		for i, queue := range p.all() {
			if waited := i - last[queue]; waited > queues*256 {
				t.Fatalf("queue %d waited for %d messages", queue, waited)
			}
			last[queue] = i
		}
	})
}

func TestSlowLastStageSlowsTheSource(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		const capacity = 8
		sink := &probe{before: func(*actors.Context, int) { time.Sleep(time.Millisecond) }}
		out := notes(sink.spawn(system, "sink"), actors.LinkConfig{Capacity: capacity})
		middle := &probe{before: func(c *actors.Context, n int) { check(t, out.Send(c, n)) }}
		in := notes(middle.spawn(system, "middle"), actors.LinkConfig{Capacity: capacity})
		for n := range 1000 {
			check(t, in.Send(t.Context(), n))
			if ahead := n - len(sink.all()); ahead > 2*capacity {
				t.Fatalf("the source is %d messages ahead", ahead)
			}
		}
		check(t, system.Close(t.Context()))
		wantList(t, sink.all(), upTo(1000)...)
	})
}

func TestHandledAndLostMessagesAreReleased(t *testing.T) {
	type message struct{ boxes [1]*[64]byte }
	for _, directive := range []actors.Directive{actors.Resume, actors.End} {
		ref := new(probe).spawn(newSystem(t, actors.Config{}), "sink", actors.Supervise(actors.Supervision{OnPanic: directive}))
		link := must(actors.Connect(ref, func(*probe, *actors.Context, message) { panic("fail") }, actors.LinkConfig{}))
		first, second := new([64]byte), new([64]byte)
		weakFirst, weakSecond := weak.Make(first), weak.Make(second)
		must(link.SendBatch(t.Context(), []message{{[1]*[64]byte{first}}, {[1]*[64]byte{second}}}))
		link.Close()
		<-link.Done()
		runtime.GC()
		if weakFirst.Value() != nil || weakSecond.Value() != nil {
			t.Errorf("directive %d: the ring still holds a message", directive)
		}
		runtime.KeepAlive(link)
	}
}

func TestSecondSenderIsCaught(t *testing.T) {
	if !debug.Enabled {
		t.Skip("needs a race or atolldebug build")
	}
	inBubble(t, func(t *testing.T, system *actors.System) {
		p, gate := gated()
		defer close(gate)
		link := notes(p.spawn(system, "slow"), actors.LinkConfig{Capacity: 1})
		go func() { _, _ = link.SendBatch(t.Context(), upTo(2)) }()
		synctest.Wait()
		defer func() {
			err, _ := recover().(error)
			wantError(t, err, actors.CodeMisuse)
		}()
		_ = link.Send(t.Context(), 0)
	})
}

func TestSendingAndWakingAllocateNothing(t *testing.T) {
	system := newSystem(t, actors.Config{})
	for name, options := range map[string][]actors.Option{"plain": nil, "pinned": {actors.Pinned()}} {
		for _, config := range []actors.LinkConfig{{Capacity: 8}, {Capacity: 8, Fork: true}} {
			handled := make(chan struct{}, 1)
			link := must(actors.Connect(new(probe).spawn(system, name, options...), func(_ *probe, _ *actors.Context, n int) {
				if n < 0 {
					handled <- struct{}{}
				}
			}, config))
			ctx, batch := t.Context(), upTo(64)
			want(t, name+" allocations", testing.AllocsPerRun(200, func() {
				must(link.SendBatch(ctx, batch)) // Longer than the ring, so it blocks.
				check(t, link.Send(ctx, -1))
				<-handled
				runtime.Gosched()
			}), 0)
		}
	}
}

func TestConnectRefusesBadLinks(t *testing.T) {
	ref := new(probe).spawn(newSystem(t, actors.Config{}), "sink")
	for _, config := range []actors.LinkConfig{{Capacity: -1}, {Capacity: 1<<24 + 1}, {WhenFull: 9}} {
		_, err := actors.Connect(ref, (*probe).Note, config)
		wantError(t, err, diagnostics.CodeBadSetting)
	}
	_, err := actors.Connect(ref, func(*probe, *actors.Context, [4096]byte) {}, actors.LinkConfig{Capacity: 1 << 20})
	wantError(t, err, diagnostics.CodeBadSetting)
	_, err = actors.Connect[*probe, int](ref, nil, actors.LinkConfig{})
	wantError(t, err, actors.CodeMisuse)

	for range actors.MaxLinks {
		notes(ref, actors.LinkConfig{Capacity: 1})
	}
	_, err = actors.Connect(ref, (*probe).Note, actors.LinkConfig{})
	wantError(t, err, actors.CodeLimit)

	check(t, ref.Close(t.Context()))
	_, err = actors.Connect(ref, (*probe).Note, actors.LinkConfig{})
	wantError(t, err, actors.CodeStopped)
}
