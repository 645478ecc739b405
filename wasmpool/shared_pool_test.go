package wasmpool_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/internal/guests"
	"github.com/atoll/atoll/wasmpool"
)

// sharedWorkers take all the stacks of openSharing, so an instance can only be
// replaced if the old one gives its stack back.
const sharedWorkers = 3

type sharedRig struct {
	*wasmpool.SharedPool
	shared  sharing
	system  *actors.System
	in, out *wasmpool.Queue
	t       *testing.T
}

func openSharedPool(t *testing.T) sharedRig {
	r := sharedRig{shared: openSharing(t), t: t}
	memory := r.shared.SharedMemory
	r.system = got(actors.NewSystem(actors.Config{Logger: new(zerolog.Nop())}))(t)
	r.in = got(wasmpool.NewQueue(memory, freeAddress, 8))(t)
	r.out = got(wasmpool.NewQueue(memory, freeAddress+wasmpool.QueueBytes(8), 8))(t)
	config := wasmpool.SharedPoolConfig{Workers: sharedWorkers, Actors: r.system}
	r.SharedPool = got(wasmpool.NewSharedPool(t.Context(), r.shared.module, memory, config))(t)
	t.Cleanup(func() {
		succeeds(t, r.Close(context.WithoutCancel(t.Context())))
		succeeds(t, r.system.Close(context.WithoutCancel(t.Context())))
	})
	return r
}

// relay starts calls that pass values on until they are stopped. It returns
// when every worker that has one waits at the empty queue.
func (r sharedRig) relay(ctx context.Context, calls int) <-chan error {
	ended := make(chan error, calls)
	for range calls {
		go func() {
			ended <- r.Call(ctx, "relay", wasmpool.Unlimited, []uint64{uint64(r.in.Address()), uint64(r.out.Address()), forever})
		}()
	}
	sleepers := got(r.shared.Word(r.in.Address() + 4))(r.t)
	for int(sleepers.Load()) < min(calls, sharedWorkers) {
		select {
		case err := <-ended:
			r.t.Fatal("a relay ended:", err)
		case <-time.After(time.Millisecond):
		}
	}
	return ended
}

func (r sharedRig) call(function string) uint64 {
	r.t.Helper()
	stack := []uint64{0}
	succeeds(r.t, r.Call(r.t.Context(), function, 0, stack))
	return stack[0]
}

func (r sharedRig) instances() (n uint64) {
	for _, w := range r.Stats().Workers {
		n += w.Instances
	}
	return n
}

func TestSharedPoolHasOneMemoryAndAStackForEachWorker(t *testing.T) {
	r, stacks := openSharedPool(t), map[uint64]bool{}
	for n := range uint64(sharedWorkers) {
		if value := r.call("data"); value != 42+n {
			t.Errorf("call %d got %d", n, value)
		}
	}
	for range sharedWorkers {
		stacks[r.call("stack_address")] = true
	}
	if len(stacks) != sharedWorkers {
		t.Errorf("the stacks are %v", stacks)
	}
}

func TestSharedPoolAndHostHandleEachValueOnce(t *testing.T) {
	const values = 10_000
	r := openSharedPool(t)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	ended := r.relay(ctx, sharedWorkers)
	var host sync.WaitGroup
	host.Go(func() {
		for n := uint32(0); n < values && r.in.Push(ctx, n) == nil; {
			n++
		}
	})
	host.Go(func() { // The host competes with the guests for the values.
		for {
			if value, err := r.in.Pop(ctx); err != nil || r.out.Push(ctx, value+1) != nil {
				return
			}
		}
	})
	var seen [values]bool
	for range values {
		value := got(r.out.Pop(ctx))(t) - 1
		if seen[value] {
			t.Fatalf("%d came twice", value)
		}
		seen[value] = true
	}
	stop()
	host.Wait()
	for range sharedWorkers {
		failsWith(t, <-ended, wasmpool.CodeCanceled, "relay")
	}
	if left := r.in.Len() + r.out.Len(); left != 0 || r.call("data") != 42 {
		t.Errorf("%d values are left, or the pool did not go on", left)
	}
}

func TestSharedPoolReplacesOnlyTheInstanceThatFailed(t *testing.T) {
	ctx, r := t.Context(), openSharedPool(t)
	r.shared.module.Close()
	ended := r.relay(ctx, sharedWorkers-1)
	before := r.call("data")
	failsWith(t, r.Call(ctx, "rely", 0, nil), wasmpool.CodeNoExport, "relay")
	failsWith(t, r.Call(ctx, "relay", 0, nil), wasmpool.CodeMisuse)
	if stack := failsWith(t, r.Call(ctx, "wait", 0, []uint64{2, 0, 0}), wasmpool.CodeTrap, "unaligned"); stack == "" {
		t.Error("the trap has no stack")
	}
	failsWith(t, r.Call(ctx, "wait", 1000, []uint64{2 * freeAddress, 0, forever}), wasmpool.CodeOutOfFuel)
	if after := r.call("data"); after != before+1 || r.instances() != sharedWorkers+2 {
		t.Errorf("got %d after %d, and %d instances", after, before, r.instances())
	}
	var codes []diagnostics.Code
	for _, record := range r.system.Diagnostics().Records() {
		if record.Level >= diagnostics.LevelWarn {
			codes = append(codes, record.Code)
		}
	}
	if !slices.Equal(codes, []diagnostics.Code{wasmpool.CodeTrap, wasmpool.CodeOutOfFuel}) {
		t.Errorf("the bus has %v", codes)
	}
	if succeeds(t, r.in.Push(ctx, 6)); got(r.out.Pop(ctx))(t) != 7 || len(ended) > 0 {
		t.Error("the other workers did not run on")
	}
}

func TestSharedPoolClosesWhileGuestsWait(t *testing.T) {
	const calls = sharedWorkers + 2
	ctx, r := t.Context(), openSharedPool(t)
	ended := r.relay(ctx, calls)
	brief, cancel := context.WithTimeout(ctx, time.Millisecond)
	defer cancel()
	failsWith(t, r.Call(brief, "data", 0, []uint64{0}), wasmpool.CodeCanceled, "waiting for a worker")
	succeeds(t, r.Close(ctx))
	for range calls {
		failsWith(t, <-ended, wasmpool.CodeClosed)
	}
	failsWith(t, r.Call(ctx, "data", 0, []uint64{0}), wasmpool.CodeClosed)
	for range sharedWorkers { // Every stack is free again.
		r.shared.join()
	}
}

func TestSharedPoolStopsWithAnAbortedSystem(t *testing.T) {
	r := openSharedPool(t)
	ended := r.relay(t.Context(), sharedWorkers)
	expired, cancel := context.WithCancel(t.Context())
	cancel()
	if r.system.Close(expired) == nil {
		t.Error("the system closed with its workers busy")
	}
	for range sharedWorkers {
		if err := <-ended; !errors.Is(err, wasmpool.CodeClosed) && !errors.Is(err, wasmpool.CodeCanceled) {
			t.Error(err)
		}
	}
	succeeds(t, r.system.Close(t.Context()))
}

func TestBadSharedPools(t *testing.T) {
	ctx, shared := t.Context(), openSharing(t)
	open := func(module *wasmpool.Module, memory *wasmpool.SharedMemory, workers int) error {
		pool, err := wasmpool.NewSharedPool(ctx, module, memory, wasmpool.SharedPoolConfig{Workers: workers})
		if err != nil {
			return err
		}
		return pool.Close(ctx)
	}
	private := got(shared.module.Loader().LoadFile(ctx, libraryPath))(t)
	failsWith(t, open(private, shared.SharedMemory, 1), wasmpool.CodeBadImport, "--import-memory")
	failsWith(t, open(shared.module, nil, 1), wasmpool.CodeBadImport, "needs a shared memory")
	failsWith(t, open(shared.module, shared.SharedMemory, -1), diagnostics.CodeBadSetting, "workers")
	failsWith(t, open(shared.module, shared.SharedMemory, sharedWorkers+1), wasmpool.CodeLimit, "3 stacks")
	succeeds(t, open(shared.module, shared.SharedMemory, 0))

	kernels := got(wasmpool.NewPool(ctx, shared.module, wasmpool.PoolConfig{Workers: 1}))(t)
	defer kernels.Close(ctx)
	failsWith(t, errorOf(kernels.Kernel(ctx, guests.Move)), wasmpool.CodeBadImport, "shared memory")
}

func TestSharedPoolClosesAmidCallsAndReplacements(t *testing.T) {
	r := openSharedPool(t)
	ended := make(chan error, sharedWorkers)
	for range sharedWorkers {
		go func() {
			for {
				if err := r.Call(t.Context(), "wait", 0, []uint64{2, 0, 0}); !errors.Is(err, wasmpool.CodeTrap) {
					ended <- err
					return
				}
			}
		}()
	}
	for r.instances() < 10*sharedWorkers && len(ended) == 0 {
		time.Sleep(time.Millisecond)
	}
	succeeds(t, r.Close(t.Context()))
	for range sharedWorkers {
		failsWith(t, <-ended, wasmpool.CodeClosed)
		r.shared.join()
	}
}
