package main

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/benchmarks/internal/measure"
	"github.com/atoll/atoll/circuit/pipeline"
)

// Every side takes 16-byte messages from a source, one by one, through four
// stages to a sink that adds them up. Each of the five wires holds 1,024.
const (
	pipelineStages   = 4
	pipelineMessages = 1 << 17
)

func init() {
	noGarbage := []measure.Limit{measure.AllocationsAtMost(0)}
	unfused, fused := pipeline.Config{Unfused: true}, pipeline.Config{}
	measure.Register("circuit",
		measure.Benchmark{
			Name: "pipeline, 4 stages, unfused", Item: "message", Ours: throughPipeline(unfused, pipelineMessages), Limits: noGarbage,
			Baselines: []measure.Baseline{
				{Name: "channels and errgroup", Work: throughChannels(pipelineMessages, true), Target: measure.Faster(8)},
				{Name: "channels that cannot be cancelled", Work: throughChannels(pipelineMessages, false)},
			},
		},
		measure.Benchmark{
			Name: "pipeline, 4 stages, fused", Item: "message", Ours: throughPipeline(fused, pipelineMessages), Limits: noGarbage,
			Baselines: []measure.Baseline{{Name: "channels and errgroup", Work: throughChannels(pipelineMessages, true)}},
		},
		measure.Benchmark{
			Name: "idle pipeline, unfused", Item: "message", Ours: throughPipeline(unfused, 1), Limits: noGarbage,
			Baselines: []measure.Baseline{
				{Name: "channels and errgroup", Work: throughChannels(1, true), Target: measure.CostAtMost(2)},
				{Name: "channels that cannot be cancelled", Work: throughChannels(1, false)},
			},
		},
		measure.Benchmark{
			Name: "pipeline behind a slow sink", Item: "message", Ours: behindSlowSink, Rounds: 3,
			Limits: []measure.Limit{measure.AtMost(heapGrowth, 16<<10)},
		},
	)
}

func increment(m addend) (addend, error) { return addend{m.value + 1, m.last}, nil }

// repeatRuns times runs of count messages, each from its first send to its sum.
func repeatRuns(r *measure.Round, sums <-chan uint64, count int, send func(addend) bool) {
	r.Repeat(count, func() {
		for range count - 1 {
			send(addend{1, 0})
		}
		send(addend{1, 1})
		if sum, want := <-sums, uint64(count*(1+pipelineStages)); sum != want {
			r.Check(fmt.Errorf("the sink added up %d, not %d", sum, want))
		}
	})
}

// startPipeline lends the source's yield to the caller, so that the goroutine
// that measures is the one that sends, as it is for the channels.
func startPipeline(r *measure.Round, config pipeline.Config, sink func(context.Context, addend) error) (send func(addend) bool, stop func()) {
	system, err := actors.NewSystem(actors.Config{LinkCapacity: linkBuffer})
	r.Check(err)
	p, yields := pipeline.New(system, "benchmark", config), make(chan func(addend) bool)
	var stream pipeline.Stream[addend] = pipeline.From(p, "source", func(ctx context.Context, yield func(addend) bool) error {
		yields <- yield
		<-ctx.Done()
		return nil
	})
	for i := range pipelineStages {
		stream = pipeline.Map(stream, fmt.Sprint("stage ", i), increment)
	}
	pipeline.To(stream, "sink", sink)
	r.Check(p.Start())
	return <-yields, func() {
		r.Check(p.Close(context.Background()))
		r.Check(system.Close(context.Background()))
	}
}

func throughPipeline(config pipeline.Config, count int) measure.Work {
	return func(r *measure.Round) {
		a := newAdder()
		send, stop := startPipeline(r, config, func(_ context.Context, m addend) error {
			a.add(m)
			return nil
		})
		defer stop()
		repeatRuns(r, a.sums, count, send)
	}
}

// throughChannels is the usual pipeline: a goroutine for each stage. If it can
// be cancelled, each send selects on the group's context.
func throughChannels(count int, cancellable bool) measure.Work {
	return func(r *measure.Round) {
		group, ctx := errgroup.WithContext(context.Background())
		sender := func(to chan<- addend) func(addend) bool {
			if !cancellable {
				return func(m addend) bool { to <- m; return true }
			}
			return func(m addend) bool {
				select {
				case to <- m:
					return true
				case <-ctx.Done():
					return false
				}
			}
		}
		a, first := newAdder(), make(chan addend, linkBuffer)
		last := first
		for range pipelineStages {
			in, out := last, make(chan addend, linkBuffer)
			group.Go(func() error { return channelStage(in, out, sender(out)) })
			last = out
		}
		group.Go(func() error {
			for m := range last {
				a.add(m)
			}
			return nil
		})
		repeatRuns(r, a.sums, count, sender(first))
		close(first)
		r.Check(group.Wait())
	}
}

func channelStage(in <-chan addend, out chan<- addend, send func(addend) bool) error {
	defer close(out)
	for m := range in {
		next, err := increment(m)
		if err != nil || !send(next) {
			return err
		}
	}
	return nil
}

const heapGrowth = "bytes of heap growth"

// behindSlowSink offers messages as fast as they are taken, and compares the
// heap once the links are full with the heap a hundred fillings later.
func behindSlowSink(r *measure.Round) {
	const filling = (pipelineStages + 1) * linkBuffer
	taken := 0
	send, stop := startPipeline(r, pipeline.Config{Unfused: true}, func(context.Context, addend) error {
		if taken++; taken%linkBuffer == 0 {
			time.Sleep(200 * time.Microsecond)
		}
		return nil
	})
	defer stop()
	offer := func(count int) {
		for range count {
			send(addend{1, 0})
		}
	}
	offer(4 * filling)
	before := measure.LiveBytes()
	r.Time(100*filling, func() { offer(100 * filling) })
	r.Report(heapGrowth, max(measure.LiveBytes()-before, 0))
}
