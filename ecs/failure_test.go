package ecs_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/rs/zerolog"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/debug"
)

func newActors(t *testing.T) *actors.System {
	system := must(actors.NewSystem(actors.Config{Logger: new(zerolog.Nop())}))
	t.Cleanup(func() { check(t, system.Close(context.WithoutCancel(t.Context()))) })
	return system
}

func TestAPanicHaltsItsWorldAlone(t *testing.T) {
	cause := errors.New("out of fuel")
	system := newActors(t)
	for _, config := range []ecs.Config{sharded(1), sharded(2), sharded(7), {Shards: 7, RangeSize: 4, Inline: 1}} {
		config.Actors = system
		healthy := newWorld(t, config, using[ecs.Write[Health]]("idle"))
		w := newWorld(t, config, using[ecs.Write[Health]]("idle"), ecs.Each1("burn", func(t *ecs.Tick, _ ecs.Read[Health]) {
			if t.Number == 3 && t.Entity(0).Index() >= 20 {
				panic(cause)
			}
		}))
		check(t, ecs.SpawnN(w, 60, Health(0)))
		check(t, ecs.SpawnN(healthy, 60, Health(0)))
		count := ecs.WatchCount(w)
		step(t, w, 2)

		err := w.Step(t.Context(), 1)
		refused(t, err, ecs.CodeHalted, `system "burn" in range 5`, "tick 3", "out of fuel")
		refused(t, err, cause)
		equal(t, "has a stack", slices.ContainsFunc(diagnostics.Trace(err), func(r *diagnostics.Record) bool { return r.Stack != "" }), true)
		_, sumErr := w.Checksum()
		for _, later := range []error{w.Step(t.Context(), 1), w.Err(), sumErr, ecs.Send(w, 1), count.Err()} {
			equal(t, "later error", later, err)
		}
		equal(t, "ticks", w.Tick(), 2)
		step(t, healthy, 1)
	}
}

type brokenIndex struct{}

func (*brokenIndex) Build(ecs.Team, ecs.All[Health]) error { panic("broken") }

type brokenSum int

func (brokenSum) Merge(brokenSum) brokenSum { panic("broken") }

func TestFailuresNameTheirSystem(t *testing.T) {
	var w *ecs.World
	var kept *ecs.Pending
	for phrase, system := range map[string]ecs.System{
		"has not been set": using[ecs.Resource[Score]]("x", withHealth),
		"run in parallel":  ecs.Each1("x", func(t *ecs.Tick, _ ecs.Read[Health]) { w.Despawn(t.Entity(0)) }),
		"declare a Lookup": ecs.Each1("x", func(t *ecs.Tick, _ ecs.Read[Health]) { ecs.Get[Health](w, t.Entity(0)) }),
		"broken":           using[ecs.Index[Health, *brokenIndex]]("x", withHealth),
		": broken":         ecs.Each2("x", func(_ *ecs.Tick, _ ecs.Read[Health], r ecs.Reduce[brokenSum]) { r.Add(1) }),
		"not alive":        ecs.Serial("x", func(t *ecs.Tick, w *ecs.World) { t.Check(ecs.Set(w, 0, Health(1))) }),
		"serial":           ecs.Serial("x", func(*ecs.Tick, *ecs.World) { panic("serial") }),
		"max_entities": ecs.Each2("x", func(_ *ecs.Tick, _ ecs.Read[Health], s ecs.Spawner[Health]) {
			s.Spawn(1)
		}),
		"max_events": ecs.Each2("x", func(_ *ecs.Tick, _ ecs.Read[Health], e ecs.Emitter[Health]) { e.Push(1) }),
		"max_queued": ecs.Once("x", func(_ *ecs.Tick, d *ecs.Despawner) {
			for {
				d.Despawn(ecs.Entity(0))
			}
		}),
		"same call": ecs.Once("x", func(_ *ecs.Tick, q *struct {
			ecs.Spawner[Frozen]
			ecs.Despawner
		},
		) {
			if kept == nil {
				kept = new(q.Spawn(Frozen{}))
			}
			q.Despawn(*kept)
		}),
	} {
		config := sharded(2)
		config.MaxEntities, config.MaxEvents, config.MaxQueued = 13, 2, 100
		w = newWorld(t, config, system)
		check(t, ecs.SpawnN(w, 12, Health(0)))
		refused(t, errors.Join(w.Step(t.Context(), 1), w.Step(t.Context(), 1)), ecs.CodeHalted, `system "x"`, phrase)
	}
}

func TestGoexitInASystemHaltsTheWorld(t *testing.T) {
	for _, first := range []uint32{0, 4} {
		config := sharded(2)
		config.Actors = newActors(t)
		w := newWorld(t, config, ecs.Each1("exit", func(t *ecs.Tick, _ ecs.Read[Health]) {
			if t.Entity(0).Index() == first {
				runtime.Goexit()
			}
		}))
		check(t, ecs.SpawnN(w, 8, Health(0)))
		done := make(chan struct{})
		go func() {
			defer close(done)
			_ = w.Step(t.Context(), 1)
		}()
		<-done
		refused(t, w.Err(), ecs.CodeHalted, "Goexit", `"exit"`)
	}
}

func TestARefusedTickChangesNothing(t *testing.T) {
	w := newWorld(t, ecs.Config{}, ecs.Serial("nest", func(_ *ecs.Tick, w *ecs.World) {
		for _, err := range []error{w.Step(t.Context(), 1), w.Close(t.Context()), w.Add(), w.Shrink()} {
			refused(t, err, ecs.CodeMisuse, "within a tick")
		}
	}))
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	refused(t, w.Step(cancelled, 1), context.Canceled)
	for _, bad := range []float64{-1, math.NaN(), math.Inf(1)} {
		refused(t, w.Step(t.Context(), bad), ecs.CodeMisuse, "seconds")
	}
	step(t, w, 1)
	equal(t, "ticks", w.Tick(), 1)
}

func TestAWriteThroughReadIsCaught(t *testing.T) {
	if !debug.Enabled {
		t.Skip("needs -race or -tags atolldebug")
	}
	w := newWorld(t, ecs.Config{}, ecs.Each1("cheat", func(_ *ecs.Tick, healths ecs.Read[Health]) { healths[2]++ }))
	check(t, ecs.SpawnN(w, 3, Health(0)))
	refused(t, w.Step(t.Context(), 1), ecs.CodeMisuse, `"cheat"`, "Health through a Read")
}

func TestRunningNamesAStuckSystem(t *testing.T) {
	entered, release := make(chan struct{}), make(chan struct{})
	w := newWorld(t, sharded(2), ecs.Each1("stuck", func(t *ecs.Tick, _ ecs.Read[Health]) {
		if t.Entity(0).Index() == 4 {
			close(entered)
			<-release
		}
	}))
	check(t, ecs.SpawnN(w, 8, Health(0)))
	var running []string
	go func() {
		<-entered
		running = w.Monitor().Running()
		close(release)
	}()
	step(t, w, 1)
	equal(t, "during the tick", fmt.Sprint(running), "[stuck]")
	equal(t, "after it", len(w.Monitor().Running()), 0)
}

func TestShardsMoveOnOneCoreAndWithoutTheirActors(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	config := sharded(64)
	config.Actors = newActors(t)
	w := newWorld(t, config, ecs.Each1("heal", func(_ *ecs.Tick, healths ecs.Write[Health]) {
		for i := range healths {
			healths[i]++
		}
	}))
	check(t, ecs.SpawnN(w, 1000, Health(0)))
	step(t, w, 40)
	check(t, config.Actors.Close(t.Context()))
	step(t, w, 2)
	for e := range w.Entities() {
		equal(t, "health", get[Health](w, e), 42)
	}
}
