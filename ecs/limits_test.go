package ecs_test

import (
	"fmt"
	"math/bits"
	"slices"
	"testing"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/debug"
	"github.com/atoll/atoll/layout"
)

// useUpSets takes an entity through n sets of components that are new to the world.
func useUpSets(t *testing.T, w *ecs.World, e ecs.Entity, n int) {
	t.Helper()
	var flags [16]ecs.Dynamic
	for i := range flags {
		flags[i] = must(w.Define(fmt.Sprint(i), layout.Of[Frozen]()))
	}
	// Each step of a Gray code flips one flag, and gives a new set.
	for i := uint(1); i <= uint(n); i++ {
		if flag := flags[bits.TrailingZeros(i)]; !flag.Remove(e) {
			check(t, flag.Set(e, flag.Default()))
		}
		if i%256 == 0 {
			check(t, w.Shrink())
		}
	}
}

func TestTheLimitOnSetsOfComponents(t *testing.T) {
	type pair struct {
		ecs.Bundle
		Health
		Position
	}
	for _, shards := range []int{1, 3} {
		if debug.Enabled && shards == 1 {
			continue // It takes many seconds there, and has no race to find.
		}
		w := newWorld(t, sharded(shards), ecs.Each2("grow", func(t *ecs.Tick, _ ecs.Read[Score], q ecs.Adder[Health]) {
			if t.Number == 2 {
				q.Add(t.Entity(0), 1)
			}
		}), ecs.Each2("freeze", func(t *ecs.Tick, _ ecs.Read[Score], q ecs.Adder[Frozen]) {
			if t.Number == 3 {
				q.Add(t.Entity(0), Frozen{})
			}
		}))
		entities := must(ecs.SpawnAll(w, make([]Score, 12)))
		useUpSets(t, w, entities[1], ecs.MaxComponentSets-2)
		w.Despawn(entities[1])
		step(t, w, 2) // Three ranges ask for the last set at once.

		refused(t, ecs.Set(w, entities[2], pair{}), ecs.CodeLimit, "65536 different sets", "Sparse")
		equal(t, "has a part of the refused bundle", ecs.Has[Health](w, entities[2]), false)
		_, err := ecs.Spawn(w, pair{})
		refused(t, err, ecs.CodeLimit, "different sets")
		check(t, ecs.Set(w, entities[2], Health(1)))
		refused(t, w.Step(t.Context(), 1), ecs.CodeLimit, "tick 3", `"freeze"`, "different sets")
	}
}

func TestCloseFinalizesWhatAFailedSyncLeft(t *testing.T) {
	type effects struct {
		spawner ecs.Spawner[Health]
		adder   ecs.Adder[Health]
		remover ecs.Remover[Health]
		sender  ecs.Sender[Letter]
	}
	for _, pending := range []bool{false, true} {
		for _, shards := range []int{1, 2, 7} {
			config := sharded(shards)
			config.MaxQueued = 12
			w, finalized := newWorld(t, config), []Health{}
			check(t, ecs.Declare(w, ecs.Component[Health]{Finalize: func(_ ecs.Entity, h Health) { finalized = append(finalized, h) }}))
			entities := must(ecs.SpawnAll(w, make([]Score, 32)))
			check(t, w.Add(using[ecs.Inbox[Letter]]("read"), ecs.Each("flood", func(t *ecs.Tick, q *struct {
				_ ecs.With[Score]
				effects
			},
			) {
				// Each range makes four values, and its mail overflows range 2.
				first := Health(t.Entity(0).Index())
				q.adder.Add(t.Entity(0), first)
				q.sender.Send(entities[8], 0)
				q.sender.Send(entities[8], 0)
				q.adder.Add(t.Entity(1), first+1)
				q.remover.Remove(t.Entity(1))
				q.adder.Claim(entities[10], first+2)
				if born := q.spawner.Spawn(first + 3); pending {
					q.remover.Remove(born)
				}
			})))
			refused(t, w.Step(t.Context(), 1), ecs.CodeLimit, "max_queued")
			check(t, w.Shrink())
			check(t, w.Close(t.Context()))
			slices.Sort(finalized)
			equal(t, "values finalized", len(finalized), 32)
			for i, h := range finalized {
				equal(t, "value finalized", h, Health(i))
			}
		}
	}
}
