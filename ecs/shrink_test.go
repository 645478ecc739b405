package ecs_test

import (
	"runtime"
	"slices"
	"testing"

	"github.com/atoll/atoll/ecs"
)

func heapBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// Each round of the burst leaves at least 8 bytes in each buffer that it passes.
func TestBuffersComeBackAfterABurst(t *testing.T) {
	const burst = 50_000
	w := newWorld(t, ecs.Config{Shards: 1},
		ecs.Once("watch", func(*ecs.Tick, *ecs.Removed[ecs.ChildOf]) {}),
		ecs.Each1("receive", func(*ecs.Tick, ecs.Inbox[Letter]) {}))
	root := must(ecs.Spawn(w, Health(1)))
	child := must(ecs.Spawn(w, ecs.Parent(root)))
	step(t, w, 1)
	before := heapBytes()

	for range burst {
		must(ecs.Spawn(w, ecs.Parent(must(ecs.Spawn(w, Frozen{})))))
		check(t, ecs.SendTo(w, root, Letter(1)))
		check(t, ecs.Push(w, Event(1)))
	}
	ecs.Drain[Event](w, nil)
	check(t, w.DespawnAll(ecs.With[Frozen]{}))
	step(t, w, 3*64)

	if kept := heapBytes() - before; kept > 3*burst {
		t.Fatalf("%d bytes are kept", kept)
	}
	equal(t, "the child is still known", slices.Contains(slices.Collect(ecs.Sources[ecs.ChildOf](w, root)), child), true)
}
