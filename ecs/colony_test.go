package ecs_test

import (
	"bytes"
	"context"
	"fmt"
	"testing"

	"github.com/atoll/atoll/ecs"
)

// The colony is a model with some of all that a snapshot holds. The golden
// snapshots are of it, so its types and rules must stay as they are.

type (
	Ant struct {
		Age    int32
		Weight float32
		Name   string
		Trail  []uint16
		Stock  map[string]int
	}
	Hungry  struct{ Since uint64 }
	Queen   struct{}
	Scent   struct{ From ecs.Entity }
	Hatched struct{ Tick uint64 }
	Census  struct{ Fed uint64 }
	larva   struct {
		ecs.Bundle
		Ant
		ecs.ChildOf
	}
)

func (c Census) Merge(later Census) Census { return Census{Fed: c.Fed*31 + later.Fed} }

type ledger struct{ Days, Median uint64 }

type colony struct {
	*ecs.World
	outside []uint64 // kept state
}

func newColony(t *testing.T, config ecs.Config) *colony {
	c := &colony{World: newWorld(t, config)}
	check(t, ecs.Declare(c.World, ecs.Component[Hungry]{Sparse: true}))
	check(t, ecs.Declare(c.World, ecs.Component[Queen]{}))
	check(t, ecs.DeclareResource[ledger](c.World))
	check(t, ecs.Keep(c.World, "outside",
		func(context.Context) ([]uint64, error) { return c.outside, nil },
		func(_ context.Context, kept []uint64) error { c.outside = kept; return nil }))
	check(t, c.Add(
		ecs.Each("smell", smell, ecs.Every(3)),
		ecs.Each("live", live),
		ecs.Each2("count", func(t *ecs.Tick, _ ecs.Changed[Hungry], census ecs.Reduce[Census]) {
			for i := range t.Len() {
				census.Add(Census{Fed: uint64(t.Entity(i))})
			}
		}, ecs.Every(4)),
		ecs.Once("mourn", func(t *ecs.Tick, q *struct {
			gone ecs.Removed[Ant]
			out  ecs.Emitter[Hatched]
		}) {
			q.out.Push(Hatched{t.Number*100 + uint64(len(q.gone))})
		}, ecs.Every(5)),
		ecs.Serial("note", func(t *ecs.Tick, w *ecs.World) {
			c.outside = append(c.outside, uint64(w.Len()))
			t.Check(ecs.SetResource(w, ledger{uint64(len(c.outside)), c.outside[len(c.outside)/2]}))
		})))
	return c
}

func (c *colony) found(t *testing.T) *colony {
	for i := range 12 {
		e := must(ecs.Spawn(c.World, Ant{Age: int32(i), Name: fmt.Sprint("ant ", i), Stock: map[string]int{}}))
		if i%5 == 0 {
			check(t, ecs.Set(c.World, e, Queen{}))
		}
	}
	// No system knows this one, and none is left of it but the record of its spawn.
	c.Despawn(must(ecs.Spawn(c.World, Health(1))))
	return c
}

func smell(t *ecs.Tick, q *struct {
	ants   ecs.Write[Ant]
	scents ecs.Inbox[Scent]
}) {
	for i := range t.Len() {
		for _, scent := range q.scents[i] {
			q.ants[i].Trail = append(q.ants[i].Trail, uint16(scent.From.Index()))
		}
	}
}

func live(t *ecs.Tick, q *struct {
	ants    ecs.Write[Ant]
	parents ecs.ReadOptional[ecs.ChildOf]
	lay     ecs.Spawner[larva]
	die     ecs.Despawner
	starve  ecs.Adder[Hungry]
	feed    ecs.Remover[Hungry]
	send    ecs.Sender[Scent]
}) {
	for i := range q.ants {
		ant, e := &q.ants[i], t.Entity(i)
		ant.Age++
		ant.Weight += 0.25
		ant.Stock[fmt.Sprint("seed ", ant.Age%3)]++
		switch roll := (uint64(e)*0x9e3779b97f4a7c15 + t.Number*0xbf58476d1ce4e5b9) >> 59; {
		case roll < 3:
			q.lay.Spawn(larva{Ant: Ant{Name: ant.Name + "'", Stock: map[string]int{}}, ChildOf: ecs.Parent(e)})
		case roll < 6 && q.parents != nil:
			q.die.Despawn(e)
		case roll < 10:
			q.starve.Add(e, Hungry{t.Number})
		case roll < 14:
			q.feed.Remove(e)
		case q.parents != nil:
			q.send.Send(q.parents[i].Target, Scent{e})
		}
	}
}

func capture(t *testing.T, w *ecs.World) *ecs.State {
	t.Helper()
	state := new(ecs.State)
	check(t, w.Capture(t.Context(), state))
	return state
}

func save(t *testing.T, w *ecs.World) []byte {
	t.Helper()
	var file bytes.Buffer
	check(t, capture(t, w).Write(&file, ecs.Label{Model: "test"}))
	return file.Bytes()
}

func loadInto(t *testing.T, w *ecs.World, file []byte, m ecs.Migration) error {
	snapshot, err := ecs.ReadSnapshot(bytes.NewReader(file))
	if err != nil {
		return err
	}
	return w.Load(t.Context(), snapshot, m)
}

// sameState fails with the first difference between the snapshots of two worlds.
func sameState(t *testing.T, what string, a, b *ecs.World) {
	t.Helper()
	if x, y := save(t, a), save(t, b); !bytes.Equal(x, y) {
		t.Fatalf("%s: %v", what, diff(t, x, y))
	}
	equal(t, what, must(a.Checksum()), must(b.Checksum()))
}

func diff(t *testing.T, a, b []byte) *ecs.Difference {
	t.Helper()
	difference, err := ecs.Diff(must(ecs.ReadSnapshot(bytes.NewReader(a))), must(ecs.ReadSnapshot(bytes.NewReader(b))))
	check(t, err)
	return difference
}
