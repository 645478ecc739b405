package actors_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/atoll/atoll/actors"
)

// Each message is sent as the actor, which has just handled the one before, is
// going to sleep. A missed wake-up hangs the test.
func TestMessageSentAsTheActorGoesIdleIsHandled(t *testing.T) {
	system := newSystem(t, actors.Config{})
	for name, options := range map[string][]actors.Option{
		"plain": nil, "spinning": {actors.Spin(200 * time.Nanosecond)}, "pinned": {actors.Pinned()},
	} {
		var handled atomic.Int64
		count := func(*probe, *actors.Context, int) { handled.Add(1) }
		ref := new(probe).spawn(system, name, options...)
		link := must(actors.Connect(ref, count, actors.LinkConfig{Fork: true}))
		random, until := rand.New(rand.NewPCG(1, 2)), time.Now().Add(300*time.Millisecond)
		for sent := int64(1); time.Now().Before(until); sent++ {
			if random.IntN(4) == 0 {
				check(t, actors.Tell(ref, count, 0))
			} else {
				check(t, link.Send(t.Context(), 0))
			}
			for polls := 0; handled.Load() != sent; polls++ {
				if polls > 50_000 {
					runtime.Gosched()
				}
			}
			for range random.IntN(400) {
				handled.Load()
			}
		}
	}
}

func TestFarMoreActorsThanCoresStillMove(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, procs := range []int{1, 2} {
		runtime.GOMAXPROCS(procs)
		system := newSystem(t, actors.Config{Spin: time.Millisecond, LinkCapacity: 2})
		sink := new(probe)
		next := notes(sink.spawn(system, "sink"), actors.LinkConfig{})
		for range 200 {
			out := next
			next = notes((&probe{before: func(c *actors.Context, n int) { check(t, out.Send(c, n)) }}).spawn(system, "relay"), actors.LinkConfig{})
		}
		must(next.SendBatch(t.Context(), upTo(100)))
		check(t, system.Close(t.Context()))
		wantList(t, sink.all(), upTo(100)...)
	}
}

// Senders race with panics, closes, a stop or an abort. Whatever a link accepts
// must be handled once, in order, or be counted as lost.
func TestEveryAcceptedMessageIsAccountedFor(t *testing.T) {
	system := newSystem(t, actors.Config{Supervision: actors.Supervision{MaxRestarts: 1000, Backoff: 1, MaxBackoff: 1}})
	for seed := range uint64(150) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { chaos(t, system, rand.New(rand.NewPCG(seed, 0))) })
	}
}

func chaos(t *testing.T, system *actors.System, random *rand.Rand) {
	ref := new(probe).spawn(system, "chaos", actors.Spin(time.Duration(random.IntN(2))*time.Microsecond))
	links := make([]*actors.Link[int], 1+random.IntN(8))
	seen, accepted := make([][]int, len(links)), make([]int, len(links))
	endAfter, abort := random.IntN(500), random.IntN(3) == 0
	enough := make(chan struct{})
	for i := range links {
		failAt, closeAt := random.IntN(200), random.IntN(600)
		links[i] = must(actors.Connect(ref, func(_ *probe, _ *actors.Context, n int) {
			seen[i] = append(seen[i], n)
			if endAfter--; endAfter == -1 {
				close(enough)
			}
			switch n {
			case failAt:
				panic("bad number")
			case failAt + 50:
				runtime.Goexit()
			case closeAt + 500:
				links[i].Close()
			}
		}, actors.LinkConfig{Capacity: 1 + random.IntN(300)}))
	}
	var senders sync.WaitGroup
	for i, link := range links {
		size := 1 + random.IntN(2)*random.IntN(100)
		senders.Go(func() { accepted[i] = sendUntilRefused(t, link, size) })
	}
	<-enough
	system.Actors()
	if abort {
		system.Proto().Root.Stop(ref.PID())
	}
	check(t, ref.Close(t.Context()))
	senders.Wait()

	for i, link := range links {
		<-link.Done()
		stats := link.Stats()
		if !slices.Equal(seen[i], upTo(accepted[i]-int(stats.Lost))) || (stats.Lost > 0 && !abort) ||
			stats.Depth != 0 || int(stats.Sent) != accepted[i] {
			t.Errorf("link %d accepted %d and handled %d: %+v", i, accepted[i], len(seen[i]), stats)
		}
	}
}

// sendUntilRefused sends 0, 1, 2 and so on, and returns how many were accepted.
func sendUntilRefused(t *testing.T, link *actors.Link[int], batchSize int) (accepted int) {
	if batchSize == 1 {
		for link.Send(t.Context(), accepted) == nil {
			accepted++
		}
		return accepted
	}
	for batch := make([]int, batchSize); ; {
		for i := range batch {
			batch[i] = accepted + i
		}
		n, err := link.SendBatch(t.Context(), batch)
		if accepted += n; err != nil {
			return accepted
		}
	}
}
