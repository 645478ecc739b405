package ecs_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/layout"
)

func TestBrowsingAgreesWithGettingOneByOne(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		w := newWorld(t, ecs.Config{Shards: 1, RangeSize: 4})
		check(t, ecs.Declare(w, ecs.Component[Health]{Name: "health", Sparse: rapid.Bool().Draw(r, "sparse")}))
		check(t, ecs.SpawnN(w, 40, Position{}))
		var holders []ecs.Entity
		for e := range w.Entities() {
			switch rapid.IntRange(0, 2).Draw(r, "fate") {
			case 0:
				w.Despawn(e)
			case 1:
				check(t, ecs.Set(w, e, Health(e.Index())))
				holders = append(holders, e)
			}
		}
		health := must(w.Component("health"))
		counts := map[string]int{}
		for component, count := range w.Components() {
			counts[component.Name()] = count
		}
		equal(t, "census", fmt.Sprint(counts), fmt.Sprint(map[string]int{"ecs_test.Position": w.Len(), "health": len(holders)}))
		for e := range w.Entities() {
			equal(t, "health is listed", slices.Contains(w.ComponentsOf(e), health), slices.Contains(holders, e))
		}

		from := rapid.Uint32Range(0, 50).Draw(r, "from")
		later := func(all []ecs.Entity) string {
			return fmt.Sprint(slices.DeleteFunc(slices.Clone(all), func(e ecs.Entity) bool { return e.Index() < from }))
		}
		equal(t, "entities", fmt.Sprint(slices.Collect(w.EntitiesFrom(from))), later(slices.Collect(w.Entities())))
		equal(t, "holders", fmt.Sprint(slices.Collect(health.EntitiesFrom(from))), later(holders))

		limit, sampled := rapid.IntRange(0, 30).Draw(r, "limit"), map[ecs.Entity]bool{}
		for e, value := range health.Sample(limit) {
			equal(t, "a sampled value", layout.Values[Health](value)[0], Health(e.Index()))
			sampled[e] = true
		}
		equal(t, "distinct samples", len(sampled), min(limit, len(holders)))
	})
}

func TestResourcesAreListedByName(t *testing.T) {
	w := newWorld(t, ecs.Config{})
	check(t, ecs.SetResource(w, Score(3)))
	check(t, ecs.SetResource(w, Health(4)))
	ecs.GetResource[Position](w) // Asking makes none.
	var listed []string
	for name, value := range w.Resources() {
		listed = append(listed, fmt.Sprint(name, " ", value.Bytes()[0]))
	}
	equal(t, "resources", fmt.Sprint(listed), "[ecs_test.Health 4 ecs_test.Score 3]")
}
