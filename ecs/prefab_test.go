package ecs_test

import (
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/layout"
	"github.com/atoll/atoll/linalg"
)

type Backpack struct {
	Items  []string
	Counts map[string]int
}

func childrenOf(w *ecs.World, parent ecs.Entity) []ecs.Entity {
	return slices.Collect(ecs.Sources[ecs.ChildOf](w, parent))
}

// family returns the Health of an entity and of all below it, as in "1[2 3[4]]".
func family(w *ecs.World, e ecs.Entity) string {
	var below []string
	for _, child := range childrenOf(w, e) {
		below = append(below, family(w, child))
	}
	if below == nil {
		return fmt.Sprint(get[Health](w, e))
	}
	return fmt.Sprint(get[Health](w, e), below)
}

func healthPrefab(w *ecs.World, health Health, children ...*ecs.Prefab) *ecs.Prefab {
	return must(must(w.NewPrefab(ecs.ValueOf(health))).WithChildren(children...))
}

func TestPrefabOverridesApplyToOneEntity(t *testing.T) {
	w := newWorld(t, ecs.Config{})
	moving := body{Velocity: Velocity{linalg.Vec3{X: 2}}}
	base := must(w.NewPrefab(ecs.ValueOf(Health(1)), ecs.ValueOf(body{}), ecs.ValueOf(Health(10))))
	derived := must(base.With(ecs.ValueOf(Health(20)), ecs.ValueOf(Frozen{})))
	for i, c := range []struct {
		e    ecs.Entity
		want string
	}{
		{must(base.Spawn(ecs.ValueOf(moving), ecs.ValueOf(Health(3)), ecs.ValueOf(Health(4)))), "4 2 false"},
		{must(base.Spawn(ecs.ValueOf(Health(5)), ecs.ValueOf(Frozen{}))), "5 0 true"},
		{must(derived.Spawn()), "20 0 true"},
		{must(base.Spawn()), "10 0 false"},
	} {
		equal(t, fmt.Sprint("entity ", i), fmt.Sprint(get[Health](w, c.e), get[Velocity](w, c.e).X, ecs.Has[Frozen](w, c.e)), c.want)
	}
	equal(t, "an empty prefab's entity is alive", w.Alive(must(must(w.NewPrefab()).Spawn())), true)
}

func TestPrefabChildrenLiveAndDieWithTheirParent(t *testing.T) {
	w := newWorld(t, sharded(2))
	leaf := healthPrefab(w, 3)
	branch := healthPrefab(w, 2, leaf)
	tree := healthPrefab(w, 1, branch, leaf)
	// These start from prefabs that are already someone's children.
	other := healthPrefab(w, 4, must(leaf.With(ecs.ValueOf(Health(5)))), must(leaf.WithChildren(leaf)))

	first, second := must(tree.Spawn(ecs.ValueOf(Health(9)))), must(tree.Spawn())
	equal(t, "first", family(w, first), "9 [2 [3] 3]")
	equal(t, "other", family(w, must(other.Spawn(ecs.ValueOf(ecs.Parent(first))))), "4 [5 3 [3]]")
	equal(t, "a child's prefab spawned alone has a parent", ecs.Has[ecs.ChildOf](w, must(leaf.Spawn())), false)
	w.Despawn(first)
	equal(t, "entities", w.Len(), 5)
	equal(t, "second", family(w, second), "1 [2 [3] 3]")
}

func TestPrefabEntitiesShareNothing(t *testing.T) {
	w := newWorld(t, ecs.Config{})
	fresh := func() Backpack { return Backpack{[]string{"rope"}, map[string]int{"rope": 1}} }
	spoil := func(b Backpack) { b.Items[0], b.Counts["rope"] = "spoilt", 0 }
	typed, untyped := fresh(), fresh()
	value := ecs.ValueOf(typed)
	child := must(w.NewPrefab(value))
	dynamic := must(must(w.Component("ecs_test.Backpack")).Value(layout.ColumnOf([]Backpack{untyped})))
	parent := must(must(w.NewPrefab(dynamic)).WithChildren(child, child))
	spoil(typed)
	spoil(untyped)
	for range 2 {
		must(parent.Spawn())
		must(parent.Spawn(value))
	}
	runtime.GC()
	for e := range w.Entities() {
		equal(t, "backpack", fmt.Sprint(get[Backpack](w, e)), fmt.Sprint(fresh()))
		spoil(get[Backpack](w, e))
	}
	equal(t, "entities", w.Len(), 12)
}

func TestPrefabsSpawnWithinALoop(t *testing.T) {
	w := newWorld(t, sharded(1))
	tree := healthPrefab(w, 1, healthPrefab(w, 2, healthPrefab(w, 3)))
	check(t, ecs.SpawnN(w, 5, Health(0)))
	var born []ecs.Entity
	for range must(ecs.NewQuery[struct{ H ecs.Read[Health] }](w)).Rows() {
		born = append(born, must(tree.Spawn(ecs.ValueOf(Health(10+len(born))))))
		equal(t, "alive before the loop ends", w.Alive(born[0]), false)
	}
	equal(t, "entities", w.Len(), 20)
	for i, e := range born {
		equal(t, "family", family(w, e), fmt.Sprint(10+i, " [2 [3]]"))
	}
}

func TestPrefabsSpawnFromASerialSystem(t *testing.T) {
	var sums []ecs.Checksum
	for _, shards := range []int{1, 2, 7} {
		w := newWorld(t, sharded(shards))
		tree := healthPrefab(w, 0, healthPrefab(w, 100), healthPrefab(w, 200))
		var born []ecs.Entity
		check(t, w.Add(
			ecs.Serial("breed", func(tick *ecs.Tick, _ *ecs.World) {
				e, err := tree.Spawn(ecs.ValueOf(Score(tick.Number)))
				tick.Check(err)
				born = append(born, e)
			}),
			ecs.Each1("age", func(_ *ecs.Tick, health ecs.Write[Health]) {
				for i := range health {
					health[i]++
				}
			})))
		step(t, w, 20)
		equal(t, "the first family", family(w, born[0]), "20 [120 220]")
		equal(t, "the last family", family(w, born[19]), "1 [101 201]")
		sums = append(sums, must(w.Checksum()))
		equal(t, "checksum", sums[len(sums)-1], sums[0])
	}
}

func TestPrefabLimits(t *testing.T) {
	w := newWorld(t, ecs.Config{MaxEntities: 100})
	leaf := healthPrefab(w, 0)
	deep := leaf
	for range ecs.MaxPrefabDepth - 1 {
		deep = healthPrefab(w, 0, deep)
	}
	_, err := leaf.WithChildren(deep)
	refused(t, err, ecs.CodeLimit, "64 levels")

	wide := healthPrefab(w, 0, slices.Repeat([]*ecs.Prefab{leaf}, ecs.MaxPrefabEntities-1)...)
	_, err = wide.WithChildren(leaf)
	refused(t, err, ecs.CodeLimit, "65536 entities")

	must(deep.Spawn())
	_, err = deep.Spawn()
	refused(t, err, ecs.CodeLimit, "max_entities")
	equal(t, "entities after a refusal", w.Len(), ecs.MaxPrefabDepth)
}

func TestPrefabMisuse(t *testing.T) {
	w, other := newWorld(t, ecs.Config{}), newWorld(t, ecs.Config{})
	check(t, ecs.Declare(w, ecs.Component[Score]{Within: ecs.With[Frozen]{}}))
	leaf, foreign := healthPrefab(w, 0), must(other.Define("level", layout.Of[int]()))

	_, err := leaf.WithChildren(healthPrefab(other, 0))
	refused(t, err, ecs.CodeMisuse, "same world")
	_, err = leaf.Spawn(must(foreign.Value(foreign.Default())))
	refused(t, err, ecs.CodeMisuse, "level belongs to another world")
	_, err = leaf.Spawn(ecs.Value{})
	refused(t, err, ecs.CodeComponent, "empty Value")
	_, err = healthPrefab(w, 0, must(leaf.With(ecs.ValueOf(Score(1))))).Spawn()
	refused(t, err, ecs.CodeComponent, "exists only within")
	check(t, w.Close(t.Context()))
	_, err = leaf.Spawn()
	refused(t, err, ecs.CodeClosed)
	equal(t, "entities", w.Len(), 0)
}
