package wasmpool_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/guests"
	"github.com/atoll/atoll/layout"
	"github.com/atoll/atoll/wasmpool"
)

func TestAFaultInOneSpanUndoesAll(t *testing.T) {
	for fault, code := range map[float32]diagnostics.Code{
		rowTraps: wasmpool.CodeTrap, rowSpins: wasmpool.CodeOutOfFuel, rowPanics: wasmpool.CodeGuestPanic,
		rowOverflowsItsStack: wasmpool.CodeTrap,
	} {
		var messages []string
		for _, workers := range []int{1, 4} {
			pool := openPool(t, faultyGuest(t), wasmpool.PoolConfig{Workers: workers, SpanFuel: 100_000})
			w := openWorld(t, ecs.OnKernel("move", pool.kernel(guests.Move)))
			spawnMovers(t, w, 200, map[int]float32{150: fault, 170: rowTraps})
			err := w.Step(t.Context(), 1)
			failsWith(t, err, ecs.CodeHalted, `tick 1`, `kernel "move" failed in span 9`)
			hasStack := func(r *diagnostics.Record) bool { return strings.Contains(r.Stack, "misbehave") }
			if !errors.Is(err, code) || !slices.ContainsFunc(diagnostics.Trace(err), hasStack) {
				t.Errorf("got %v, want %s with the guest's stack", err, code)
			}
			allMoversAt(t, w, 0)
			messages = append(messages, err.Error())
		}
		if messages[0] != messages[1] {
			t.Errorf("the failure depends on the workers: %q", messages)
		}
	}
}

func TestALargeCallIsUndoneAndTheNextIsNotPoisoned(t *testing.T) {
	pool := openPool(t, faultyGuest(t), wasmpool.PoolConfig{Workers: 2})
	move, call := pool.kernel(guests.Move), newMoveCall(100, 4001) // past the size that is streamed
	for i := range call.positions {
		call.positions[i].X, call.positions[i].Z = float32(i), -float32(i)
	}
	want, last := slices.Clone(call.positions), &call.velocities[len(call.velocities)-1]
	last.Z = rowTraps
	failsWith(t, call.run(t.Context(), move), wasmpool.CodeKernelFailed, "span 99")
	if !slices.Equal(call.positions, want) {
		t.Fatal("the failed call has changed positions")
	}
	last.Z = 0
	succeeds(t, call.run(t.Context(), move))
	for i := range want {
		// The guest has also grown its memory, and scribbled on its frame and inputs.
		if want[i].X += 2; call.positions[i] != want[i] || call.velocities[i].X != 1 {
			t.Fatalf("row %d: %v and %v, want %v and a speed of 1", i, call.positions[i], call.velocities[i], want[i])
		}
	}
}

func TestAFaultyKernelIsSwitchedOffUntilAReload(t *testing.T) {
	pool := openPool(t, faultyGuest(t), wasmpool.PoolConfig{Workers: 3, OnFault: wasmpool.FaultSwitchOff})
	move := pool.kernel(guests.Move)
	w := openWorld(t, ecs.OnKernel("move", move))
	last := spawnMovers(t, w, 100, nil)[99]
	tick := func(x float32, off bool) {
		t.Helper()
		succeeds(t, w.Step(t.Context(), 1))
		if allMoversAt(t, w, x); pool.isOff("move") != off {
			t.Fatalf("after tick %d Off is %v", w.Tick(), !off)
		}
	}
	velocity, _ := ecs.Get[guests.Velocity](w, last)
	tick(2, false)
	velocity.Z = rowTraps
	succeeds(t, ecs.Set(w, last, velocity))
	tick(2, true)
	velocity.Z = 0
	succeeds(t, ecs.Set(w, last, velocity))
	tick(2, true)
	succeeds(t, pool.reload(guests.C))
	tick(3, false)

	changes := pool.Changes()
	if got := describeChanges(changes); got != "wasmpool.switched_off at 2, wasmpool.reloaded at 4, " || !errors.Is(changes[0], wasmpool.CodeTrap) {
		t.Errorf("changes: %s", got)
	}
	if !slices.Equal(pool.system.Diagnostics().Records(), changes) {
		t.Errorf("the bus holds %v", pool.system.Diagnostics().Records())
	}
}

func describeChanges(changes []*diagnostics.Record) (text string) {
	for _, change := range changes {
		text += fmt.Sprintf("%s at %d, ", change.Code, change.Tick)
	}
	return text
}

func TestBadEffectsAreFaultsAndLeaveNone(t *testing.T) {
	for hunger, phrase := range map[int32]string{
		-1: "no port 99", -2: "port 0 is for write", -3: "leave the guest's memory", -4: "find needs holders", -5: "effect_bytes",
	} {
		pool := openPool(t, faultyGuest(t), wasmpool.PoolConfig{Workers: 2, OnFault: wasmpool.FaultSwitchOff, EffectBytes: 1 << 20})
		w := wolfPack(t, pool, hunger)
		before := got(w.Checksum())(t)
		idle := wolfPack(t, poolRig{}, hunger)
		if before != got(idle.Checksum())(t) {
			t.Fatal("the worlds differ from the start")
		}
		succeeds(t, errors.Join(w.Step(t.Context(), 1), idle.Step(t.Context(), 1)))
		if got(w.Checksum())(t) != got(idle.Checksum())(t) {
			t.Errorf("%s: the kernel has left a trace in %d entities", phrase, w.Len())
		}
		failsWith(t, pool.Changes()[0], wasmpool.CodeSwitchedOff, phrase)
	}
}

// wolfPack returns 41 wolves, the last with the given hunger, which hunt if there
// is a pool.
func wolfPack(t *testing.T, pool poolRig, hunger int32) *ecs.World {
	w := openWorld(t, ecs.Each1("endure", func(*ecs.Tick, ecs.Inbox[guests.Bite]) {}))
	if pool.Pool != nil {
		succeeds(t, w.Add(ecs.OnKernel("hunt", pool.kernel(guests.Hunt))))
	}
	succeeds(t, errors.Join(ecs.SetResource(w, guests.Season{}), ecs.SpawnN(w, 40, guests.Wolf{})))
	got(ecs.Spawn(w, guests.Wolf{Hunger: hunger}))(t)
	return w
}

func TestAGuestsBooleansAreZeroOrOne(t *testing.T) {
	w := wolfPack(t, openPool(t, faultyGuest(t), wasmpool.PoolConfig{}), 0)
	succeeds(t, w.Step(t.Context(), 1))
	fed := 0
	for e := range w.Entities() {
		wolf, _ := ecs.Get[guests.Wolf](w, e)
		fed += int(layout.ColumnOf([]guests.Wolf{wolf}).Bytes()[12])
	}
	if w.Len() != 82 || fed != 41 {
		t.Errorf("%d wolves whose Fed bytes add up to %d, want 82 and 41", w.Len(), fed)
	}
}

func TestColumnsPastTheMemoryLimit(t *testing.T) {
	move := openPoolOn(t, openLoader(t, wasmpool.Config{MemoryBytes: 1 << 20}), guests.C, wasmpool.PoolConfig{Workers: 1}).kernel(guests.Move)
	failsWith(t, newMoveCall(1, 50_000).run(t.Context(), move), wasmpool.CodeKernelFailed, "memory_bytes is 1048576")
	failsWith(t, newMoveCall(1, 42_000).run(t.Context(), move), wasmpool.CodeKernelFailed, "no room", "atoll_reserve returned 0")
	for _, rows := range []int{0, 10_000, 20_000, 30_000} { // The block grows in place.
		succeeds(t, newMoveCall(1, rows).run(t.Context(), move))
	}
}

func TestCancellingOrClosingHaltsAndNeverSwitchesOff(t *testing.T) {
	for _, code := range []diagnostics.Code{wasmpool.CodeCanceled, wasmpool.CodeClosed} {
		spinning, ended := make(chan struct{}), make(chan error)
		loader := openLoader(t, wasmpool.Config{Hooks: wasmpool.Hooks{Log: func(*diagnostics.Record) { close(spinning) }}})
		pool := openPoolOn(t, loader, faultyGuest(t), wasmpool.PoolConfig{Workers: 1, SpanFuel: wasmpool.Unlimited, OnFault: wasmpool.FaultSwitchOff})
		move, call := pool.kernel(guests.Move), newMoveCall(2, 8)
		call.Tick, call.velocities[15].Z = 1, rowLogsAndSpins
		ctx, cancel := context.WithCancel(t.Context())
		go func() { ended <- call.run(ctx, move) }()
		<-spinning

		gone, leave := context.WithCancel(t.Context())
		leave()
		failsWith(t, newMoveCall(1, 1).run(gone, move), wasmpool.CodeKernelFailed, "waiting for a worker")
		if code == wasmpool.CodeClosed {
			succeeds(t, pool.Close(t.Context()))
			failsWith(t, newMoveCall(1, 1).run(t.Context(), move), code)
			failsWith(t, errorOf(pool.Kernel(t.Context(), guests.Move)), code)
			failsWith(t, pool.reload(guests.C), code)
		}
		cancel()
		if err := <-ended; !errors.Is(err, code) || pool.isOff("move") || call.positions[0].X != 0 {
			t.Errorf("got %v, Off %v and X %v; want %s and no change", err, pool.isOff("move"), call.positions[0].X, code)
		}
	}
}

func TestPoolSettings(t *testing.T) {
	for key, config := range map[string]wasmpool.PoolConfig{
		"workers": {Workers: wasmpool.MaxWorkers + 1}, "span_fuel": {SpanFuel: -1}, "effect_bytes": {EffectBytes: -1},
		"on_fault": {OnFault: "retry"}, "no_undo": {NoUndo: true, OnFault: wasmpool.FaultSwitchOff},
	} {
		failsWith(t, errorOf(wasmpool.NewPool(t.Context(), nil, config)), diagnostics.CodeBadSetting, key)
	}
	failsWith(t, errorOf(wasmpool.NewPool(t.Context(), nil, wasmpool.PoolConfig{})), wasmpool.CodeBadModule)
}
