package actors_test

import (
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/atoll/atoll/actors"
)

func TestPinnedActorKeepsItsThread(t *testing.T) {
	var threads journal[int]
	p := &probe{
		start: func(*actors.Context) error { threads.add(syscall.Gettid()); return nil },
		stop:  func(*actors.Context) { threads.add(syscall.Gettid()) },
		before: func(_ *actors.Context, n int) {
			threads.add(syscall.Gettid())
			if n == 20 {
				panic("bad number")
			}
		},
	}
	ref := p.spawn(newSystem(t, actors.Config{}), "pinned", actors.Pinned())
	link := notes(ref, actors.LinkConfig{})
	for n := range 40 {
		check(t, link.Send(t.Context(), n))
		time.Sleep(100 * time.Microsecond)
		want(t, "the sender shares the thread", slices.Contains(threads.all(), syscall.Gettid()), false)
	}
	check(t, ref.Close(t.Context()))
	want(t, "handled", len(p.all()), 39)
	want(t, "threads", len(slices.Compact(threads.all())), 1)
}
