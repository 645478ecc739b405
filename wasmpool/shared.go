package wasmpool

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/wasmpool/internal/wasm"
)

// stackPointer is the global in which C and Rust keep the top of their stack.
const stackPointer = "__stack_pointer"

// SharedConfig sets up a [SharedMemory]. The zero value works.
type SharedConfig struct {
	// MemoryBytes is the memory's size, rounded up to whole pages. It never
	// changes, and must be within what each module declares. Default 16 MiB.
	MemoryBytes int `toml:"memory_bytes"`
	// Stacks is the most instances that use the memory at one time. Default 16.
	Stacks int `toml:"stacks"`
	// StackBytes is the bytes of stack of each, rounded up to 16. Default 64 KiB.
	StackBytes int `toml:"stack_bytes"`
}

// Validate returns a [diagnostics.BadSetting] for the first setting out of range.
func (c SharedConfig) Validate() error {
	if err := cmp.Or(
		checkSetting("memory_bytes", c.MemoryBytes, maxMemoryBytes),
		checkSetting("stacks", c.Stacks, maxInstances),
		checkSetting("stack_bytes", c.StackBytes, maxMemoryBytes),
	); err != nil {
		return err
	}
	if c = c.withDefaults(); int64(c.Stacks)*int64(c.StackBytes) >= int64(c.MemoryBytes) {
		return diagnostics.BadSetting("memory_bytes", fmt.Sprintf("must be more than %d stacks of %d bytes, not %d", c.Stacks, c.StackBytes, c.MemoryBytes))
	}
	return nil
}

func (c SharedConfig) withDefaults() SharedConfig {
	return SharedConfig{pagesFor(cmp.Or(c.MemoryBytes, 16<<20)) * PageBytes, cmp.Or(c.Stacks, 16), (cmp.Or(c.StackBytes, 64<<10) + 15) &^ 15}
}

// SharedMemory is one memory for the host and several instances. Their stacks
// are at its top; the rest is the users' to divide.
//
// Any goroutine may use it, and its Memory but for OnGrow. As between threads,
// plain reads and writes need an atomic one to order them. The guests in it
// can spoil each other's data, and their results depend on timing.
type SharedMemory struct {
	loader  *Loader
	memory  Memory
	raw     api.Module
	stacks  chan uint32 // the tops of those that are free
	end     uint32
	waiters waitList
}

// NewSharedMemory makes a memory of zeros, to pass in [InstanceConfig.Shared].
func (l *Loader) NewSharedMemory(ctx context.Context, config SharedConfig) (*SharedMemory, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	if config = config.withDefaults(); config.MemoryBytes > l.config.MemoryBytes {
		return nil, diagnostics.BadSetting("memory_bytes", fmt.Sprintf("must be at most the loader's memory_bytes, %d, not %d", l.config.MemoryBytes, config.MemoryBytes))
	}
	// Only a module can own a memory.
	memories, exports, owner := wasm.Writer{1}, wasm.Writer{1}, wasm.Writer(wasm.Header)
	pages := uint32(config.MemoryBytes / PageBytes)
	memories.Limits(wasm.Limits{Min: pages, Max: pages, HasMax: true, Shared: true})
	exports.Export(wasm.Export{Name: "memory", Kind: wasm.KindMemory})
	owner.Section(wasm.MemorySection, memories)
	owner.Section(wasm.ExportSection, exports)

	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil, closedError("loader")
	}
	raw, err := l.runtime.InstantiateWithConfig(ctx, owner, wazero.NewModuleConfig().WithName(""))
	if err != nil {
		return nil, diagnostics.Error(CodeNoRoom, "cannot make the shared memory").CausedBy(err)
	}
	s := &SharedMemory{loader: l, raw: raw, stacks: make(chan uint32, config.Stacks), end: uint32(config.MemoryBytes)}
	s.memory.bytes, _ = raw.Memory().Read(0, s.end)
	s.memory.limit = uint64(s.end)
	for range config.Stacks {
		s.stacks <- s.end
		s.end -= uint32(config.StackBytes)
	}
	return s, nil
}

// Memory returns the memory, which is also that of each instance in it.
func (s *SharedMemory) Memory() *Memory { return &s.memory }

// StacksStart returns the address from which the memory holds stacks.
func (s *SharedMemory) StacksStart() uint32 { return s.end }

// Close refuses new instances, and leaves the memory to those that have it and
// to the garbage collector.
func (s *SharedMemory) Close() {
	_ = s.raw.Close(context.Background()) // It fails only in closing a file, and has none.
}

// join gives the instance its shared memory and a stack in it, if it needs them.
func (i *Instance) join(s *SharedMemory) error {
	p := i.module.program
	refuse := func(code diagnostics.Code, problem string) error {
		return diagnostics.Error(code, "$guest$ $problem$", diagnostics.With("guest", i.name), diagnostics.With("problem", problem))
	}
	if len(p.info.Memories) == 0 || !p.info.Memories[0].Imported {
		if s != nil {
			return refuse(CodeBadImport, "imports no memory to share; link it with --import-memory and --shared-memory")
		}
		return nil
	}
	switch need := p.info.Memories[0]; {
	case s == nil:
		return refuse(CodeBadImport, "imports a shared memory, and was given none")
	case s.loader != i.module.loader:
		return refuse(CodeBadImport, "was given the shared memory of another loader")
	case s.raw.IsClosed():
		return closedError("shared memory")
	case need.MinPages*PageBytes > s.end || need.MaxPages < s.memory.Size()/PageBytes:
		return refuse(CodeBadImport, fmt.Sprintf("needs %d bytes besides stacks, in a memory of at most %d, and was given %d in %d",
			need.MinPages*PageBytes, int64(need.MaxPages)*PageBytes, s.end, s.memory.Size()))
	case p.hidesStack:
		return refuse(CodeBadImport, "must export its stack pointer to share memory; build it with -mmutable-globals and --export="+stackPointer)
	}
	select {
	case i.stack = <-s.stacks:
		i.shared, i.memory = s, &s.memory
		return nil
	default:
		return refuse(CodeLimit, fmt.Sprintf("finds all %d stacks of the shared memory taken", cap(s.stacks)))
	}
}
