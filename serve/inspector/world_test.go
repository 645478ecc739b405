package inspector_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/serve/inspector"
)

var sharded = atoll.Config{ECS: ecs.Config{Shards: 3, RangeSize: 4, Inline: -1}}

type entity struct {
	ID         string
	Alive      bool
	Components []struct {
		Name   string
		Leaves []struct{ Path, Text string }
		Cut    bool
	}
}

type entityPage struct {
	Entities []entity
	Next     *uint32
}

const positions = "positions?component=inspector_test.Position"

func TestLookingChangesNothing(t *testing.T) {
	save := func(watched bool) []byte {
		engine := newEngine(t, sharded, 50, move("move"), ecs.Each("turn over", func(t *ecs.Tick, q *struct {
			Despawn ecs.Despawner
			Spawn   ecs.Spawner[mover]
			_       ecs.Changed[Position]
		}) {
			q.Despawn.Despawn(t.Entity(0))
			q.Spawn.Spawn(mover{Position: Position{linalg.Vec2{X: float32(t.Number)}}})
		}))
		check(t, ecs.SetResource(engine.World(), Name("world")))
		view := inspect(t, engine, inspector.Config{Labels: watched})
		for range 10 {
			check(t, engine.Step(t.Context()))
			for _, target := range []string{"state", "metrics", positions, "entities", "entity?id=3v1", "resources", "diagnostics"} {
				if watched {
					view.expect("GET "+target, http.StatusOK, "")
				}
			}
		}
		var saved bytes.Buffer
		check(t, engine.Save(t.Context(), &saved))
		check(t, engine.View(t.Context(), func(w *ecs.World) error { _, err := fmt.Fprint(&saved, must(w.Checksum())); return err }))
		return saved.Bytes()
	}
	if !bytes.Equal(save(true), save(false)) {
		t.Error("a world that was watched has another snapshot or checksum")
	}
}

func TestAnswersAreSmallInAWorldOfAMillion(t *testing.T) {
	engine := newEngine(t, atoll.Config{}, 0, move("move"))
	world := engine.World()
	check(t, ecs.SpawnN(world, 1_000_000, mover{}))
	named := must(ecs.Spawn(world, Name(strings.Repeat("long ", 1<<20))))
	view := inspect(t, engine, inspector.Config{})
	for _, target := range []string{"state", "metrics", positions, "entities?limit=100&from=999000", "entity?id=" + named.String()} {
		if answer := view.ask("GET " + target); answer.Code != http.StatusOK || answer.Body.Len() > 100<<10 {
			t.Errorf("%s: status %d and %d bytes", target, answer.Code, answer.Body.Len())
		}
	}
	sampled := get[struct{ Index []uint32 }](view, positions).Index
	if len(sampled) != 4096 || sampled[0] > 1000 || sampled[4095] < 999_000 {
		t.Errorf("%d points, from %d to %d", len(sampled), sampled[0], sampled[len(sampled)-1])
	}
	equal(t, "the one with a name", get[entityPage](view, "entities?with=inspector_test.Name").Entities[0].ID, named.String())
}

func TestPagesListEachEntityOnce(t *testing.T) {
	engine := newEngine(t, sharded, 40)
	var want, got []string
	for e := range engine.World().Entities() {
		if e.Index()%3 == 0 {
			engine.World().Despawn(e)
		} else {
			want = append(want, e.String())
		}
	}
	view := inspect(t, engine, inspector.Config{})
	for from := new(uint32); from != nil; {
		page := get[entityPage](view, fmt.Sprint("entities?limit=7&from=", *from))
		for _, e := range page.Entities {
			got = append(got, e.ID)
		}
		from = page.Next
	}
	equal(t, "entities", fmt.Sprint(got), fmt.Sprint(want))
	equal(t, "a despawned entity is alive", get[entity](view, "entity?id=0v1").Alive, false)
	equal(t, "entities past the end", len(get[entityPage](view, "entities?from=4294967295").Entities), 0)
}

func TestValuesOfAnyTypeAreShown(t *testing.T) {
	type nest []nest
	type odd struct {
		At      Position
		Target  ecs.Entity
		hidden  float32
		Wait    time.Duration
		Since   time.Time
		Items   map[string]int
		Huge    map[int]bool
		None    []int
		Pointer *int
		Cache   map[int]int `atoll:"transient"`
		Loop    nest
		Tags    []struct{}
	}
	value := odd{
		Target: 2<<32 | 7, hidden: float32(math.NaN()), Wait: time.Second, Since: time.Unix(0, 0).UTC(), Items: map[string]int{"b": 2, "a": 1},
		Huge: map[int]bool{}, Pointer: new(1), Loop: make(nest, 1), Tags: make([]struct{}, 1<<40),
	}
	value.Loop[0] = value.Loop
	for i := range 1000 {
		value.Huge[i] = true
	}
	engine := newEngine(t, atoll.Config{}, 0)
	e := must(ecs.Spawn(engine.World(), value))
	shown := get[entity](inspect(t, engine, inspector.Config{}), "entity?id="+e.String()).Components[0]
	want := `[{At.X 0} {At.Y 0} {Target 7v2} {hidden NaN} {Wait 1s} {Since 1970-01-01 00:00:00 +0000 UTC} {Items["a"] 1} {Items["b"] 2} ` +
		`{Huge 1000 entries} {None empty} {Pointer *int} {Cache transient} {Loop` + strings.Repeat("[0]", 15) + ` …} {Tags[0] empty}]`
	equal(t, "leaves", fmt.Sprint(shown.Leaves[:14]), want)
	equal(t, "cut after 64", shown.Cut && len(shown.Leaves) == 64, true)
}

func TestPositionsAreFoundByTheirFields(t *testing.T) {
	type Actor struct {
		Facing   linalg.DVec3
		Location struct{ x, y int16 }
	}
	engine := newEngine(t, atoll.Config{}, 3)
	must(ecs.Spawn(engine.World(), Position{linalg.Vec2{X: float32(math.Inf(1))}}))
	must(ecs.Spawn(engine.World(), Actor{Location: struct{ x, y int16 }{3, -4}}))
	view := inspect(t, engine, inspector.Config{})
	plots := view.stateWhen("there is a survey", func(s state) bool { return s.World.Entities == 5 }).World.Plots
	equal(t, "plots", strings.ReplaceAll(fmt.Sprint(plots), "inspector_test.", ""), "[{Actor Location} {Position } {Actor Facing} {Velocity }]")
	type points struct{ X, Y []float64 }
	equal(t, "finite points", fmt.Sprint(get[points](view, positions)), "{[0 1 2] [0 -1 -2]}")
	equal(t, "whole numbers", fmt.Sprint(get[points](view, "positions?component=inspector_test.Actor&path=Location")), "{[3] [-4]}")
}

func TestAHaltedWorldShowsItsScheduleAndCause(t *testing.T) {
	engine := newEngine(t, sharded, 8, move("move"), ecs.Serial("fail", func(t *ecs.Tick, _ *ecs.World) {
		if t.Number == 2 {
			panic("out of fuel")
		}
	}))
	check(t, engine.Step(t.Context()))
	equal(t, "the second tick fails", engine.Step(t.Context()) != nil, true)

	view := inspect(t, engine, inspector.Config{}) // It never saw the world in health.
	s := view.stateWhen("the halt is seen", func(s state) bool { return s.World.Halted })
	equal(t, "schedule", fmt.Sprint(s.Schedule.Stages), "[{[{move []}]} {[{fail []}]}]")
	equal(t, "tick", s.World.Tick, 2)
	equal(t, "causes", outline(get[forest](view, "diagnostics").Roots),
		`panic: out of fuel(system "fail"(tick 2 failed, and the world has halted))`)
	view.expect("GET metrics", http.StatusOK, "atoll_world_halted 1")
	view.expect("GET entities", http.StatusServiceUnavailable, "out of fuel")
}

func TestAStuckWorldNamesItsSystem(t *testing.T) {
	entered := make(chan struct{})
	engine := newEngine(t, atoll.Config{}, 0, ecs.Serial("stuck", func(*ecs.Tick, *ecs.World) {
		close(entered)
		<-t.Context().Done()
	}))
	view := inspect(t, engine, inspector.Config{})
	run(t, engine)
	<-entered
	s := get[state](view, "state")
	if !s.World.Waiting || !slices.Equal(s.Running, []string{"stuck"}) || len(s.Schedule.Stages) != 1 {
		t.Errorf("got %+v", s)
	}
	check(t, view.Close(context.Background()))
}

func TestMetricsThatFailCostNothingElse(t *testing.T) {
	engine := newEngine(t, atoll.Config{}, 1)
	for want, metrics := range map[string]func(context.Context) (map[string]float64, error){
		"[{metrics panic: no}]":        func(context.Context) (map[string]float64, error) { panic("no") },
		"[{metrics context canceled}]": func(context.Context) (map[string]float64, error) { return nil, context.Canceled },
		"[{a } {b NaN}]": func(context.Context) (map[string]float64, error) {
			return map[string]float64{"a": 1, "b": math.NaN()}, nil
		},
	} {
		s := inspect(t, engine, inspector.Config{Metrics: metrics}).stateWhen("there is a survey", func(s state) bool { return s.World.Entities == 1 })
		equal(t, "metrics", fmt.Sprint(s.World.Metrics), want)
	}
}
