// Package wasmpool runs untrusted WebAssembly, which can neither hang nor crash
// the host: by itself, or as the systems of a world and the stages of a pipeline.
//
// # Modules and instances
//
// A [Loader] compiles each content once, into a [Module]. [Inspect] describes
// one without compiling it. An [Instance] is a module with its own memory, and a
// [Func] one of its exports:
//
//	module, err := loader.LoadFile(ctx, "plugin.wasm")
//	instance, err := module.Instantiate(ctx, wasmpool.InstanceConfig{})
//	add, err := instance.Func("add")
//	stack := []uint64{2, 3}
//	err = add.Call(ctx, 0, stack) // stack[0] is 5
//
// A guest reaches only what it is given: Go functions made with [NewImport], the
// [Hooks] for time, log and panic, and what [WASI] grants.
//
// # Limits
//
// [Config] limits the size of modules, memories and tables. Every module is
// rewritten to spend fuel as it runs, so a runaway guest stops at the same point
// on every machine, and at once when its context ends. A call that fails returns
// a diagnostic with the guest's stack. Its instance refuses further calls, and
// is to be replaced.
//
// # Memory
//
// [Memory] checks every address. A [View] is typed values in it, and stays valid
// when it grows. [Arena] and [BlockPool] divide a part of it. Instances may also
// live in one [SharedMemory], where they wait, notify and use a [Queue], as does
// the host. A [SharedPool] runs such instances on worker actors.
//
// # Kernels
//
// A [Pool] runs a module on worker actors. [Pool.Kernel] checks an export against
// a [Contract] and makes it a kernel, which works on columns. [Pool.Reload] replaces
// the module between ticks. A guest in C includes what [Header] writes, and one in
// Go imports [github.com/atoll/atoll/wasmpool/guest].
//
// # Goroutines
//
// Any goroutine may use a Loader, Module, Pool, kernel, SharedMemory, SharedPool
// or Queue. An Instance, with its memory and all that points into it, is used by
// one at a time, but any may close it. Imports and hooks run on the goroutine of
// the call, which in a pool may be a worker's.
package wasmpool
