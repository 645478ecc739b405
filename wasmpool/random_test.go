package wasmpool_test

import (
	"math"
	"testing"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/guests"
	"github.com/atoll/atoll/layout"
	"github.com/atoll/atoll/random"
	"github.com/atoll/atoll/wasmpool"
)

func gamble(stream random.Stream, die *guests.Die) {
	die.Face, die.Word = uint32(stream.IntN(int(die.Sides))), stream.Uint32()
	die.Single, die.Double, die.Long = stream.Float32(), stream.Float64(), stream.Uint64()
}

func TestStreamsInCEqualThoseInGo(t *testing.T) {
	luck := guests.Luck{Dice: random.NewSeed("c").Simulation().Purpose("dice")}
	sides := []uint32{1, 2, 6, 1000, 1 << 16, 1<<31 + 1, 3 << 30, math.MaxUint32} // the large ones draw again often
	dice := make([]guests.Die, 1000)
	for i := range dice {
		dice[i].Sides = sides[i%len(sides)]
	}
	kernel := openPool(t, guests.C, wasmpool.PoolConfig{Workers: 2}).kernel(guests.Gamble)
	inGo := ecs.Each2("gamble", func(t *ecs.Tick, dice ecs.Write[guests.Die], luck ecs.Resource[guests.Luck]) {
		for i := range dice {
			gamble(luck.Value.Dice.Stream(uint64(t.Entity(i)), t.Number), &dice[i])
		}
	})
	var sums []ecs.Checksum
	for _, system := range []ecs.System{inGo, ecs.OnKernel("gamble", kernel)} {
		w := openWorld(t, system)
		succeeds(t, ecs.SetResource(w, luck))
		got(ecs.SpawnAll(w, dice))(t)
		for range 3 {
			succeeds(t, w.Step(t.Context(), 1))
		}
		sums = append(sums, got(w.Checksum())(t))
	}
	if sums[0] != sums[1] {
		t.Errorf("the worlds differ: %v", sums)
	}

	// No short run has a tick or an entity with every bit in use.
	g, entities := random.New(random.Seed{}), make([]uint64, len(dice))
	for i := range entities {
		entities[i] = g.Uint64()
	}
	columns := []layout.Column{layout.ColumnOf(dice), layout.ColumnOf(entities), layout.ColumnOf([]guests.Luck{luck})}
	call := layout.Call{Tick: g.Uint64(), Spans: []layout.Span{{Len: len(dice), Columns: columns}}}
	kernel.Run(t.Context(), &call, func(err error) { succeeds(t, err) })
	for i, die := range dice {
		want := guests.Die{Sides: die.Sides}
		if gamble(luck.Dice.Stream(entities[i], call.Tick), &want); die != want {
			t.Fatalf("row %d is %v, want %v", i, die, want)
		}
	}
}
