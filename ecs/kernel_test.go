package ecs_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/layout"
)

type (
	bite      struct{ damage Health }
	offspring struct {
		ecs.Bundle
		Health
		Score
	}
)

// breeding is a system with every sort of effect, on itself, others and spawns.
type breeding struct {
	Healths ecs.Write[Health]
	Scores  ecs.All[Score]
	Spawn   ecs.Spawner[offspring]
	Despawn ecs.Despawner
	Freeze  ecs.Adder[Frozen]
	Score   ecs.Adder[Score]
	Thaw    ecs.Remover[Frozen]
	Bite    ecs.Sender[bite]
}

func breed(t *ecs.Tick, q *breeding) {
	for i, health := range q.Healths {
		self, other := t.Entity(i), q.Scores.Entities[int(health)%len(q.Scores.Entities)]
		switch q.Healths[i] += 3; (uint64(health) + t.Number) % 6 {
		case 0:
			child := q.Spawn.Spawn(offspring{Health: health / 2, Score: 1})
			q.Freeze.Add(child, Frozen{})
			q.Bite.Send(child, bite{health})
		case 1:
			q.Despawn.Despawn(self)
		case 2:
			q.Freeze.Add(other, Frozen{})
		case 3:
			q.Score.Claim(self, Score(health))
		case 4:
			q.Thaw.Remove(self)
		case 5:
			q.Bite.Send(other, bite{health})
		}
	}
}

var breedPorts = []layout.Port{
	0: {Type: layout.Of[Health](), Access: layout.Write},
	1: {Access: layout.Entities},
	2: {Type: layout.Of[Score](), Access: layout.Lookup},
	3: {Access: layout.Holders},
	4: {Type: layout.Of[offspring](), Access: layout.Spawn},
	5: {Access: layout.Despawn},
	6: {Type: layout.Of[Frozen](), Access: layout.Add},
	7: {Name: "ecs_test.Score", Access: layout.Claim},
	8: {Type: layout.Of[Frozen](), Access: layout.Remove},
	9: {Type: layout.Of[bite](), Access: layout.Send},
}

func bytesOf[T any](value T) []byte { return layout.ColumnOf([]T{value}).Bytes() }

// breedKernel is breed, on the spans in the wrong order.
func breedKernel(call *layout.Call, done func(error)) {
	for s := range slices.Backward(call.Spans) {
		span := &call.Spans[s]
		healths, holders, effects := layout.Values[Health](span.Columns[0]), layout.Values[uint64](span.Columns[3]), &span.Effects
		for i, health := range healths {
			self, other := layout.Values[uint64](span.Columns[1])[i], holders[int(health)%len(holders)]
			switch healths[i] += 3; (uint64(health) + call.Tick) % 6 {
			case 0:
				child := effects.Spawn(4, bytesOf(offspring{Health: health / 2, Score: 1}))
				effects.Order(6, child, nil)
				effects.Order(9, child, bytesOf(health))
			case 1:
				effects.Order(5, self, nil)
			case 2:
				effects.Order(6, other, nil)
			case 3:
				effects.Order(7, self, bytesOf(health))
			case 4:
				effects.Order(8, self, nil)
			case 5:
				effects.Order(9, other, bytesOf(health))
			}
		}
	}
	done(nil)
}

func suffer(_ *ecs.Tick, healths ecs.Write[Health], bites ecs.Inbox[bite]) {
	for i := range healths {
		for _, b := range bites[i] {
			healths[i] = (3*healths[i] + b.damage) % 1009 // The order of bites matters.
		}
	}
}

func TestAKernelHasTheEffectsOfTheSameSystemInGo(t *testing.T) {
	history := func(shards int, system ecs.System) (plan string, sums []string) {
		config := sharded(shards)
		config.RangeSize = 16 // several spans in a range
		w := newWorld(t, config, system, ecs.Each2("suffer", suffer))
		must(ecs.Spawn(w, Score(0)))
		for i := range 200 {
			must(ecs.Spawn(w, Health(i*i%101)))
		}
		for range 25 {
			step(t, w, 1)
			sums = append(sums, fmt.Sprint(w.Len(), must(w.Checksum())))
		}
		return must(w.Plan()).String(), sums
	}
	wantPlan, want := history(1, ecs.Each("breed", breed))
	for _, shards := range []int{1, 3} {
		plan, got := history(shards, ecs.OnKernel("breed", kernel{breedPorts, breedKernel}))
		equal(t, "plan", plan, wantPlan)
		for tick := range want {
			equal(t, fmt.Sprint("entities and checksum after tick ", tick+1), got[tick], want[tick])
		}
	}
}

func TestBadEffectsOfAKernel(t *testing.T) {
	rows := layout.Port{Type: layout.Of[Health]()}
	for phrase, port := range map[string]layout.Port{
		"just after a Lookup":     {Access: layout.Holders},
		"the type of the message": {Access: layout.Send},
		"more than numbers":       {Type: layout.Of[struct{ Name string }](), Access: layout.Spawn},
	} {
		refused(t, newWorld(t, sharded(1)).Add(ecs.OnKernel("bad", kernel{ports: []layout.Port{rows, port}})), ecs.CodeSchedule, phrase)
	}

	add, send := layout.Port{Type: layout.Of[Score](), Access: layout.Add}, layout.Port{Type: layout.Of[bite](), Access: layout.Send}
	for phrase, bad := range map[string]struct {
		port    layout.Port
		ordered int
	}{
		"port 0, which takes none": {add, 0},
		"port 7, which takes none": {add, 7},
		"3 bytes to port 1":        {add, 1},
	} {
		w := newWorld(t, sharded(1), ecs.OnKernel("bad", kernel{[]layout.Port{rows, bad.port}, func(call *layout.Call, done func(error)) {
			call.Spans[0].Effects.Order(bad.ordered, 0, []byte{1, 2, 3})
			done(nil)
		}}))
		must(ecs.Spawn(w, Health(1)))
		refused(t, w.Step(t.Context(), 1), ecs.CodeHalted, `"bad"`, phrase)
	}

	w := newWorld(t, sharded(1), ecs.OnKernel("lonely", kernel{ports: []layout.Port{rows, send}}))
	refused(t, w.Step(t.Context(), 1), ecs.CodeSchedule, `"lonely"`, "an Inbox for ecs_test.bite")
	if err := w.Add(ecs.Each1("endure", func(*ecs.Tick, ecs.Inbox[bite]) {})); err != nil || len(must(w.Plan())) == 0 {
		t.Errorf("a receiver does not mend the world: %v", err)
	}
}

func TestASpanKnowsItsRange(t *testing.T) {
	var ranges []int
	w := newWorld(t, ecs.Config{Shards: 2, RangeSize: 16}, ecs.OnKernel("note", kernel{
		[]layout.Port{layout.PortOf[Health](layout.Read)},
		func(call *layout.Call, done func(error)) {
			for _, span := range call.Spans {
				ranges = append(ranges, span.Range)
			}
			done(nil)
		},
	}))
	if err := errors.Join(ecs.SpawnN(w, 40, Health(1)), w.Step(t.Context(), 1)); err != nil || !slices.Equal(ranges, []int{0, 1, 2}) {
		t.Errorf("the spans are of the ranges %v: %v", ranges, err)
	}
}
