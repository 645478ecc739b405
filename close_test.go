package atoll_test

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/timing"
)

type order struct{ Sender, Number int }

func onOrder(run func(order)) ecs.System {
	return ecs.OnInput("orders", func(_ *ecs.Tick, _ *ecs.World, o order) { run(o) })
}

func TestInputReachesExactlyOneTick(t *testing.T) {
	// Each returns a function that lets a frame of that many steps pass.
	drivers := map[string]func(*testing.T, *atoll.Engine, *timing.Fake) func(steps float64){
		"accumulator": func(t *testing.T, engine *atoll.Engine, _ *timing.Fake) func(float64) {
			accumulator, err := timing.NewAccumulator(timing.Config{Rate: 10})
			check(t, err)
			return func(steps float64) {
				_, err := accumulator.Advance(t.Context(), steps/10, engine.Step)
				check(t, err)
			}
		},
		"clock": func(t *testing.T, engine *atoll.Engine, fake *timing.Fake) func(float64) {
			start(t.Context(), engine)
			check(t, fake.AwaitClocks(t.Context(), 1))
			return func(steps float64) {
				check(t, engine.Clock().Settle(t.Context()))
				fake.Stall(time.Duration(steps * float64(100*time.Millisecond)))
				check(t, fake.Advance(t.Context(), 0))
			}
		},
	}
	for name, drive := range drivers {
		t.Run(name, func(t *testing.T) {
			var fake timing.Fake
			var seen [][]int // by tick
			engine := newEngine(t, atoll.Config{Clock: timing.Config{Rate: 10, Fake: &fake}},
				serial("tick", func() { seen = append(seen, nil) }),
				onOrder(func(o order) { seen[len(seen)-1] = append(seen[len(seen)-1], o.Number) }))
			frame := drive(t, engine, &fake)
			for number, steps := range []float64{0.25, 0.25, 3, 0.25, 1} {
				check(t, atoll.Send(engine, order{Number: number}))
				frame(steps)
			}
			check(t, engine.Close(t.Context()))
			if want := [][]int{{0, 1, 2}, nil, nil, {3, 4}}; !slices.EqualFunc(seen, want, slices.Equal) {
				t.Errorf("ticks saw %v, want %v", seen, want)
			}
		})
	}
}

func TestEveryInputAcceptedBeforeCloseIsApplied(t *testing.T) {
	const senders = 4
	for _, mode := range []timing.Mode{timing.Fast, timing.Manual} {
		var accepted, applied [senders]int
		engine := newEngine(t, atoll.Config{Clock: timing.Config{Mode: mode}}, onOrder(func(o order) {
			if o.Number != applied[o.Sender] {
				t.Errorf("got %+v after %d of that sender's", o, applied[o.Sender])
			}
			applied[o.Sender]++
		}))
		result := start(t.Context(), engine)

		var group sync.WaitGroup
		var total atomic.Int64
		for sender := range senders {
			group.Go(func() {
				for {
					err := atoll.Send(engine, order{sender, accepted[sender]})
					if errors.Is(err, atoll.CodeClosed) {
						return
					}
					if err == nil {
						accepted[sender]++
						total.Add(1)
					}
				}
			})
		}
		for total.Load() < 500 || !engine.Clock().Status().Running {
			runtime.Gosched()
		}
		check(t, engine.Close(t.Context()))
		check(t, <-result)
		group.Wait()
		if accepted != applied {
			t.Errorf("%v: accepted %v, applied %v", mode, accepted, applied)
		}
	}
}

func TestCloseCountsTheInputsOfAHaltedWorld(t *testing.T) {
	var engine *atoll.Engine
	engine = newEngine(t, atoll.Config{}, onOrder(func(order) {}), serial("break", func() {
		check(t, errors.Join(atoll.Send(engine, order{}), atoll.Send(engine, order{})))
		panic("boom")
	}))
	halt := engine.Step(t.Context())
	expect(t, atoll.Send(engine, order{}), halt)
	for range 2 {
		expect(t, engine.Close(t.Context()), atoll.CodeInputsLost, "2 inputs", "boom")
	}
}

func TestUseAfterClose(t *testing.T) {
	ctx := t.Context()
	engine := newEngine(t, atoll.Config{}, serial("tick", func() { t.Error("a tick ran") }), onOrder(func(order) {}))
	check(t, engine.Close(ctx))
	check(t, engine.Close(ctx))
	expect(t, engine.Step(ctx), atoll.CodeClosed)
	expect(t, engine.Run(ctx), atoll.CodeClosed)
	expect(t, engine.Add(), atoll.CodeClosed)
	expect(t, engine.View(ctx, func(*ecs.World) error { return nil }), atoll.CodeClosed)
	expect(t, atoll.Send(engine, order{}), atoll.CodeClosed)
}

func TestCloseWithAnEndedContext(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for range 20 { // An engine with nothing stuck must not lose a race with the context.
		synctest.Test(t, func(t *testing.T) {
			applied := 0
			engine := newEngine(t, atoll.Config{}, onOrder(func(order) { applied++ }))
			ref := spawnBystander(t, engine)
			check(t, atoll.Send(engine, order{}))
			check(t, engine.Close(ended))
			if applied != 1 || ref.Err() != nil {
				t.Errorf("%d inputs applied, and the actor ended with %v", applied, ref.Err())
			}
		})
	}
	synctest.Test(t, func(t *testing.T) {
		engine := newEngine(t, atoll.Config{})
		ref := spawnBystander(t, engine)
		check(t, actors.Tell(ref, func(_ *bystander, c *actors.Context, _ int) { <-c.Done() }, 0))
		expect(t, engine.Close(ended), context.Canceled, "bystander")
		<-ref.Done()
	})
}

func TestAnActorCanCloseItsOwnEngine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		engine := newEngine(t, atoll.Config{})
		expect(t, callOn(t, spawnBystander(t, engine), func(c *actors.Context) error { return engine.Close(c) }), atoll.CodeNested)
		check(t, engine.Close(t.Context()))
	})
}

func TestStuckViewIsNamed(t *testing.T) {
	var fake timing.Fake
	engine := newEngine(t, atoll.Config{Clock: timing.Config{Fake: &fake}, StuckAfter: 20 * time.Millisecond})
	reports, err := engine.Actors().Diagnostics().Subscribe(diagnostics.LevelError, 8)
	check(t, err)
	defer reports.Close()
	start(t.Context(), engine)
	check(t, fake.AwaitClocks(t.Context(), 1))

	check(t, engine.View(t.Context(), func(*ecs.World) error {
		expect(t, <-reports.Records(), atoll.CodeStuck, "a View")
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		result := make(chan error)
		go func() { result <- engine.Close(ctx) }()
		expect(t, <-result, atoll.CodeStuck, "a View")
		return nil
	}))
}
