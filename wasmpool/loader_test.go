package wasmpool_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"github.com/atoll/atoll/internal/debug"
	"github.com/atoll/atoll/wasmpool"
	"github.com/atoll/atoll/wasmpool/internal/wasm"
	"github.com/atoll/atoll/wasmpool/internal/wasmtest"
)

const libraryPath = "testdata/library.wasm"

// constantModule exports a function that returns n, and imports atoll.time.
func constantModule(n int32) []byte {
	imports, exports, code := wasm.Writer{1}, wasm.Writer{2}, wasm.Writer{0}
	imports.Import(wasm.Import{Module: "atoll", Name: "time", Description: []byte{1}})
	exports.Export(wasm.Export{Name: "run", Index: 1})
	exports.Export(wasm.Export{Name: "time", Index: 0})
	code.Const(n)
	code.Op(wasm.End)
	w := wasm.Writer(wasm.Header)
	w.Section(wasm.TypeSection, []byte{2, 0x60, 0, 1, wasm.I32, 0x60, 0, 1, wasm.F64})
	w.Section(wasm.ImportSection, imports)
	w.Section(wasm.FunctionSection, []byte{1, 0})
	w.Section(wasm.ExportSection, exports)
	w.Section(wasm.CodeSection, append([]byte{1, byte(len(code))}, code...))
	return w
}

func TestOneContentIsCompiledOnce(t *testing.T) {
	ctx, loader, binary := t.Context(), openLoader(t, wasmpool.Config{}), got(os.ReadFile(libraryPath))(t)
	modules := []*wasmpool.Module{
		got(loader.LoadFile(ctx, libraryPath))(t),
		got(loader.LoadReader(ctx, iotest.OneByteReader(bytes.NewReader(binary))))(t),
		got(loader.Load(ctx, binary))(t),
	}
	clear(binary)
	for range 2 {
		modules[0].Close()
		modules[1].Close()
	}
	failsWith(t, errorOf(modules[0].Instantiate(ctx, wasmpool.InstanceConfig{})), wasmpool.CodeClosed, "module")
	s := instantiate(t, modules[2], wasmpool.InstanceConfig{})
	modules[2].Close()
	runtime.GC()
	s.call("call_mix")
	if stats := loader.Stats(); stats != (wasmpool.LoaderStats{Modules: 1, Instances: 1, Compiled: 1}) || modules[0].Hash() != modules[2].Hash() {
		t.Errorf("got %+v", stats)
	}
	if succeeds(t, s.Close(ctx)); loader.Stats().Modules != 0 {
		t.Error("the code outlives its last instance")
	}
	succeeds(t, loader.Close(ctx))
	failsWith(t, errorOf(loader.LoadFile(ctx, libraryPath)), wasmpool.CodeClosed, "loader")
}

func TestExportedImportIsCallable(t *testing.T) {
	loader := openLoader(t, wasmpool.Config{Hooks: wasmpool.Hooks{Time: func(*wasmpool.Instance) float64 { return 2 }}})
	s := instantiate(t, got(loader.Load(t.Context(), constantModule(1)))(t), wasmpool.InstanceConfig{})
	failsWith(t, s.failure("time"), wasmpool.CodeNoExport, "only passes on")
}

func cacheEntries(t *testing.T, dir string) []string {
	return got(filepath.Glob(filepath.Join(dir, "*", "*")))(t)
}

func TestSixteenGoroutinesLoadOneCachedModule(t *testing.T) {
	config := wasmpool.Config{CacheDir: t.TempDir()}
	openSubject(t, "library", config)
	entries := cacheEntries(t, config.CacheDir)
	if len(entries) != 1 {
		t.Fatalf("the cache holds %q", entries)
	}
	written := got(os.Stat(entries[0]))(t)
	loader := openLoader(t, config)
	var group sync.WaitGroup
	for range 16 {
		group.Go(func() {
			module, err := loader.LoadFile(t.Context(), libraryPath)
			if err == nil {
				_, err = module.Instantiate(t.Context(), wasmpool.InstanceConfig{})
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if stats := loader.Stats(); stats.Compiled != 1 || stats.Instances != 16 || !os.SameFile(written, got(os.Stat(entries[0]))(t)) {
		t.Errorf("got %+v, or the entry was written again", stats)
	}
}

func TestDamagedCacheIsRebuilt(t *testing.T) {
	config := wasmpool.Config{CacheDir: t.TempDir()}
	openSubject(t, "library", config)
	entry := cacheEntries(t, config.CacheDir)[0]
	whole := got(os.ReadFile(entry))(t)
	flipped := bytes.Clone(whole)
	flipped[len(whole)/2]++
	for _, damaged := range [][]byte{nil, whole[:5], whole[:30], whole[:len(whole)/2], whole[:len(whole)-1], flipped} {
		succeeds(t, os.WriteFile(entry, damaged, 0o600))
		if sum := openSubject(t, "library", config).call("add", 2, 3); sum != 5 {
			t.Errorf("got %d", sum)
		}
	}
}

func TestCacheIsBoundedAndLeavesOtherFiles(t *testing.T) {
	config := wasmpool.Config{CacheDir: t.TempDir(), CacheBytes: 1000}
	loader := openLoader(t, config)
	notes := filepath.Join(got(filepath.Glob(filepath.Join(config.CacheDir, "*")))(t)[0], "notes.txt")
	succeeds(t, os.WriteFile(notes, nil, 0o600))
	for n := range int32(30) {
		got(loader.Load(t.Context(), constantModule(n)))(t)
	}
	var size int64
	for _, entry := range cacheEntries(t, config.CacheDir) {
		size += got(os.Stat(entry))(t).Size()
	}
	if got(os.Stat(notes))(t); size == 0 || size > config.CacheBytes {
		t.Errorf("the cache holds %d bytes", size)
	}
	failsWith(t, errorOf(wasmpool.NewLoader(t.Context(), wasmpool.Config{CacheDir: notes})), wasmpool.CodeUnreadable, "notes.txt")
}

// Compiling takes nearly all the time, so only every fifth reload brings new code.
func TestTenThousandReloadsLeakNothing(t *testing.T) {
	ctx, loader, contents := t.Context(), openLoader(t, wasmpool.Config{}), int32(2000)
	if debug.Enabled || testing.Short() {
		contents = 50
	}
	held := func() (heap, mappings int) {
		runtime.GC()
		runtime.GC() // Finalizers unmap the code.
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		maps, _ := os.ReadFile("/proc/self/maps") // on Linux
		return int(stats.HeapAlloc), bytes.Count(maps, []byte("\n"))
	}
	reload := func(content int32) {
		for range 5 {
			module := got(loader.Load(ctx, constantModule(content)))(t)
			defer module.Close() // It keeps the code for the next reloads.
			s := instantiate(t, module, wasmpool.InstanceConfig{})
			if s.call("run") != content {
				t.Fatal("ran other code")
			}
			succeeds(t, s.Close(ctx))
		}
	}
	reload(-1)
	heap, mappings := held()
	for n := range contents {
		reload(n)
	}
	if stats := loader.Stats(); stats != (wasmpool.LoaderStats{Compiled: uint64(contents) + 1}) {
		t.Errorf("got %+v", stats)
	}
	if newHeap, newMappings := held(); newHeap-heap > 100_000 || newMappings-mappings > 200 {
		t.Errorf("the heap grew by %d bytes, and the mappings by %d", newHeap-heap, newMappings-mappings)
	}
}

func TestBadModules(t *testing.T) {
	ctx, loader, binary := t.Context(), openLoader(t, wasmpool.Config{ModuleBytes: 10_000}), got(os.ReadFile(libraryPath))(t)
	for words, bad := range map[string]string{
		"it is empty":           "",
		"text format":           "\ufeff\r\n(module)",
		`start with "\0asm"`:    "\x7fELF\x02\x01\x01\x00",
		"component":             "\x00asm\x0d\x00\x01\x00",
		"unexpected end":        string(binary[:len(binary)/2]),
		"0x12 is not part of":   string(wasmtest.Module{Code: []byte{0x12, 0}}.Bytes()),
		`export["run"]`:         string(wasmtest.Module{Code: []byte{0x6a}}.Bytes()),
		"at byte 0x9: section ": wasm.Header + "\x0d\x00",
	} {
		failsWith(t, errorOf(loader.Load(ctx, []byte(bad))), wasmpool.CodeBadModule, words)
	}
	failsWith(t, errorOf(loader.LoadReader(ctx, rand.NewChaCha8([32]byte{}))), wasmpool.CodeLimit, "module_bytes")
	failsWith(t, errorOf(loader.LoadFile(ctx, "testdata")), wasmpool.CodeUnreadable, "testdata")
	failsWith(t, errorOf(loader.LoadFile(ctx, "testdata/library.c")), wasmpool.CodeBadModule, "library.c")
	if _, err := loader.LoadFile(ctx, "missing.wasm"); !errors.Is(err, fs.ErrNotExist) || loader.Stats().Modules != 0 {
		t.Errorf("got %v, and %+v", err, loader.Stats())
	}
}

func TestCancelledLoadLeavesNothing(t *testing.T) {
	loader := openLoader(t, wasmpool.Config{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	failsWith(t, errorOf(loader.LoadFile(ctx, libraryPath)), wasmpool.CodeCanceled)
	if succeeds(t, loader.Close(t.Context())); loader.Stats().Modules != 0 {
		t.Errorf("got %+v", loader.Stats())
	}
}

func TestInspectAgreesWithWazero(t *testing.T) {
	loader := openLoader(t, wasmpool.Config{})
	for _, name := range []string{"library", "system", "threads"} {
		binary := got(os.ReadFile("testdata/" + name + ".wasm"))(t)
		info, compiled := got(wasmpool.Inspect(binary))(t), got(loader.Raw().CompileModule(t.Context(), binary))(t)
		ours, theirs := map[string]string{}, map[string]string{}
		for _, e := range append(info.Imports, info.Exports...) {
			if e.Kind == "function" {
				ours[e.Module+"."+e.Name] = e.Types()
			}
		}
		for _, f := range compiled.ImportedFunctions() {
			module, name, _ := f.Import()
			theirs[module+"."+name] = fmt.Sprintf("%d %d", f.ParamTypes(), f.ResultTypes())
		}
		for name, f := range compiled.ExportedFunctions() {
			theirs["."+name] = fmt.Sprintf("%d %d", f.ParamTypes(), f.ResultTypes())
		}
		if diff := cmp.Diff(theirs, ours); diff != "" || len(ours) == 0 {
			t.Error(name, diff)
		}
	}
	info := got(wasmpool.Inspect(got(os.ReadFile("testdata/threads.wasm"))(t)))(t)
	producers := info.Customs[slices.IndexFunc(info.Customs, func(s wasmpool.CustomSection) bool { return s.Name == "producers" })].Data
	pointer, _ := info.Export("__stack_pointer")
	if !bytes.Contains(producers, []byte("clang")) || pointer.Type != "mutable i32" || !info.HasStart ||
		info.Memories[0] != (wasmpool.MemoryInfo{MinPages: 2, MaxPages: 256, Shared: true, Imported: true}) {
		t.Errorf("got %+v", info)
	}
}

// FuzzLoad checks that no module, and no call to one, hangs or ends the host.
func FuzzLoad(f *testing.F) {
	wasmtest.Seed(f)
	f.Add(got(os.ReadFile(libraryPath))(f))
	f.Add(got(os.ReadFile("testdata/system.wasm"))(f))
	loader := openLoader(f, wasmpool.Config{Fuel: 20_000, MemoryBytes: 1 << 20, TableEntries: 1000})
	f.Fuzz(func(t *testing.T, binary []byte) {
		info, inspectErr := wasmpool.Inspect(binary)
		module, err := loader.Load(t.Context(), binary)
		if err != nil {
			return
		}
		defer module.Close()
		succeeds(t, inspectErr)
		for _, export := range info.Exports[:min(len(info.Exports), 24)] {
			instance, err := module.Instantiate(t.Context(), wasmpool.InstanceConfig{})
			if err != nil {
				return
			}
			if function, err := instance.Func(export.Name); err == nil {
				stack := make([]uint64, wasm.MaxValues)
				stack[0], stack[1], stack[2] = 3, 1024, 40
				if err := function.Call(t.Context(), 0, stack); (err == nil) != (instance.Err() == nil) {
					t.Errorf("the call gave %v, and the instance says %v", err, instance.Err())
				}
			}
			succeeds(t, instance.Close(t.Context()))
		}
	})
}
