package inspector_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/circuit/pipeline"
	"github.com/atoll/atoll/serve/inspector"
)

// clog spawns an actor that has so many messages waiting until the test ends.
func clog(t *testing.T, system *actors.System, name string, messages int) {
	t.Helper()
	type idler struct{}
	actor := must(actors.Spawn(system, name, func() *idler { return new(idler) }))
	link := must(actors.Connect(actor, func(*idler, *actors.Context, int) { <-t.Context().Done() }, actors.LinkConfig{Name: "work", Capacity: 8}))
	for i := range messages {
		check(t, link.Send(t.Context(), i))
	}
}

func TestMetrics(t *testing.T) {
	engine := newEngine(t, sharded, 12, move("mo\"ve\xff"))
	clog(t, engine.Actors(), "twin", 2)
	clog(t, engine.Actors(), "twin", 3)
	p := pipeline.New(engine.Actors(), "orders", pipeline.Config{})
	odd := pipeline.Filter(pipeline.FromSeq(p, "read", slices.Values([]int{1, 2, 3})), "odd", func(n int) bool { return n%2 == 1 })
	pipeline.To(odd, "drop", func(context.Context, int) error { return nil })
	check(t, p.Run(t.Context()))
	view := inspect(t, engine, inspector.Config{
		Pipelines: []*pipeline.Pipeline{p},
		Metrics:   func(context.Context) (map[string]float64, error) { return map[string]float64{"energy": -0.25}, nil },
	})

	view.ask("GET metrics") // This asks for the next ticks to be timed.
	for range 200 {
		check(t, engine.Step(t.Context()))
	}
	view.stateWhen("the ticks are seen", func(s state) bool { return s.World.Tick == 200 })
	text := view.ask("GET metrics").Body.String()
	for _, line := range []string{
		"atoll_world_tick 200\n", "atoll_world_entities 12\n", "atoll_timed_ticks_total 128\n",
		`atoll_world_metric{name="energy"} -0.25`,
		`atoll_link_depth{actor="twin",link="work"} 5`,
		`atoll_stage_out_total{pipeline="orders",stage="odd"} 2`,
		`atoll_system_seconds_total{shard="2",system="mo\"ve` + "\uFFFD",
	} {
		if !strings.Contains(text, line) {
			t.Errorf("no %q in:\n%s", line, text)
		}
	}
	registry := prometheus.NewPedanticRegistry()
	check(t, registry.Register(view))
	if problems := must(promlint.NewWithMetricFamilies(must(registry.Gather())).Lint()); len(problems) > 0 {
		t.Errorf("Prometheus's lint: %v", problems)
	}
}

func TestOfManyActorsTheBusiestAreShown(t *testing.T) {
	system := newEngine(t, atoll.Config{}, 0).Actors()
	for i := range 1500 {
		clog(t, system, fmt.Sprint("idle ", i), 0)
	}
	clog(t, system, "busy", 4)
	view := inspect(t, nil, inspector.Config{Actors: system})
	list := get[state](view, "state").Actors
	equal(t, "actors", fmt.Sprint(list.Count, len(list.Shown), list.Shown[199]), "1502 200 {busy [{4}]}")
	text := view.ask("GET metrics").Body.String()
	equal(t, "series of depth", strings.Count(text, "\natoll_link_depth{"), 1001)
	equal(t, "the rest are summed", strings.Contains(text, `atoll_link_depth{actor="(others)",link="(others)"} 4`), true)
}
