package ecs_test

import (
	"fmt"
	"runtime/pprof"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/atoll/atoll/ecs"
)

func spentIn(tick ecs.TickTrace, system string) (spent time.Duration) {
	for _, slice := range tick.Slices {
		if slice.System == system {
			spent += slice.Duration
		}
	}
	return spent
}

func TestTraceHasEachSystemOnEachShard(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, sharded(2),
			ecs.Each1("first", func(*ecs.Tick, ecs.Write[Health]) { time.Sleep(2 * time.Nanosecond) }),
			ecs.Each2("fused", func(t *ecs.Tick, _ ecs.Write[Health], freeze ecs.Adder[Frozen]) {
				time.Sleep(3 * time.Nanosecond)
				freeze.Add(t.Entity(0), Frozen{})
			}, ecs.Every(2)),
			ecs.Serial("alone", func(*ecs.Tick, *ecs.World) { time.Sleep(7 * time.Nanosecond) }))
		check(t, ecs.SpawnN(w, 8, Health(1)))
		long, short := w.Monitor().Trace(100), w.Monitor().Trace(2)
		step(t, w, 3)
		<-short.Done()
		ticks := short.Stop()
		equal(t, "ticks of the short trace", len(ticks), 2)
		busiest := slices.MaxFunc(ticks, func(a, b ecs.TickTrace) int { return len(a.Slices) - len(b.Slices) })
		equal(t, "slices", fmt.Sprint(busiest.Duration, busiest.Slices), "12ns ["+
			"{first 0 0s 2ns false} {fused 0 2ns 3ns false} { 0 5ns 0s false} {alone 0 5ns 7ns false} "+
			"{first 1 0s 2ns false} {fused 1 2ns 3ns false} { 1 5ns 0s false}]")
		equal(t, "the last tick of the stopped trace", long.Stop()[2].Tick, 3)
		step(t, w, 1)
		equal(t, "its ticks after a stop", len(long.Stop()), 3)
	})
}

func TestATickOfTooManySlicesKeepsItsTotals(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const ranges, systems = 1000, 70
		w := newWorld(t, ecs.Config{Shards: 1, RangeSize: 4})
		for i := range systems {
			check(t, w.Add(ecs.Each1(fmt.Sprint(i), func(*ecs.Tick, ecs.Read[Health]) { time.Sleep(time.Nanosecond) })))
		}
		check(t, ecs.SpawnN(w, 4*ranges, Health(1)))
		trace := w.Monitor().Trace(2)
		step(t, w, 1)
		<-trace.Done()
		tick := trace.Stop()[0]
		equal(t, "slices", len(tick.Slices), ecs.MaxTraceSlices+systems)
		equal(t, "time of one system", spentIn(tick, "7"), ranges)
	})
}

func TestAFailedTickIsTracedAndItsPlanStays(t *testing.T) {
	w := newWorld(t, ecs.Config{}, ecs.Serial("fail", func(*ecs.Tick, *ecs.World) { panic("no") }))
	equal(t, "stages before the first tick", len(w.Monitor().Plan()), 0)
	trace := w.Monitor().Trace(1)
	refused(t, w.Step(t.Context(), 1), ecs.CodeHalted)
	equal(t, "system", trace.Stop()[0].Slices[0].System, "fail")
	equal(t, "plan", w.Monitor().Plan().String(), "stage 1: fail\n")
}

func TestTicksAfterATraceAllocateNothing(t *testing.T) {
	w := newWorld(t, sharded(2), ecs.Each1("heal", func(*ecs.Tick, ecs.Write[Health]) {}))
	check(t, ecs.SpawnN(w, 8, Health(1)))
	w.Monitor().Trace(100)
	defer w.Monitor().LabelSystems()()
	allocatesNothing(t, "a labelled tick", func() { step(t, w, 1) })
}

func TestSystemsAreLabelledOnRequest(t *testing.T) {
	labelled := func() bool {
		var profile strings.Builder
		check(t, pprof.Lookup("goroutine").WriteTo(&profile, 1))
		return strings.Contains(profile.String(), `"system":"look", "world":"moon"`)
	}
	var seen []bool
	w := newWorld(t, ecs.Config{Name: "moon"}, ecs.Once("look", func(*ecs.Tick, *struct{}) { seen = append(seen, labelled()) }))
	step(t, w, 1)
	stop := w.Monitor().LabelSystems()
	step(t, w, 1)
	equal(t, "labelled between ticks", labelled(), false)
	stop()
	stop()
	step(t, w, 1)
	equal(t, "labelled before, during and after", fmt.Sprint(seen), "[false true false]")
}
