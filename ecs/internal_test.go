package ecs

// These tests set or read what no user can reach.

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func testWorld(t *testing.T, config Config, systems ...System) *World {
	t.Helper()
	w, err := NewWorld(config)
	succeed(t, err)
	t.Cleanup(func() { succeed(t, w.Close(context.WithoutCancel(t.Context()))) })
	succeed(t, w.Add(systems...))
	return w
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestASlotIsRetiredBeforeItsGenerationWraps(t *testing.T) {
	w := testWorld(t, Config{RangeSize: 2})
	w.ranges[0].floor = math.MaxUint32 - 2
	seen := map[Entity]bool{}
	var indices []uint32
	for range 6 {
		e, err := Spawn(w, 1)
		succeed(t, err)
		if seen[e] || e.Generation() == 0 {
			t.Fatalf("handle %v was given twice, or has wrapped", e)
		}
		seen[e], indices = true, append(indices, e.Index())
		w.Despawn(e)
	}
	if want := []uint32{0, 0, 1, 2, 2, 2}; !slices.Equal(indices, want) {
		t.Fatalf("got indices %v, want %v", indices, want)
	}
}

func TestARareSystemMissesNothingPastTick2To32(t *testing.T) {
	var changed, removed []Entity
	w := testWorld(t, Config{Shards: 1, RangeSize: 512},
		Each1("changes", func(t *Tick, _ Changed[int]) { changed = t.appendEntities(changed) }, Every(1000)),
		Once("removals", func(_ *Tick, gone *Removed[int]) { removed = append(removed, *gone...) }, Every(1000)))
	w.tick, w.stamp = 1<<32/1000*1000-1001, 1<<32-1500
	entities, err := SpawnAll(w, make([]int, 4000))
	succeed(t, err)
	succeed(t, w.Step(t.Context(), 1))
	if len(changed) != 4000 {
		t.Fatalf("the first run saw %d rows, want all", len(changed))
	}
	for round := range 3 {
		changed, removed = nil, nil
		var wantChanged, wantRemoved []Entity
		for i := range 1000 {
			if e := entities[4*i+round]; i%2 == 0 {
				succeed(t, Set(w, e, i))
				wantChanged = append(wantChanged, e)
			} else {
				Remove[int](w, e)
				wantRemoved = append(wantRemoved, e)
			}
			succeed(t, w.Step(t.Context(), 1))
		}
		slices.Sort(changed)
		if !slices.Equal(changed, wantChanged) || !slices.Equal(removed, wantRemoved) {
			t.Fatalf("tick %d: saw %d changes and %d removals, want 500 of each", w.tick, len(changed), len(removed))
		}
	}
	if w.tick < 1<<32 || len(known[int](w).removals.entities) != 0 {
		t.Fatalf("at tick %d, with %d removals kept", w.tick, len(known[int](w).removals.entities))
	}
}

// TestStampsMatchAPlainList covers tables of many chunks, which the random
// programs do not reach.
func TestStampsMatchAPlainList(t *testing.T) {
	const rows = 3*chunkRows + 17
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		s, plain := &stamps{}, make([]uint64, rows)
		s.resize(rows)
		for now := uint64(1); now < 200; now++ {
			from := random.IntN(rows) / (1 + 255*random.IntN(2)) * (1 + 255*random.IntN(2)) % rows
			to := min(rows, from+random.IntN(2*chunkRows))
			if random.IntN(2) == 0 {
				s.mark(from, to, rows, now)
				copy(plain[from:to], slices.Repeat([]uint64{now}, to-from))
			} else {
				plain[from] = random.Uint64N(now)
				s.set(from, plain[from])
			}
			since := now - min(now, random.Uint64N(20))
			first := func(later bool) int {
				return from + slices.IndexFunc(append(slices.Clone(plain[from:to]), 0, now+1), func(s uint64) bool { return s > since == later })
			}
			if s.firstAfter(from, to, since) != min(to, first(true)) || s.firstUpTo(from, to, since) != first(false) || s.get(from) != plain[from] {
				t.Fatalf("seed %d: differs at stamp %d", seed, now)
			}
		}
	}
}

func TestChangesCostNothingUntilFilteredOn(t *testing.T) {
	w := testWorld(t, Config{}, Each1("write", func(*Tick, Write[int]) {}))
	succeed(t, SpawnN(w, 10, 1))
	succeed(t, w.Step(t.Context(), 1))
	column := &w.ranges[0].tables[0].columns[0]
	if column.tracker != nil {
		t.Fatal("has stamps that nobody asked for")
	}
	succeed(t, w.Add(Each1("watch", func(*Tick, Changed[int]) {})))
	if column.tracker.changed == nil || column.tracker.added != nil {
		t.Fatalf("got stamps %+v, want those of changes alone", column.tracker)
	}
}

func TestRangesAreRebalancedByCost(t *testing.T) {
	w := testWorld(t, Config{Shards: 2, RangeSize: 1, Inline: -1}, Each1("count", func(_ *Tick, n Write[int]) { n[0]++ }))
	entities, err := SpawnAll(w, make([]int, 8))
	succeed(t, err)
	for range 2 * balanceTicks {
		succeed(t, w.Step(t.Context(), 1))
	}
	if !slices.ContainsFunc(w.ranges, func(r *entityRange) bool { return r.cost[1] > 0 }) {
		t.Skip("the clock is too coarse to time a range")
	}
	// Range 5 is as dear as all the others together.
	for _, r := range w.ranges {
		r.cost = [2]time.Duration{time.Millisecond, time.Millisecond}
	}
	w.ranges[5].cost = [2]time.Duration{7 * time.Millisecond, time.Hour}
	w.crew.shards[0].ranges, w.crew.shards[1].ranges = slices.Clone(w.ranges[:4]), slices.Clone(w.ranges[4:])
	w.crew.rebalance()
	if own := w.crew.shards[0].ranges; len(own) != 1 || own[0].index != 5 {
		t.Fatalf("got shares %v, want range 5 on a shard of its own", w.Shards())
	}
	succeed(t, w.Step(t.Context(), 1))
	for _, e := range entities {
		if n, _ := Get[int](w, e); n != 2*balanceTicks+1 {
			t.Fatalf("entity %v was visited %d times", e, n)
		}
	}
}

func TestMemoryComesBackAfterAMassDespawn(t *testing.T) {
	w := testWorld(t, Config{Shards: 1, RangeSize: 256}, Each2("cull", func(t *Tick, values Read[int], d Despawner) {
		for i := range values {
			if index := t.Entity(i).Index(); index%32 != 0 || index >= 1024 {
				d.Despawn(t.Entity(i))
			}
		}
	}))
	succeed(t, SpawnN(w, 50_000, 1))
	for range 2 * shrinkTicks {
		succeed(t, w.Step(t.Context(), 1))
	}
	rows := 0
	for table := range w.storage {
		rows += cap(table.slots)
	}
	kept := slices.ContainsFunc(w.schedule.systems[0].outboxes, func(o *outbox) bool { return o != nil })
	if w.Len() != 32 || rows != 32 || cap(w.records) != 1024 || kept {
		t.Fatalf("%d entities keep %d rows and %d records; outboxes kept: %v", w.Len(), rows, cap(w.records), kept)
	}
}
