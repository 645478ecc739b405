package timing_test

import (
	"context"
	"errors"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"
	"go.uber.org/goleak"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/timing"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// rig is a clock in an actor system of its own.
type rig struct {
	*timing.Clock
	t      *testing.T
	system *actors.System
	fake   *timing.Fake
}

func newRig(t *testing.T, config timing.Config) *rig {
	t.Helper()
	system, err := actors.NewSystem(actors.Config{Logger: new(zerolog.Nop())})
	noError(t, err)
	t.Cleanup(func() { noError(t, system.Close(context.Background())) })
	clock, err := timing.NewClock(system, "clock", config)
	noError(t, err)
	return &rig{Clock: clock, t: t, system: system, fake: config.Fake}
}

// start runs the clock in the background. Calling stop returns what Run did.
func (r *rig) start(step timing.StepFunc) (stop func() error) {
	ctx, cancel := context.WithCancel(r.t.Context())
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		err = r.Run(ctx, step)
	}()
	stop = func() error { cancel(); <-done; return err }
	r.t.Cleanup(func() { _ = stop() })
	if r.fake != nil {
		noError(r.t, r.fake.AwaitClocks(ctx, 1))
	}
	return stop
}

// expect lets d pass, and checks the steps spent since the clock was made.
func (r *rig) expect(d time.Duration, steps uint64) {
	r.t.Helper()
	noError(r.t, r.fake.Advance(r.t.Context(), d))
	if got := r.Status().Steps; got != steps {
		r.t.Fatalf("%d steps at %v, want %d", got, r.fake.Elapsed(), steps)
	}
}

func TestAnHourIsExactly216000Steps(t *testing.T) {
	r := newRig(t, timing.Config{Fake: new(timing.Fake)})
	var n int64
	r.start(func(context.Context) error {
		n++
		if got, want := r.fake.Elapsed(), time.Duration((n*1e9+59)/60); got != want {
			t.Errorf("step %d ran at %v, want %v", n, got, want)
			return errStep
		}
		return nil
	})
	r.expect(time.Hour-1, 215_999)
	r.expect(1, 216_000)
}

// A bubble runs the clock's own timer, which a Fake does not, on exact time.
func TestSlowStepsCauseNoDrift(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, timing.Config{Step: 1.0 / 60})
		r.start(func(context.Context) error { time.Sleep(7 * time.Millisecond); return nil })
		time.Sleep(time.Minute + 8*time.Millisecond)
		if status := r.Status(); status.Steps != 3600 || status.Dropped != 0 {
			t.Errorf("after a minute: %+v", status)
		}
	})
}

func TestClockDropsAndReportsStepsAfterAStall(t *testing.T) {
	r := newRig(t, timing.Config{Rate: 50, MaxSteps: 5, Fake: new(timing.Fake)})
	warnings, err := r.system.Diagnostics().Subscribe(diagnostics.LevelWarn, 1)
	noError(t, err)
	defer warnings.Close()
	r.start(succeed)

	r.fake.Stall(10*time.Second + 15*time.Millisecond)
	r.expect(0, 5)
	if status := r.Status(); status.Dropped != 495 || !near(status.Alpha, 0.75) {
		t.Errorf("after the stall: %+v", status)
	}
	r.expect(4*time.Millisecond, 5)
	r.expect(time.Millisecond, 6)

	warning := <-warnings.Records()
	if steps, _ := diagnostics.Value[uint64](warning, "steps"); warning.Code != timing.CodeDropped || steps != 495 {
		t.Errorf("got warning %v", warning)
	}
}

func TestPauseKeepsTheFractionAndOwesNothing(t *testing.T) {
	r := newRig(t, timing.Config{Rate: 10, Fake: new(timing.Fake)})
	r.start(succeed)
	r.expect(130*time.Millisecond, 1)
	if err := r.Step(1); !errors.Is(err, timing.CodeRunning) {
		t.Errorf("stepping a clock that is not paused: %v", err)
	}

	r.Pause()
	r.expect(time.Hour, 1)
	noError(t, r.Step(2))
	noError(t, r.Settle(t.Context()))
	if status := r.Status(); !status.Paused || status.Steps != 3 || !near(status.Alpha, 0.3) {
		t.Errorf("paused and stepped twice: %+v", status)
	}

	r.Resume()
	r.expect(69*time.Millisecond, 3)
	r.expect(time.Millisecond, 4)
}

func TestScaleChangesHowOftenStepsRun(t *testing.T) {
	r := newRig(t, timing.Config{Rate: 10, Scale: 2, Fake: new(timing.Fake)})
	r.start(succeed)
	r.expect(1025*time.Millisecond, 20)
	noError(t, r.SetScale(0.5))
	r.expect(99*time.Millisecond, 20)
	r.expect(time.Millisecond, 21)
	r.expect(time.Second, 26)
	for _, scale := range []float64{0, -1, math.NaN(), math.Inf(1)} {
		if err := r.SetScale(scale); err == nil || r.Status().Scale != 0.5 {
			t.Errorf("scale %v was accepted", scale)
		}
	}
}

func TestTimeBetweenRunsIsNotOwed(t *testing.T) {
	r := newRig(t, timing.Config{Rate: 10, Fake: new(timing.Fake)})
	r.fake.Stall(time.Minute)
	stop := r.start(succeed)
	r.expect(time.Second, 10)
	noError(t, stop())
	r.expect(time.Minute, 10)
	r.start(succeed)
	r.expect(time.Second, 20)
}

func TestVeryLongStepDoesNotOverflow(t *testing.T) {
	r := newRig(t, timing.Config{Step: 1e18, Scale: 1e-6, Fake: new(timing.Fake)})
	r.start(succeed)
	r.expect(100*time.Hour, 0)
}

func TestClocksShareAFake(t *testing.T) {
	fake := new(timing.Fake)
	slow, quick := newRig(t, timing.Config{Rate: 7, Fake: fake}), newRig(t, timing.Config{Rate: 144, Fake: fake})
	slow.start(succeed)
	quick.start(succeed)
	noError(t, fake.AwaitClocks(t.Context(), 2))
	slow.expect(3*time.Second, 21)
	quick.expect(0, 432)
}

func TestManualClockRunsOnlyWhatIsAskedFor(t *testing.T) {
	r := newRig(t, timing.Config{Mode: timing.Manual, Fake: new(timing.Fake)})
	noError(t, r.Step(3))
	r.start(succeed)
	r.Resume()
	noError(t, r.Settle(t.Context()))
	r.expect(time.Hour, 3)
	for _, n := range []int{-1, 1<<20 + 1} {
		if r.Step(n) == nil {
			t.Errorf("Step(%d) was accepted", n)
		}
	}
}

func TestPauseWithinAStepMakesItTheLast(t *testing.T) {
	r := newRig(t, timing.Config{Mode: timing.Fast, Fake: new(timing.Fake)})
	r.start(func(context.Context) error {
		if r.Status().Steps == 999 {
			r.Pause()
		}
		return nil
	})
	noError(t, r.Settle(t.Context()))
	r.expect(0, 1000)
}

func TestCancellingRunFinishesTheStep(t *testing.T) {
	for _, result := range []error{nil, errStep} {
		r := newRig(t, timing.Config{Mode: timing.Fast})
		ctx, cancel := context.WithCancel(t.Context())
		err := r.Run(ctx, func(stepContext context.Context) error {
			cancel()
			time.Sleep(5 * time.Millisecond)
			if stepContext.Err() != nil {
				t.Error("the step's context ended")
			}
			return result
		})
		if status := r.Status(); !errors.Is(err, result) || status.Steps != 1 || status.Running {
			t.Errorf("got %v and %+v, want %v after one step", err, status, result)
		}
	}
}

func TestRunEndsWithItsStep(t *testing.T) {
	for name, c := range map[string]struct {
		step  timing.StepFunc
		want  error
		spent uint64
	}{
		"failed":   {fail, errStep, 1},
		"refused":  {func(context.Context) error { return timing.Refuse(errStep) }, errStep, 0},
		"panicked": {func(context.Context) error { panic("boom") }, diagnostics.CodePanic, 1},
	} {
		r := newRig(t, timing.Config{Mode: timing.Fast})
		if err := r.Run(t.Context(), c.step); !errors.Is(err, c.want) || r.Status().Steps != c.spent {
			t.Errorf("%s: got %v after %d steps", name, err, r.Status().Steps)
		}
	}
}

func TestSecondRunIsRefused(t *testing.T) {
	r := newRig(t, timing.Config{Fake: new(timing.Fake)})
	r.start(succeed)
	if err := r.Run(t.Context(), fail); !errors.Is(err, timing.CodeRunning) {
		t.Errorf("got %v", err)
	}
	r.expect(time.Second, 60)
}

func TestClosingTheSystemEndsRun(t *testing.T) {
	for _, mode := range []timing.Mode{timing.RealTime, timing.Fast, timing.Manual} {
		r := newRig(t, timing.Config{Mode: mode, Fake: new(timing.Fake)})
		result := make(chan error)
		go func() { result <- r.Run(t.Context(), succeed) }()
		noError(t, r.fake.AwaitClocks(t.Context(), 1))
		noError(t, r.system.Close(t.Context()))
		if err := <-result; !errors.Is(err, timing.CodeStopped) {
			t.Errorf("%v: got %v", mode, err)
		}
	}
}

func TestSteadyStepAllocatesNothing(t *testing.T) {
	for _, mode := range []timing.Mode{timing.RealTime, timing.Fast} {
		r := newRig(t, timing.Config{Mode: mode, Rate: 500, MaxSteps: 1 << 20})
		stepped := make(chan struct{})
		r.start(func(context.Context) error {
			select {
			case stepped <- struct{}{}:
			case <-t.Context().Done():
			}
			return nil
		})
		// Two steps to a run, so that an allocation in every other one shows.
		if n := testing.AllocsPerRun(100, func() { <-stepped; <-stepped }); n != 0 {
			t.Errorf("%v: %v allocations in two steps", mode, n)
		}
	}
}

func TestSetModeOwesNothingForTheTimeBefore(t *testing.T) {
	r := newRig(t, timing.Config{Mode: timing.Manual, Fake: new(timing.Fake)})
	r.start(func(context.Context) error { return nil })
	r.expect(time.Second, 0)
	noError(t, r.SetMode(timing.RealTime))
	r.expect(time.Second, 60)
	noError(t, r.SetMode(timing.Manual))
	r.expect(time.Second, 60)
	if err := r.SetMode(timing.Manual + 1); !errors.Is(err, diagnostics.CodeBadSetting) {
		t.Errorf("a mode that does not exist: got %v", err)
	}
}
