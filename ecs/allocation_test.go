package ecs_test

import (
	"testing"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/debug"
)

func allocatesNothing(t *testing.T, what string, work func()) {
	t.Helper()
	if debug.Enabled {
		t.Skip("the race detector allocates")
	}
	for range 200 {
		work()
	}
	equal(t, "allocations of "+what, testing.AllocsPerRun(200, work), 0)
}

func TestASteadyTickAllocatesNothing(t *testing.T) {
	type (
		unit struct {
			ecs.Bundle
			body
			Health
		}
		turnover struct {
			Healths ecs.WriteSome[Health]
			Inputs  ecs.Inputs[Score]
			Spawn   ecs.Spawner[unit]
			Despawn ecs.Despawner
			Freeze  ecs.Adder[Frozen]
			Tell    ecs.Sender[Score]
			Events  ecs.Emitter[Score]
			Total   ecs.Reduce[Score]
		}
		listener struct {
			Inbox     ecs.Inbox[Score]
			Thaw      ecs.Remover[Frozen]
			Positions ecs.All[Position]
			Total     ecs.Resource[Score]
			Gone      ecs.Removed[Health]
			_         ecs.Changed[Health]
		}
	)
	for _, config := range []ecs.Config{{}, {Shards: 3, RangeSize: 16, Inline: -1}} {
		var events []Score
		w := newWorld(t, config,
			ecs.Each("turnover", func(t *ecs.Tick, q *turnover) {
				for i := range q.Healths.Len() {
					q.Tell.Send(t.Entity(i), 1)
					q.Total.Add(1)
					if h := q.Healths.Get(i); h < 3 {
						q.Healths.Set(i, h+1)
						continue
					}
					q.Despawn.Despawn(t.Entity(i))
					q.Freeze.Add(q.Spawn.Spawn(unit{}), Frozen{})
					q.Events.Push(1)
				}
			}),
			ecs.Each("listen", func(t *ecs.Tick, q *listener) { q.Thaw.Remove(t.Entity(0)) }),
			ecs.Serial("drain", func(_ *ecs.Tick, w *ecs.World) { events = ecs.Drain(w, events[:0]) }))
		for i := range 100 {
			must(ecs.Spawn(w, unit{Health: Health(i % 4)}))
		}
		allocatesNothing(t, "a tick", func() {
			check(t, ecs.Send(w, Score(1)))
			check(t, w.Step(t.Context(), 1))
		})
		equal(t, "events", len(events), 25)
	}
}

func TestDirectChangesAndLoopsAllocateNothing(t *testing.T) {
	w := newWorld(t, ecs.Config{})
	check(t, ecs.Declare(w, ecs.Component[Frozen]{Sparse: true}))
	query := must(ecs.NewQuery[ecs.Write[Position]](w))
	allocatesNothing(t, "an entity's life", func() {
		e := must(ecs.Spawn(w, body{}))
		check(t, ecs.Set(w, e, Health(1000)))
		check(t, ecs.Set(w, e, Frozen{}))
		for _, positions := range query.Spans() {
			(*positions)[0].X++
		}
		for _, row := range query.Rows() {
			(*row.Columns)[row.Index].X++
		}
		equal(t, "x", get[Position](w, e).X, 2)
		ecs.Remove[Health](w, e)
		w.Despawn(e)
	})
}
