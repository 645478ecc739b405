package cluster

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
)

// A tally depends on which inputs came and in which ticks, but not on their order in one.
type (
	tally        struct{ Inputs, Mix uint64 }
	tallyInput   struct{ Value uint64 }
	tallyQuery   struct{ Refuse bool }
	tallyReading struct {
		Tick, Inputs uint64
		Sum          ecs.Checksum
	}
)

const poison = 13

func addToTally(t *ecs.Tick, w *ecs.World, input tallyInput) {
	if input.Value == poison {
		panic("poisoned")
	}
	now, _ := ecs.GetResource[tally](w)
	t.Check(ecs.SetResource(w, tally{now.Inputs + 1, now.Mix + input.Value}))
}

func stirTally(e *atoll.Engine) error {
	return errors.Join(ecs.SetResource(e.World(), tally{}), e.Add(ecs.Serial("stir", func(t *ecs.Tick, w *ecs.World) {
		now, _ := ecs.GetResource[tally](w)
		t.Check(ecs.SetResource(w, tally{now.Inputs, now.Mix*6364136223846793005 + 1}))
	})))
}

func tallyKind(store Store) Kind {
	kind := Kind{Name: "tally", Store: store, Setup: func(e *atoll.Engine) error {
		return errors.Join(stirTally(e), OnInput(e, addToTally), OnAsk(e, func(w *ecs.World, q tallyQuery) (tallyReading, error) {
			if q.Refuse {
				return tallyReading{}, errors.New("not telling")
			}
			now, _ := ecs.GetResource[tally](w)
			sum, err := w.Checksum()
			return tallyReading{w.Tick(), now.Inputs, sum}, err
		}))
	}}
	kind.Engine.ECS.Shards, kind.Engine.Journal.CheckpointTicks, kind.Engine.Journal.ChecksumTicks = 1, 100, 10
	return kind
}

// A tallyLoad submits without pause, and notes what was acknowledged.
type tallyLoad struct {
	t        *testing.T
	names    []string
	stopping atomic.Bool
	senders  sync.WaitGroup

	mu    sync.Mutex
	acked map[string]map[uint64][]tallyInput // by world and tick
}

// startLoad has each of the callers send to each of so many worlds.
func startLoad(ctx context.Context, t *testing.T, count int, callers ...*Worlds) *tallyLoad {
	l := &tallyLoad{t: t, acked: map[string]map[uint64][]tallyInput{}}
	for range count {
		l.add(ctx, callers...)
	}
	t.Cleanup(l.senders.Wait)
	return l
}

func (l *tallyLoad) add(ctx context.Context, callers ...*Worlds) {
	l.mu.Lock()
	defer l.mu.Unlock()
	name := fmt.Sprint("World-", len(l.names))
	l.names, l.acked[name] = append(l.names, name), map[uint64][]tallyInput{}
	for _, worlds := range callers {
		l.senders.Go(func() { l.send(ctx, worlds, name) })
	}
}

func (l *tallyLoad) send(ctx context.Context, worlds *Worlds, name string) {
	for !l.stopping.Load() {
		input := tallyInput{rand.Uint64()}
		tick, err := Submit(ctx, worlds, name, input)
		if err != nil {
			l.t.Error(err)
			return
		}
		l.mu.Lock()
		l.acked[name][tick] = append(l.acked[name][tick], input)
		l.mu.Unlock()
	}
}

// verify ends the load, and compares each world with a plain engine that is given
// the acknowledged inputs.
func (l *tallyLoad) verify(ctx context.Context, worlds *Worlds) {
	l.stopping.Store(true)
	l.senders.Wait()
	total := 0
	for _, name := range l.names {
		reading := got(Ask[tallyReading](ctx, worlds, name, tallyQuery{}))
		succeed(l.t, worlds.Stop(ctx, name))
		e := got(atoll.New(atoll.Config{}))
		succeed(l.t, errors.Join(stirTally(e), e.Add(ecs.OnInput("add", addToTally))))
		acked := 0
		for tick := range reading.Tick {
			for _, input := range l.acked[name][tick+1] {
				succeed(l.t, atoll.Send(e, input))
				acked++
			}
			succeed(l.t, e.Step(ctx))
		}
		if sum := got(e.World().Checksum()); sum != reading.Sum || acked == 0 {
			l.t.Errorf("%s has %d inputs and checksum %v at tick %d; a replay has %d and %v", name, reading.Inputs, reading.Sum, reading.Tick, acked, sum)
		}
		succeed(l.t, e.Close(ctx))
		total += acked
	}
	l.t.Logf("replayed %d inputs of %d worlds", total, len(l.names))
}
