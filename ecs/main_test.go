package ecs_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/linalg"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type (
	Position struct{ linalg.Vec3 }
	Velocity struct{ linalg.Vec3 }
	Health   int
	Frozen   struct{}
	Follows  struct{ ecs.Relation }
	Score    int
)

func (s Score) Merge(later Score) Score { return s + later }

type body struct {
	ecs.Bundle
	Position
	Velocity
}

// seeds returns how many a random test tries: fewer under -short.
func seeds(all, short uint64) uint64 {
	if testing.Short() {
		return short
	}
	return all
}

// sharded is a config under which every shard has work, however small the world.
func sharded(shards int) ecs.Config { return ecs.Config{Shards: shards, RangeSize: 4, Inline: -1} }

func newWorld(t *testing.T, config ecs.Config, systems ...ecs.System) *ecs.World {
	t.Helper()
	w, err := ecs.NewWorld(config)
	check(t, err)
	t.Cleanup(func() { check(t, w.Close(context.WithoutCancel(t.Context()))) })
	check(t, w.Add(systems...))
	return w
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func step(t *testing.T, w *ecs.World, ticks int) {
	t.Helper()
	for range ticks {
		check(t, w.Step(t.Context(), 1))
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// refused checks that err has a code, and mentions each phrase.
func refused(t *testing.T, err, code error, phrases ...string) {
	t.Helper()
	if !errors.Is(err, code) {
		t.Fatalf("got error %v, want code %v", err, code)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Fatalf("error %q lacks %q", err, phrase)
		}
	}
}

func get[T any](w *ecs.World, e ecs.Entity) T {
	value, _ := ecs.Get[T](w, e)
	return value
}
