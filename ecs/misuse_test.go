package ecs_test

import (
	"testing"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/layout"
)

func TestAFilterOrColumnMustBeOfItsWorld(t *testing.T) {
	w := newWorld(t, ecs.Config{})
	must(ecs.Spawn(w, Boxed{}))
	foreign := must(newWorld(t, ecs.Config{}).Define("weights", layout.Of[[4]float32]()))
	for phrase, d := range map[string]ecs.Dynamic{"weights belongs to another world": foreign, "Dynamic is empty": {}} {
		for _, option := range []ecs.Option{d.With(), d.Without(), d.Read(), d.Write()} {
			_, err := ecs.NewQuery[struct{}](w, option)
			refused(t, err, ecs.CodeMisuse, phrase)
		}
		refused(t, w.DespawnAll(d.With()), ecs.CodeMisuse, phrase)
	}

	// A bad subscription ends alone, and the world goes on.
	bad := ecs.WatchCount(w, nil)
	step(t, w, 1)
	refused(t, bad.Err(), ecs.CodeSchedule, "option 1 is nil")
	equal(t, "entities", w.Len(), 1)
}

func TestAParamIsNoComponent(t *testing.T) {
	w := newWorld(t, ecs.Config{})
	_, err := w.Count(ecs.AnyOf[ecs.Changed[Health], ecs.With[Frozen]]{})
	refused(t, err, ecs.CodeComponent, "ecs.Changed[", "is a param")

	_, err = w.Count(ecs.Without[ecs.Inbox[Letter]]{})
	refused(t, err, ecs.CodeComponent, "is a param")
	check(t, w.Add(ecs.Each1("receive", func(*ecs.Tick, ecs.Inbox[Letter]) {})))
	_, err = ecs.NewQuery[ecs.Read[ecs.Inbox[Letter]]](w)
	refused(t, err, ecs.CodeComponent, "is a param")
}

func TestAddTakesOneComponent(t *testing.T) {
	w := newWorld(t, ecs.Config{})
	var moving body
	moving.Velocity.X = 3
	e := must(ecs.Spawn(w, moving))
	refused(t, ecs.Add[body](w, e), ecs.CodeComponent, "is a bundle")
	equal(t, "velocity", get[Velocity](w, e), moving.Velocity)

	// The world has never seen the type when it is asked to remove it.
	for range w.Entities() {
		check(t, ecs.Add[Frozen](w, e))
		ecs.Remove[Frozen](w, e)
	}
	equal(t, "frozen", ecs.Has[Frozen](w, e), false)
}
