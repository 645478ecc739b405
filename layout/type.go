package layout

import (
	"go/token"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/atoll/atoll/internal/typemap"
)

// MaxSize is the size in bytes of the largest type that [Array] and [Struct]
// make, and of the largest component.
const MaxSize = 64 << 10

// Type describes the memory of a Go type. There is one Type per Go type, so
// they can be compared with ==.
type Type struct {
	goType reflect.Type
	size   int
	// float is Float32 or Float64 if values consist of that and nothing else.
	float   reflect.Kind
	plain   bool
	encoder func() *encoder
	decoder func() (*Converter, error)
	cloner  func() *cloner
}

// Field is a named part of a value.
type Field struct {
	Name   string
	Type   *Type
	Offset int // in bytes, from the start of the value
}

type cached struct {
	key typemap.Key
	typ *Type
}

var (
	types sync.Map // reflect.Type to *Type
	// recent spares Of the lookup in types: kernels ask once per span of rows.
	recent [512][2]atomic.Pointer[cached]
)

// Of returns the description of T.
func Of[T any]() *Type {
	key := typemap.KeyOf[T]()
	ways := &recent[key.Hash()%uint(len(recent))]
	for i := range ways {
		c := ways[i].Load()
		if c == nil {
			c = &cached{key, For(reflect.TypeFor[T]())}
			ways[i].Store(c)
		}
		if c.key == key {
			return c.typ
		}
	}
	return For(reflect.TypeFor[T]())
}

// For returns the description of a Go type.
func For(goType reflect.Type) *Type {
	known, ok := types.Load(goType)
	if !ok {
		t := &Type{goType: goType, size: int(goType.Size())}
		t.float, t.plain = survey(goType)
		t.encoder = sync.OnceValue(func() *encoder { return compile(goType) })
		t.decoder = sync.OnceValues(func() (*Converter, error) { return ownConverter(t) })
		t.cloner = sync.OnceValue(func() *cloner { return cloners{}.of(goType, true) })
		known, _ = types.LoadOrStore(goType, t)
	}
	t, _ := known.(*Type)
	return t
}

// survey returns the kind of float that fills t, if any, and whether t is free
// of pointers.
func survey(t reflect.Type) (float reflect.Kind, plain bool) {
	switch kind := t.Kind(); kind {
	case reflect.Float32, reflect.Float64:
		return kind, true
	case reflect.Array:
		return survey(t.Elem())
	case reflect.Struct:
		filled := map[reflect.Kind]uintptr{}
		plain = true
		for field := range t.Fields() {
			kind, ok := survey(field.Type)
			filled[kind] += field.Type.Size()
			plain = plain && ok
		}
		for kind, size := range filled {
			if size == t.Size() && size > 0 {
				float = kind
			}
		}
		return float, plain
	default:
		return reflect.Invalid, kind <= reflect.Complex128
	}
}

// Array returns the type of n consecutive values of elem.
func Array(elem *Type, n int) (*Type, error) {
	if n < 0 || n > MaxSize/max(1, elem.Size()) {
		return nil, refuse(CodeBadType, "an array of %d %s does not fit in 0 to %d bytes", n, elem, MaxSize)
	}
	return For(reflect.ArrayOf(n, elem.goType)), nil
}

// Struct returns the type with the given fields, laid out as Go would: their
// Offset is ignored. Names are distinct exported Go identifiers.
func Struct(fields ...Field) (*Type, error) {
	seen := map[string]bool{}
	goFields := make([]reflect.StructField, len(fields))
	for i, field := range fields {
		switch {
		case !token.IsIdentifier(field.Name) || !token.IsExported(field.Name):
			return nil, refuse(CodeBadType, "field %q: a name is a Go identifier that starts with a capital", field.Name)
		case seen[field.Name]:
			return nil, refuse(CodeBadType, "field %q is given twice", field.Name)
		case field.Type == nil:
			return nil, refuse(CodeBadType, "field %q has no type", field.Name)
		}
		seen[field.Name] = true
		goFields[i] = reflect.StructField{Name: field.Name, Type: field.Type.goType}
	}
	t := For(reflect.StructOf(goFields))
	if t.Size() > MaxSize {
		return nil, refuse(CodeBadType, "a struct of %d bytes is past the limit of %d", t.Size(), MaxSize)
	}
	return t, nil
}

// Go returns the Go type that t describes.
func (t *Type) Go() reflect.Type { return t.goType }

// String returns the type as Go spells it, such as "nbody.Velocity".
func (t *Type) String() string { return t.goType.String() }

// Size returns the bytes from one value of a column to the next.
func (t *Type) Size() int { return t.size }

// Plain reports whether values are numbers and booleans alone, so that their
// bytes mean the same outside the Go heap.
func (t *Type) Plain() bool { return t.plain }

// Fields returns the fields of a struct in order, and nil for any other type.
func (t *Type) Fields() []Field {
	if t.goType.Kind() != reflect.Struct {
		return nil
	}
	var fields []Field
	for field := range t.goType.Fields() {
		fields = append(fields, Field{field.Name, For(field.Type), int(field.Offset)})
	}
	return fields
}
