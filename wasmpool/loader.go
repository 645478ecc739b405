package wasmpool

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/wasmpool/internal/fuel"
)

const features = api.CoreFeaturesV2 | experimental.CoreFeaturesThreads

// Loader compiles modules, and owns them and their instances. Any goroutine may
// use it.
type Loader struct {
	config  Config
	runtime wazero.Runtime
	cache   wazero.CompilationCache // or nil
	imports map[importName]*Import
	// users counts what needs the runtime: compilations and instances.
	users sync.WaitGroup
	freed chan struct{} // closed once the runtime is

	mu        sync.Mutex
	closed    bool
	programs  map[[sha256.Size]byte]*program
	instances map[*Instance]api.Module // nil until it is instantiated
	compiled  uint64
}

// LoaderStats are the counters of a loader.
type LoaderStats struct {
	Modules   int    // distinct contents held now
	Instances int    // open now
	Compiled  uint64 // contents compiled, or read from the disk cache, so far
}

// opening keeps loaders from starting at once: wazero notes its own version in
// a variable with no lock.
var opening sync.Mutex

func (l *Loader) openRuntime(ctx context.Context) error {
	opening.Lock()
	defer opening.Unlock()
	runtimeConfig := wazero.NewRuntimeConfig().WithCoreFeatures(features).WithDebugInfoEnabled(false).
		WithMemoryLimitPages(uint32(l.config.MemoryBytes / PageBytes))
	if l.config.CacheDir != "" {
		var err error
		if l.cache, err = wazero.NewCompilationCacheWithDir(l.config.CacheDir); err != nil {
			return diagnostics.Error(CodeUnreadable, "cannot open the cache in $dir$",
				diagnostics.With("dir", l.config.CacheDir)).CausedBy(err)
		}
		runtimeConfig = runtimeConfig.WithCompilationCache(l.cache)
	}
	l.runtime = wazero.NewRuntimeWithConfig(ctx, runtimeConfig)
	return nil
}

// NewLoader makes a loader without modules.
func NewLoader(ctx context.Context, config Config) (*Loader, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	l := &Loader{
		config:    config.withDefaults(),
		imports:   map[importName]*Import{},
		freed:     make(chan struct{}),
		programs:  map[[sha256.Size]byte]*program{},
		instances: map[*Instance]api.Module{},
	}
	if err := l.openRuntime(ctx); err != nil {
		return nil, err
	}
	wasi, err := wasiImports(ctx, l.runtime)
	err = errors.Join(err, fuel.Instantiate(ctx, l.runtime, func(ctx context.Context, caller api.Module) fuel.Host {
		return l.callOf(ctx, caller)
	}))
	if err != nil {
		return nil, errors.Join(err, l.Close(ctx))
	}
	for _, i := range slices.Concat(wasi, builtinImports, config.Imports) {
		l.imports[i.name] = &i
	}
	return l, nil
}

// Raw returns the wazero runtime. What is compiled on it directly has no fuel.
func (l *Loader) Raw() wazero.Runtime { return l.runtime }

// Stats returns the loader's counters.
func (l *Loader) Stats() LoaderStats {
	l.mu.Lock()
	defer l.mu.Unlock()
	return LoaderStats{len(l.programs), len(l.instances), l.compiled}
}

// Load checks and compiles a module, and runs none of it. While a module of the
// same content is open, or being loaded, its code is shared. The caller may
// reuse binary afterwards.
func (l *Loader) Load(ctx context.Context, binary []byte) (*Module, error) {
	return l.load(ctx, "", binary)
}

// LoadFile is Load for a file, which gives the module its name.
func (l *Loader) LoadFile(ctx context.Context, path string) (*Module, error) {
	module, err := func() (*Module, error) {
		file, err := os.Open(path)
		if err != nil {
			return nil, unreadableError(err)
		}
		defer file.Close()
		return l.read(ctx, filepath.Base(path), file)
	}()
	if record, ok := errors.AsType[*diagnostics.Record](err); ok {
		return nil, diagnostics.Error(record.Code, "cannot load $file$", diagnostics.With("file", path)).CausedBy(err)
	}
	return module, err
}

// LoadReader is Load for a stream. It stops reading past [Config.ModuleBytes].
func (l *Loader) LoadReader(ctx context.Context, r io.Reader) (*Module, error) {
	return l.read(ctx, "", r)
}

func (l *Loader) read(ctx context.Context, name string, r io.Reader) (*Module, error) {
	binary, err := io.ReadAll(io.LimitReader(r, int64(l.config.ModuleBytes)+1))
	if err != nil {
		return nil, unreadableError(err)
	}
	return l.load(ctx, name, binary)
}

func unreadableError(err error) error {
	return diagnostics.Error(CodeUnreadable, "cannot read the module").CausedBy(err)
}

func (l *Loader) load(ctx context.Context, name string, binary []byte) (*Module, error) {
	if len(binary) > l.config.ModuleBytes {
		return nil, diagnostics.Error(CodeLimit, "the module is larger than module_bytes, $limit$ bytes",
			diagnostics.With("limit", l.config.ModuleBytes))
	}
	p, err := l.hold(binary)
	if err != nil {
		return nil, err
	}
	select {
	case <-p.ready:
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		err = diagnostics.Error(CodeCanceled, "gave up waiting for the module to compile").CausedBy(context.Cause(ctx))
	} else if err = p.err; err == nil {
		return newModule(l, p, name), nil
	}
	l.release(p)
	return nil, err
}

// hold finds the program of that content, or starts to compile it. That has a
// goroutine of its own, as wazero cannot always stop when a context ends.
func (l *Loader) hold(binary []byte) (*program, error) {
	hash := sha256.Sum256(binary)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil, closedError("loader")
	}
	p := l.programs[hash]
	if p == nil {
		if len(l.programs) >= maxModules {
			return nil, diagnostics.Error(CodeLimit, "$limit$ modules are open; close those no longer needed",
				diagnostics.With("limit", maxModules))
		}
		p = &program{hash: hash, holders: 1, ready: make(chan struct{})}
		l.programs[hash] = p
		l.compiled++
		binary = bytes.Clone(binary)
		l.users.Go(func() {
			p.err = p.compile(context.Background(), l, binary)
			l.release(p)
			close(p.ready)
		})
	}
	p.holders++
	return p, nil
}

// reopen returns another module of a content that is compiled and open, or nil.
func (l *Loader) reopen(hash [sha256.Size]byte) *Module {
	l.mu.Lock()
	defer l.mu.Unlock()
	p := l.programs[hash]
	if p == nil {
		return nil
	}
	select {
	case <-p.ready:
	default:
		return nil
	}
	if p.err != nil {
		return nil
	}
	p.holders++
	return newModule(l, p, "")
}

func (l *Loader) release(p *program) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if p.holders--; p.holders == 0 {
		delete(l.programs, p.hash)
		if !l.closed { // Otherwise it goes with the runtime.
			p.free(context.Background())
		}
	}
}

// enrol counts a new instance of m, which keeps the program until it leaves.
func (l *Loader) enrol(m *Module, i *Instance) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.closed:
		return closedError("loader")
	case m.closed.Load():
		return closedError("module")
	case len(l.instances) >= maxInstances:
		return diagnostics.Error(CodeLimit, "$limit$ instances are open; close those no longer needed",
			diagnostics.With("limit", maxInstances))
	}
	l.instances[i] = nil
	m.program.holders++
	l.users.Add(1)
	return nil
}

func (l *Loader) leave(i *Instance) {
	l.mu.Lock()
	delete(l.instances, i)
	l.mu.Unlock()
	l.release(i.module.program)
	l.users.Done()
}

// Close stops the calls in progress and frees all modules and instances. If ctx
// ends first, because an import or the compiler has not returned, Close returns
// an error and the rest is freed when they do. Closing again waits again. A ctx
// that has ended already counts as a tenth of a second.
func (l *Loader) Close(ctx context.Context) error {
	ctx, cancel := withGrace(ctx)
	defer cancel()
	l.mu.Lock()
	first := !l.closed
	l.closed = true
	instances := slices.Collect(maps.Keys(l.instances))
	l.mu.Unlock()
	for _, i := range instances {
		i.shut()
	}
	if first {
		go l.free(context.WithoutCancel(ctx))
	}
	return awaitClosed(ctx, l.freed, "loader")
}

// free ignores wazero's errors, which come only from closing a guest's files.
func (l *Loader) free(ctx context.Context) {
	l.users.Wait()
	_ = l.runtime.Close(ctx)
	if l.cache != nil {
		_ = l.cache.Close(ctx)
	}
	close(l.freed)
}

// closeGrace is the time of a Close that is overdue from the start.
const closeGrace = 100 * time.Millisecond

// withGrace lets what is idle close under a context that earlier steps of a
// shutdown have used up, rather than be called late.
func withGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	if ctx.Err() == nil {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(context.WithoutCancel(ctx), closeGrace, context.Cause(ctx))
}

func awaitClosed(ctx context.Context, freed <-chan struct{}, what string) error {
	select {
	case <-freed:
	case <-ctx.Done():
	}
	select {
	case <-freed:
		return nil
	default:
		return diagnostics.Error(CodeCanceled, "gave up waiting for the $what$ to close",
			diagnostics.With("what", what)).CausedBy(context.Cause(ctx))
	}
}
