package timing_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/atoll/atoll/timing"
)

var errStep = errors.New("the step broke")

func succeed(context.Context) error { return nil }
func fail(context.Context) error    { return errStep }

func noError(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newAccumulator(t rapid.TB, config timing.Config) *timing.Accumulator {
	t.Helper()
	accumulator, err := timing.NewAccumulator(config)
	noError(t, err)
	return accumulator
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-6 }

func TestFramesAddUpToExactSteps(t *testing.T) {
	for _, c := range []struct {
		frames int
		frame  float64
		config timing.Config
		steps  uint64
	}{
		{432, 1.0 / 144, timing.Config{Rate: 60}, 180},
		{432, 1.0 / 144, timing.Config{Step: 1.0 / 60}, 180},
		{144 * 3600, 1.0 / 144, timing.Config{}, 216_000},
		{10, 0.1, timing.Config{Step: 1}, 1},
		{60, 1.0 / 60, timing.Config{Step: 0.001}, 1000},
		{60, 1.0 / 60, timing.Config{Scale: 0.5}, 30},
	} {
		accumulator := newAccumulator(t, c.config)
		for range c.frames {
			_, err := accumulator.Advance(t.Context(), c.frame, succeed)
			noError(t, err)
		}
		if accumulator.Steps() != c.steps || accumulator.Dropped() != 0 || accumulator.Alpha() > 1e-9 {
			t.Errorf("%+v: got %d steps, %d dropped, alpha %v", c, accumulator.Steps(), accumulator.Dropped(), accumulator.Alpha())
		}
	}
}

func TestBadFrameIsAPause(t *testing.T) {
	accumulator := newAccumulator(t, timing.Config{Step: 1})
	if _, err := accumulator.Advance(t.Context(), 3.25, fail); err == nil {
		t.Fatal("the step did not fail")
	}
	for _, frame := range []float64{0, -1, math.NaN(), math.Inf(1), math.Inf(-1)} {
		spent, err := accumulator.Advance(t.Context(), frame, fail)
		if spent != 0 || err != nil || accumulator.Owed() != 2 || accumulator.Alpha() != 0.25 {
			t.Errorf("frame %v: spent %d, error %v, owed %d, alpha %v", frame, spent, err, accumulator.Owed(), accumulator.Alpha())
		}
	}
}

func TestStallDropsWholeStepsAndKeepsTheFraction(t *testing.T) {
	for maxSteps, want := range map[int]int{5: 5, 0: 15} {
		accumulator := newAccumulator(t, timing.Config{MaxSteps: maxSteps})
		spent, err := accumulator.Advance(t.Context(), 10+0.5/60, succeed)
		noError(t, err)
		if spent != want || accumulator.Dropped() != uint64(600-want) || !near(accumulator.Alpha(), 0.5) {
			t.Errorf("max %d: spent %d, dropped %d, alpha %v", maxSteps, spent, accumulator.Dropped(), accumulator.Alpha())
		}
	}
}

func TestHugeFrameLeavesTheAccumulatorUsable(t *testing.T) {
	accumulator := newAccumulator(t, timing.Config{MaxSteps: 2})
	for _, frame := range []float64{math.MaxFloat64, 1e300, 2.0 / 60} {
		if spent, _ := accumulator.Advance(t.Context(), frame, succeed); spent != 2 || accumulator.Dropped() != math.MaxUint64 {
			t.Errorf("frame %v: spent %d, dropped %d", frame, spent, accumulator.Dropped())
		}
	}
}

func TestFailedStepIsSpentAndRefusedStepIsNot(t *testing.T) {
	for name, c := range map[string]struct {
		second error
		spent  int
	}{
		"failed":              {errStep, 2},
		"refused":             {timing.Refuse(errStep), 1},
		"failed by a refusal": {fmt.Errorf("within: %w", timing.Refuse(errStep)), 2},
	} {
		accumulator := newAccumulator(t, timing.Config{Step: 1})
		spent, err := accumulator.Advance(t.Context(), 4, func(context.Context) error {
			if accumulator.Steps() == 1 {
				return c.second
			}
			return nil
		})
		if !errors.Is(err, errStep) || spent != c.spent || accumulator.Owed() != 4-c.spent {
			t.Errorf("%s: error %v, spent %d, owed %d", name, err, spent, accumulator.Owed())
		}
		if spent, _ = accumulator.Advance(t.Context(), 0.1, succeed); spent != 4-c.spent {
			t.Errorf("%s: the next frame spent %d", name, spent)
		}
	}
}

func TestDoneContextRefusesTheNextStep(t *testing.T) {
	accumulator := newAccumulator(t, timing.Config{Step: 1})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	spent, err := accumulator.Advance(ctx, 3, func(context.Context) error { cancel(); return nil })
	if !errors.Is(err, context.Canceled) || spent != 1 || accumulator.Owed() != 2 {
		t.Errorf("error %v, spent %d, owed %d", err, spent, accumulator.Owed())
	}
}

// The model counts whole milliseconds, so it has no rounding at all.
func TestAccumulatorAgreesWithIntegerModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		stepMillis := rapid.IntRange(1, 50).Draw(t, "stepMillis")
		maxSteps := rapid.IntRange(1, 20).Draw(t, "maxSteps")
		accumulator := newAccumulator(t, timing.Config{Step: float64(stepMillis) / 1000, MaxSteps: maxSteps})
		rest, dropped := 0, 0
		for _, frame := range rapid.SliceOf(rapid.IntRange(0, 500)).Draw(t, "frames") {
			due := (rest + frame) / stepMillis
			rest = (rest + frame) % stepMillis
			dropped += max(due-maxSteps, 0)

			spent, err := accumulator.Advance(t.Context(), float64(frame)/1000, succeed)
			noError(t, err)
			if spent != min(due, maxSteps) || accumulator.Dropped() != uint64(dropped) ||
				!near(accumulator.Alpha(), float64(rest)/float64(stepMillis)) {
				t.Fatalf("spent %d of %d, dropped %d of %d, alpha %v with %d ms left",
					spent, due, accumulator.Dropped(), dropped, accumulator.Alpha(), rest)
			}
		}
	})
}

func TestAdvanceAllocatesNothing(t *testing.T) {
	accumulator := newAccumulator(t, timing.Config{})
	ctx := t.Context()
	if n := testing.AllocsPerRun(100, func() { _, _ = accumulator.Advance(ctx, 0.04, succeed) }); n != 0 {
		t.Errorf("%v allocations a frame", n)
	}
}
