package ecs_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/layout"
)

// device is a resident kernel that adds each row's Score to its Health, in
// copies of its own, and counts the copies that cross.
type device struct {
	healths            held[Health]
	scores             held[Score]
	uploads, downloads int
	lost               error
}

type held[T any] struct {
	*device
	stock   *layout.Stock
	version uint64
	values  []T
}

func (h *held[T]) update(d *device, stock *layout.Stock) {
	if h.stock == nil || h.version != stock.Version() {
		*h = held[T]{d, stock, stock.Version(), nil}
		for piece := range stock.Pieces {
			h.values = append(h.values, layout.Values[T](piece)...)
		}
		d.uploads++
	}
}

func (h *held[T]) Fetch(context.Context) error {
	rest := h.values
	for piece := range h.stock.Pieces {
		rest = rest[copy(layout.Values[T](piece), rest):]
	}
	h.downloads++
	return h.lost
}

func (*device) Resident() {}

func (*device) Ports() []layout.Port {
	return []layout.Port{{Type: layout.Of[Health](), Access: layout.Write}, {Type: layout.Of[Score]()}}
}

func (d *device) Run(_ context.Context, call *layout.Call, done func(error)) {
	d.healths.update(d, call.Stocks[0])
	d.scores.update(d, call.Stocks[1])
	for _, run := range call.Runs {
		for i := range run.Len {
			d.healths.values[run.First[0]+i] += Health(d.scores.values[run.First[1]+i])
		}
	}
	call.Stocks[0].Changed(&d.healths)
	d.healths.version = call.Stocks[0].Version()
	done(nil)
}

type scored struct {
	ecs.Bundle
	Health
	Score
	Position
}

func TestColumnsCrossOnlyWhenNeeded(t *testing.T) {
	d := &device{}
	w := newWorld(t, sharded(2), ecs.OnKernel("heal", d),
		using[ecs.Write[Position]]("elsewhere", withHealth), using[ecs.Read[Score]]("read"),
		ecs.Serial("count", func(t *ecs.Tick, w *ecs.World) { t.Check(ecs.SetResource(w, w.Len())) }))
	e := must(ecs.SpawnAll(w, slices.Repeat([]scored{{Score: 2}}, 20)))[7]
	crossings := func(what string, uploads, downloads int) {
		t.Helper()
		equal(t, "uploads and downloads after "+what, [2]int{d.uploads, d.downloads}, [2]int{uploads, downloads})
	}
	step(t, w, 200)
	equal(t, "score", get[Score](w, e), 2)
	crossings("ticks", 2, 0)
	equal(t, "health", get[Health](w, e)+get[Health](w, e), 800)
	step(t, w, 1)
	crossings("a read", 2, 1)
	equal(t, "despawned", w.Despawn(e), true)
	step(t, w, 2)
	crossings("a despawn", 4, 2)

	d.lost = errors.New("device lost")
	_, err := w.Checksum()
	refused(t, err, d.lost, "ecs_test.Health", "halted")
	equal(t, "next tick", w.Step(t.Context(), 1), err)
}

func TestCloseReportsColumnsThatAreLost(t *testing.T) {
	d := &device{lost: errors.New("device lost")}
	w := newWorld(t, ecs.Config{}, ecs.OnKernel("heal", d))
	must(ecs.Spawn(w, scored{}))
	step(t, w, 1)
	refused(t, w.Close(t.Context()), d.lost, "ecs_test.Health")
}

// TestResidencyChangesNothing makes the same changes beside a resident kernel
// and beside the same system in Go.
func TestResidencyChangesNothing(t *testing.T) {
	for seed := range uint64(16) {
		options := [][]ecs.Option{nil, {ecs.Without[Frozen]{}}, {ecs.Changed[Score]{}}}[seed%3]
		inGo := ecs.Each2("heal", func(_ *ecs.Tick, healths ecs.Write[Health], scores ecs.Read[Score]) {
			for i := range healths {
				healths[i] += Health(scores[i])
			}
		}, options...)
		equal(t, fmt.Sprint("seed ", seed), meddle(t, seed, ecs.OnKernel("heal", &device{}, options...)), meddle(t, seed, inGo))
	}
}

func meddle(t *testing.T, seed uint64, heal ecs.System) string {
	w := newWorld(t, ecs.Config{Shards: 1, RangeSize: 8})
	check(t, ecs.Declare(w, ecs.Component[Score]{Sparse: seed%2 == 1}))
	var log []any
	entities := must(ecs.SpawnAll(w, slices.Repeat([]scored{{Score: 1}}, 30)))
	check(t, w.Add(heal,
		ecs.Once("all", func(_ *ecs.Tick, all *ecs.All[Health]) { log = append(log, fmt.Sprint(all.Values)) }, ecs.Every(11)),
		ecs.Once("one", func(_ *ecs.Tick, l *ecs.Lookup[Health]) { log = append(log, fmt.Sprint(l.Get(entities[3]))) }, ecs.Every(7)),
		ecs.Each1("double", func(_ *ecs.Tick, h ecs.Write[Health]) { h[0] *= 2 }, ecs.Every(13)),
		ecs.Each1("changes", func(t *ecs.Tick, _ ecs.Changed[Health]) { log = append(log, t.Len()) }, ecs.Every(2)),
		ecs.Once("spawn", func(_ *ecs.Tick, s *ecs.Spawner[scored]) { s.Spawn(scored{Score: 5}) }, ecs.Every(17))))
	query, prefab := must(ecs.NewQuery[ecs.Write[Health]](w)), must(w.NewPrefab(ecs.ValueOf(scored{Score: 9})))
	random := rand.New(rand.NewPCG(seed, 2))
	var lookup func(ecs.Entity) (Health, bool)
	for tick := range 150 {
		step(t, w, 1)
		e := entities[random.IntN(len(entities))]
		if tick == 140 {
			lookup = must(ecs.NewLookup[Health](w)).Get
		}
		if lookup != nil {
			log = append(log, fmt.Sprint(lookup(e)))
		}
		changes := []func() any{
			func() any { return get[Health](w, e) },
			func() any { return w.Despawn(e) },
			func() any { return ecs.Remove[Score](w, e) },
			func() any { return ecs.Set(w, e, Score(tick)) == nil },
			func() any { return ecs.Set(w, e, Frozen{}) == nil },
			func() any { return must(ecs.Spawn(w, scored{Score: 3})) },
			func() any { return ecs.SpawnN(w, 3, Health(1)) },
			func() any { return must(prefab.Spawn()) },
			func() any { return ecs.RemoveAll[Frozen](w) },
			func() any { return w.Shrink() },
			func() any { return must(w.Checksum()) },
			func() any {
				for _, row := range query.Rows() {
					(*row.Columns)[row.Index]++
				}
				return nil
			},
		}
		if roll := random.IntN(2 * len(changes)); roll < len(changes) {
			log = append(log, changes[roll]())
		}
	}
	check(t, w.Close(t.Context()))
	return fmt.Sprint(log, must(w.Checksum()))
}
