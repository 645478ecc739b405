package wasmpool

import (
	"context"
	"crypto/sha256"
	"slices"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/wasmpool/internal/fuel"
	"github.com/atoll/atoll/wasmpool/internal/wasm"
)

// sharedModule is where a compiled module looks for a memory that it imports.
const sharedModule = "atoll:memory"

// A program is the compiled form of one content.
type program struct {
	hash    [sha256.Size]byte
	holders int           // modules, instances and the compilation; under Loader.mu
	ready   chan struct{} // closed when the fields below are final
	err     error

	info     *Info
	compiled wazero.CompiledModule
	// hosts has a module for each name that functions are imported from. They
	// forward to the imports of the calling instance.
	hosts     map[string]api.Module
	hostsCode []wazero.CompiledModule
	// hidesStack is set if a global looks like a stack pointer, and is not exported.
	hidesStack bool
	// passedOn holds the exports that are imports, which wazero cannot call.
	passedOn map[string]bool
}

func (p *program) compile(ctx context.Context, l *Loader, binary []byte) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = diagnostics.Error(CodeBadModule, "the compiler failed on the module").CausedBy(diagnostics.Recovered(value))
		}
	}()
	module, err := wasm.Parse(binary)
	if err != nil {
		return moduleError(err)
	}
	p.info = describe(module, len(binary))
	_, showsStack := p.info.Export(stackPointer)
	p.hidesStack = !showsStack && slices.ContainsFunc(module.Globals, func(g wasm.Global) bool { return g.Mutable && g.Type == wasm.I32 })
	p.passedOn = map[string]bool{}
	for _, e := range module.Exports {
		if int(e.Index) < module.Imported[e.Kind] {
			p.passedOn[e.Name] = true
		}
	}
	if module.Start != nil && int(*module.Start) < module.Imported[wasm.KindFunc] {
		return diagnostics.Error(CodeBadImport, "the module's start function is an import, and must be its own")
	}
	if err := checkNeeds(p.info, l.config); err != nil {
		return err
	}
	metered, err := fuel.Inject(binary, fuel.Options{TableEntries: uint32(l.config.TableEntries), MemoryModule: sharedModule})
	if err != nil {
		return moduleError(err)
	}
	if p.compiled, err = l.compileCached(ctx, metered); err != nil {
		return err
	}
	return p.link(ctx, l)
}

// checkNeeds refuses a module that no instance could serve.
func checkNeeds(info *Info, config Config) error {
	for _, memory := range info.Memories {
		if need := int64(memory.MinPages) * PageBytes; need > int64(config.MemoryBytes) {
			return diagnostics.Error(CodeLimit, "the module starts with $size$ bytes of memory, and memory_bytes is $limit$",
				diagnostics.With("size", need), diagnostics.With("limit", config.MemoryBytes))
		}
		if memory.Shared != memory.Imported {
			return diagnostics.Error(CodeBadImport,
				"a module's memory must be its own and private, or imported and shared; link with both --import-memory and --shared-memory, or with neither")
		}
	}
	for _, i := range info.Imports {
		if i.Kind != wasm.KindFunc.String() && i.Kind != wasm.KindMemory.String() {
			return importError(i, "only functions and a memory can be imported")
		}
		if !i.signature.numeric() {
			return importError(i, "only numbers can cross to the host")
		}
	}
	return nil
}

func (p *program) link(ctx context.Context, l *Loader) error {
	builders := map[string]wazero.HostModuleBuilder{}
	for index, i := range p.info.Imports {
		if i.Kind != wasm.KindFunc.String() {
			continue
		}
		if builders[i.Module] == nil {
			builders[i.Module] = l.runtime.NewHostModuleBuilder(i.Module)
		}
		forward := api.GoModuleFunc(func(ctx context.Context, caller api.Module, stack []uint64) {
			l.callOf(ctx, caller).serve(index, stack)
		})
		builders[i.Module].NewFunctionBuilder().
			WithGoModuleFunction(forward, convertTypes[api.ValueType](i.signature.params), convertTypes[api.ValueType](i.signature.results)).
			Export(i.Name)
	}
	p.hosts = map[string]api.Module{}
	for name, builder := range builders {
		code, err := builder.Compile(ctx)
		if err != nil {
			return moduleError(err)
		}
		p.hostsCode = append(p.hostsCode, code)
		host, err := l.runtime.InstantiateModule(ctx, code, wazero.NewModuleConfig().WithName("").WithStartFunctions())
		if err != nil {
			return moduleError(err)
		}
		p.hosts[name] = host
	}
	return nil
}

// free ignores wazero's errors, as none of these holds a file.
func (p *program) free(ctx context.Context) {
	for _, host := range p.hosts {
		_ = host.Close(ctx)
	}
	for _, code := range p.hostsCode {
		_ = code.Close(ctx)
	}
	if p.compiled != nil {
		_ = p.compiled.Close(ctx)
	}
}
