// Package fuel rewrites a module so that it counts its own work, and hands
// control to the host at short intervals.
//
// A new global holds a slice of the call's budget. The code tests and lowers it
// at each loop head and function entry, in long runs of straight code, and
// before each bulk operation. When it is spent, the code calls the host, which
// refills it or ends the call. That is also where Go can preempt the goroutine,
// which it cannot do in compiled WebAssembly.
//
// A second global follows how deeply calls nest. The runtime's own limit
// is in bytes of stack, which differ from one machine to the next.
//
// The guest cannot reach what is added: every index in its code is checked
// against the module as it came.
package fuel

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/atoll/atoll/wasmpool/internal/wasm"
)

// The names that a rewritten module imports and exports.
const (
	reserved = "atoll:"
	// HostModule holds the functions of [Instantiate].
	HostModule = reserved + "fuel"
	// Global is the exported i32 that holds the fuel at hand.
	Global = reserved + "fuel"
	// Depth is the exported i32 that each nested call lowers by one. The host
	// sets it before a call, and looks at it when it hands out fuel.
	Depth = reserved + "depth"
	// Start is the export of the start function, which no longer runs by
	// itself, so that the host can give it a budget.
	Start = reserved + "start"
)

// Options are the changes to make besides fuel.
type Options struct {
	// TableEntries, unless zero, is the most entries of all tables together.
	TableEntries uint32
	// MemoryModule, unless empty, is where an imported memory comes from,
	// under the name "memory".
	MemoryModule string
}

type injector struct {
	*wasm.Module
	Options
	locals        uint64 // in all functions so far
	allEffort     uint64 // likewise
	startDeclared bool
}

// Inject returns the module with fuel. It drops the custom sections, which may
// refer to offsets in the code, and names every function anew.
func Inject(source []byte, options Options) ([]byte, error) {
	module, err := wasm.Parse(source)
	if err != nil {
		return nil, err
	}
	j := &injector{Module: module, Options: options}
	out := append(make(wasm.Writer, 0, len(source)+len(source)/4), wasm.Header...)
	for _, id := range wasm.SectionOrder {
		r, present := module.Sections[id]
		if !present {
			r = wasm.NewReader(nil)
		}
		if content := j.section(id, &r, present); content != nil {
			out.Section(id, content)
		}
		if err := r.Err(); err != nil {
			return nil, err
		}
	}
	out.Section(wasm.CustomSection, j.names())
	return out, nil
}

func (j *injector) section(id byte, r *wasm.Reader, present bool) wasm.Writer {
	switch id {
	case wasm.TypeSection:
		return j.types()
	case wasm.ImportSection:
		return j.imports(r)
	case wasm.GlobalSection:
		return j.globals()
	case wasm.ExportSection:
		return j.exports(r)
	}
	if !present {
		return nil
	}
	switch id {
	case wasm.TableSection:
		return j.tables(r)
	case wasm.StartSection:
		if t := j.Types[j.Funcs[*j.Start]]; len(t.Params)+len(t.Results) > 0 {
			r.Fail("the start function has parameters or results")
		}
		return nil
	case wasm.ElementSection:
		return j.elements(r)
	case wasm.CodeSection:
		return j.code()
	case wasm.DataSection:
		return j.data(r)
	default:
		return r.Rest()
	}
}

// The host's functions follow the module's own imports, their types follow its
// types, and the two counters follow its globals.
func (j *injector) hostFunc(h hostFunc) uint32 { return uint32(j.Imported[wasm.KindFunc]) + uint32(h) }
func (j *injector) hostType(h hostFunc) uint32 { return uint32(len(j.Types)) + uint32(h) }
func (j *injector) fuel() uint32               { return uint32(len(j.Globals)) }
func (j *injector) depth() uint32              { return j.fuel() + 1 }

// function returns the new index of one of the module's functions.
func (j *injector) function(index uint32) uint32 {
	if int(index) < j.Imported[wasm.KindFunc] {
		return index
	}
	return index + uint32(len(hostFuncs))
}

// declare is function for a mention outside the code, which ref.func requires.
// The export of the start function must not count as one.
func (j *injector) declare(index uint32) uint32 {
	j.startDeclared = j.startDeclared || j.isStart(index)
	return j.function(index)
}

func (j *injector) isStart(index uint32) bool { return j.Start != nil && index == *j.Start }

func (j *injector) types() (w wasm.Writer) {
	w.Count(len(j.Types) + len(hostFuncs))
	for _, t := range j.Types {
		w.FuncType(t)
	}
	for _, h := range hostFuncs {
		w.FuncType(h.FuncType)
	}
	return w
}

func (j *injector) imports(r *wasm.Reader) (w wasm.Writer) {
	w.Count(len(j.Imports) + len(hostFuncs))
	for _, i := range j.Imports {
		refuseReserved(r, i.Module)
		if i.Kind == wasm.KindMemory && j.MemoryModule != "" {
			i.Module, i.Name = j.MemoryModule, "memory"
		}
		w.Import(i)
	}
	for index, h := range hostFuncs {
		w.Import(wasm.Import{Module: HostModule, Name: h.name})
		w.U32(j.hostType(hostFunc(index)))
	}
	return w
}

func refuseReserved(r *wasm.Reader, name string) {
	if strings.HasPrefix(name, reserved) {
		r.Fail("the name %q is reserved for the host", name)
	}
}

// tables gives each table an equal share of the room to grow.
func (j *injector) tables(r *wasm.Reader) (w wasm.Writer) {
	own := j.Tables[j.Imported[wasm.KindTable]:]
	var entries uint64
	for _, t := range own {
		entries += uint64(t.Min)
	}
	if j.TableEntries > 0 {
		r.AtMost(entries, uint64(j.TableEntries), "table entries")
	}
	w.Count(len(own))
	for _, t := range own {
		if most := t.Min + (j.TableEntries-uint32(entries))/uint32(len(own)); j.TableEntries > 0 && (!t.HasMax || t.Max > most) {
			t.Max, t.HasMax = most, true
		}
		w.Bytes(t.Element)
		w.Limits(t.Limits)
	}
	return w
}

func (j *injector) globals() (w wasm.Writer) {
	own := j.Globals[j.Imported[wasm.KindGlobal]:]
	w.Count(len(own) + 2)
	for _, g := range own {
		w.Bytes(g.Type, 0)
		if g.Mutable {
			w[len(w)-1] = 1
		}
		j.constant(&w, &g.Init)
	}
	for range 2 {
		w.Bytes(wasm.I32, 1)
		w.Const(0)
		w.Op(wasm.End)
	}
	return w
}

func (j *injector) exports(r *wasm.Reader) wasm.Writer {
	var entries, w wasm.Writer
	count := len(j.Exports) + 2
	for _, e := range j.Exports {
		refuseReserved(r, e.Name)
		if e.Kind == wasm.KindFunc {
			e.Index = j.declare(e.Index)
		}
		entries.Export(e)
	}
	entries.Export(wasm.Export{Name: Global, Kind: wasm.KindGlobal, Index: j.fuel()})
	entries.Export(wasm.Export{Name: Depth, Kind: wasm.KindGlobal, Index: j.depth()})
	if j.Start != nil {
		entries.Export(wasm.Export{Name: Start, Index: j.function(*j.Start)})
		count++
	}
	w.Count(count)
	return append(w, entries...)
}

// constant copies a constant expression.
func (j *injector) constant(w *wasm.Writer, r *wasm.Reader) {
	for in := (wasm.Instruction{}); in.Op != wasm.End && r.Err() == nil; {
		r.Instruction(&in)
		switch in.Op {
		case wasm.RefFunc:
			r.Within(in.Indices[0], len(j.Funcs), "function")
			in.Indices[0] = j.declare(in.Indices[0])
		case wasm.GlobalGet:
			if r.Within(in.Indices[0], j.Imported[wasm.KindGlobal], "imported global") && j.Globals[in.Indices[0]].Mutable {
				r.Fail("a mutable global is not constant")
			}
		case wasm.I32Const, wasm.I64Const, wasm.F32Const, wasm.F64Const, wasm.V128Const, wasm.RefNull, wasm.End:
		default:
			r.Fail("instruction %#x is not constant", in.Op)
		}
		w.Instruction(&in)
	}
}

func (j *injector) elements(r *wasm.Reader) (w wasm.Writer) {
	const inactive, explicit, expressions = 1, 2, 4
	segments := r.Count(wasm.MaxItems, "element segments")
	w.U32(segments)
	var entries uint64
	for range segments {
		flags := r.Index(8, "kind of element segment")
		w.U32(flags)
		if flags&(inactive|explicit) == explicit {
			w.U32(r.Index(len(j.Tables), "table"))
		}
		if flags&inactive == 0 {
			j.constant(&w, r)
		}
		if flags&(inactive|explicit) != 0 {
			if flags&expressions != 0 {
				w.Bytes(r.RefType())
			} else {
				w.U32(r.Index(1, "kind of element"))
			}
		}
		count := r.Count(wasm.MaxItems, "elements")
		entries += uint64(count)
		r.AtMost(entries, wasm.MaxItems, "elements")
		w.U32(count)
		for range count {
			if flags&expressions != 0 {
				j.constant(&w, r)
			} else {
				w.U32(j.declare(r.Index(len(j.Funcs), "function")))
			}
		}
	}
	r.Finish("the element section")
	return w
}

// data changes nothing. It is read since wazero would allocate whatever
// lengths it claims.
func (j *injector) data(r *wasm.Reader) (w wasm.Writer) {
	const passive, explicit = 1, 2
	segments := r.Count(wasm.MaxItems, "data segments")
	w.U32(segments)
	for range segments {
		kind := r.Index(3, "kind of data segment")
		w.U32(kind)
		if kind == explicit {
			w.U32(r.Index(len(j.Memories), "memory"))
		}
		if kind != passive {
			j.constant(&w, r)
		}
		w.Sized(r.Bytes(r.U32()))
	}
	r.Finish("the data section")
	return w
}

// names calls a function without a name by its export, or else by its index in
// the module as it came.
func (j *injector) names() (w wasm.Writer) {
	const functionNames, longest = 1, 256
	names := j.FuncNames()
	for _, e := range j.Exports {
		if e.Kind == wasm.KindFunc && names[e.Index] == "" {
			names[e.Index] = e.Name
		}
	}
	var entries wasm.Writer
	entries.Count(len(j.Bodies))
	for index := uint32(j.Imported[wasm.KindFunc]); int(index) < len(j.Funcs); index++ {
		name := names[index]
		if name == "" {
			name = fmt.Sprintf("func[%d]", index)
		}
		entries.U32(j.function(index))
		entries.Name(strings.Map(printable, name[:min(len(name), longest)]))
	}
	w.Name("name")
	w.Section(functionNames, entries)
	return w
}

func printable(r rune) rune {
	if unicode.IsPrint(r) {
		return r
	}
	return unicode.ReplacementChar
}
