package wasmpool

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/atoll/atoll/layout"
)

// define writes the C twin of a type that has one, after those of its fields,
// and returns what C calls it. A type with no name in Go gets the label.
func (h *header) define(t *layout.Type, label string) string {
	if name, ok := h.types[t]; ok {
		return name
	}
	goType, fields := t.Go(), t.Fields()
	if goType.PkgPath() != "" {
		label = shortName(goType.Name())
	} else if kind := goType.Kind(); kind != reflect.Struct && kind != reflect.Array {
		return cScalar(goType)
	}
	name := h.names.claim(label)
	h.types[t] = name
	switch {
	case goType.Kind() == reflect.Array:
		h.printf("\ntypedef %s %s[%d];\n", h.define(layout.For(goType.Elem()), name+"_element"), name, goType.Len())
	case goType.Kind() != reflect.Struct:
		h.printf("\ntypedef %s %s;\n", cScalar(goType), name)
	case len(fields) == 1 && goType.Field(0).Anonymous && fields[0].Type.Go().Kind() == reflect.Struct:
		h.printf("\ntypedef %s %s;\n", h.define(fields[0].Type, name), name)
	default:
		h.defineStruct(t, name)
	}
	return name
}

func (h *header) defineStruct(t *layout.Type, name string) {
	var members, checks strings.Builder
	scope := cScope{}
	for _, field := range t.Fields() {
		if field.Type.Size() == 0 {
			continue
		}
		member, element, lengths := scope.claim(field.Name), field.Type.Go(), ""
		for ; element.Kind() == reflect.Array && element.PkgPath() == ""; element = element.Elem() {
			lengths += fmt.Sprintf("[%d]", element.Len())
		}
		fmt.Fprintf(&members, "\t%s %s%s;\n", h.define(layout.For(element), name+"_"+member), member, lengths)
		fmt.Fprintf(&checks, "ATOLL_AT(%s, %s, %d);\n", name, member, field.Offset)
	}
	h.printf("\ntypedef struct {\n%s} %s;\n%sATOLL_SIZE(%[2]s, %[4]d);\n", &members, name, &checks, t.Size())
}

func cScalar(t reflect.Type) string {
	switch kind := t.Kind(); {
	case kind == reflect.Bool:
		return "bool"
	case kind == reflect.Float32:
		return "float"
	case kind == reflect.Float64:
		return "double"
	case kind <= reflect.Int64:
		return fmt.Sprintf("int%d_t", t.Bits())
	default:
		return fmt.Sprintf("uint%d_t", t.Bits())
	}
}
