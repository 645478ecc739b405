package wasm

import (
	"bytes"
	"math"
	"slices"
)

// The limits on a module's structure.
const (
	MaxItems   = 1_000_000 // functions, globals, exports, segments
	MaxTypes   = 10_000
	MaxImports = 10_000
	MaxValues  = 128 // parameters, or results, of one type
	MaxTables  = 32
	MaxCustoms = 1_000
	NoLimit    = math.MaxUint32
)

// PageBytes is the unit in which memory grows.
const PageBytes = 64 << 10

// The sections.
const (
	CustomSection byte = iota
	TypeSection
	ImportSection
	FunctionSection
	TableSection
	MemorySection
	GlobalSection
	ExportSection
	StartSection
	ElementSection
	CodeSection
	DataSection
	DataCountSection
)

// SectionOrder is the order in which sections must come.
var SectionOrder = []byte{
	TypeSection, ImportSection, FunctionSection, TableSection, MemorySection, GlobalSection,
	ExportSection, StartSection, ElementSection, DataCountSection, CodeSection, DataSection,
}

// The value types.
const (
	I32       byte = 0x7f
	I64       byte = 0x7e
	F32       byte = 0x7d
	F64       byte = 0x7c
	V128      byte = 0x7b
	FuncRef   byte = 0x70
	ExternRef byte = 0x6f
)

const (
	funcTypeTag = 0x60
	hasMaxFlag  = 1
	sharedFlag  = 2
)

// Kind is what an import or export is.
type Kind byte

// The kinds.
const (
	KindFunc Kind = iota
	KindTable
	KindMemory
	KindGlobal
)

func (k Kind) String() string { return [...]string{"function", "table", "memory", "global"}[k] }

// FuncType is the signature of a function.
type FuncType struct{ Params, Results []byte }

// Limits is the size of a memory in pages, or of a table in entries.
type Limits struct {
	Min, Max       uint32
	HasMax, Shared bool
}

// Table is the type of a table.
type Table struct {
	Element byte
	Limits
}

// Global is a global's type and, unless it is imported, its first value.
type Global struct {
	Type    byte
	Mutable bool
	Init    Reader
}

// Import is something that a module needs.
type Import struct {
	Module, Name string
	Kind         Kind
	Index        uint32 // among the things of its kind
	Description  []byte // its type, encoded
}

// Export is something that a module offers.
type Export struct {
	Name  string
	Kind  Kind
	Index uint32
}

// Custom is a section that has no effect on running.
type Custom struct {
	Name    string
	Content Reader
}

// Module is a parsed module, whose indices are all in range. It shares the
// bytes that it was parsed from. In each list, what is imported comes first.
type Module struct {
	Types    []FuncType
	Imports  []Import
	Imported [KindGlobal + 1]int // by kind
	Funcs    []uint32            // the type of each
	Tables   []Table
	Memories []Limits
	Globals  []Global
	Exports  []Export
	Start    *uint32
	Bodies   []Reader
	Customs  []Custom
	// Sections holds each section that is present, unread. The element and
	// data sections are not parsed further.
	Sections map[byte]Reader
}

// Parse reads a module's structure, without the instructions of its functions.
func Parse(data []byte) (*Module, error) {
	r := NewReader(data)
	if !bytes.HasPrefix(data, []byte(Header)) {
		r.Fail("%s", describeHeader(data))
	}
	r.Bytes(uint32(len(Header)))
	m := &Module{Sections: map[byte]Reader{}}
	for last := -1; r.More(); {
		id := r.Byte()
		if id != CustomSection {
			rank := slices.Index(SectionOrder, id)
			if rank < 0 {
				r.Fail("section %d is not part of WebAssembly 2", id)
			} else if rank <= last {
				r.Fail("section %d is repeated or out of order", id)
			}
			last = rank
		}
		if section := r.Sized(); r.Err() == nil {
			m.Sections[id] = section
			m.section(id, &section)
		}
	}
	if defined := len(m.Funcs) - m.Imported[KindFunc]; defined != len(m.Bodies) {
		r.Fail("%d functions have %d bodies", defined, len(m.Bodies))
	}
	if len(m.Memories) > 1 {
		r.Fail("a module may have one memory, not %d", len(m.Memories))
	}
	if err := r.Err(); err != nil {
		return nil, err
	}
	return m, nil
}

func describeHeader(data []byte) string {
	text := bytes.TrimLeft(data, "\ufeff \t\r\n")
	switch {
	case len(data) == 0:
		return "it is empty"
	case bytes.HasPrefix(text, []byte("(")), bytes.HasPrefix(text, []byte(";;")):
		return "this looks like the text format; assemble it first"
	case !bytes.HasPrefix(data, []byte(Header[:4])):
		return `it does not start with "\0asm"`
	case len(data) < len(Header):
		return "unexpected end"
	default:
		return "it is a component, or of an unknown version; only core modules run"
	}
}

func (m *Module) section(id byte, r *Reader) {
	switch id {
	case CustomSection:
		name := r.Name()
		m.Customs = append(m.Customs, Custom{name, *r})
		r.AtMost(uint64(len(m.Customs)), MaxCustoms, "custom sections")
		return
	case TypeSection:
		m.Types = list(r, MaxTypes, "types", readFuncType)
	case ImportSection:
		m.Imports = list(r, MaxImports, "imports", m.readImport)
	case FunctionSection:
		m.Funcs = append(m.Funcs, list(r, MaxItems, "functions", m.readTypeIndex)...)
	case TableSection:
		m.Tables = append(m.Tables, list(r, MaxTables, "tables", readTable)...)
	case MemorySection:
		m.Memories = append(m.Memories, list(r, MaxTables, "memories", readLimits)...)
	case GlobalSection:
		m.Globals = append(m.Globals, list(r, MaxItems, "globals", readGlobal)...)
	case ExportSection:
		m.Exports = list(r, MaxItems, "exports", m.readExport)
	case StartSection:
		m.Start = new(r.Index(len(m.Funcs), "function"))
	case CodeSection:
		m.Bodies = list(r, MaxItems, "functions", (*Reader).Sized)
	case DataCountSection:
		r.U32()
	default:
		return
	}
	r.Finish("a section")
}

// ValueType reads the type of a value.
func (r *Reader) ValueType() byte {
	t := r.Byte()
	if (t < V128 || t > I32) && t != FuncRef && t != ExternRef {
		r.Fail("value type %#x is not part of WebAssembly 2", t)
	}
	return t
}

// RefType reads the type of a reference.
func (r *Reader) RefType() byte {
	t := r.Byte()
	if t != FuncRef && t != ExternRef {
		r.Fail("reference type %#x is not part of WebAssembly 2", t)
	}
	return t
}

func (m *Module) readTypeIndex(r *Reader) uint32 { return r.Index(len(m.Types), "type") }

func readFuncType(r *Reader) FuncType {
	if tag := r.Byte(); tag != funcTypeTag {
		r.Fail("type form %#x is not part of WebAssembly 2", tag)
	}
	return FuncType{
		Params:  list(r, MaxValues, "parameters", (*Reader).ValueType),
		Results: list(r, MaxValues, "results", (*Reader).ValueType),
	}
}

func readLimits(r *Reader) Limits {
	flags := r.Byte()
	if flags > hasMaxFlag|sharedFlag {
		r.Fail("only 32-bit memories and tables are supported")
	}
	l := Limits{Min: r.U32(), HasMax: flags&hasMaxFlag != 0, Shared: flags&sharedFlag != 0}
	if l.HasMax {
		if l.Max = r.U32(); l.Max < l.Min {
			r.Fail("the maximum size %d is below the minimum %d", l.Max, l.Min)
		}
	}
	return l
}

func readTable(r *Reader) Table { return Table{r.RefType(), readLimits(r)} }

func readGlobalType(r *Reader) Global {
	return Global{Type: r.ValueType(), Mutable: r.Index(2, "mutability") == 1}
}

func readGlobal(r *Reader) Global {
	g := readGlobalType(r)
	g.Init = *r
	for in := (Instruction{}); in.Op != End && r.Err() == nil; {
		r.Instruction(&in)
	}
	return g
}

func readKind(r *Reader) Kind {
	kind := Kind(r.Byte())
	if kind > KindGlobal {
		r.Fail("import or export kind %d is not part of WebAssembly 2", kind)
		return KindFunc
	}
	return kind
}

func (m *Module) readImport(r *Reader) Import {
	i := Import{Module: r.Name(), Name: r.Name(), Kind: readKind(r)}
	i.Index = uint32(m.Imported[i.Kind])
	m.Imported[i.Kind]++
	start := r.pos
	switch i.Kind {
	case KindFunc:
		m.Funcs = append(m.Funcs, m.readTypeIndex(r))
	case KindTable:
		m.Tables = append(m.Tables, readTable(r))
	case KindMemory:
		m.Memories = append(m.Memories, readLimits(r))
	case KindGlobal:
		m.Globals = append(m.Globals, readGlobalType(r))
	}
	i.Description = r.data[start:r.pos]
	return i
}

func (m *Module) readExport(r *Reader) Export {
	e := Export{Name: r.Name(), Kind: readKind(r)}
	counts := [...]int{len(m.Funcs), len(m.Tables), len(m.Memories), len(m.Globals)}
	e.Index = r.Index(counts[e.Kind], e.Kind.String())
	return e
}

// FuncNames returns the names in the module's name section, by function index.
// As the specification asks, a fault there costs only names.
func (m *Module) FuncNames() map[uint32]string {
	const functionNames = 1
	names := map[uint32]string{}
	for _, custom := range m.Customs {
		for r := custom.Content.Apart(); custom.Name == "name" && r.More(); {
			id, part := r.Byte(), r.Sized()
			if id != functionNames {
				continue
			}
			for range part.Count(MaxItems, "names") {
				if index, name := part.U32(), part.Name(); part.Err() == nil {
					names[index] = name
				}
			}
		}
	}
	return names
}
