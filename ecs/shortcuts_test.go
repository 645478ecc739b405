package ecs_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/atoll/atoll/ecs"
)

// TestShortcutsChangeNothing makes the same changes to two worlds. In the
// second, change filters on every component rule out the shortcuts.
func TestShortcutsChangeNothing(t *testing.T) {
	for seed := range seeds(12, 3) {
		equal(t, fmt.Sprint("state for seed ", seed), churn(t, seed, false), churn(t, seed, true))
	}
}

func TestTheLastSetIsForgottenWithItsMemory(t *testing.T) {
	w := newWorld(t, sharded(1))
	check(t, ecs.Declare(w, ecs.Component[Score]{Sparse: true}))
	empty := capture(t, w)
	for _, forget := range []func() error{w.Shrink, func() error { return w.Restore(t.Context(), empty) }, w.Shrink} {
		e := must(ecs.SpawnAll(w, make([]Health, 6)))[5]
		for score := range Score(3) {
			check(t, ecs.Set(w, e, score))
			equal(t, "score", get[Score](w, e), score)
			equal(t, "scored", must(w.Count(ecs.With[Score]{})), 1)
		}
		equal(t, "removed", ecs.Remove[Score](w, e), true)
		check(t, forget())
	}
}

type (
	Wide   [5]int
	Narrow [3]byte
)

func churn(t *testing.T, seed uint64, tracked bool) string {
	w := newWorld(t, ecs.Config{RangeSize: []int{4, 128, 256}[seed%3]})
	check(t, ecs.Declare(w, ecs.Component[Score]{Sparse: true}))
	if tracked {
		must(ecs.NewQuery[struct{}](w, ecs.Changed[Position]{}, ecs.Changed[Velocity]{}, ecs.Changed[Health]{},
			ecs.Changed[Score]{}, ecs.Changed[Frozen]{}, ecs.Changed[Wide]{}, ecs.Changed[Narrow]{}, ecs.Changed[sum]{}))
	}
	random := rand.New(rand.NewPCG(seed, 1))
	entities := []ecs.Entity{0}
	var log []any
	for i := range 300 {
		b := body{}
		b.Position.Z, b.Velocity.X = float32(i), float32(-i)
		change := []func(ecs.Entity){
			func(ecs.Entity) { entities = append(entities, must(ecs.Spawn(w, b))) },
			func(ecs.Entity) { entities = append(entities, must(ecs.Spawn(w, Health(i)))) },
			func(e ecs.Entity) { w.Despawn(e) },
			toggle(w, &log, Health(i)), toggle(w, &log, Score(i)), toggle(w, &log, Frozen{}),
			toggle(w, &log, Wide{4: i}), toggle(w, &log, Narrow{2: byte(i)}), toggle(w, &log, sum(i)),
		}[random.IntN(9)]
		for range random.IntN(60) {
			change(entities[len(entities)-1-random.IntN(min(len(entities), 200))])
		}
		if i%50 == 49 {
			check(t, w.DespawnAll(ecs.Without[Velocity]{}))
			check(t, w.Shrink())
		}
	}
	for e := range must(ecs.NewQuery[struct{}](w)).Rows() {
		log = append(log, e)
	}
	return fmt.Sprint(must(w.Checksum()), log)
}

// toggle mostly removes a component that an entity has, and sets one that it lacks.
func toggle[T any](w *ecs.World, log *[]any, value T) func(ecs.Entity) {
	return func(e ecs.Entity) {
		if ecs.Has[T](w, e) != (e.Index()%5 == 0) {
			*log = append(*log, ecs.Remove[T](w, e))
		} else {
			*log = append(*log, ecs.Set(w, e, value) == nil)
		}
	}
}
