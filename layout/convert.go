package layout

import (
	"reflect"
	"slices"
	"strings"
)

// FieldChanges declares how a type has changed, where matching fields by name
// is not enough. A path is field names of the old type joined by dots, such as
// "Pos.X". It passes through arrays, slices and maps without an index, and in a
// type that contains itself it holds at every level.
//
// Rules may be kept for good: those that an encoding has no need of do nothing.
type FieldChanges struct {
	// Renamed maps an old path to the field's new name in the same struct. With
	// dots in that name, the field moves into a struct within.
	Renamed map[string]string
	// Dropped lists old paths whose data may go, if the new type has no field
	// that can hold it.
	Dropped []string
}

// Converter decodes values that were encoded from another version of a type.
// It is safe for concurrent use.
type Converter struct {
	from *Schema
	to   *Type
	plan *plan
}

// NewConverter matches the fields of a schema with those of a type, by name and
// at any depth. Fields may have been added, reordered, or moved into or out of
// an embedded struct. A number may have become one that holds all its values
// exactly, and an array a longer one or a slice. Whatever would lose data is an
// error that names the field, unless changes allows it.
func NewConverter(from *Schema, to *Type, changes FieldChanges) (*Converter, error) {
	own, err := to.decoder()
	switch {
	case err != nil:
		return nil, err
	case from.missing():
		return nil, errNoSchema()
	case from.Equal(own.from):
		return own, nil
	}
	return newConverter(from, to, changes)
}

func newConverter(from *Schema, to *Type, changes FieldChanges) (*Converter, error) {
	plan, err := newPlanner(changes).plan(from.root, to.goType, "")
	if err != nil {
		return nil, refuse(CodeMismatch, "%s%w", to, err)
	}
	return &Converter{from, to, plan}, nil
}

// Decode is like [Column.Decode]. Fields that the schema lacks keep what into
// holds; within slices and maps they are zero.
func (c *Converter) Decode(into Column, data []byte) (rest []byte, err error) {
	if into.typ != c.to {
		return data, refuse(CodeMismatch, "a converter to %s cannot fill a column of %v", c.to, into.typ)
	}
	if rest, err = c.plan.decode(data, into.data, into.len); err != nil {
		return data, refuse(CodeBadData, "%s%w", c.to, err)
	}
	return rest, nil
}

// rules is FieldChanges, with a dot before each path.
type rules struct {
	renamed map[string]string
	dropped []string
}

func newRules(changes FieldChanges) rules {
	r := rules{renamed: map[string]string{}}
	for path, name := range changes.Renamed {
		r.renamed["."+strings.TrimPrefix(path, ".")] = name
	}
	for _, path := range changes.Dropped {
		r.dropped = append(r.dropped, "."+strings.TrimPrefix(path, "."))
	}
	return r
}

func (r rules) mayDrop(path string) bool {
	return slices.ContainsFunc(r.dropped, func(dropped string) bool {
		rest, ok := strings.CutPrefix(path, dropped)
		return ok && (rest == "" || rest[0] == '.')
	})
}

// match returns where in the struct t each field of from goes. The type of a
// field without a place is nil. Renamed fields choose first.
func (r rules) match(from *node, t reflect.Type, path string) []member {
	places, known := make([]member, len(from.fields)), byName(t)
	var taken []member
	take := func(i int, m member) {
		overlaps := func(o member) bool { return o.offset < m.offset+m.typ.Size() && m.offset < o.offset+o.typ.Size() }
		if m.typ != nil && !slices.ContainsFunc(taken, overlaps) {
			places[i], taken = m, append(taken, m)
		}
	}
	renamed := make([]bool, len(from.fields))
	for i, field := range from.fields {
		if m := r.newPlace(from, known, path, field.name); m.typ != nil {
			renamed[i] = true
			take(i, m)
		}
	}
	for i, field := range from.fields {
		if !renamed[i] {
			take(i, known[field.name])
		}
	}
	return places
}

// newPlace follows the renames of a field until one names a member.
func (r rules) newPlace(from *node, known map[string]member, path, name string) (m member) {
	for range len(r.renamed) {
		if name = r.renamed[path+"."+name]; name == "" {
			break
		}
		if m = lookUp(known, name); m.typ == nil {
			continue
		}
		// A schema that has the new name too, and means to keep it, is from after
		// the rename.
		next := path + "." + name
		if r.renamed[next] == "" && !r.mayDrop(next) &&
			slices.ContainsFunc(from.fields, func(f nodeField) bool { return f.name == name }) {
			break
		}
		return m
	}
	return member{}
}

// byName returns the members of a struct, and its embedded structs as well.
func byName(t reflect.Type) map[string]member {
	known := map[string]member{}
	fields, _ := encodedFields(t)
	for _, m := range append(fields, members(t)...) {
		known[m.name] = m
	}
	return known
}

func lookUp(known map[string]member, path string) member {
	name, rest, nested := strings.Cut(path, ".")
	outer := known[name]
	if !nested {
		return outer
	}
	if outer.typ == nil || encodedKind(outer.typ) != reflect.Struct {
		return member{}
	}
	m := lookUp(byName(outer.typ), rest)
	m.offset += outer.offset
	return m
}

// widens reports whether every number of one kind is exactly one of another.
func widens(from, to reflect.Kind) bool {
	if from == reflect.Float32 || from == reflect.Complex64 {
		return to == from+1
	}
	have, room := valueBits[from], valueBits[to]
	signed := func(k reflect.Kind) bool { return k < reflect.Uint || k > reflect.Uint64 }
	return from <= reflect.Uint64 && 0 < have && have < room && (signed(to) || !signed(from))
}

// valueBits is how many bits of an integer's magnitude each kind holds.
var valueBits = map[reflect.Kind]int{
	reflect.Int8: 7, reflect.Int16: 15, reflect.Int32: 31, reflect.Int64: 63,
	reflect.Uint8: 8, reflect.Uint16: 16, reflect.Uint32: 32, reflect.Uint64: 64,
	reflect.Float32: 24, reflect.Float64: 53,
}
