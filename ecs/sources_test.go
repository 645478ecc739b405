package ecs_test

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/atoll/atoll/ecs"
)

// TestLongListsOfSourcesStayInOrder covers lists of many blocks, which the
// random programs do not reach.
func TestLongListsOfSourcesStayInOrder(t *testing.T) {
	var parent ecs.Entity
	var related []ecs.Entity
	w := newWorld(t, ecs.Config{}, ecs.Once("read", func(_ *ecs.Tick, r *ecs.Related[ecs.ChildOf]) { related = slices.Clone(r.Sources(parent)) }))
	parent = must(ecs.Spawn(w, Health(0)))
	entities, children := must(ecs.SpawnAll(w, make([]Health, 3000))), map[ecs.Entity]bool{}
	random := rand.New(rand.NewPCG(1, 0))
	for _, percent := range []int{5, 50, 100, 30, 0, 90, 1, 0, 0, 60} {
		for _, i := range random.Perm(len(entities))[:2900] {
			if e := entities[i]; random.IntN(100) < percent {
				check(t, ecs.Set(w, e, ecs.Parent(parent)))
				children[e] = true
			} else {
				ecs.Remove[ecs.ChildOf](w, e)
				delete(children, e)
			}
		}
		check(t, w.Shrink())
		step(t, w, 1)
		want := slices.SortedFunc(maps.Keys(children), func(a, b ecs.Entity) int { return cmp.Compare(a.Index(), b.Index()) })
		equal(t, "Sources is in order", slices.Equal(slices.Collect(ecs.Sources[ecs.ChildOf](w, parent)), want), true)
		equal(t, "Related is in order", slices.Equal(related, want), true)
	}
	w.Despawn(parent)
	equal(t, "entities left", w.Len(), len(entities)-len(children))
}

func BenchmarkPopChildren(b *testing.B) {
	for _, children := range []int{1000, 10_000} {
		b.Run(strconv.Itoa(children), func(b *testing.B) {
			w := must(ecs.NewWorld(ecs.Config{Shards: 1}))
			parent := must(ecs.Spawn(w, Health(0)))
			if err := ecs.SpawnN(w, children, ecs.Parent(parent)); err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				for child := range ecs.Sources[ecs.ChildOf](w, parent) {
					w.Despawn(child)
					break
				}
				must(ecs.Spawn(w, ecs.Parent(parent)))
			}
		})
	}
}
