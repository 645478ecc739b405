package wasmpool_test

import (
	"errors"
	"sync"
	"testing"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/wasmpool"
	"github.com/atoll/atoll/wasmpool/guests"
)

func TestAReloadTakesEffectAtATickBoundary(t *testing.T) {
	pool := openPool(t, guests.C, wasmpool.PoolConfig{Workers: 2})
	w := openWorld(t,
		ecs.OnInput("reload early", func(t *ecs.Tick, _ *ecs.World, binary []byte) { t.Check(pool.reload(binary)) }),
		ecs.OnKernel("first", pool.kernel(guests.Move)),
		ecs.OnInput("reload midway", func(t *ecs.Tick, _ *ecs.World, binary string) { t.Check(pool.reload([]byte(binary))) }),
		ecs.OnKernel("second", pool.kernel(guests.Move)))
	spawnMovers(t, w, 50, nil)
	tick := func(x float32) {
		t.Helper()
		succeeds(t, w.Step(t.Context(), 1))
		allMoversAt(t, w, x)
	}
	succeeds(t, ecs.Send(w, string(faultyGuest(t))))
	tick(1 + 1)
	tick(2 + 2 + 2)
	succeeds(t, ecs.Send(w, guests.C))
	tick(6 + 1 + 1)
	if got := describeChanges(pool.Changes()); got != "wasmpool.reloaded at 2, wasmpool.reloaded at 3, " {
		t.Errorf("changes: %s", got)
	}
}

func TestAReloadReachesATickThatRunsAgain(t *testing.T) {
	pool := openPool(t, faultyGuest(t), wasmpool.PoolConfig{Workers: 2})
	move := pool.kernel(guests.Move)
	start := func() *ecs.World {
		w := openWorld(t, ecs.OnKernel("move", move))
		spawnMovers(t, w, 50, map[int]float32{40: rowTraps})
		return w
	}
	if err := start().Step(t.Context(), 1); !errors.Is(err, wasmpool.CodeTrap) {
		t.Fatalf("got %v, want a trap", err)
	}
	succeeds(t, pool.reload(guests.C))
	mended := start()
	succeeds(t, mended.Step(t.Context(), 1))
	allMoversAt(t, mended, 1)

	// A system that is wound back repeats a tick in which its kernel did not fail.
	call := newMoveCall(1, 1)
	call.Tick = 2
	succeeds(t, errors.Join(call.run(t.Context(), move), pool.reload(faultyGuest(t)), call.run(t.Context(), move)))
	if x := call.positions[0].X; x != 1+2 {
		t.Errorf("moved to %v, want 1 by the old module and 2 by the new", x)
	}
}

func TestABadModuleLeavesTheOldOneRunning(t *testing.T) {
	pool := openPool(t, guests.C, wasmpool.PoolConfig{})
	move, call := pool.kernel(guests.Move), newMoveCall(1, 1)
	pool.kernel(guests.Attract)
	failsWith(t, pool.reload(faultyGuest(t)), wasmpool.CodeBadKernel, `kernel "attract"`, "exports no function attract")
	failsWith(t, pool.reload([]byte("\x00asm\x01\x00\x00\x00")), wasmpool.CodeNoExport, "atoll_reserve")
	succeeds(t, call.run(t.Context(), move))
	if stats := pool.loader.Stats(); call.positions[0].X != 1 || len(pool.Changes()) != 0 || stats.Modules != 1 || stats.Instances != 1 {
		t.Errorf("moved to %v, with the changes %v and %+v", call.positions[0].X, pool.Changes(), stats)
	}
}

func TestReloadsUnderLoadLeakNothing(t *testing.T) {
	pool := openPool(t, guests.C, wasmpool.PoolConfig{Workers: 3})
	move := pool.kernel(guests.Move)
	modules := []*wasmpool.Module{got(pool.loader.Load(t.Context(), faultyGuest(t)))(t), got(pool.loader.Load(t.Context(), guests.C))(t)}
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			for i := range 40 {
				call := newMoveCall(4, 2)
				if err := pool.Reload(t.Context(), modules[i%2]); err != nil {
					t.Error(err)
				}
				if err := call.run(t.Context(), move); err != nil || call.positions[0].X == 0 || call.positions[0] != call.positions[7] {
					t.Errorf("one call gave %v, %v", call.positions, err)
				}
			}
		})
	}
	callers.Wait()
	if n := len(pool.Changes()); n < 40 || n > 4*40 {
		t.Errorf("%d reloads are recorded", n)
	}
	succeeds(t, errors.Join(pool.Close(t.Context()), modules[0].Close(t.Context()), modules[1].Close(t.Context())))
	if stats := pool.loader.Stats(); stats.Modules != 0 || stats.Instances != 0 {
		t.Errorf("left open: %+v", stats)
	}
}
