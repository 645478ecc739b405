package ecs_test

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/atoll/atoll/ecs"
)

func crowded(t *testing.T, config ecs.Config, systems ...ecs.System) *ecs.World {
	t.Helper()
	w := newWorld(t, config, systems...)
	check(t, ecs.SpawnN(w, 100, Health(1)))
	return w
}

// looping returns each kind of system that has a team.
func looping(loop *ecs.Loop, n int) []ecs.System {
	return []ecs.System{
		ecs.Once("x", func(_ *ecs.Tick, team *ecs.Team) { team.Run(loop, n) }),
		ecs.Serial("x", func(_ *ecs.Tick, w *ecs.World) { w.Team().Run(loop, n) }),
	}
}

var loopConfigs = []ecs.Config{sharded(1), sharded(5), {Shards: 5, RangeSize: 4}}

func TestALoopMakesTheSameCallsOnAnyShards(t *testing.T) {
	for _, config := range loopConfigs {
		for _, n := range []int{-1, 0, 1, 7, 1000} {
			sizes := make([]int, 143)
			for _, system := range looping(&ecs.Loop{Block: 7, Body: func(from, to int) { sizes[from/7] += to - from }}, n) {
				clear(sizes)
				w := crowded(t, config, system)
				step(t, w, 20)
				for i, size := range sizes {
					equal(t, "items", size, 20*min(max(n-7*i, 0), 7))
				}
			}
		}
	}
}

func TestALoopUsesEveryShardAndAllocatesNothing(t *testing.T) {
	var arrived atomic.Int32
	meet := &ecs.Loop{Body: func(int, int) {
		for all := (arrived.Add(1) + 4) / 5 * 5; arrived.Load() < all; {
			runtime.Gosched()
		}
	}}
	for _, system := range looping(meet, 5) {
		step(t, crowded(t, sharded(5), system), 3)
	}
	for _, system := range looping(&ecs.Loop{Body: func(int, int) {}}, 50) {
		w := crowded(t, sharded(2), system)
		step(t, w, 20)
		equal(t, "allocations", testing.AllocsPerRun(50, func() { step(t, w, 1) }), 0)
	}
}

func TestALoopRunsInLineWhileTheShardsAreBusy(t *testing.T) {
	var calls atomic.Int32
	var team ecs.Team
	inner := &ecs.Loop{Body: func(int, int) { calls.Add(1) }}
	outer := &ecs.Loop{Body: func(int, int) { team.Run(inner, 3) }}
	w := crowded(t, sharded(5), looping(outer, 10)[0],
		ecs.Each2("each", func(t *ecs.Tick, _ ecs.Read[Health], team ecs.Team) { team.Run(inner, t.Len()) }))
	team = w.Team()
	step(t, w, 1)
	team.Run(inner, 1000)
	equal(t, "calls", calls.Load(), 30+100+1000)
}

func TestTheFirstFailureOfALoopFailsTheTick(t *testing.T) {
	for _, config := range loopConfigs {
		var w *ecs.World
		for phrase, body := range map[string]func(int, int){
			"block 13": func(from, _ int) {
				if from >= 13 {
					panic(fmt.Sprint("block ", from))
				}
			},
			"the World was used": func(int, int) { w.Team() },
		} {
			for _, system := range looping(&ecs.Loop{Body: body}, 40) {
				w = crowded(t, config, system)
				refused(t, w.Step(t.Context(), 1), ecs.CodeHalted, `system "x"`, phrase)
			}
		}
	}
}

// weighed is an index with a setting and a resource.
type weighed struct {
	bonus        ecs.Resource[Score]
	times, total int
}

var errTooHeavy = errors.New("too heavy")

func (x *weighed) Build(_ ecs.Team, all ecs.All[Health]) error {
	x.total = int(x.bonus.Value)
	for _, h := range all.Values {
		x.total += x.times * int(h)
	}
	if x.total > 1e6 {
		return errTooHeavy
	}
	return nil
}

func TestAnIndexIsConfiguredAndSeesResources(t *testing.T) {
	weigh := func(_ *ecs.Tick, healths ecs.Write[Health], index ecs.Index[Health, *weighed]) {
		for i := range healths {
			healths[i] = Health(index.Value.total)
		}
	}
	w := crowded(t, sharded(3),
		ecs.Each2("score", func(t *ecs.Tick, _ ecs.With[Health], sum ecs.Reduce[Score]) { sum.Add(Score(t.Len())) }),
		ecs.Each2("weigh", weigh, ecs.Configure(func(x *weighed) error { x.times = 2; return nil })))
	step(t, w, 2)
	for e := range w.Entities() {
		equal(t, "health", get[Health](w, e), 100+200*(100+200))
	}
	refused(t, w.Step(t.Context(), 1), errTooHeavy, `"weigh"`)

	w = crowded(t, sharded(1))
	refused(t, w.Add(ecs.Each2("a", weigh, ecs.Configure(func(*weighed) error { return errTooHeavy }))), errTooHeavy)
	refused(t, w.Add(ecs.Each2("b", weigh, ecs.Configure(func(*byHealth) error { return nil }))), ecs.CodeSchedule, "no such Index")
}

func TestOnlyAPlainComponentIsWrittenBesideItsCopy(t *testing.T) {
	type Trail struct{ Steps []int }
	reverse := ecs.Each2("reverse", func(t *ecs.Tick, healths ecs.Write[Health], all ecs.All[Health]) {
		for i := range healths {
			healths[i] = all.Values[len(all.Values)-1-slices.Index(all.Entities, t.Entity(i))]
		}
	})
	w := newWorld(t, sharded(3), ecs.Each1("double", func(_ *ecs.Tick, healths ecs.Write[Health]) {
		for i := range healths {
			healths[i] *= 2
		}
	}), reverse)
	var healths []Health
	for i := range 99 {
		healths = append(healths, Health(i))
	}
	entities := must(ecs.SpawnAll(w, healths))
	step(t, w, 1)
	for i, e := range entities {
		equal(t, "health", get[Health](w, e), Health(2*(98-i)))
	}
	refused(t, w.Add(ecs.Each2("x", func(*ecs.Tick, ecs.Write[Trail], ecs.All[Trail]) {})), ecs.CodeSchedule, "also looks it up")
}
