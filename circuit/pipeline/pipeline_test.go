package pipeline_test

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/atoll/atoll/circuit/pipeline"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/internal/debug"
	"github.com/atoll/atoll/internal/settings"
)

func TestDrainEndsAtTheDeadlineAndNamesTheStuckStage(t *testing.T) {
	for _, config := range []pipeline.StageConfig{{}, {Unfused: true}, {Workers: 3}} {
		inBubble(t, stages{"stuck": config}, func(t *testing.T, f *fixture) {
			release := make(chan struct{})
			before := pipeline.Map(pipeline.FromSeq(f.Pipeline, "source", upTo(math.MaxInt)), "before", same[int])
			sunk := collect(pipeline.Map(before, "stuck", func(n int) (int, error) {
				if n == 500 {
					<-release
				}
				return n, nil
			}), "sink")
			check(t, f.Start())
			synctest.Wait()
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			start := time.Now()
			wantError(t, f.Close(ctx), pipeline.CodeStuck, `it waits for "stuck":`)
			equal(t, time.Since(start), time.Minute+100*time.Millisecond)

			close(release)
			<-f.Done()
			equal(t, len(*sunk)+len(f.dead), int(f.stage("source").Out+f.stage("source").Dead))
			wantError(t, f.dead[0].Cause, pipeline.CodeAborted, "did not drain in time")
		})
	}
}

func TestSlowSinkSlowsTheSource(t *testing.T) {
	inBubble(t, stages{"map": {Capacity: 8}, "sink": {Capacity: 8}}, func(t *testing.T, f *fixture) {
		mapped := pipeline.Map(pipeline.FromSeq(f.Pipeline, "source", upTo(math.MaxInt)), "map", same[int])
		pipeline.To(mapped, "sink", func(context.Context, int) error { time.Sleep(time.Second); return nil })
		check(t, f.Start())
		for second := range uint64(200) {
			synctest.Wait()
			if given := f.stage("source").Out; given > second+16 || f.stage("sink").Queued != 8 {
				t.Fatalf("after %d s: %+v", second, f.Stats())
			}
			time.Sleep(time.Second)
		}
		check(t, f.Close(t.Context()))
		equal(t, f.stage("sink").Out, f.stage("source").Out)
	})
}

func TestRunDrainsWhenItsContextEnds(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, f *fixture) {
		in := make(chan int, 3)
		in <- 1
		in <- 2
		got := collect(pipeline.Batch(pipeline.FromChannel(f.Pipeline, "source", in), "batch", 10, 0), "sink")
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		check(t, f.Run(ctx))
		equal(t, *got, [][]int{{1, 2}})
		wantError(t, f.Start(), pipeline.CodeMisuse, "runs once")
	})
}

func TestFailedSourceDrainsWhatItGave(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, f *fixture) {
		failing := pipeline.From(f.Pipeline, "failing", func(_ context.Context, yield func(int) bool) error {
			yield(1)
			panic(errBusy)
		})
		got := collect(pipeline.Merge(failing, pipeline.FromChannel(f.Pipeline, "quiet", make(chan int))), "sink")
		wantError(t, f.Run(t.Context()), pipeline.CodeSourceFailed, `stage "failing"`)
		equal(t, *got, []int{1})
	})
}

func TestLostActorEndsThePipeline(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, f *fixture) {
		collect(pipeline.Map(of(f, 1), "exit", func(int) (int, error) { runtime.Goexit(); return 0, nil }), "sink")
		wantError(t, f.Run(t.Context()), pipeline.CodeAborted, `stage "exit" lost its actor`)
	})
	inBubble(t, nil, func(t *testing.T, f *fixture) {
		pipeline.To(of(f, 1), "sink", func(ctx context.Context, _ int) error { <-ctx.Done(); return ctx.Err() })
		check(t, f.Start())
		synctest.Wait()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		wantError(t, f.system.Close(ctx), context.DeadlineExceeded, "p/sink")
		<-f.Done()
		equal(t, f.deadMessages(), []any{1})
	})
}

func TestMistakesAreFoundAtStart(t *testing.T) {
	plain := func(f *fixture) { collect(of(f, 1), "sink") }
	for text, c := range map[string]struct {
		config stages
		build  func(*fixture)
	}{
		`stage "map" has no reader`:              {nil, func(f *fixture) { pipeline.Map(of(f, 1), "map", same[int]) }},
		"has the name of another":                {nil, func(f *fixture) { collect(of(f, 1), "source") }},
		"needs a function":                       {nil, func(f *fixture) { pipeline.To(of(f, 1), "sink", nil) }},
		"needs a size":                           {nil, func(f *fixture) { collect(pipeline.Batch(of(f, 1), "b", 0, 0), "sink") }},
		"a source and a sink":                    {nil, func(*fixture) {}},
		"streams of two pipelines":               {nil, func(f *fixture) { collect(pipeline.Merge(of(f, 1), of(newFixture(t, pipeline.Config{}), 1)), "s") }},
		"the nearest is sink":                    {stages{"snik": {}}, plain},
		"stages.source.workers: must be 1":       {stages{"source": {Workers: 2}}, plain},
		"stages.sink.retries: must be from 0 to": {stages{"sink": {Retries: -1}}, plain},
	} {
		f := newFixture(t, pipeline.Config{Stages: c.config})
		c.build(f)
		err := f.Run(t.Context())
		<-f.Done()
		wantError(t, f.Err(), err, text)
	}
}

func TestStartInAClosedSystem(t *testing.T) {
	f := newFixture(t, pipeline.Config{})
	values := pipeline.ToSeq(of(f, 1), "sink")
	check(t, f.system.Close(t.Context()))
	if err := f.Start(); err == nil || len(slices.Collect(values)) > 0 {
		t.Fatalf("got %v", err)
	}
}

func TestConfigLoadsFromTOML(t *testing.T) {
	path := filepath.Join(t.TempDir(), "p.toml")
	var config struct{ Pipeline pipeline.Config }
	load := func(text string) error {
		check(t, os.WriteFile(path, []byte(text), 0o600))
		return settings.Load(&config, settings.Sources{Path: path})
	}
	check(t, load("[pipeline]\ndrain_timeout = '5s'\n[pipeline.stages.enrich]\nworkers = 8\nbackoff = '20ms'\n"))
	equal(t, config.Pipeline, pipeline.Config{DrainTimeout: 5 * time.Second, Stages: stages{"enrich": {Workers: 8, Backoff: 20 * time.Millisecond}}})
	wantError(t, load("[pipeline.stages.enrich]\nworkers = -1\n"), diagnostics.CodeBadSetting, "stages.enrich.workers")
}

func TestCheapNeighboursFuse(t *testing.T) {
	inBubble(t, stages{"apart": {Unfused: true}}, func(t *testing.T, f *fixture) {
		var stream pipeline.Stream[int] = of(f, 1, 2)
		for _, name := range []string{"first", "second", "third", "apart", "after"} {
			stream = pipeline.Map(stream, name, same[int])
		}
		got := collect(stream, "sink")
		check(t, f.Run(t.Context()))
		var fused []string
		for _, s := range f.Stats() {
			if equal(t, [2]uint64{s.In, s.Out}, [2]uint64{2, 2}); s.Fused {
				fused = append(fused, s.Name)
			}
		}
		equal(t, fused, []string{"second", "third"})
		equal(t, *got, []int{1, 2})
	})
}

func TestDrawing(t *testing.T) {
	f := newFixture(t, pipeline.Config{})
	collect(pipeline.Map(of(f, 1), "map", same[int]), "sink")
	equal(t, f.Mermaid(), "flowchart LR\n  n0([\"source\"])\n  n1[\"map\"]\n  n2([\"sink\"])\n  n0 --> n1\n  n1 --> n2\n")
}

func TestMessagesAllocateNothing(t *testing.T) {
	if debug.Enabled {
		t.Skip("under the race detector, a sync.Pool drops what it is given")
	}
	const messages = 16
	f := newFixture(t, pipeline.Config{Stages: stages{"ordered": {Workers: 2}, "keyed": {Workers: 2}}})
	acks := make(chan struct{}, messages)
	in := pipeline.NewInlet[int](f.Pipeline, "source")
	in.Ack(func(int, error) { acks <- struct{}{} })
	a := pipeline.Map(in, "ordered", same[int])
	b := pipeline.Keyed(a, "keyed", func(n int) int { return n % 8 }, func(_ *pipeline.State[int], n int) (int, error) { return n, nil })
	c := pipeline.Call(b, "call", func(_ context.Context, n int) (int, error) { return n, nil })
	d := pipeline.FlatMap(c, "flat", func(n int, emit func(int)) error { emit(n); return nil })
	pipeline.To(pipeline.Kernel[int](d, "kernel", &doubler{}), "sink", func(context.Context, int) error { return nil })
	check(t, f.Start())
	allocations := testing.AllocsPerRun(1000, func() {
		for n := range messages {
			check(t, in.Send(context.Background(), n))
		}
		for range messages {
			<-acks
		}
	})
	check(t, f.Close(t.Context()))
	if allocations != 0 {
		t.Fatalf("%v allocations for %d messages", allocations, messages)
	}
}
