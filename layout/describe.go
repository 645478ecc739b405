package layout

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
)

// Schema returns the schema of the type's encoding. An error names the field
// that cannot be both encoded and decoded.
func (t *Type) Schema() (*Schema, error) {
	own, err := t.decoder()
	if err != nil {
		return nil, err
	}
	return own.from, nil
}

// ownConverter returns the converter from t's schema to t.
func ownConverter(t *Type) (*Converter, error) {
	fail := func(err error) (*Converter, error) { return nil, refuse(CodeBadType, "%s%w", t, err) }
	if err := t.encoder().err; err != nil {
		return fail(err)
	}
	tree, err := new(describer).describe(t.goType)
	if err != nil {
		return fail(err)
	}
	schema, err := newSchema(tree)
	if err != nil {
		return fail(err)
	}
	return newConverter(schema, t, FieldChanges{})
}

// A describer turns a Go type into the JSON of its schema.
type describer struct {
	around []reflect.Type
	count  int
}

func (d *describer) describe(t reflect.Type) (any, error) {
	if d.count++; d.count > maxSchemaBytes {
		return nil, errSchemaLong
	}
	list := []any{t.Kind().String()}
	var parts []member
	switch kind := encodedKind(t); kind {
	case codecKind:
		if !hasDecoder(t) {
			return nil, fmt.Errorf(" holds a %s, which has a MarshalBinary method but no UnmarshalBinary to read it back", t)
		}
		return "codec", nil
	case reflect.Struct:
		parts = members(t)
	case reflect.Array:
		list, parts = append(list, float64(t.Len())), []member{{typ: t.Elem()}}
	case reflect.Slice:
		parts = []member{{typ: t.Elem()}}
	case reflect.Map:
		parts = []member{{typ: t.Key()}, {typ: t.Elem()}}
	default:
		return kind.String(), nil
	}
	around := d.around
	if i := slices.Index(around, t); i >= 0 {
		return []any{"ref", float64(len(around) - i)}, nil
	}
	d.around = append(d.around, t)
	for _, part := range parts {
		place := ""
		if part.name != "" {
			list, place = append(list, part.name), "."+part.name
		}
		tree, err := d.describe(part.typ)
		if err != nil {
			return nil, fmt.Errorf("%s%w", place, err)
		}
		list = append(list, tree)
	}
	d.around = around
	return list, nil
}

// encodedKind returns the kind of the node for t.
func encodedKind(t reflect.Type) reflect.Kind {
	switch {
	case usesCodec(t):
		return codecKind
	case t.Kind() == reflect.Int:
		return reflect.Int64
	case t.Kind() == reflect.Uint:
		return reflect.Uint64
	default:
		return t.Kind()
	}
}

func usesCodec(t reflect.Type) bool {
	if !hasCodec(t) {
		return false
	}
	steps := For(t).encoder().steps
	return len(steps) == 1 && steps[0].operation == codec && steps[0].typ == t
}

func hasDecoder(t reflect.Type) bool {
	if t.Kind() != reflect.Pointer {
		t = reflect.PointerTo(t)
	}
	return t.Implements(reflect.TypeFor[encoding.BinaryUnmarshaler]())
}

// A member is a field as a schema sees it.
type member struct {
	name   string
	typ    reflect.Type
	offset uintptr
}

// encodedFields returns the fields of a struct that are encoded, and for each
// the members that it has to promote.
func encodedFields(t reflect.Type) (fields []member, promoted [][]member) {
	for field := range t.Fields() {
		if field.Name == "_" || transient(field) {
			continue
		}
		var inner []member
		if field.Anonymous && encodedKind(field.Type) == reflect.Struct {
			inner = append([]member{}, members(field.Type)...)
			for i := range inner {
				inner[i].offset += field.Offset
			}
		}
		fields, promoted = append(fields, member{field.Name, field.Type, field.Offset}), append(promoted, inner)
	}
	return fields, promoted
}

// members returns the encoded fields of a struct in order. An embedded struct
// gives way to its own members, unless one of their names would be ambiguous.
func members(t reflect.Type) (all []member) {
	fields, promoted := encodedFields(t)
	uses := map[string]int{}
	for i, field := range fields {
		uses[field.name]++
		for _, m := range promoted[i] {
			uses[m.name]++
		}
	}
	for i, field := range fields {
		if promoted[i] != nil && !slices.ContainsFunc(promoted[i], func(m member) bool { return uses[m.name] > 1 }) {
			all = append(all, promoted[i]...)
		} else {
			all = append(all, field)
		}
	}
	return all
}
