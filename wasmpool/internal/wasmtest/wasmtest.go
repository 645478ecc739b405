// Package wasmtest makes and finds modules for tests.
package wasmtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/atoll/atoll/wasmpool/internal/wasm"
)

// Module is a module with one function, exported as "run".
type Module struct {
	wasm.FuncType
	Locals uint32 // of type i32
	Code   []byte // without its last end
	Memory *wasm.Limits
	Table  *wasm.Limits
	Start  bool
}

// Bytes encodes the module.
func (m Module) Bytes() []byte {
	w := wasm.Writer(wasm.Header)
	one := func(id byte, write func(*wasm.Writer)) {
		section := wasm.Writer{1}
		write(&section)
		w.Section(id, section)
	}
	one(wasm.TypeSection, func(s *wasm.Writer) { s.FuncType(m.FuncType) })
	one(wasm.FunctionSection, func(s *wasm.Writer) { s.U32(0) })
	if m.Table != nil {
		one(wasm.TableSection, func(s *wasm.Writer) { s.Bytes(wasm.FuncRef); s.Limits(*m.Table) })
	}
	if m.Memory != nil {
		one(wasm.MemorySection, func(s *wasm.Writer) { s.Limits(*m.Memory) })
	}
	one(wasm.ExportSection, func(s *wasm.Writer) { s.Export(wasm.Export{Name: "run"}) })
	if m.Start {
		w.Section(wasm.StartSection, []byte{0})
	}
	body := wasm.Writer{1}
	body.U32(m.Locals)
	body.Bytes(wasm.I32)
	body.Bytes(m.Code...)
	body.Op(wasm.End)
	one(wasm.CodeSection, func(s *wasm.Writer) { s.Sized(body) })
	return w
}

// SpecDir returns the folder in wazero's module that holds the WebAssembly
// specification's test suites.
func SpecDir(tb testing.TB) string {
	tb.Helper()
	dir, err := exec.CommandContext(tb.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/tetratelabs/wazero").Output()
	if err != nil {
		tb.Skip("the go command cannot find wazero's source:", err)
	}
	return filepath.Join(strings.TrimSpace(string(dir)), "internal", "integration_test", "spectest")
}

// Seed gives a fuzz target the first module of each script of the specification.
func Seed(f *testing.F) {
	f.Helper()
	paths, err := filepath.Glob(filepath.Join(SpecDir(f), "[vt][2h]*", "testdata", "*.0.wasm"))
	if err != nil || len(paths) == 0 {
		f.Fatal("found no modules of the specification:", err)
	}
	for _, path := range paths {
		module, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		if len(module) < 2048 {
			f.Add(module)
		}
	}
}
