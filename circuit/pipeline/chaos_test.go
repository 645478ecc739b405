package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/atoll/atoll/circuit/pipeline"
)

const chaosKeys = 7

// chaos makes trouble in stages, and records how each message ends. A seed fixes
// the graph's settings and which messages meet trouble; timing varies the rest.
type chaos struct {
	seed  uint64
	tries []atomic.Int32

	mu         sync.Mutex
	sunk, dead []int // by message: how often
	acks       []int
	last       [chaosKeys]int
	faults     []string
}

func (c *chaos) trouble(stage uint64, id int) error {
	switch roll := rand.NewPCG(c.seed, stage<<32|uint64(id)).Uint64() % 400; {
	case roll == 0:
		panic("chaos")
	case roll == 1:
		return pipeline.Permanent(errBusy)
	case roll < 6 && c.tries[id].Add(1) <= int32(roll-1):
		return errBusy
	case roll == 6:
		time.Sleep(100 * time.Microsecond)
	case roll < 20:
		runtime.Gosched()
	}
	return nil
}

func (c *chaos) sink(_ context.Context, id int) error {
	if err := c.trouble(0, id); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if id < c.last[id%chaosKeys] {
		c.faults = append(c.faults, fmt.Sprintf("message %d came after %d", id, c.last[id%chaosKeys]))
	}
	c.last[id%chaosKeys] = id
	c.sunk[id]++
	return nil
}

func (c *chaos) bury(letter pipeline.DeadLetter) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	ids, isBatch := letter.Message.([]int)
	if !isBatch {
		ids = []int{letter.Message.(int)}
	}
	for _, id := range ids {
		c.dead[id]++
	}
	return nil
}

func (c *chaos) ack(id int, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.acks[id]++; c.sunk[id]+c.dead[id] == 0 || c.dead[id] > 0 && err == nil {
		c.faults = append(c.faults, fmt.Sprintf("message %d was acknowledged too soon, or as a success", id))
	}
}

// build returns what swaps a stage.
func (c *chaos) build(source pipeline.Stream[int]) (swaps []func(context.Context) error) {
	key := func(id int) int { return id % chaosKeys }
	mapped := func(id int) (int, error) { return id, c.trouble(1, id) }
	called := func(_ context.Context, id int) (int, error) { return id, c.trouble(2, id) }
	keyed := func(_ *pipeline.State[int], id int) (int, error) { return id, c.trouble(3, id) }

	a := pipeline.Map(source, "map", mapped)
	b := pipeline.Call(a, "call", called)
	d := pipeline.Call(pipeline.ByKey(b, key), "call by key", called)
	e := pipeline.Keyed(d, "keyed", key, keyed)
	batches := pipeline.Batch(e, "batch", 5, time.Millisecond)
	singles := pipeline.FlatMap(batches, "flat", func(ids []int, emit func(int)) error {
		for _, id := range ids {
			emit(id)
		}
		return c.trouble(4, ids[0])
	})
	sink := pipeline.To(pipeline.ByKey(singles, key), "sink", c.sink)
	return []func(context.Context) error{
		func(ctx context.Context) error { return a.Swap(ctx, mapped) },
		func(ctx context.Context) error { return b.Swap(ctx, called) },
		func(ctx context.Context) error { return d.Swap(ctx, called) },
		func(ctx context.Context) error { return e.Swap(ctx, keyed) },
		func(ctx context.Context) error { return sink.Swap(ctx, c.sink) },
	}
}

func TestEachMessageEndsOnceInKeyOrder(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { runChaos(t, seed) })
	}
}

func runChaos(t *testing.T, seed uint64) {
	const most = 1500
	random := rand.New(rand.NewPCG(seed, 1))
	c := &chaos{seed: seed, tries: make([]atomic.Int32, most), sunk: make([]int, most), dead: make([]int, most), acks: make([]int, most)}
	config := stages{}
	for _, name := range []string{"map", "call", "call by key", "keyed", "flat", "sink"} {
		config[name] = pipeline.StageConfig{
			Workers: []int{1, 1, 3, 8}[random.IntN(4)], Capacity: []int{1, 7, 300}[random.IntN(3)],
			Retries: random.IntN(4), Backoff: time.Microsecond, Unfused: random.IntN(4) == 0,
		}
	}
	f := newFixture(t, pipeline.Config{Stages: config})
	f.OnDeadLetter(c.bury)
	given, stopAt, stop := 0, random.IntN(most), make(chan struct{})
	swaps := c.build(pipeline.From(f.Pipeline, "source", func(_ context.Context, yield func(int) bool) error {
		for more := true; more && given < most; given++ {
			if more = yield(given); given == stopAt {
				close(stop)
			}
		}
		return nil
	}).Ack(c.ack))
	check(t, f.Start())

	for stopped := false; !stopped; {
		select {
		case <-stop:
			stopped = true
		case <-time.After(200 * time.Microsecond):
			check(t, swaps[random.IntN(len(swaps))](t.Context()))
			f.Stats()
		}
	}
	switch seed % 4 {
	case 1:
		check(t, f.Close(t.Context()))
	case 2:
		expired, cancel := context.WithTimeout(t.Context(), 0)
		defer cancel()
		if err := f.Close(expired); err != nil && !errors.Is(err, pipeline.CodeStuck) {
			t.Fatal(err)
		}
	case 3:
		check(t, f.system.Close(t.Context()))
	}
	<-f.Done()

	equal(t, c.faults, nil)
	for id := range given {
		if c.sunk[id]+c.dead[id] != 1 || c.acks[id] != 1 {
			t.Fatalf("message %d of %d: sunk %d, dead %d, acknowledged %d times", id, given, c.sunk[id], c.dead[id], c.acks[id])
		}
	}
	if sunk := f.stage("sink").Out; seed%4 != 2 && int(sunk) < given/2-20 {
		t.Fatalf("only %d of %d messages reached the sink", sunk, given)
	}
	for _, s := range f.Stats() {
		if s.Queued != 0 || !s.Ended {
			t.Fatalf("left over: %+v", s)
		}
	}
}
