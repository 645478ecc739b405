package wasmpool_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/wasmpool"
)

func Example() {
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
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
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

	size := wasmpool.QueueSize(16)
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
