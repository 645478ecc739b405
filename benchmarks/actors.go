package main

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/benchmarks/internal/measure"
)

// Every side moves the same 16-byte messages from one goroutine to a receiver
// that adds them up, through a buffer of the same number of messages (Proto.Actor's
// is unbounded). The time runs until the receiver has handed back the sum.
const (
	linkBuffer   = 1024 // a link's default
	linkBatch    = 64
	linkMessages = 1 << 17
)

func init() {
	noGarbage := []measure.Limit{measure.AllocationsAtMost(0)}
	measure.Register("actors",
		measure.Benchmark{
			Name: "link, one by one", Item: "message", Ours: linkOneByOne, Limits: noGarbage,
			Baselines: []measure.Baseline{
				{Name: "buffered channel", Work: channelOneByOne, Target: measure.Faster(5)},
				{Name: "Proto.Actor's mailbox", Work: protoOneByOne, Target: measure.Faster(10)},
			},
		},
		measure.Benchmark{
			Name: "link, batches of 64", Item: "message", Ours: linkBatches, Limits: noGarbage,
			Baselines: []measure.Baseline{
				{Name: "buffered channel", Work: channelOneByOne, Target: measure.Faster(25)},
				{Name: "channel of 64-arrays", Work: channelOfArrays, Target: measure.Faster(1)},
			},
		},
		measure.Benchmark{
			Name: "round trip, idle actor", Item: "trip", Ours: linkRoundTrips(0), Limits: noGarbage,
			Baselines: []measure.Baseline{{Name: "channels", Work: channelRoundTrips}},
		},
		measure.Benchmark{
			Name: "round trip, spinning actor", Item: "trip", Ours: linkRoundTrips(50 * time.Microsecond), Limits: noGarbage,
			Baselines: []measure.Baseline{{Name: "channels", Work: channelRoundTrips}},
		},
	)
}

// addend is a message. The last of a run asks for the sum.
type addend struct{ value, last uint64 }

func (a addend) plus(b addend) addend { return addend{a.value + b.value, a.last | b.last} }

type adder struct {
	sum  uint64
	sums chan uint64
}

func newAdder() *adder { return &adder{sums: make(chan uint64, 1)} }

func (a *adder) add(m addend) {
	a.sum += m.value
	if m.last != 0 {
		a.sums <- a.sum
		a.sum = 0
	}
}

func (a *adder) Add(_ *actors.Context, m addend) { a.add(m) }

// AddBatch folds a batch in registers, as the receiver of arrays does.
func (a *adder) AddBatch(_ *actors.Context, batch *actors.Batch[addend]) {
	var total addend
	for m := range batch.All() {
		total = total.plus(m)
	}
	a.add(total)
}

// repeatRun times send, which sends a run of count messages of value 1.
func repeatRun(r *measure.Round, sums <-chan uint64, count int, send func()) {
	r.Repeat(count, func() {
		send()
		if sum := <-sums; sum != uint64(count) {
			r.Check(fmt.Errorf("the receiver counted %d messages of %d", sum, count))
		}
	})
}

func spawnAdder(r *measure.Round, config actors.Config) (ref *actors.Ref[*adder], sums <-chan uint64, stop func()) {
	system, err := actors.NewSystem(config)
	r.Check(err)
	a := newAdder()
	ref, err = actors.Spawn(system, "adder", func() *adder { return a })
	r.Check(err)
	return ref, a.sums, func() { r.Check(system.Close(context.Background())) }
}

func linkOneByOne(r *measure.Round) {
	ref, sums, stop := spawnAdder(r, actors.Config{})
	defer stop()
	link, err := actors.Connect(ref, (*adder).Add, actors.LinkConfig{Capacity: linkBuffer})
	r.Check(err)
	ctx := context.Background()
	repeatRun(r, sums, linkMessages, func() {
		for range linkMessages - 1 {
			r.Check(link.Send(ctx, addend{1, 0}))
		}
		r.Check(link.Send(ctx, addend{1, 1}))
	})
}

func channelOneByOne(r *measure.Round) {
	a, channel := newAdder(), make(chan addend, linkBuffer)
	defer close(channel)
	go func() {
		for m := range channel {
			a.add(m)
		}
	}()
	repeatRun(r, a.sums, linkMessages, func() {
		for range linkMessages - 1 {
			channel <- addend{1, 0}
		}
		channel <- addend{1, 1}
	})
}

func protoOneByOne(r *measure.Round) {
	system := actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger {
		return slog.New(slog.DiscardHandler)
	}))
	defer system.Shutdown()
	a := newAdder()
	pid := system.Root.Spawn(actor.PropsFromFunc(func(c actor.Context) {
		if m, ok := c.Message().(addend); ok {
			a.add(m)
		}
	}))
	defer system.Root.Stop(pid)
	repeatRun(r, a.sums, linkMessages, func() {
		for i := range uint64(linkMessages) {
			system.Root.Send(pid, addend{1, (i + 1) / linkMessages})
		}
	})
}

// addendBatches returns a batch, and the last batch of a run.
func addendBatches() (batch, last [linkBatch]addend) {
	for i := range batch {
		batch[i].value = 1
	}
	last = batch
	last[linkBatch-1].last = 1
	return batch, last
}

func linkBatches(r *measure.Round) {
	ref, sums, stop := spawnAdder(r, actors.Config{})
	defer stop()
	link, err := actors.ConnectBatch(ref, (*adder).AddBatch, actors.LinkConfig{Capacity: linkBuffer})
	r.Check(err)
	ctx := context.Background()
	batch, last := addendBatches()
	repeatRun(r, sums, linkMessages, func() {
		for range linkMessages/linkBatch - 1 {
			_, err := link.SendBatch(ctx, batch[:])
			r.Check(err)
		}
		_, err := link.SendBatch(ctx, last[:])
		r.Check(err)
	})
}

func channelOfArrays(r *measure.Round) {
	a, channel := newAdder(), make(chan [linkBatch]addend, linkBuffer/linkBatch)
	defer close(channel)
	go func() {
		for batch := range channel {
			var total addend
			for _, m := range &batch {
				total = total.plus(m)
			}
			a.add(total)
		}
	}()
	batch, last := addendBatches()
	repeatRun(r, a.sums, linkMessages, func() {
		for range linkMessages/linkBatch - 1 {
			channel <- batch
		}
		channel <- last
	})
}

func linkRoundTrips(spin time.Duration) measure.Work {
	return func(r *measure.Round) {
		ref, sums, stop := spawnAdder(r, actors.Config{Spin: spin})
		defer stop()
		link, err := actors.Connect(ref, (*adder).Add, actors.LinkConfig{})
		r.Check(err)
		ctx := context.Background()
		if spin == 0 {
			repeatRun(r, sums, 1, func() { r.Check(link.Send(ctx, addend{1, 1})) })
			return
		}
		// Spinning is for a sender that stays busy, as in a fork and join.
		repeatRun(r, sums, 1, func() {
			r.Check(link.Send(ctx, addend{1, 1}))
			for start := time.Now(); len(sums) == 0 && time.Since(start) < spin; {
				continue
			}
		})
	}
}

func channelRoundTrips(r *measure.Round) {
	a, channel := newAdder(), make(chan addend, linkBuffer)
	defer close(channel)
	go func() {
		for m := range channel {
			a.add(m)
		}
	}()
	repeatRun(r, a.sums, 1, func() { channel <- addend{1, 1} })
}
