package pipeline_test

import (
	"context"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"

	"github.com/atoll/atoll/circuit"
	"github.com/atoll/atoll/circuit/pipeline"
	"github.com/atoll/atoll/layout"
)

// doubler works in place.
type doubler struct{}

func (*doubler) Ports() []layout.Port { return []layout.Port{{Access: layout.Write}} }

func (*doubler) Run(_ context.Context, call *layout.Call, done func(error)) {
	call.Parallel(func(_ int, span *layout.Span) {
		values := layout.Values[int](span.Columns[0])
		for i := range values {
			values[i] *= 2
		}
	})
	done(nil)
}

// scaler ends on another goroutine. It fails on 13, and panics on 700.
type scaler struct{ calls int }

func (*scaler) Ports() []layout.Port {
	return []layout.Port{
		{Name: "scaled", Type: layout.Of[float64](), Access: layout.Write},
		{Type: layout.Of[float64](), Access: layout.Resource},
		{Type: layout.Of[int](), Access: layout.Read},
	}
}

func (s *scaler) Run(_ context.Context, call *layout.Call, done func(error)) {
	s.calls++
	columns := call.Spans[0].Columns
	out, factor, in := layout.Values[float64](columns[0]), layout.Values[float64](columns[1])[0], layout.Values[int](columns[2])
	if slices.Contains(in, 700) {
		panic("trap")
	}
	go func() {
		for i, n := range in {
			if out[i] += factor * float64(n); n == 13 {
				done(errBusy)
				return
			}
		}
		done(nil)
	}()
}

func TestKernelRunsOnBatchesAndFindsTheMessagesThatFail(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, f *fixture) {
		kernel := new(scaler)
		all := pipeline.FlatMap(of(f, 1000), "all", func(n int, emit func(int)) error {
			for i := range n {
				emit(i)
			}
			return nil
		})
		got := collect(pipeline.Kernel[float64](all, "scale", kernel, layout.ColumnOf([]float64{0.5})), "sink")
		check(t, f.Run(t.Context()))
		var want []float64
		for n := range 1000 {
			if n != 13 && n != 700 {
				want = append(want, float64(n)/2)
			}
		}
		equal(t, *got, want)
		equal(t, f.deadMessages(), []any{13, 700})
		if kernel.calls > 100 {
			t.Errorf("%d calls for 1,000 messages", kernel.calls)
		}
	})
}

func TestKernelThatDoesNotFitIsRefused(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, f *fixture) {
		in := pipeline.NewInlet[int](f.Pipeline, "source")
		stage := pipeline.Kernel[int](in, "kernel", new(doubler))
		got := collect(stage, "sink")
		check(t, f.Start())
		wantError(t, stage.Swap(t.Context(), new(scaler)), pipeline.CodeMisuse, `port 0 "scaled" of its kernel, which takes a float64`)
		check(t, in.Send(t.Context(), 4))
		synctest.Wait()

		c := circuit.New("negate")
		x := circuit.NewInput[int](c, "x")
		negate, err := circuit.NewKernel(c, circuit.Read(x), circuit.Write(circuit.Func1(c, "-", func(n int) int { return -n }).From(x)))
		check(t, err)
		check(t, stage.Swap(t.Context(), negate))
		check(t, in.Send(t.Context(), 4))
		check(t, f.Close(t.Context()))
		equal(t, *got, []int{8, -4})
	})
	inBubble(t, nil, func(t *testing.T, f *fixture) {
		collect(pipeline.Kernel[float64](of(f, 1), "kernel", new(scaler)), "sink")
		wantError(t, f.Run(t.Context()), pipeline.CodeMisuse, "has nothing for port 1")
	})
}

func TestCircuitIsAStage(t *testing.T) {
	inBubble(t, stages{"circuit": {Workers: 3}}, func(t *testing.T, f *fixture) {
		c := circuit.New("inverse")
		x := circuit.NewInput[int](c, "x")
		inverse := circuit.Func1(c, "divide", func(n int) int { return 12 / n }).From(x)
		text := circuit.Func1(c, "text", strconv.Itoa).From(inverse)
		got := collect(pipeline.Circuit(of(f, 1, 2, 0, 3, 4, 6), "circuit", c, x, text), "sink")
		check(t, f.Run(t.Context()))
		equal(t, *got, []string{"12", "6", "4", "3", "2"})
		wantError(t, f.dead[0].Cause, circuit.CodePanic, `chip "divide"`)
	})
}
