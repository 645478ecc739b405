package cli

import (
	"encoding/csv"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/atoll/atoll/ecs"
)

// maxColumns is the width of the common spreadsheets.
const maxColumns = 1 << 14

// A table writes CSV in which a spreadsheet takes no text for a formula.
type table struct{ *csv.Writer }

var (
	formula = regexp.MustCompile(`^(\s*[-+=@]|[\t\r])`)
	// A spreadsheet that splits at semicolons or tabs starts a cell within ours,
	// and takes no notice of our quotes, which are then in the middle of one.
	innerFormula = regexp.MustCompile(`([;\t\r\n][\s"]*)([-+=@])`)
)

// row changes the cells. The table remembers its first error.
func (t table) row(cells []string) {
	for i, cell := range cells {
		if strings.ContainsAny(cell, ";\t\r\n") {
			cells[i] = innerFormula.ReplaceAllString(cell, "$1'$2")
		}
		if formula.MatchString(cell) && !decimal.MatchString(cell) {
			cells[i] = "'" + cells[i]
		}
	}
	_ = t.Write(cells)
}

func (t table) end() error {
	t.Flush()
	return t.Error()
}

// writeEntities is --out for a model with no Write: a column for each number,
// boolean, string and time of each component that the world knows.
func writeEntities(out io.Writer, w *ecs.World) error {
	type group struct {
		component ecs.Dynamic
		columns   []column
	}
	var groups []group
	cells := []string{"entity"}
	for component := range w.Components() {
		g := group{component, columnsOf(component.Name(), component.Type().Go())}
		if len(g.columns) == 0 { // A tag, or as good as one.
			g.columns = []column{{component.Name(), func(reflect.Value) string { return "true" }}}
		}
		for _, c := range g.columns {
			cells = append(cells, c.name)
		}
		groups = append(groups, g)
	}
	if len(cells) > maxColumns {
		return fmt.Errorf("the components have %d fields, past the limit of %d columns; give the model a Write", len(cells)-1, maxColumns)
	}
	t := table{csv.NewWriter(out)}
	t.row(cells)
	for e := range w.Entities() {
		cells = append(cells[:0], e.String())
		for _, g := range groups {
			held, ok := g.component.Get(e)
			if !ok {
				cells = append(cells, make([]string, len(g.columns))...)
				continue
			}
			value := reflect.NewAt(held.Type().Go(), held.Pointer()).Elem()
			for _, c := range g.columns {
				cells = append(cells, c.cell(value))
			}
		}
		t.row(cells)
	}
	return t.end()
}

// A column is one scalar within a value.
type column struct {
	name string
	cell func(reflect.Value) string
}

// columnsOf leaves out unexported fields, and what has no fixed width.
func columnsOf(name string, typ reflect.Type) (columns []column) {
	within := func(name string, part reflect.Type, of func(reflect.Value) reflect.Value) {
		for _, c := range columnsOf(name, part) {
			columns = append(columns, column{c.name, func(v reflect.Value) string { return c.cell(of(v)) }})
		}
	}
	switch cell := cellOf(typ); {
	case cell != nil:
		return []column{{name, cell}}
	case typ.Kind() == reflect.Struct:
		for field := range typ.Fields() {
			of := func(v reflect.Value) reflect.Value { return v.FieldByIndex(field.Index) }
			if field.Anonymous && field.Type.Kind() == reflect.Struct && cellOf(field.Type) == nil {
				within(name, field.Type, of)
			} else if field.IsExported() {
				within(name+"."+field.Name, field.Type, of)
			}
		}
	case typ.Kind() == reflect.Array:
		for i := range typ.Len() {
			within(fmt.Sprintf("%s[%d]", name, i), typ.Elem(), func(v reflect.Value) reflect.Value { return v.Index(i) })
		}
	}
	return columns
}

func cellOf(typ reflect.Type) func(reflect.Value) string {
	switch zero := reflect.Zero(typ); {
	case typ == reflect.TypeFor[ecs.Entity]():
		return func(v reflect.Value) string { return ecs.Entity(v.Uint()).String() }
	case typ == reflect.TypeFor[time.Time]():
		return timeCell
	case typ.Kind() == reflect.String:
		return reflect.Value.String
	case typ.Kind() == reflect.Bool:
		return func(v reflect.Value) string { return strconv.FormatBool(v.Bool()) }
	case zero.CanInt():
		return func(v reflect.Value) string { return strconv.FormatInt(v.Int(), 10) }
	case zero.CanUint():
		return func(v reflect.Value) string { return strconv.FormatUint(v.Uint(), 10) }
	case zero.CanFloat():
		return func(v reflect.Value) string { return strconv.FormatFloat(v.Float(), 'g', -1, typ.Bits()) }
	case zero.CanComplex():
		return func(v reflect.Value) string { return strconv.FormatComplex(v.Complex(), 'g', -1, typ.Bits()) }
	default:
		return nil
	}
}

func timeCell(v reflect.Value) string {
	t, _ := reflect.TypeAssert[time.Time](v)
	if _, offset := t.Zone(); offset%60 != 0 { // RFC 3339 has no place for its seconds.
		t = t.UTC()
	}
	return t.Format(time.RFC3339Nano)
}
