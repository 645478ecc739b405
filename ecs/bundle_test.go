package ecs_test

import (
	"testing"

	"github.com/atoll/atoll/ecs"
)

func TestRemoveTakesABundle(t *testing.T) {
	w := newWorld(t, ecs.Config{})
	e := must(ecs.Spawn(w, body{}))
	check(t, ecs.Set(w, e, Health(1)))
	for range w.Entities() {
		equal(t, "removed in a loop", ecs.Remove[body](w, e), true)
		equal(t, "kept until it ends", ecs.Has[Position](w, e), true)
	}
	equal(t, "has a part", ecs.Has[Position](w, e) || ecs.Has[Velocity](w, e), false)
	equal(t, "health", get[Health](w, e), 1)
	equal(t, "removed again", ecs.Remove[body](w, e), false)

	type twice struct {
		body
		Other Position
	}
	ecs.Remove[twice](w, e)
	refused(t, w.Err(), ecs.CodeComponent, "Position twice")
}
