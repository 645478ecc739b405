package atoll_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"go.uber.org/goleak"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/random"
	"github.com/atoll/atoll/timing"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var flatOut = timing.Config{Mode: timing.Fast}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expect fails unless err is target, and its message holds every one of words.
func expect(t *testing.T, err, target error, words ...string) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Fatalf("got %v, want %v", err, target)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q does not mention %s", err, word)
		}
	}
}

func newEngine(t testing.TB, config atoll.Config, systems ...ecs.System) *atoll.Engine {
	t.Helper()
	config.Actors.Logger = new(zerolog.Nop())
	engine, err := atoll.New(config)
	check(t, err)
	t.Cleanup(func() { _ = engine.Close(context.Background()) })
	check(t, engine.Add(systems...))
	return engine
}

// start calls Run in the background, and returns where its result will arrive.
func start(ctx context.Context, engine *atoll.Engine) <-chan error {
	result := make(chan error, 1)
	go func() { result <- engine.Run(ctx) }()
	return result
}

func serial(name string, run func()) ecs.System {
	return ecs.Serial(name, func(*ecs.Tick, *ecs.World) { run() })
}

func tickCount(t *testing.T, engine *atoll.Engine) (ticks uint64) {
	t.Helper()
	check(t, engine.View(t.Context(), func(w *ecs.World) error { ticks = w.Tick(); return nil }))
	return ticks
}

func TestStepHasTheClocksLength(t *testing.T) {
	var step float64
	engine := newEngine(t, atoll.Config{Clock: timing.Config{Rate: 144, Scale: 3}},
		ecs.Serial("note", func(t *ecs.Tick, _ *ecs.World) { step = t.Step }))
	check(t, engine.Step(t.Context()))
	if step != 1.0/144 || tickCount(t, engine) != 1 {
		t.Errorf("step %v, tick %d", step, tickCount(t, engine))
	}
}

func TestSeedComesFromTheConfig(t *testing.T) {
	if seed := newEngine(t, atoll.Config{Seed: "42"}).Seed(); seed != random.NewSeed("42") || seed == random.NewSeed("") {
		t.Errorf("got seed %v", seed)
	}
}

func TestNewRefusesBadSettings(t *testing.T) {
	for key, config := range map[string]atoll.Config{
		"stuck_after":   {StuckAfter: -1},
		"stop_timeout":  {StopTimeout: 5},
		"rate":          {Clock: timing.Config{Rate: -1}},
		"range_size":    {ECS: ecs.Config{RangeSize: 3}},
		"link_capacity": {Actors: actors.Config{LinkCapacity: -1}},
	} {
		_, err := atoll.New(config)
		expect(t, err, diagnostics.CodeBadSetting, key)
	}
}

func TestLoadConfig(t *testing.T) {
	path := filepath.Join(t.TempDir(), "atoll.toml")
	write := func(text string) { check(t, os.WriteFile(path, []byte(text), 0o600)) }

	write("seed = \"a\"\nstuck_after = \"2s\"\n[clock]\nrate = 20\nmode = \"fast\"\n[ecs]\nshards = 2\n")
	t.Setenv("ATOLL_ECS_SHARDS", "3")
	config, err := atoll.LoadConfig(path)
	check(t, err)
	if config.Seed != "a" || config.StuckAfter != 2*time.Second || config.ECS.Shards != 3 ||
		config.Clock != (timing.Config{Rate: 20, Mode: timing.Fast}) {
		t.Errorf("got %+v", config)
	}
	if config, err = atoll.LoadConfig(""); err != nil || config.ECS.Shards != 3 {
		t.Errorf("variables alone: got %d shards and %v", config.ECS.Shards, err)
	}

	for text, hint := range map[string]string{
		"[clock]\nraet = 20\n":        "rate",
		"[clock]\nrate = -1\n":        "clock.rate",
		"[clock]\nmode = \"quick\"\n": "fast",
		"\nstuck_after = \"-1s\"\n":   "stuck_after",
	} {
		write(text)
		_, err := atoll.LoadConfig(path)
		if err == nil || !strings.Contains(err.Error(), hint) || !strings.Contains(strings.ReplaceAll(err.Error(), path, ""), "2") {
			t.Errorf("%q: got %v, want line 2 and %s", text, err, hint)
		}
	}
}

func TestFailedTickHaltsTheWorld(t *testing.T) {
	cause, calls := errors.New("out of fuel"), 0
	engine := newEngine(t, atoll.Config{Clock: timing.Config{Mode: timing.Manual}}, serial("burn", func() { calls++; panic(cause) }))
	expect(t, engine.Step(t.Context()), cause, `"burn"`)
	expect(t, engine.Step(t.Context()), cause)
	expect(t, engine.Run(t.Context()), cause)
	expect(t, engine.View(t.Context(), func(*ecs.World) error { return nil }), cause)
	check(t, engine.Close(t.Context()))
	if calls != 1 {
		t.Errorf("the system ran %d times", calls)
	}
}

func TestRefusedStepIsNotSpent(t *testing.T) {
	engine := newEngine(t, atoll.Config{})
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	accumulator, err := timing.NewAccumulator(timing.Config{Step: 1})
	check(t, err)

	_, err = accumulator.Advance(t.Context(), 2, func(context.Context) error { return engine.Step(ended) })
	expect(t, err, context.Canceled)
	_, err = accumulator.Advance(t.Context(), 0.5, engine.Step)
	check(t, err)
	if ticks := tickCount(t, engine); ticks != 2 {
		t.Errorf("%d ticks, want 2", ticks)
	}
}

func TestPanicInViewGivesTheTurnBack(t *testing.T) {
	engine := newEngine(t, atoll.Config{})
	func() {
		defer func() {
			if recover() == nil {
				t.Error("the panic did not reach the caller")
			}
		}()
		_ = engine.View(t.Context(), func(*ecs.World) error { panic("boom") })
	}()
	check(t, engine.Step(t.Context()))
}

// Each call would wait for the very tick or View that makes it.
func TestCallsFromWithinAreErrors(t *testing.T) {
	t.Parallel()
	ctx := context.Background()
	calls := map[string]func(*atoll.Engine) error{
		"Step":  func(e *atoll.Engine) error { return e.Step(ctx) },
		"Run":   func(e *atoll.Engine) error { return e.Run(ctx) },
		"View":  func(e *atoll.Engine) error { return e.View(ctx, func(*ecs.World) error { return nil }) },
		"Add":   func(e *atoll.Engine) error { return e.Add() },
		"Close": func(e *atoll.Engine) error { return e.Close(ctx) },
	}
	places := map[string]func(e *atoll.Engine, call func()) error{
		"a View": func(e *atoll.Engine, call func()) error {
			return e.View(ctx, func(*ecs.World) error { call(); return nil })
		},
		"a serial system": func(e *atoll.Engine, call func()) error {
			return errors.Join(e.Add(serial("misuse", call)), e.Step(ctx))
		},
		"an actor's system": func(e *atoll.Engine, call func()) error {
			return errors.Join(addOnActor(e, "misuse", call), e.Step(ctx))
		},
	}
	results := make(chan error)
	for what, call := range calls {
		for where, enter := range places {
			engine := newEngine(t, atoll.Config{})
			go func() {
				var inner error
				outer := enter(engine, func() { inner = call(engine) })
				if !errors.Is(inner, atoll.CodeNested) && !errors.Is(inner, atoll.CodeBusy) {
					t.Errorf("%s in %s: got %v", what, where, inner)
				}
				results <- outer
			}()
		}
	}
	for range len(calls) * len(places) {
		if err := <-results; err != nil {
			t.Error(err)
		}
	}
}

// addOnActor adds a custom system actor that calls run once in each tick.
func addOnActor(engine *atoll.Engine, name string, run func()) error {
	type helper struct{}
	type rows struct{ Positions ecs.Read[Position] }
	ref, err := actors.Spawn(engine.Actors(), name, func() *helper { return new(helper) })
	if err != nil {
		return err
	}
	_, err = ecs.Spawn(engine.World(), Position{})
	return errors.Join(err, engine.Add(ecs.OnActor(name, ref, func(*helper, *ecs.Tick, *rows) { run() })))
}

func TestViewOutsideATickOutwaitsALongOne(t *testing.T) {
	t.Parallel()
	entered := make(chan struct{})
	engine := newEngine(t, atoll.Config{}, serial("long", func() { close(entered); time.Sleep(1200 * time.Millisecond) }))
	stepped := make(chan error)
	go func() { stepped <- engine.Step(t.Context()) }()
	<-entered
	if ticks := tickCount(t, engine); ticks != 1 {
		t.Errorf("saw tick %d", ticks)
	}
	check(t, <-stepped)
}

func newSmallWorld(t testing.TB) *atoll.Engine {
	engine := newEngine(t, atoll.Config{Clock: flatOut},
		ecs.Each2("move", func(t *ecs.Tick, pos ecs.Write[Position], vel ecs.Read[Velocity]) {
			for i := range pos {
				pos[i].AddScaled(vel[i].DVec3, t.Step)
			}
		}))
	check(t, ecs.SpawnN(engine.World(), 100, struct {
		ecs.Bundle
		Position
		Velocity
	}{}))
	return engine
}

func TestStepAllocatesNothing(t *testing.T) {
	engine, ctx := newSmallWorld(t), t.Context()
	if n := testing.AllocsPerRun(1000, func() { check(t, engine.Step(ctx)) }); n != 0 {
		t.Errorf("%v allocations a tick", n)
	}
}

// BenchmarkStep shows what the engine adds to the world's own tick.
func BenchmarkStep(b *testing.B) {
	engine, ctx := newSmallWorld(b), b.Context()
	b.Run("world", func(b *testing.B) {
		for b.Loop() {
			_ = engine.World().Step(ctx, 1.0/60)
		}
	})
	b.Run("engine", func(b *testing.B) {
		for b.Loop() {
			_ = engine.Step(ctx)
		}
	})
	b.Run("clock", func(b *testing.B) {
		ctx, cancel := context.WithCancel(ctx)
		engine.Clock().Pause()
		result := start(ctx, engine)
		for left := b.N; left > 0; left -= 1 << 20 {
			check(b, engine.Clock().Step(min(left, 1<<20)))
			check(b, engine.Clock().Settle(ctx))
		}
		cancel()
		check(b, <-result)
	})
}
