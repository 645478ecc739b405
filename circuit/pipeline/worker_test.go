package pipeline_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/atoll/atoll/circuit/pipeline"
	"github.com/atoll/atoll/diagnostics"
)

func TestEightWorkersWithRetriesKeepOrder(t *testing.T) {
	const messages, keys = 800, 50
	for _, byKey := range []bool{false, true} {
		inBubble(t, stages{"call": {Workers: 8, Retries: 2}}, func(t *testing.T, f *fixture) {
			var stream pipeline.Stream[int] = pipeline.FromSeq(f.Pipeline, "source", upTo(messages))
			if byKey {
				stream = pipeline.ByKey(stream, func(n int) int { return n % keys })
			}
			tries := make([]int, messages)
			got := collect(pipeline.Call(stream, "call", func(_ context.Context, n int) (int, error) {
				time.Sleep(time.Second)
				if tries[n]++; tries[n] <= n%3 {
					return 0, errBusy
				}
				return n, nil
			}), "sink")
			start := time.Now()
			check(t, f.Run(t.Context()))
			if took := time.Since(start); took > messages*time.Second {
				t.Errorf("the workers took %v, over half of what one would", took)
			}
			want := slices.Collect(upTo(messages))
			if byKey {
				inKeys := func(a, b int) int { return a%keys - b%keys }
				slices.SortStableFunc(*got, inKeys)
				slices.SortStableFunc(want, inKeys)
			}
			equal(t, *got, want)
			equal(t, f.stage("call").Retries, messages-1)
		})
	}
}

func TestBackoffDoublesAndTheDeadLetterHasTheChain(t *testing.T) {
	config := pipeline.StageConfig{Retries: 70, Backoff: time.Second, MaxBackoff: 8 * time.Second}
	inBubble(t, stages{"sink": config}, func(t *testing.T, f *fixture) {
		var times []time.Time
		pipeline.To(of(f, "x"), "sink", func(context.Context, string) error {
			times = append(times, time.Now())
			return diagnostics.Error("db.down", "no database").CausedBy(errBusy)
		})
		check(t, f.Run(t.Context()))
		for i := range config.Retries {
			if wait, longest := times[i+1].Sub(times[i]), time.Second<<min(i, 3); wait < longest/2 || wait > longest {
				t.Fatalf("retry %d came after %v", i+1, wait)
			}
		}
		equal(t, f.deadMessages(), []any{"x"})
		wantError(t, f.dead[0].Cause, errBusy, `stage "sink" failed 71 times: no database: busy`)
		equal(t, diagnostics.Trace(f.dead[0].Cause)[0].Code, "db.down")
	})
}

func TestPanicsAndPermanentErrorsAreNotRetriedButTimeoutsAre(t *testing.T) {
	inBubble(t, stages{"call": {Retries: 1, Timeout: time.Second}}, func(t *testing.T, f *fixture) {
		got := collect(pipeline.Call(of(f, 0, 1, 2, 3), "call", func(ctx context.Context, n int) (int, error) {
			switch n {
			case 0:
				panic("oops")
			case 1:
				return 0, pipeline.Permanent(errBusy)
			case 2:
				<-ctx.Done()
			}
			return n, ctx.Err()
		}), "sink")
		check(t, f.Run(t.Context()))
		equal(t, *got, []int{3})
		equal(t, f.stage("call").Retries, 1)
		for i, cause := range []error{diagnostics.CodePanic, errBusy, context.DeadlineExceeded} {
			wantError(t, f.dead[i].Cause, cause, `stage "call" failed`)
		}
	})
}

func TestSwapWaitsForTheOldFunction(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, f *fixture) {
		var running atomic.Bool
		stage := pipeline.Call(of(f, 1, 2, 3, 4), "call", func(_ context.Context, n int) (int, error) {
			running.Store(true)
			defer running.Store(false)
			time.Sleep(time.Minute)
			return n, nil
		})
		got := collect(stage, "sink")
		check(t, f.Start())
		time.Sleep(90 * time.Second)
		negate := func(_ context.Context, n int) (int, error) { return -n, nil }
		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		wantError(t, stage.Swap(impatient, negate), pipeline.CodeStuck, "old function")
		wantError(t, stage.Swap(t.Context(), nil), pipeline.CodeMisuse, "needs a function")
		check(t, stage.Swap(t.Context(), negate))
		equal(t, running.Load(), false)
		<-f.Done()
		equal(t, *got, []int{1, 2, -3, -4})
	})
}

func TestAckWaitsForEveryBranch(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, f *fixture) {
		acks, release := make(chan error, 3), make(chan struct{})
		source := of(f, 1, 2, 3).Ack(func(n int, err error) {
			if (n == 2) != (err != nil) {
				t.Errorf("message %d: %v", n, err)
			}
			acks <- err
		})
		odd := collect(pipeline.Filter(source, "odd", func(n int) bool { return n%2 == 1 }), "fast")
		twice := pipeline.FlatMap(source, "twice", func(n int, emit func(int)) error { emit(n); emit(-n); return nil })
		pipeline.To(twice, "slow", func(_ context.Context, n int) error {
			if <-release; n == -2 {
				return errBusy
			}
			return nil
		})
		check(t, f.Start())
		for _, want := range []int{0, 0, 1, 1, 2, 2} {
			synctest.Wait()
			equal(t, len(acks), want)
			release <- struct{}{}
		}
		<-f.Done()
		equal(t, len(acks), 3)
		equal(t, *odd, []int{1, 3})
	})
}

func TestDeadLetterThatIsNotKeptIsNotAcknowledged(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, f *fixture) {
		full := errors.New("disk full")
		f.OnDeadLetter(func(pipeline.DeadLetter) error { return full })
		source := of(f, 1).Ack(func(int, error) { t.Error("acknowledged") })
		pipeline.To(source, "sink", func(context.Context, int) error { return errBusy })
		wantError(t, f.Run(t.Context()), full, "cannot keep a dead letter")
	})
}

func TestDeadLettersGoToTheDiagnosticsByDefault(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, f *fixture) {
		f.OnDeadLetter(nil)
		pipeline.To(of(f, 7), "sink", func(context.Context, int) error { return errBusy })
		check(t, f.Run(t.Context()))
		record := f.system.Diagnostics().Records()[0]
		message, _ := diagnostics.Value[int](record, "message")
		equal(t, message, 7)
		wantError(t, record, errBusy, "dead letter")
	})
}

func TestEndlessFlatMapIsADeadLetter(t *testing.T) {
	inBubble(t, stages{"flat": {MaxHeld: 1000}}, func(t *testing.T, f *fixture) {
		got := collect(pipeline.FlatMap(of(f, 2, -1, 1000), "flat", func(n int, emit func(int)) error {
			for i := 0; i != n; i++ {
				emit(i)
			}
			return nil
		}), "sink")
		check(t, f.Run(t.Context()))
		equal(t, len(*got), 1002)
		wantError(t, f.dead[0].Cause, pipeline.CodeLimit, "max_held of 1000")
	})
}

func TestBatchIsSentWhenFullOrOld(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, f *fixture) {
		in := pipeline.NewInlet[int](f.Pipeline, "source")
		got := collect(pipeline.Batch(in, "batch", 3, 2500*time.Millisecond), "sink")
		check(t, f.Start())
		for n, pause := range []int{1, 1, 1, 2, 1, 0} {
			check(t, in.Send(t.Context(), n))
			time.Sleep(time.Duration(pause) * time.Second)
		}
		check(t, f.Close(t.Context()))
		equal(t, *got, [][]int{{0, 1, 2}, {3, 4}, {5}})
	})
}

func TestKeyedStateIsBoundedAndUndoneOnFailure(t *testing.T) {
	type payment struct {
		key    float64
		amount int
	}
	inBubble(t, stages{"sum": {MaxHeld: 2}}, func(t *testing.T, f *fixture) {
		source := of(f, []payment{{1, 5}, {1, -1}, {2, 7}, {3, 9}, {1, 0}, {3, 4}, {math.NaN(), 1}, {2, 1}}...)
		got := collect(pipeline.Keyed(source, "sum", func(p payment) float64 { return p.key }, func(sum *pipeline.State[int], p payment) (int, error) {
			if sum.Value += p.amount; p.amount < 0 {
				return 0, errBusy
			} else if p.amount == 0 {
				sum.Forget()
			}
			return sum.Value, nil
		}), "sink")
		check(t, f.Run(t.Context()))
		equal(t, *got, []int{5, 7, 5, 4, 8})
		for i, cause := range []error{errBusy, pipeline.CodeLimit, pipeline.CodeMisuse} {
			wantError(t, f.dead[i].Cause, cause, `"sum"`)
		}
	})
}

func TestPanicInAKeyCostsOneMessage(t *testing.T) {
	inBubble(t, stages{"map": {Workers: 2}}, func(t *testing.T, f *fixture) {
		got := collect(pipeline.Map(pipeline.ByKey(of(f, 1, 0, 2), func(n int) bool { return 2/n > 0 }), "map", same[int]), "sink")
		check(t, f.Run(t.Context()))
		equal(t, *got, []int{1, 2})
		equal(t, f.deadMessages(), []any{0})
	})
}

func TestSwapWaitsForNoBackoffAndNoFullLink(t *testing.T) {
	for _, failure := range []error{errBusy, nil} {
		inBubble(t, stages{"call": {Retries: 1, Backoff: time.Hour}, "sink": {Capacity: 1}}, func(t *testing.T, f *fixture) {
			stage := pipeline.Call(of(f, 1, 2, 3), "call", func(_ context.Context, n int) (int, error) { return n, failure })
			values := make(chan int)
			pipeline.ToChannel(stage, "sink", values)
			check(t, f.Start())
			synctest.Wait()
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			err := stage.Swap(ctx, func(_ context.Context, n int) (int, error) { return -n, nil })
			last := 0
			for last = range values {
			}
			check(t, errors.Join(err, f.Close(t.Context())))
			equal(t, last, -3)
		})
	}
}
