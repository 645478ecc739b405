package wasmpool

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/internal/suggest"
	"github.com/atoll/atoll/wasmpool/internal/fuel"
	"github.com/atoll/atoll/wasmpool/internal/wasm"
)

// InstanceConfig sets up one [Instance]. The zero value works.
type InstanceConfig struct {
	// Name is what diagnostics call the instance. Default: its module's name.
	Name string
	// Imports are offered to this instance alone, so they may close over the
	// state of its owner. They replace those of the loader with the same name.
	Imports []Import
	// Shared is the memory for a module that imports one.
	Shared *SharedMemory
}

// Instance is a module with its own state. It takes one call at a time, from
// any goroutine; Close and Err may be called at any time.
//
// A call that fails may leave the guest's state half changed, so the instance
// refuses further calls. Close it and make another.
type Instance struct {
	module  *Module
	name    string
	raw     api.Module
	memory  *Memory
	shared  *SharedMemory
	stack   uint32    // the top of its stack in shared memory
	imports []*Import // in the order of Info.Imports
	output  [2]lineWriter

	state   atomic.Uint32
	failure atomic.Pointer[diagnostics.Record]
	closing chan struct{}
	freed   chan struct{}
	call    callState
}

// The bits of an instance's state. Whoever leaves it closed and not running
// frees the instance.
const (
	instanceRunning = 1 << iota
	instanceClosed
)

// Instantiate makes an instance, and runs the module's start function and then
// its export "_initialize", if it has them, each with [Config.Fuel].
func (m *Module) Instantiate(ctx context.Context, config InstanceConfig) (*Instance, error) {
	i := &Instance{
		module: m, name: cmp.Or(config.Name, m.name), memory: new(Memory),
		closing: make(chan struct{}), freed: make(chan struct{}),
	}
	i.call.instance = i
	i.state.Store(instanceRunning)
	if err := i.bind(config.Imports); err != nil {
		return nil, err
	}
	if err := m.loader.enrol(m, i); err != nil {
		return nil, err
	}
	starts, err := i.build(ctx, config.Shared)
	i.finish()
	for _, start := range starts {
		if err == nil {
			err = start.Call(ctx, 0, nil)
		}
	}
	if err != nil {
		i.shut()
		return nil, err
	}
	return i, nil
}

// bind finds the host's function for each that the module imports.
func (i *Instance) bind(own []Import) error {
	if err := checkImports(own); err != nil {
		return err
	}
	own = slices.Clone(own)
	needs := i.module.Info().Imports
	i.imports = make([]*Import, len(needs))
	for index, need := range needs {
		if need.Kind != wasm.KindFunc.String() {
			continue
		}
		name := importName{need.Module, need.Name}
		offer := i.module.loader.imports[name]
		if at := slices.IndexFunc(own, func(o Import) bool { return o.name == name }); at >= 0 {
			offer = &own[at]
		}
		if offer == nil {
			return importError(need, "the host offers no such function")
		}
		if !offer.signature.equal(need.signature) {
			return importError(need, "the host's is "+offer.signature.String())
		}
		i.imports[index] = offer
	}
	return nil
}

// build makes wazero's instance, which runs no code, and returns the functions
// that start it.
func (i *Instance) build(ctx context.Context, shared *SharedMemory) (starts []*Func, err error) {
	l, p := i.module.loader, i.module.program
	if err := i.join(shared); err != nil {
		return nil, err
	}
	ctx = experimental.WithImportResolver(ctx, func(name string) api.Module {
		if name == sharedModule {
			return shared.raw
		}
		return p.hosts[name]
	})
	ctx = experimental.WithMemoryAllocator(ctx, experimental.MemoryAllocatorFunc(i.memory.allocate))
	raw, err := l.runtime.InstantiateModule(ctx, p.compiled, i.wasiConfig().WithName("").WithStartFunctions())
	if err != nil {
		return nil, diagnostics.Error(CodeBadModule, "cannot instantiate $guest$", diagnostics.With("guest", i.name)).CausedBy(err)
	}
	i.raw = raw
	i.call.atHand = raw.ExportedGlobal(fuel.Global).(api.MutableGlobal)
	i.call.depth = raw.ExportedGlobal(fuel.Depth).(api.MutableGlobal)
	l.mu.Lock()
	l.instances[i] = raw
	l.mu.Unlock()
	if shared != nil {
		if pointer, ok := raw.ExportedGlobal(stackPointer).(api.MutableGlobal); ok && pointer.Type() == api.ValueTypeI32 {
			pointer.Set(uint64(i.stack))
		}
	} else if len(p.info.Memories) > 0 {
		i.memory.raw = raw.Memory()
	}
	if p.info.HasStart {
		starts = append(starts, &Func{instance: i, name: "its start function", raw: raw.ExportedFunction(fuel.Start)})
	}
	if _, ok := p.info.Export("_initialize"); ok {
		initialize, err := i.Func("_initialize")
		return append(starts, initialize), err
	}
	return starts, nil
}

// Func finds an exported function. Keep the result: this allocates a stack.
func (i *Instance) Func(name string) (*Func, error) {
	var others []string
	for _, export := range i.module.Info().Exports {
		if export.Kind != wasm.KindFunc.String() {
			continue
		}
		if export.Name == name {
			return newFunc(i, export)
		}
		others = append(others, export.Name)
	}
	template := "$guest$ exports no function $function$"
	if len(others) > 0 {
		template += "; the nearest is $nearest$"
	}
	return nil, diagnostics.Error(CodeNoExport, template,
		diagnostics.With("guest", i.name), diagnostics.With("function", name), diagnostics.With("nearest", suggest.Nearest(name, others)))
}

// Name returns what diagnostics call the instance.
func (i *Instance) Name() string { return i.name }

// Memory returns the instance's memory, which is empty if the module has none.
// It stays readable after a failure, and after Close.
func (i *Instance) Memory() *Memory { return i.memory }

// Raw returns wazero's instance. A call made through it stops when its context
// ends, but has no budget, and its failure does not break the instance.
func (i *Instance) Raw() api.Module { return i.raw }

// Err returns why the instance refuses calls, or nil if it takes them.
func (i *Instance) Err() error {
	if i.state.Load()&instanceClosed != 0 {
		return closedError("instance")
	}
	if failure := i.failure.Load(); failure != nil {
		return diagnostics.Error(CodeBroken, "$guest$ must be replaced, since a call failed",
			diagnostics.With("guest", i.name)).CausedBy(failure)
	}
	return nil
}

// Close stops the call in progress, if any, waits for it until ctx ends, and
// frees the instance. An import must not close the instance that called it.
func (i *Instance) Close(ctx context.Context) error {
	i.shut()
	return awaitClosed(ctx, i.freed, "instance")
}

func (i *Instance) shut() {
	was := i.state.Or(instanceClosed)
	if was&instanceClosed == 0 {
		close(i.closing)
	}
	if was == 0 {
		i.free()
	}
}

// finish ends a call, and frees the instance if it was closed meanwhile.
func (i *Instance) finish() {
	if i.state.And(^uint32(instanceRunning))&instanceClosed != 0 {
		i.free()
	}
}

func (i *Instance) free() {
	if i.raw != nil {
		_ = i.raw.Close(context.Background()) // It fails only in closing a file opened for reading.
	}
	if i.shared != nil {
		i.shared.stacks <- i.stack
	}
	i.module.loader.leave(i)
	close(i.freed)
}
