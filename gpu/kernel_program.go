package gpu

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/layout"
)

// Program is a system written in WGSL. Its source defines
//
//	fn update(row: u32)
//
// which is called for each row, and may use these, where pos stands for the
// name of a port and Position for the twin of its Go type ([layout.WGSLLayout]):
//
//	tick.step, tick.number          f32 seconds, and the low 32 bits of the tick
//	pos(row) -> Position            a Read, Write or Lookup port
//	set_pos(row, value)             a Write port
//	pos_len() -> u32                the number of values of a Lookup port
//	pos_index(row) -> u32           a Read port: the row in a Lookup of the same type
//	pos() -> Position               a Resource port
//	row_count() -> u32              with Scratch: the number of the system's rows
//	row_number(row) -> u32          with Scratch: which of those a row is, in every pass
//
// A row of a Read or Write port means something only within one call.
type Program struct {
	// Name appears in errors and in the times of passes.
	Name   string
	Source string
	Ports  []Port

	// Lanes is the size of a workgroup. Default 256.
	Lanes int
	// Block, if set, makes each workgroup share that many rows, for a program
	// that uses workgroup memory or gives a lane several rows. Its source defines
	//
	//	fn update(first: u32, count: u32, lane: u32)
	//
	// which every lane calls, for the count rows from first on.
	Block int

	// Before lists passes that run in order before update, in the same
	// submission. They hand on what they find in Scratch.
	Before  []Prepass
	Scratch []Scratch
}

// Port is a component or resource that a [Program] uses, and its name there.
type Port struct {
	Name string
	layout.Port
}

// Read returns the port for a component of each row.
func Read[T any](name string) Port { return Port{name, layout.PortOf[T](layout.Read)} }

// Write returns the port for a component of each row, which may be changed.
func Write[T any](name string) Port { return Port{name, layout.PortOf[T](layout.Write)} }

// Lookup returns the port for a component of all entities that have it.
func Lookup[T any](name string) Port { return Port{name, layout.PortOf[T](layout.Lookup)} }

// Resource returns the port for a resource.
func Resource[T any](name string) Port { return Port{name, layout.PortOf[T](layout.Resource)} }

// tickHeader is the bytes of the tick's uniform before its resources.
const tickHeader = 16

// dispatchHeader is the bytes of a dispatch's uniform before its columns.
const dispatchHeader = 12

// boundPort is a port, and where a shader finds it.
type boundPort struct {
	Port
	twin *layout.WGSLLayout
	// place is the number of a column among the program's, or the offset of a
	// resource in the tick's uniform.
	place int
}

// boundProgram is a Program whose ports have been checked.
type boundProgram struct {
	Program
	ports     []boundPort
	columns   int
	tickBytes int
}

var identifier = regexp.MustCompile(`^[A-Za-z]\w*$`)

func (p Program) bind() (*boundProgram, error) {
	p.Lanes = cmp.Or(p.Lanes, 256)
	if p.Lanes < 1 || p.Block < 0 || p.Block > 1<<16 {
		return nil, fmt.Errorf("it has %d lanes and blocks of %d rows; give at least 1 lane, and at most 65,536 rows", p.Lanes, p.Block)
	}
	b := &boundProgram{Program: p, tickBytes: tickHeader}
	taken := map[string]bool{"tick": true, "update": true}
	for _, port := range p.Ports {
		switch {
		case !identifier.MatchString(port.Name) || taken[port.Name]:
			return nil, fmt.Errorf("port %q needs a name of its own that WGSL can spell", port.Name)
		case port.Type == nil || port.Access > layout.Resource:
			return nil, fmt.Errorf("port %q needs a type, and must be a Read, Write, Lookup or Resource", port.Name)
		}
		taken[port.Name] = true
		twin, err := port.Type.WGSL()
		if err != nil {
			return nil, fmt.Errorf("port %q: %w", port.Name, err)
		}
		if port.Access == layout.Resource {
			b.ports = append(b.ports, boundPort{port, twin, b.tickBytes})
			b.tickBytes += (twin.Stride() + 15) &^ 15
		} else {
			b.ports = append(b.ports, boundPort{port, twin, b.columns})
			b.columns++
		}
	}
	return b, b.bindPrepasses(taken)
}

// rowsPerGroup returns how many rows one workgroup handles.
func (b *boundProgram) rowsPerGroup() int { return cmp.Or(b.Block, b.Lanes) }

// WGSL returns the whole shader of a program: its source, so that the lines of
// errors are its own, and then what is generated for its ports.
func (p Program) WGSL() (string, error) {
	b, err := p.bind()
	if err != nil {
		return "", err
	}
	return b.shader(), nil
}

// shader has the tick's uniform at binding 0, the dispatch's at 1, and then the
// columns and the scratch. The dispatch's is its number of rows, of those before
// it and of all; and for each column, the place of the first row or the length
// of the lookup.
func (b *boundProgram) shader() string {
	var s strings.Builder
	line := func(format string, values ...any) { fmt.Fprintf(&s, format+"\n", values...) }
	line("%s\n\n// Generated from the ports.", b.Source)

	declared := map[string]bool{}
	dispatch, resources := "rows: u32, earlier: u32, total: u32", ""
	for _, p := range b.ports {
		for _, declaration := range p.twin.Declarations {
			if !declared[declaration] {
				declared[declaration] = true
				line("%s", declaration)
			}
		}
		if p.Access == layout.Resource {
			resources = fmt.Sprintf(", @align(16) resources: array<vec4<u32>, %d>", (b.tickBytes-tickHeader)/16)
			line("fn %s() -> %s { return %s; }", p.Name, p.twin.Name, p.twin.Decode(func(i int) string {
				return fmt.Sprintf("tick.resources[%d][%d]", (p.place-tickHeader)/16+i/4, i%4)
			}))
		} else {
			dispatch += fmt.Sprintf(", column%d: u32", p.place)
			p.writeAccessors(line)
		}
	}
	line("struct AtollTick { number: u32, step: f32%s }", resources)
	line("struct AtollDispatch { %s }", dispatch)
	line("@group(0) @binding(0) var<uniform> tick: AtollTick;")
	line("@group(0) @binding(1) var<uniform> atoll_dispatch: AtollDispatch;")
	b.writePrepasses(line)
	line("@compute @workgroup_size(%d)", b.Lanes)
	line("fn atoll_main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {")
	line("\tlet first = group.x * %du;", b.rowsPerGroup())
	if b.Block > 0 {
		line("\tupdate(first, min(%du, atoll_dispatch.rows - first), lane);", b.Block)
	} else {
		line("\tif first + lane < atoll_dispatch.rows { update(first + lane); }")
	}
	line("}")
	return s.String()
}

// explain quotes the line of an error that lies past the program's own source.
func (b *boundProgram) explain(err error) error {
	for _, record := range diagnostics.Trace(err) {
		line, _ := diagnostics.Value[int](record, "line")
		if lines := strings.Split(b.shader(), "\n"); line > strings.Count(b.Source, "\n")+1 && line <= len(lines) {
			return failure(CodeShader, "in `%s`, which is generated for program %q", strings.TrimSpace(lines[line-1]), b.Name).CausedBy(err)
		}
	}
	return err
}

// writeAccessors declares a column. It is loaded in units of as many words, up
// to four, as divide a value evenly.
func (p boundPort) writeAccessors(line func(string, ...any)) {
	words, width, unit := p.twin.Stride()/4, 1, "u32"
	for _, wider := range [...]int{2, 4} {
		if words%wider == 0 {
			width, unit = wider, fmt.Sprintf("vec%d<u32>", wider)
		}
	}
	column, mode := fmt.Sprintf("atoll_column%d", p.place), "read"
	start := fmt.Sprintf("\tlet at = (atoll_dispatch.column%d + row) * %du;", p.place, words/width)
	switch p.Access {
	case layout.Write:
		mode = "read_write"
		line("fn set_%s(row: u32, value: %s) {\n%s", p.Name, p.twin.Name, start)
		for i, encoded := 0, p.twin.Encode("value"); i < words; i += width {
			line("\t%s[at + %du] = %s(%s);", column, i/width, unit, strings.Join(encoded[i:i+width], ", "))
		}
		line("}")
	case layout.Lookup:
		start = fmt.Sprintf("\tlet at = row * %du;", words/width)
		line("fn %s_len() -> u32 { return atoll_dispatch.column%d; }", p.Name, p.place)
	default:
	}
	if p.Access == layout.Read {
		line("fn %s_index(row: u32) -> u32 { return atoll_dispatch.column%d + row; }", p.Name, p.place)
	}
	line("@group(0) @binding(%d) var<storage, %s> %s: array<%s>;", 2+p.place, mode, column, unit)
	line("fn %s(row: u32) -> %s {\n%s", p.Name, p.twin.Name, start)
	for i := range words / width {
		line("\tlet unit%d = %s[at + %[1]du];", i, column)
	}
	line("\treturn %s;\n}", p.twin.Decode(func(i int) string {
		if width == 1 {
			return fmt.Sprint("unit", i)
		}
		return fmt.Sprintf("unit%d[%d]", i/width, i%width)
	}))
}
