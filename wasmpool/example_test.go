package wasmpool_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"golang.org/x/sync/errgroup"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/wasmpool"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	ctx := context.Background()
	loader, err := wasmpool.NewLoader(ctx, wasmpool.Config{})
	check(err)
	defer loader.Close(ctx)
	module, err := loader.LoadFile(ctx, "testdata/plugin.wasm")
	check(err)

	scores := map[string]int64{"north": 7}

	type text struct{ Pointer, Length uint32 }
	lookup := wasmpool.NewImport("app", "lookup", func(caller *wasmpool.Instance, key text) (int64, error) {
		name, err := caller.Memory().ReadString(key.Pointer, key.Length)
		return scores[name], err
	})

	instance, err := module.Instantiate(ctx, wasmpool.InstanceConfig{Imports: []wasmpool.Import{lookup}})
	check(err)
	score, err := instance.Func("score")
	check(err)
	stack := []uint64{6}
	err = score.Call(ctx, 0, stack)
	fmt.Println(stack[0], err)
	// Output: 42 <nil>
}

func ExampleFunc_Call() {
	ctx := context.Background()
	type params struct {
		A int32
		B int64
		C float32
		D float64
	}
	mix := wasmpool.NewImport("test", "mix", func(_ *wasmpool.Instance, p params) (float64, error) { return p.D, nil })
	loader, err := wasmpool.NewLoader(ctx, wasmpool.Config{Imports: []wasmpool.Import{mix}})
	if err != nil {
		log.Fatal(err)
	}
	defer loader.Close(ctx)
	module, err := loader.LoadFile(ctx, "testdata/library.wasm")
	if err != nil {
		log.Fatal(err)
	}

	for _, name := range []string{"add", "spin", "quotient"} {
		instance, err := module.Instantiate(ctx, wasmpool.InstanceConfig{})
		if err != nil {
			log.Fatal(err)
		}
		function, err := instance.Func(name)
		if err != nil {
			log.Fatal(err)
		}
		stack := []uint64{5, 0}
		if failure, failed := errors.AsType[*diagnostics.Record](function.Call(ctx, 1_000_000, stack)); failed {
			fmt.Printf("%v\n%s\n", failure, failure.Stack)
		} else {
			fmt.Println(int32(stack[0]))
		}
		if err := instance.Close(ctx); err != nil {
			log.Fatal(err)
		}
	}
	// Output:
	// 5
	// library.wasm spent its 1000000 units of fuel in spin
	// spin()
	// library.wasm trapped in quotient: integer divide by zero
	// divide(i32,i32) i32
	// quotient(i32,i32) i32
}

func ExampleInspect() {
	binary, err := os.ReadFile("testdata/threads.wasm")
	if err != nil {
		log.Fatal(err)
	}
	info, err := wasmpool.Inspect(binary)
	if err != nil {
		log.Fatal(err)
	}
	for _, i := range info.Imports {
		fmt.Printf("%s.%s: %s\n", i.Module, i.Name, i.Type)
	}
	wait, _ := info.Export("wait")
	fmt.Println(wait.Type)
	// Output:
	// env.memory: 2 to 256 pages, shared
	// (i32, i32, i64) -> i32
}

// The guest takes a value from one queue, adds one, and puts it in the other.
func ExampleQueue() {
	ctx := context.Background()
	loader, err := wasmpool.NewLoader(ctx, wasmpool.Config{})
	check(err)
	defer loader.Close(ctx)
	module, err := loader.LoadFile(ctx, "testdata/threads.wasm")
	check(err)
	shared, err := loader.NewSharedMemory(ctx, wasmpool.SharedConfig{})
	check(err)
	instance, err := module.Instantiate(ctx, wasmpool.InstanceConfig{Shared: shared})
	check(err)
	relay, err := instance.Func("relay")
	check(err)

	size := wasmpool.QueueBytes(16)
	requests, err := wasmpool.NewQueue(shared, shared.StacksStart()-size, 16)
	check(err)
	replies, err := wasmpool.NewQueue(shared, shared.StacksStart()-2*size, 16)
	check(err)
	ended := make(chan error)
	go func() {
		ended <- relay.Call(ctx, wasmpool.Unlimited, []uint64{uint64(requests.Address()), uint64(replies.Address()), 1})
	}()
	check(requests.Push(ctx, 41))
	fmt.Println(replies.Pop(ctx))
	check(<-ended)
	// Output: 42 <nil>
}

// Each worker adds one to the values that it takes from a queue.
func ExampleSharedPool() {
	ctx := context.Background()
	loader, err := wasmpool.NewLoader(ctx, wasmpool.Config{})
	check(err)
	defer loader.Close(ctx)
	module, err := loader.LoadFile(ctx, "testdata/threads.wasm")
	check(err)
	shared, err := loader.NewSharedMemory(ctx, wasmpool.SharedConfig{})
	check(err)
	size := wasmpool.QueueBytes(16)
	requests, err := wasmpool.NewQueue(shared, shared.StacksStart()-size, 16)
	check(err)
	replies, err := wasmpool.NewQueue(shared, shared.StacksStart()-2*size, 16)
	check(err)
	var group errgroup.Group

	pool, err := wasmpool.NewSharedPool(ctx, module, shared, wasmpool.SharedPoolConfig{Workers: 2})
	check(err)
	defer pool.Close(ctx)
	for range 2 {
		group.Go(func() error { // relay passes one value on
			return pool.Call(ctx, "relay", wasmpool.Unlimited, []uint64{uint64(requests.Address()), uint64(replies.Address()), 1})
		})
	}
	err = requests.Push(ctx, 41)

	check(errors.Join(err, requests.Push(ctx, 41), group.Wait()))
	fmt.Println(replies.TryPop())
	fmt.Println(replies.TryPop())
	// Output:
	// 42 true
	// 42 true
}
