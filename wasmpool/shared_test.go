package wasmpool_test

import (
	"context"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/wasmpool"
)

// freeAddress is above the data of testdata/threads.wasm.
const freeAddress = 1 << 18

const forever = 1<<64 - 1 // as a timeout

type sharing struct {
	*wasmpool.SharedMemory
	module *wasmpool.Module
	tb     testing.TB
}

func openSharing(tb testing.TB) sharing {
	loader := openLoader(tb, wasmpool.Config{})
	shared := got(loader.NewSharedMemory(tb.Context(), wasmpool.SharedConfig{MemoryBytes: 1 << 20, Stacks: 3}))(tb)
	return sharing{shared, got(loader.LoadFile(tb.Context(), "testdata/threads.wasm"))(tb), tb}
}

func (s sharing) join() subject {
	return instantiate(s.tb, s.module, wasmpool.InstanceConfig{Shared: s.SharedMemory})
}

func TestSharersHaveOneMemoryAndTheirOwnStacks(t *testing.T) {
	shared := openSharing(t)
	a, b := shared.join(), shared.join()
	first, second := a.call("data"), b.call("data")
	c := shared.join()
	if third := c.call("data"); first != 42 || second != 43 || third != 44 {
		t.Errorf("got %d, %d, %d", first, second, third)
	}
	if x, y := a.call("stack_address"), b.call("stack_address"); x-y != 64<<10 || uint32(y) <= shared.StacksStart() {
		t.Errorf("the stacks are at %d and %d", x, y)
	}
	config := wasmpool.InstanceConfig{Shared: shared.SharedMemory}
	failsWith(t, errorOf(shared.module.Instantiate(t.Context(), config)), wasmpool.CodeLimit, "3 stacks")
	succeeds(t, a.Close(t.Context()))
	runtime.GC()
	if n := shared.join().call("data"); n != 45 {
		t.Errorf("after one left, got %d", n)
	}
	if shared.Close(); b.call("data") != 46 {
		t.Error("closing took the memory away")
	}
	failsWith(t, errorOf(shared.module.Instantiate(t.Context(), config)), wasmpool.CodeClosed)
}

func TestBadSharing(t *testing.T) {
	ctx, shared := t.Context(), openSharing(t)
	loader := shared.module.Loader()
	for words, memory := range map[string]*wasmpool.SharedMemory{
		"given none":       nil,
		"another loader":   openSharing(t).SharedMemory,
		"at most 16777216": got(loader.NewSharedMemory(ctx, wasmpool.SharedConfig{MemoryBytes: 17 << 20}))(t),
		"needs 131072":     got(loader.NewSharedMemory(ctx, wasmpool.SharedConfig{MemoryBytes: 1 << 17, Stacks: 1}))(t),
	} {
		failsWith(t, errorOf(shared.module.Instantiate(ctx, wasmpool.InstanceConfig{Shared: memory})), wasmpool.CodeBadImport, words)
	}
	private := got(loader.LoadFile(ctx, libraryPath))(t)
	failsWith(t, errorOf(private.Instantiate(ctx, wasmpool.InstanceConfig{Shared: shared.SharedMemory})), wasmpool.CodeBadImport, "--import-memory")
	failsWith(t, errorOf(loader.NewSharedMemory(ctx, wasmpool.SharedConfig{MemoryBytes: 1 << 16})), diagnostics.CodeBadSetting, "stacks")
	failsWith(t, errorOf(loader.NewSharedMemory(ctx, wasmpool.SharedConfig{MemoryBytes: 1 << 30})), diagnostics.CodeBadSetting, "memory_bytes")
	failsWith(t, errorOf(shared.Word(2)), wasmpool.CodeBadPointer)
	failsWith(t, shared.Wait(ctx, 1<<20, 0), wasmpool.CodeBadPointer)
	failsWith(t, errorOf(wasmpool.NewQueue(shared.SharedMemory, freeAddress, 3)), diagnostics.CodeBadSetting)
	failsWith(t, errorOf(wasmpool.NewQueue(shared.SharedMemory, freeAddress, 1<<20)), wasmpool.CodeBadPointer)
	failsWith(t, shared.join().failure("wait", 2, 0, 0), wasmpool.CodeTrap, "unaligned")
	failsWith(t, shared.join().failure("notify", 1<<20, 1), wasmpool.CodeTrap, "out of bounds")
}

func TestWaitAndNotifyBetweenHostAndGuest(t *testing.T) {
	shared := openSharing(t)
	s := shared.join()
	got(shared.Word(freeAddress + 4))(t).Store(1)
	if a, b, c := s.call("wait", freeAddress, 1, forever), s.call("wait64", freeAddress, 0, forever), s.call("wait64", freeAddress, 1<<32, 1000); a != 1 || b != 1 || c != 2 {
		t.Errorf("got %d, %d and %d; want not equal twice, then timed out", a, b, c)
	}
	succeeds(t, shared.Wait(t.Context(), freeAddress, 1))

	var group sync.WaitGroup
	group.Go(func() {
		if result, err := s.try(t.Context(), wasmpool.Unlimited, "wait", freeAddress, 0, forever); result != 0 || err != nil {
			t.Errorf("got %d, %v", result, err)
		}
	})
	for shared.Notify(freeAddress+4, 1)+shared.Notify(freeAddress, 0) == 0 && shared.Notify(freeAddress, 5) == 0 {
		runtime.Gosched()
	}
	group.Wait()

	group.Go(func() {
		if err := shared.Wait(t.Context(), freeAddress, 0); err != nil {
			t.Error(err)
		}
	})
	for s.call("notify", freeAddress, 1) == 0 {
		runtime.Gosched()
	}
	group.Wait()
}

func TestEndlessWaitsStop(t *testing.T) {
	shared := openSharing(t)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Millisecond)
	defer cancel()
	failsWith(t, errorOf(shared.join().try(ctx, wasmpool.Unlimited, "wait", freeAddress, 0, forever)), wasmpool.CodeCanceled)
	failsWith(t, shared.Wait(ctx, freeAddress, 0), wasmpool.CodeCanceled)
	failsWith(t, errorOf(shared.join().try(t.Context(), 100_000, "wait", freeAddress, 0, forever)), wasmpool.CodeOutOfFuel)

	s, ended := shared.join(), make(chan error)
	go func() { ended <- errorOf(s.try(t.Context(), wasmpool.Unlimited, "wait", freeAddress, 0, forever)) }()
	time.Sleep(2 * time.Millisecond)
	succeeds(t, s.Close(t.Context()))
	if failsWith(t, <-ended, wasmpool.CodeClosed); shared.Notify(freeAddress, 9) != 0 {
		t.Error("a waiter is left")
	}
}

func TestQueueIsFirstInFirstOutAndBounded(t *testing.T) {
	shared := openSharing(t)
	q := got(wasmpool.NewQueue(shared.SharedMemory, freeAddress, 4))(t)
	// Start just short of where the positions wrap.
	const start = 1<<32 - 8
	got(shared.Word(freeAddress + 64))(t).Store(start)
	got(shared.Word(freeAddress + 128))(t).Store(start)
	for n := range uint32(4) {
		got(shared.Word(freeAddress + 196 + 8*n))(t).Store(start + n)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for lap := range uint32(5) {
		for n := range uint32(5) {
			if q.TryPush(lap+n) != (n < 4) {
				t.Fatalf("push %d of lap %d", n, lap)
			}
		}
		if failsWith(t, q.Push(ended, 0), wasmpool.CodeCanceled); q.Len() != q.Cap() {
			t.Errorf("a full queue holds %d", q.Len())
		}
		for n := range uint32(5) {
			if value, ok := q.TryPop(); ok != (n < 4) || ok && value != lap+n {
				t.Fatalf("pop %d of lap %d gave %d, %t", n, lap, value, ok)
			}
		}
		failsWith(t, errorOf(q.Pop(ended)), wasmpool.CodeCanceled)
	}
}

func TestQueueCarriesEachValueOnceThroughGuests(t *testing.T) {
	const threads, each = 3, 5000
	ctx, shared := t.Context(), openSharing(t)
	in := got(wasmpool.NewQueue(shared.SharedMemory, freeAddress, 8))(t)
	out := got(wasmpool.NewQueue(shared.SharedMemory, freeAddress+wasmpool.QueueBytes(8), 2))(t)
	check := func(err error) {
		if err != nil {
			t.Error(err)
		}
	}
	var group sync.WaitGroup
	var seen [threads][threads*each + 1]int
	for thread := range uint32(threads) {
		s := shared.join()
		group.Go(func() {
			check(errorOf(s.try(ctx, wasmpool.Unlimited, "relay", uint64(in.Address()), uint64(out.Address()), each)))
		})
		group.Go(func() {
			for n := range uint32(each) {
				check(in.Push(ctx, thread*each+n))
			}
		})
		group.Go(func() {
			for range each {
				value, err := out.Pop(ctx)
				check(err)
				seen[thread][value]++
			}
		})
	}
	group.Wait()
	for value := 1; value <= threads*each; value++ {
		if n := seen[0][value] + seen[1][value] + seen[2][value]; n != 1 {
			t.Fatalf("%d came %d times", value, n)
		}
	}
}

func TestQueueOutlivesStoppedAndHostileGuests(t *testing.T) {
	shared := openSharing(t)
	q := got(wasmpool.NewQueue(shared.SharedMemory, freeAddress, 4))(t)
	works := func(when string) {
		for ok := true; ok; {
			_, ok = q.TryPop()
		}
		if !q.TryPush(9) || got(q.Pop(t.Context()))(t) != 9 {
			t.Fatal("the queue is stuck", when)
		}
	}
	for budget := int64(1); budget < 30; budget++ {
		s := shared.join()
		failsWith(t, errorOf(s.try(t.Context(), budget, "churn", uint64(q.Address()))), wasmpool.CodeOutOfFuel)
		succeeds(t, s.Close(t.Context()))
		works("after a guest ran out of fuel")
	}
	q.TryPush(1)
	got(shared.Word(freeAddress + 64))(t).Add(1<<32 - 1)
	works("after a push that did not move the tail")

	words := got(wasmpool.NewView[uint32](shared.Memory(), freeAddress, wasmpool.QueueBytes(4)/4))(t).Values()
	for i := range words {
		words[i] = uint32(i/48) << 30 // no capacity, and every cell far ahead
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	failsWith(t, q.Push(ctx, 1), wasmpool.CodeCanceled)
}
