package ecs_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/layout"
)

// medic is a system actor: it culls the weak and keeps a report of each tick.
type medic struct {
	seen    int
	reports []string
	block   func()
}

type ward struct {
	Healths ecs.Read[Health]
	Cull    ecs.Despawner
}

func (m *medic) BeginTick(*ecs.Tick) { m.seen = 0 }
func (m *medic) EndTick(t *ecs.Tick) {
	m.reports = append(m.reports, fmt.Sprint(t.Number, ":", m.seen))
}

func (m *medic) Update(t *ecs.Tick, q *ward) {
	m.block()
	for i, h := range q.Healths {
		if m.seen++; h == 0 {
			q.Cull.Despawn(t.Entity(i))
		}
	}
}

func (m *medic) Reports(*actors.Context, struct{}) (string, error) { return fmt.Sprint(m.reports), nil }

func newWard(t *testing.T, block func()) (*ecs.World, *actors.Ref[*medic]) {
	ref := must(actors.Spawn(newActors(t), "medic", func() *medic { return &medic{block: block} }))
	w := newWorld(t, sharded(3),
		ecs.Each1("ail", func(_ *ecs.Tick, healths ecs.Write[Health]) {
			for i := range healths {
				healths[i]--
			}
		}),
		ecs.OnActor("cull", ref, (*medic).Update))
	must(ecs.SpawnAll(w, []Health{1, 1, 2, 3, 3, 3, 1, 2, 9, 9}))
	return w, ref
}

func TestASystemActorTakesPartInTheTick(t *testing.T) {
	w, ref := newWard(t, func() {})
	equal(t, "plan", must(w.Plan()).String(), "stage 1: ail, cull\n")
	step(t, w, 4)
	equal(t, "reports", must(actors.Ask(t.Context(), ref, (*medic).Reports, struct{}{})), "[1:10 2:7 3:5 4:2]")
	check(t, ref.Close(t.Context()))
	refused(t, w.Step(t.Context(), 1), ecs.CodeHalted, `"cull"`, "medic")
}

func TestASystemActorThatFails(t *testing.T) {
	w, _ := newWard(t, func() { panic("faint") })
	refused(t, w.Step(t.Context(), 1), ecs.CodeHalted, `"cull"`, "faint")

	ctx, cancel := context.WithCancel(t.Context())
	release := make(chan struct{})
	w, _ = newWard(t, func() {
		cancel()
		<-release
	})
	refused(t, w.Step(ctx, 1), context.Canceled, `"medic" did not answer`)
	refused(t, w.Close(ctx), ecs.CodeHalted, "still running")
	close(release)
}

type kernel struct {
	ports []layout.Port
	run   func(call *layout.Call, done func(error))
}

func (k kernel) Ports() []layout.Port { return k.ports }

func (k kernel) Run(_ context.Context, call *layout.Call, done func(error)) { k.run(call, done) }

// levelPorts and level set each Health to a Score plus the sum of all Dense.
var levelPorts = []layout.Port{
	{Type: layout.Of[Health](), Access: layout.Write},
	{Name: "ecs_test.Dense", Access: layout.Lookup},
	{Type: layout.Of[Score](), Access: layout.Resource},
}

func level(_ int, span *layout.Span) {
	total := int(layout.Values[Score](span.Columns[2])[0])
	for _, d := range layout.Values[Dense](span.Columns[1]) {
		total += d.n
	}
	for i := range span.Len {
		layout.Values[Health](span.Columns[0])[i] += Health(total)
	}
}

func newKernelWorld(t *testing.T, run func(*layout.Call, func(error))) *ecs.World {
	w := newWorld(t, sharded(3))
	must(ecs.SpawnAll(w, []Dense{{1}, {2}, {3}, {4}, {5}}))
	check(t, ecs.SpawnN(w, 30, Health(0)))
	check(t, ecs.SetResource(w, Score(100)))
	check(t, w.Add(ecs.OnKernel("level", kernel{levelPorts, run})))
	return w
}

func TestAKernelIsASystem(t *testing.T) {
	for name, run := range map[string]func(*layout.Call, func(error)){
		"on the shards": func(call *layout.Call, done func(error)) {
			call.Parallel(level)
			done(nil)
		},
		"elsewhere": func(call *layout.Call, done func(error)) {
			go func() {
				for i := range call.Spans {
					level(0, &call.Spans[i])
				}
				done(nil)
			}()
		},
	} {
		w := newKernelWorld(t, run)
		step(t, w, 2)
		for e, row := range must(ecs.NewQuery[ecs.Read[Health]](w)).Rows() {
			equal(t, fmt.Sprint(name, ": health of ", e), (*row.Columns)[row.Index], 230)
		}
	}
}

func TestAKernelThatFails(t *testing.T) {
	trap := errors.New("trap")
	w := newKernelWorld(t, func(_ *layout.Call, done func(error)) { done(trap) })
	refused(t, w.Step(t.Context(), 1), trap, `"level"`)
	w = newKernelWorld(t, func(call *layout.Call, _ func(error)) { call.Parallel(func(int, *layout.Span) { panic(trap) }) })
	refused(t, w.Step(t.Context(), 1), trap, `"level" in range 2`)

	for phrase, port := range map[string]layout.Port{
		`nearest is "ecs_test.Health"`:    {Name: "Health"},
		"but it is a ecs_test.Health":     {Name: "ecs_test.Health", Type: layout.Of[float32]()},
		`no resource is named "resource"`: {Name: "resource", Access: layout.Resource},
		"unknown access":                  {Name: "ecs_test.Health", Access: 99},
	} {
		refused(t, w.Add(ecs.OnKernel("bad", kernel{ports: []layout.Port{port}})), ecs.CodeSchedule, phrase)
	}
}
