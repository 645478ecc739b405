package wasmpool

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/wasmpool/internal/wasm"
)

// Info describes a module.
type Info struct {
	Bytes   int      `json:"bytes"`
	Imports []Extern `json:"imports"`
	Exports []Extern `json:"exports"`
	// Memories lists the module's memory, its own or imported, if it has one.
	Memories []MemoryInfo    `json:"memories"`
	Customs  []CustomSection `json:"custom_sections"`
	// Functions counts the functions that the module defines.
	Functions int `json:"functions"`
	// HasStart reports whether code runs as soon as there is an instance.
	HasStart bool `json:"has_start"`
}

// Extern is an import or an export.
type Extern struct {
	Module string `json:"module,omitempty"` // of an import
	Name   string `json:"name"`
	// Kind is "function", "table", "memory" or "global".
	Kind string `json:"kind"`
	// Type is for people: "(i32, f32) -> i32", "mutable i32", "2 to 16 pages".
	Type string `json:"type"`

	signature signature // of a function
}

// MemoryInfo is the declaration of a memory, in pages of [PageBytes].
type MemoryInfo struct {
	MinPages uint32 `json:"min_pages"`
	MaxPages uint32 `json:"max_pages"` // 65,536 if none is declared
	Shared   bool   `json:"shared"`
	Imported bool   `json:"imported"`
}

// CustomSection is data that a module carries for tools.
type CustomSection struct {
	Name  string `json:"name"`
	Bytes int    `json:"bytes"`
	Data  []byte `json:"-"`
}

// Inspect describes a module without compiling or running it. It checks the
// module's structure; [Loader.Load] also checks its code.
func Inspect(binary []byte) (*Info, error) {
	module, err := wasm.Parse(binary)
	if err != nil {
		return nil, moduleError(err)
	}
	return describe(module, len(binary)), nil
}

// Export returns the export of that name.
func (i *Info) Export(name string) (export Extern, ok bool) {
	for _, export := range i.Exports {
		if export.Name == name {
			return export, true
		}
	}
	return Extern{}, false
}

func describe(m *wasm.Module, size int) *Info {
	info := &Info{Bytes: size, Functions: len(m.Bodies), HasStart: m.Start != nil}
	functions := make([]Extern, len(m.Types)) // Many exports may share one long type.
	for i, t := range m.Types {
		s := signature{convertTypes[valueType](t.Params), convertTypes[valueType](t.Results)}
		functions[i] = Extern{Type: s.String(), signature: s}
	}
	extern := func(module, name string, kind wasm.Kind, index uint32) (e Extern) {
		switch kind {
		case wasm.KindFunc:
			e = functions[m.Funcs[index]]
		case wasm.KindTable:
			e.Type = describeLimits(m.Tables[index].Limits, valueType(m.Tables[index].Element).String())
		case wasm.KindMemory:
			e.Type = describeLimits(m.Memories[index], "pages")
		case wasm.KindGlobal:
			if e.Type = valueType(m.Globals[index].Type).String(); m.Globals[index].Mutable {
				e.Type = "mutable " + e.Type
			}
		}
		e.Module, e.Name, e.Kind = module, name, kind.String()
		return e
	}
	for _, i := range m.Imports {
		info.Imports = append(info.Imports, extern(i.Module, i.Name, i.Kind, i.Index))
	}
	for _, e := range m.Exports {
		info.Exports = append(info.Exports, extern("", e.Name, e.Kind, e.Index))
	}
	for _, memory := range m.Memories {
		if !memory.HasMax {
			memory.Max = 1 << 16
		}
		info.Memories = append(info.Memories, MemoryInfo{memory.Min, memory.Max, memory.Shared, m.Imported[wasm.KindMemory] > 0})
	}
	for _, custom := range m.Customs {
		data := bytes.Clone(custom.Content.Rest())
		info.Customs = append(info.Customs, CustomSection{custom.Name, len(data), data})
	}
	return info
}

func describeLimits(l wasm.Limits, unit string) string {
	if l.Shared {
		unit += ", shared"
	}
	if l.HasMax {
		return fmt.Sprintf("%d to %d %s", l.Min, l.Max, unit)
	}
	return fmt.Sprintf("%d or more %s", l.Min, unit)
}

func moduleError(err error) *diagnostics.Record {
	if fault, ok := errors.AsType[*wasm.Error](err); ok && fault.Limit {
		return diagnostics.Error(CodeLimit, "the module is too large").CausedBy(err)
	}
	return diagnostics.Error(CodeBadModule, "not a valid WebAssembly module").CausedBy(err)
}
