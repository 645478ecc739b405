package ecs_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/atoll/atoll/ecs"
)

// using returns a system that declares Q and does nothing.
func using[Q any](name string, options ...ecs.Option) ecs.System {
	return ecs.Each(name, func(*ecs.Tick, *Q) {}, options...)
}

var withHealth = ecs.With[Health]{}

func TestSyncsFollowFromDeclarations(t *testing.T) {
	serial := ecs.Serial("b", func(*ecs.Tick, *ecs.World) {})
	for _, c := range []struct {
		a, b   ecs.System
		reason string
	}{
		{using[ecs.Write[Position]]("a"), using[ecs.Read[Position]]("b"), ""},
		{using[ecs.Write[Position]]("a"), using[ecs.Write[Position]]("b"), ""},
		{using[ecs.Write[Position]]("a"), using[ecs.Lookup[Position]]("b", withHealth), `"a" writes ecs_test.Position, which "b" looks up`},
		{using[ecs.All[Position]]("a", withHealth), using[ecs.WriteSome[Position]]("b"), `"a" looks up ecs_test.Position, which "b" writes`},
		{using[ecs.Spawner[body]]("a", withHealth), using[ecs.Read[Health]]("b"), ""},
		{using[ecs.Spawner[body]]("a", withHealth), using[ecs.Read[Velocity]]("b"), `"a" changes ecs_test.Velocity, which "b" uses`},
		{using[ecs.Spawner[body]]("a", withHealth), using[ecs.Without[Frozen]]("b"), `"a" spawns entities, which "b" may use`},
		{using[ecs.Despawner]("a", withHealth), using[ecs.Read[Velocity]]("b"), `"a" despawns entities, which "b" may use`},
		{using[ecs.Read[Velocity]]("a"), using[ecs.Despawner]("b", withHealth), ""},
		{using[ecs.Remover[Frozen]]("a", withHealth), using[ecs.Without[Frozen]]("b"), `"a" changes ecs_test.Frozen, which "b" uses`},
		{using[ecs.Sender[Score]]("a", withHealth), using[ecs.Inbox[Score]]("b"), `"a" changes message ecs_test.Score, which "b" uses`},
		{using[ecs.Emitter[Score]]("a", withHealth), using[ecs.Events[Score]]("b", withHealth), `"a" changes event ecs_test.Score, which "b" uses`},
		{
			using[ecs.Reduce[Score]]("a", withHealth), using[ecs.Read[Health]]("b", ecs.If(func(Score) bool { return true })),
			`"a" changes resource ecs_test.Score, which "b" uses`,
		},
		{using[ecs.Read[Health]]("a"), serial, `"b" is serial`},
	} {
		want := "stage 1: a, b\n"
		if c.reason != "" {
			want = "stage 1: a\nsync: " + c.reason + "\nstage 2: b\n"
		}
		for _, unfused := range []bool{false, true} {
			equal(t, "plan", must(newWorld(t, ecs.Config{Unfused: unfused}, c.a, c.b).Plan()).String(), want)
		}
	}
}

func TestWhatCannotBeScheduledIsRefusedWhenAdded(t *testing.T) {
	type (
		flock struct {
			ecs.Write[Position]
			ecs.Lookup[Position]
		}
		twice struct {
			A ecs.Read[Health]
			B ecs.Write[Health]
		}
		scratch struct {
			Healths ecs.Read[Health]
			Total   int
		}
		withChannel struct{ Reply chan int }
	)
	w := newWorld(t, ecs.Config{},
		using[ecs.Inbox[Score]]("first", ecs.After("x")),
		using[ecs.Read[Health]]("second", ecs.After("first")))
	for phrase, system := range map[string]ecs.System{
		`system "x": writes ecs_test.Position and also looks it up`: using[flock]("x"),
		`"first" after "x" after "second" after "first"`:            using[ecs.Read[Health]]("x", ecs.After("second")),
		`"y" after "y"`:             using[ecs.Read[Health]]("y", ecs.Before("y")),
		"two columns":               using[twice]("x"),
		"query.Total is a int":      using[scratch]("x"),
		"with and without":          using[ecs.Read[Health]]("x", ecs.Without[Health]{}),
		"use Once":                  using[ecs.Despawner]("x"),
		"use Each":                  ecs.Once("x", func(*ecs.Tick, *ecs.Read[Health]) {}),
		"Relater":                   using[ecs.Write[Follows]]("x"),
		"does not embed":            using[ecs.Relater[Health]]("x", withHealth),
		`as system "first" does`:    using[ecs.Inbox[Score]]("x"),
		"is a bundle":               using[ecs.Read[body]]("x"),
		"name of an earlier system": using[ecs.Read[Health]]("first"),
		"needs a name":              {},
		"function is nil":           ecs.Each1[ecs.Read[Health]]("x", nil),
		"at least 1 tick":           using[ecs.Read[Health]]("x", ecs.Every(0)),
		"miss the inputs":           ecs.OnInput("x", func(*ecs.Tick, *ecs.World, int) {}, ecs.Every(2)),
		"withChannel.Reply":         ecs.OnInput("x", func(*ecs.Tick, *ecs.World, withChannel) {}),
	} {
		refused(t, w.Add(system), ecs.CodeSchedule, phrase)
	}
	// None of them has left a trace.
	check(t, w.Add(using[ecs.Read[Health]]("x")))
	equal(t, "plan", must(w.Plan()).String(), "stage 1: x, first, second\n")
	_, err := ecs.NewQuery[twice](w)
	refused(t, err, ecs.CodeSchedule, "two columns")
	_, err = ecs.NewQuery[ecs.Despawner](w)
	refused(t, err, ecs.CodeSchedule, "only columns and filters")
}

func TestAnIncompleteScheduleRefusesTheTick(t *testing.T) {
	w := newWorld(t, ecs.Config{}, using[ecs.Read[Health]]("move"), using[ecs.Sender[Score]]("a", withHealth, ecs.Before("mvoe")))
	refused(t, w.Step(t.Context(), 1), ecs.CodeSchedule, `"mvoe"`, `nearest is "move"`)
	check(t, w.Add(using[ecs.Read[Health]]("mvoe")))
	refused(t, w.Step(t.Context(), 1), ecs.CodeSchedule, "no system has an Inbox for ecs_test.Score")
	check(t, w.Add(using[ecs.Inbox[Score]]("read")))
	step(t, w, 1)
}

func TestOrderConditionsAndPeriods(t *testing.T) {
	var log []string
	note := func(name string, options ...ecs.Option) ecs.System {
		return ecs.Once(name, func(t *ecs.Tick, _ *struct{}) { log = append(log, fmt.Sprint(name, t.Number)) }, options...)
	}
	w := newWorld(t, sharded(3),
		note("c", ecs.After("b"), ecs.Every(2)),
		note("b"),
		ecs.Serial("score", func(tick *ecs.Tick, w *ecs.World) { check(t, ecs.SetResource(w, Score(tick.Number))) }),
		note("d", ecs.If(func(s Score) bool { return s == 3 })),
		note("a", ecs.Before("b")))
	check(t, ecs.SpawnN(w, 20, Health(0)))
	step(t, w, 3)
	equal(t, "order", strings.Join(log, " "), "a1 b1 a2 b2 c2 a3 b3 d3")
}

func TestFusionTakesARangeThroughAllSystems(t *testing.T) {
	for unfused, want := range map[bool]string{false: "a0 b0 a4 b4", true: "a0 a4 b0 b4"} {
		var log []string
		note := func(name string) ecs.System {
			return ecs.Each1(name, func(t *ecs.Tick, _ ecs.Write[Health]) { log = append(log, fmt.Sprint(name, t.Entity(0).Index())) })
		}
		w := newWorld(t, ecs.Config{Shards: 1, RangeSize: 4, Unfused: unfused}, note("a"), note("b"))
		check(t, ecs.SpawnN(w, 8, Health(0)))
		step(t, w, 1)
		equal(t, "order", strings.Join(log, " "), want)
	}
}

func TestAnInputReachesExactlyOneTick(t *testing.T) {
	const senders, each = 4, 500
	type input struct{ Sender, Number int }
	var next [senders]int
	total, parallel := 0, 0
	w := newWorld(t, ecs.Config{MaxInputs: senders * each},
		ecs.OnInput("take", func(_ *ecs.Tick, _ *ecs.World, in input) {
			equal(t, "number", in.Number, next[in.Sender])
			next[in.Sender]++
			total++
		}),
		ecs.Once("count", func(_ *ecs.Tick, in *ecs.Inputs[input]) { parallel += len(*in) }))
	for sender := range senders {
		go func() {
			for i := range each {
				if err := ecs.Send(w, input{sender, i}); err != nil {
					t.Error(err)
				}
			}
		}()
	}
	for total < senders*each && !t.Failed() {
		step(t, w, 1)
	}
	step(t, w, 2)
	equal(t, "inputs in a parallel system", parallel, senders*each)
	equal(t, "inputs", total, senders*each)

	refused(t, ecs.Send(w, "text"), ecs.CodeSchedule, "OnInput", "string")
	for range senders * each {
		check(t, ecs.Send(w, input{}))
	}
	refused(t, ecs.Send(w, input{}), ecs.CodeLimit, "max_inputs")
	equal(t, "waiting", w.Monitor().Waiting(), senders*each)
}

type sum float32

func (s sum) Merge(later sum) sum { return s + later }

func TestAFloatReductionFoldsPerRangeThenInOrder(t *testing.T) {
	values := make([]sum, 1000)
	var want sum
	for i := range values {
		values[i] = 1 / sum(i*i%97+3)
	}
	for part := range slices.Chunk(values, 4) {
		want += part[0] + part[1] + part[2] + part[3]
	}
	for _, shards := range []int{1, 2, 3, 7, 64} {
		w := newWorld(t, sharded(shards), ecs.Each2("sum", func(_ *ecs.Tick, values ecs.Read[sum], total ecs.Reduce[sum]) {
			for _, value := range values {
				total.Add(value)
			}
		}))
		must(ecs.SpawnAll(w, values))
		step(t, w, 2)
		got, _ := ecs.GetResource[sum](w)
		equal(t, "sum", got, want)
		equal(t, "shards", len(w.Shards()), shards)
		for _, shard := range w.Shards() {
			equal(t, "tasks of a shard", shard.Tasks, 2)
		}
	}
}

func TestDespawnAndAddInOneTick(t *testing.T) {
	despawn := ecs.Each2("despawn", func(t *ecs.Tick, _ ecs.Read[Health], d ecs.Despawner) {
		for i := range t.Len() {
			d.Despawn(t.Entity(i))
			d.Despawn(t.Entity(i))
			d.Despawn(^ecs.Entity(0))
		}
	})
	var entities []ecs.Entity
	add := ecs.Once("add", func(_ *ecs.Tick, a *ecs.Adder[Score]) {
		for _, e := range entities {
			a.Add(e, 1)
		}
	})
	for _, systems := range [][]ecs.System{{despawn, add}, {add, despawn}} {
		finalized := 0
		w := newWorld(t, sharded(3))
		check(t, ecs.Declare(w, ecs.Component[Score]{Finalize: func(ecs.Entity, Score) { finalized++ }}))
		check(t, w.Add(systems...))
		entities = must(ecs.SpawnAll(w, make([]Health, 20)))
		step(t, w, 1)
		equal(t, "entities", w.Len(), 0)
		equal(t, "values finalized", finalized, 20)
	}
}

func TestTheFirstClaimWins(t *testing.T) {
	type Owner struct{ ecs.Entity }
	for _, shards := range []int{1, 7} {
		var prize ecs.Entity
		w := newWorld(t, sharded(shards), ecs.Each2("want", func(t *ecs.Tick, healths ecs.Read[Health], owners ecs.Adder[Owner]) {
			for i, h := range healths {
				if h > 0 {
					owners.Claim(prize, Owner{t.Entity(i)})
				}
			}
		}))
		prize = must(ecs.Spawn(w, Frozen{}))
		rivals := must(ecs.SpawnAll(w, append(make([]Health, 13), slices.Repeat([]Health{1}, 40)...)))
		step(t, w, 2)
		equal(t, "winner", get[Owner](w, prize).Entity, rivals[13])
	}
}

type byHealth struct{ entities map[Health]ecs.Entity }

func (x *byHealth) Build(_ ecs.Team, all ecs.All[Health]) error {
	x.entities = map[Health]ecs.Entity{}
	for i, h := range all.Values {
		x.entities[h] = all.Entities[i]
	}
	return nil
}

func TestIndexAndRelated(t *testing.T) {
	type follow struct {
		Healths ecs.Read[Health]
		Index   ecs.Index[Health, *byHealth]
		Follows ecs.Relater[Follows]
	}
	w := newWorld(t, sharded(3),
		ecs.Each("follow", func(t *ecs.Tick, q *follow) {
			for i, h := range q.Healths {
				q.Follows.Relate(t.Entity(i), q.Index.Value.entities[h/10], Follows{})
			}
		}),
		ecs.Each2("count", func(t *ecs.Tick, scores ecs.Write[Score], followers ecs.Related[Follows]) {
			for i := range scores {
				scores[i] = Score(len(followers.Sources(t.Entity(i))))
			}
		}))
	entities := must(ecs.SpawnAll(w, []Health{0, 1, 2, 10, 11, 12, 13, 20}))
	check(t, ecs.SetAll(w, Score(0)))
	step(t, w, 1)
	for i, want := range []Score{3, 4, 1, 0} {
		equal(t, "followers", get[Score](w, entities[i]), want)
	}
}
