package wasmpool_test

import (
	"bytes"
	"errors"
	"sync"
	"testing"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/guests"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/wasmpool"
)

var (
	_ ecs.ReloadableKernel = (*wasmpool.Kernel)(nil)
	_ ecs.ForgetfulKernel  = (*wasmpool.Kernel)(nil)
)

func TestAReloadTakesEffectInTheNextTickForAllKernels(t *testing.T) {
	pool := openPool(t, guests.C, wasmpool.PoolConfig{Workers: 2})
	w := openWorld(t,
		ecs.OnKernel("first", pool.kernel(guests.Move)),
		ecs.OnInput("reload midway", func(t *ecs.Tick, _ *ecs.World, binary []byte) { t.Check(pool.reload(binary)) }),
		ecs.OnKernel("second", pool.kernel(guests.Move)),
		ecs.OnKernel("rare", pool.kernel(guests.Move), ecs.Every(3)))
	spawnMovers(t, w, 50, nil)
	succeeds(t, ecs.Send(w, faultyGuest(t)))
	stepTo(t, w, 1+1)
	stepTo(t, w, 2+2+2)
	stepTo(t, w, 6+2+2+2)
	succeeds(t, errors.Join(pool.reload(faultyGuest(t)), pool.reload(guests.C)))
	stepTo(t, w, 12+1+1)
	if got := describeChanges(pool.Changes()); got != "wasmpool.reloaded at 2, wasmpool.reloaded at 4, " {
		t.Errorf("changes: %s", got)
	}
	succeeds(t, w.Close(t.Context()))
	succeeds(t, pool.reload(faultyGuest(t))) // for the sake of pipelines
}

func stepTo(t *testing.T, w *ecs.World, x float32) {
	t.Helper()
	succeeds(t, w.Step(t.Context(), 1))
	allMoversAt(t, w, x)
}

func capture(t *testing.T, w *ecs.World) *ecs.State {
	t.Helper()
	state := new(ecs.State)
	succeeds(t, w.Capture(t.Context(), state))
	return state
}

func TestAHaltedWorldIsMendedByARestoreAndAReload(t *testing.T) {
	pool := openPool(t, faultyGuest(t), wasmpool.PoolConfig{Workers: 2})
	w := openWorld(t, ecs.OnKernel("move", pool.kernel(guests.Move)))
	spawnMovers(t, w, 50, map[int]float32{40: rowTraps})
	start := capture(t, w)
	if err := w.Step(t.Context(), 1); !errors.Is(err, wasmpool.CodeTrap) {
		t.Fatalf("got %v, want a trap", err)
	}
	failsWith(t, pool.reload(guests.C), wasmpool.CodeRefused, "halted")
	succeeds(t, w.Restore(t.Context(), start))
	succeeds(t, pool.reload(guests.C))
	stepTo(t, w, 1)
}

func TestARollbackUndoesReloadsAndSwitchOffs(t *testing.T) {
	pool := openPool(t, guests.C, wasmpool.PoolConfig{Workers: 2, OnFault: wasmpool.FaultSwitchOff})
	w := openWorld(t, ecs.OnKernel("move", pool.kernel(guests.Move)))
	last := spawnMovers(t, w, 50, nil)[49]
	setFault := func(z float32) { succeeds(t, ecs.Set(w, last, guests.Velocity{Vec3: linalg.Vec3{X: 1, Z: z}})) }

	first := capture(t, w)
	succeeds(t, pool.reload(faultyGuest(t)))
	stepTo(t, w, 2)
	reloaded := capture(t, w)
	setFault(rowTraps)
	stepTo(t, w, 2)
	setFault(0)
	off := capture(t, w)

	states, next := []*ecs.State{first, reloaded, off}, []float32{0 + 1, 2 + 2, 2}
	for i := range 27 { // in every order, and with no tick after two of three
		for _, n := range []int{i / 9, i / 3 % 3, i % 3} {
			succeeds(t, w.Restore(t.Context(), states[n]))
		}
		stepTo(t, w, next[i%3])
	}
}

func TestOnlyTheLatestModulesAreKept(t *testing.T) {
	pool := openPool(t, guests.C, wasmpool.PoolConfig{Workers: 1, KeepModules: 2})
	w := openWorld(t, ecs.OnKernel("move", pool.kernel(guests.Move)))
	spawnMovers(t, w, 1, nil)
	for i := range 12 {
		// A custom section makes each another module.
		succeeds(t, pool.reload(append(faultyGuest(t), 0, 2, 1, 'a'+byte(i/2))))
		stepTo(t, w, float32(2*i+2))
	}
	if stats := pool.loader.Stats(); stats.Modules != 1+2 {
		t.Errorf("%d modules are open, want the first and two more", stats.Modules)
	}
	succeeds(t, pool.Close(t.Context()))
	if stats := pool.loader.Stats(); stats.Modules != 0 {
		t.Errorf("left open: %+v", stats)
	}
}

func TestABadModuleLeavesTheOldOneRunning(t *testing.T) {
	pool := openPool(t, guests.C, wasmpool.PoolConfig{})
	move, call := pool.kernel(guests.Move), newMoveCall(1, 1)
	pool.kernel(guests.Attract)
	failsWith(t, pool.reload(faultyGuest(t)), wasmpool.CodeBadKernel, `kernel "attract"`, "exports no function attract")
	failsWith(t, pool.reload([]byte("\x00asm\x01\x00\x00\x00")), wasmpool.CodeBadKernel, "atoll_abi_1")
	failsWith(t, pool.reload(bytes.ReplaceAll(guests.C, []byte("atoll_reserve"), []byte("other_reserve"))), wasmpool.CodeNoExport, "atoll_reserve")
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
	succeeds(t, pool.Close(t.Context()))
	modules[0].Close()
	modules[1].Close()
	if stats := pool.loader.Stats(); stats.Modules != 0 || stats.Instances != 0 {
		t.Errorf("left open: %+v", stats)
	}
}
