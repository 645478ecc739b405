package atoll_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/timing"
)

func TestRunFollowsTheClocksControls(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var fake timing.Fake
	engine := newEngine(t, atoll.Config{Clock: timing.Config{Fake: &fake}})
	result := start(ctx, engine)
	check(t, fake.AwaitClocks(ctx, 1))
	afterASecond := func(want uint64) {
		t.Helper()
		check(t, fake.Advance(ctx, time.Second))
		if got := tickCount(t, engine); got != want {
			t.Fatalf("%d ticks, want %d", got, want)
		}
	}

	afterASecond(60)
	expect(t, engine.Step(ctx), atoll.CodeBusy)
	expect(t, engine.Run(ctx), atoll.CodeBusy)

	clock := engine.Clock()
	clock.Pause()
	check(t, clock.Step(1))
	check(t, clock.Settle(ctx))
	afterASecond(61)
	check(t, clock.SetScale(2))
	clock.Resume()
	afterASecond(181)

	cancel()
	check(t, <-result)
	check(t, engine.Run(ctx))
	check(t, engine.Step(t.Context()))
}

func TestCancellingRunFinishesTheTick(t *testing.T) {
	var cancel context.CancelFunc
	finished := 0
	engine := newEngine(t, atoll.Config{Clock: flatOut})
	check(t, addOnActor(engine, "slow", func() { cancel(); time.Sleep(10 * time.Millisecond) }))
	check(t, engine.Add(serial("last", func() { finished++ })))

	for run := 1; run <= 2; run++ {
		ctx, stop := context.WithCancel(t.Context())
		cancel = stop
		check(t, engine.Run(ctx))
		if finished != run || tickCount(t, engine) != uint64(run) {
			t.Fatalf("run %d: %d ticks finished of %d", run, finished, tickCount(t, engine))
		}
	}
}

func TestViewsAndAClockFlatOutTakeTurns(t *testing.T) {
	var opened, closed int // unguarded: the race detector checks the turns
	engine := newEngine(t, atoll.Config{Clock: flatOut}, serial("open", func() { opened++ }), serial("close", func() { closed++ }))
	result := start(t.Context(), engine)

	var viewers sync.WaitGroup
	for range 4 {
		viewers.Go(func() {
			for seen, changes := 0, 0; changes < 200; {
				err := engine.View(t.Context(), func(*ecs.World) error {
					if opened != closed {
						return errors.New("saw half a tick")
					}
					if closed != seen {
						seen, changes = closed, changes+1
					}
					return nil
				})
				if err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	viewers.Wait()
	check(t, engine.Close(t.Context()))
	check(t, <-result)
}

func TestViewsThatGiveUpNeitherLoseNorShareTheTurn(t *testing.T) {
	var uses int // unguarded, as above
	var granted atomic.Int64
	use := func() { uses++; granted.Add(1); runtime.Gosched() }
	engine := newEngine(t, atoll.Config{Clock: flatOut}, serial("use", use))
	result := start(t.Context(), engine)

	var viewers sync.WaitGroup
	for range 3 {
		viewers.Go(func() {
			for i := range 3000 {
				ctx, cancel := context.WithTimeout(t.Context(), time.Duration(i%20)*time.Microsecond)
				err := engine.View(ctx, func(*ecs.World) error { use(); return nil })
				cancel()
				if err != nil && !errors.Is(err, context.DeadlineExceeded) {
					t.Error(err)
				}
			}
		})
	}
	viewers.Wait()
	for tickCount(t, engine) == 0 {
		runtime.Gosched()
	}
	check(t, engine.Close(t.Context()))
	check(t, <-result)
	if int64(uses) != granted.Load() {
		t.Errorf("%d of %d uses counted", uses, granted.Load())
	}
}

func TestRunAllocatesNothingInASteadyTick(t *testing.T) {
	engine := newSmallWorld(t)
	ticked := make(chan struct{})
	check(t, engine.Add(serial("signal", func() {
		select {
		case ticked <- struct{}{}:
		case <-t.Context().Done():
		}
	})))
	start(t.Context(), engine)
	if n := testing.AllocsPerRun(1000, func() { <-ticked; <-ticked }); n != 0 {
		t.Errorf("%v allocations in two ticks", n)
	}
}

func TestEnginesShareASystemAndFailAlone(t *testing.T) {
	system, err := actors.NewSystem(actors.Config{Logger: new(zerolog.Nop())})
	check(t, err)
	t.Cleanup(func() { check(t, system.Close(context.Background())) })

	var fake timing.Fake
	const broken = 7
	engines, results := make([]*atoll.Engine, 50), make([]<-chan error, 50)
	for i := range engines {
		config := atoll.Config{Name: fmt.Sprint("room ", i), ActorSystem: system, Clock: timing.Config{Rate: 20, Fake: &fake}}
		engines[i] = newEngine(t, config, serial("play", func() {
			if i == broken {
				panic("boom")
			}
		}))
		results[i] = start(t.Context(), engines[i])
	}
	check(t, fake.AwaitClocks(t.Context(), len(engines)))
	check(t, fake.Advance(t.Context(), time.Second))

	err = <-results[broken]
	expect(t, err, diagnostics.CodePanic, `"play"`, "boom")
	if record, ok := errors.AsType[*diagnostics.Record](err); !ok || !record.HasTick {
		t.Errorf("%v does not hold its tick", err)
	}
	check(t, engines[broken].Close(t.Context()))
	check(t, engines[0].Close(t.Context()))

	check(t, fake.Advance(t.Context(), time.Second))
	for i, engine := range engines {
		if i != 0 && i != broken && tickCount(t, engine) != 40 {
			t.Errorf("room %d ran %d ticks, want 40", i, tickCount(t, engine))
		}
	}
}

// spinner is a system that spins until it is freed.
type spinner struct {
	entered chan struct{}
	freed   atomic.Bool
}

func (s *spinner) spin() {
	close(s.entered)
	for !s.freed.Load() {
		time.Sleep(time.Millisecond)
	}
}

func TestSpinningSystemIsNamed(t *testing.T) {
	for where, add := range map[string]func(*atoll.Engine, func()) error{
		"serial":      func(e *atoll.Engine, run func()) error { return e.Add(serial("spin", run)) },
		"on an actor": func(e *atoll.Engine, run func()) error { return addOnActor(e, "spin", run) },
		"on rows": func(e *atoll.Engine, run func()) error {
			_, err := ecs.Spawn(e.World(), Position{})
			return errors.Join(err, e.Add(ecs.Each1("spin", func(*ecs.Tick, ecs.Write[Position]) { run() })))
		},
	} {
		t.Run(where, func(t *testing.T) {
			t.Parallel()
			engine := newEngine(t, atoll.Config{Clock: flatOut, StuckAfter: 200 * time.Millisecond})
			s := spinner{entered: make(chan struct{})}
			defer s.freed.Store(true)
			check(t, add(engine, s.spin))
			reports, err := engine.Actors().Diagnostics().Subscribe(diagnostics.LevelError, 8)
			check(t, err)
			defer reports.Close()

			result := start(t.Context(), engine)
			expect(t, <-reports.Records(), atoll.CodeStuck, `system "spin"`)

			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
			defer cancel()
			expect(t, engine.View(ctx, func(*ecs.World) error { return nil }), context.DeadlineExceeded)
			err = engine.Close(ctx)
			expect(t, err, atoll.CodeStuck, `system "spin"`)
			expect(t, err, context.DeadlineExceeded)
			if err := <-result; err == nil {
				t.Error("Run returned nil in the middle of a tick")
			}
		})
	}
}

func TestCancelledRunGivesUpOnASpinningSystem(t *testing.T) {
	s := spinner{entered: make(chan struct{})}
	defer s.freed.Store(true)
	engine := newEngine(t, atoll.Config{StopTimeout: 10 * time.Millisecond}, serial("spin", s.spin))
	ctx, cancel := context.WithCancel(t.Context())
	result := start(ctx, engine)
	<-s.entered
	cancel()
	expect(t, <-result, atoll.CodeStuck, `system "spin"`)

	s.freed.Store(true)
	if ticks := tickCount(t, engine); ticks != 1 {
		t.Errorf("%d ticks after the system let go", ticks)
	}
}

func TestClosingTheSystemUnderAnEngineEndsRun(t *testing.T) {
	var fake timing.Fake
	engine := newEngine(t, atoll.Config{Clock: timing.Config{Fake: &fake}})
	result := start(t.Context(), engine)
	check(t, fake.AwaitClocks(t.Context(), 1))
	check(t, engine.Actors().Close(t.Context()))
	expect(t, <-result, timing.CodeStopped)
	check(t, engine.Close(t.Context()))
}
