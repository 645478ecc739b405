package pipeline_test

import (
	"context"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/atoll/atoll/circuit/pipeline"
)

func TestClosingTheSystemDrainsTheSourcesToo(t *testing.T) {
	inBubble(t, stages{"sink": {Capacity: 4}}, func(t *testing.T, f *fixture) {
		const lines = 1 << 17 // more than a source reads ahead
		sunk := 0
		pipeline.To(pipeline.FromLines(f.Pipeline, "read", strings.NewReader(strings.Repeat("fifteen letters\n", lines))), "sink",
			func(context.Context, pipeline.Line) error {
				sunk++
				time.Sleep(time.Millisecond)
				return nil
			})
		check(t, f.Start())
		synctest.Wait()
		check(t, f.system.Close(t.Context()))
		<-f.Done()
		check(t, f.Err())
		if len(f.dead) > 0 || sunk == 0 || sunk == lines {
			t.Fatalf("of %d lines, %d were sunk and %d are dead", lines, sunk, len(f.dead))
		}
	})
}

func TestAShutdownUnderOneDeadlineLosesNothing(t *testing.T) {
	inBubble(t, stages{"sink": {Capacity: 1024}}, func(t *testing.T, f *fixture) {
		const messages = 600
		acked := 0
		source := pipeline.FromSeq(f.Pipeline, "source", upTo(messages)).Ack(func(int, error) { acked++ })
		pipeline.To(source, "sink", func(ctx context.Context, _ int) error {
			<-ctx.Done()
			time.Sleep(time.Millisecond) // as a call takes to unwind
			return ctx.Err()
		})
		check(t, f.Start())
		synctest.Wait()
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		wantError(t, f.Close(ctx), pipeline.CodeStuck, `it waits for "sink":`)
		_ = f.system.Close(ctx) // It is overdue too.
		<-f.Done()
		equal(t, []int{len(f.dead), acked}, []int{messages, messages})
	})
}

func TestChannelIsClosedIfThePipelineNeverRuns(t *testing.T) {
	inBubble(t, stages{"misspelt": {}}, func(t *testing.T, f *fixture) {
		values := make(chan int)
		pipeline.ToChannel(of(f, 1), "sink", values)
		if f.Run(t.Context()) == nil {
			t.Fatal("the mistake was not found")
		}
		for value := range values {
			t.Fatalf("got %d", value)
		}
	})
}

type exitingReader struct{}

func (exitingReader) Read([]byte) (int, error) {
	runtime.Goexit()
	return 0, io.EOF
}

func TestGoexitInASourceIsAFailure(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, f *fixture) {
		got := collect(pipeline.FromSeq(f.Pipeline, "source", func(yield func(int) bool) {
			yield(1)
			runtime.Goexit()
		}), "sink")
		wantError(t, f.Run(t.Context()), pipeline.CodeSourceFailed, "Goexit")
		equal(t, *got, []int{1})
	})
	inBubble(t, nil, func(t *testing.T, f *fixture) {
		collect(pipeline.FromLines(f.Pipeline, "source", exitingReader{}), "sink")
		wantError(t, f.Run(t.Context()), pipeline.CodeSourceFailed, "Goexit")
	})
}

func TestGoexitInAFusedStageDoublesNothing(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, f *fixture) {
		spread := pipeline.FlatMap(of(f, 0), "spread", func(_ int, emit func(int)) error {
			for n := range 5 {
				emit(n)
			}
			return nil
		})
		collect(pipeline.Map(spread, "exit", func(n int) (int, error) {
			if n == 3 {
				runtime.Goexit()
			}
			return n, nil
		}), "sink")
		wantError(t, f.Run(t.Context()), pipeline.CodeAborted, "lost its actor")
		equal(t, f.deadMessages(), []any{0, 1, 2})
	})
}

func TestGoexitInTheLastFlushEndsThePipeline(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, f *fixture) {
		collect(pipeline.Map(pipeline.Batch(of(f, 1), "batch", 2, 0), "exit", func(batch []int) ([]int, error) {
			runtime.Goexit()
			return batch, nil
		}), "sink")
		wantError(t, f.Run(t.Context()), pipeline.CodeAborted, "lost its actor")
		<-f.Done()
	})
}

func TestSwapReturnsAfterAGoexit(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, f *fixture) {
		stage := pipeline.Map(of(f, 1), "exit", func(n int) (int, error) {
			runtime.Goexit()
			return n, nil
		})
		collect(stage, "sink")
		wantError(t, f.Run(t.Context()), pipeline.CodeAborted, "lost its actor")
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		check(t, stage.Swap(ctx, same))
	})
}
