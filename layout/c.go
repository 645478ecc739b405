package layout

import (
	"fmt"
	"reflect"
	"strconv"
)

// CLayout is how C, and Rust with repr(C), lay out the twin of a Go type, on
// WebAssembly and on 64-bit machines: each number is aligned to its size.
type CLayout struct {
	Size, Align int
	// Scalars are the numbers and booleans of a value, in order.
	Scalars []Scalar
}

// Scalar is one number or boolean within a value.
type Scalar struct {
	// Path leads to it, as in "Corners[2].X". A struct that is only an embedded
	// one has the paths of that, and a value that is a scalar has the empty path.
	Path string
	// Kind is "bool", or i, u or f and the number of bits, as in "f32".
	Kind   string
	Offset int
}

// C returns the layout of t in C. An error names the field that C cannot hold,
// such as a string, or that Go puts elsewhere. So if there is none, a column of
// t is an array of the C type as it lies.
func (t *Type) C() (CLayout, error) {
	if t.Size() > MaxSize {
		return CLayout{}, refuse(CodeBadType, "%s takes %d bytes, past the limit of %d", t, t.Size(), MaxSize)
	}
	var c CLayout
	var err error
	if c.Size, c.Align, err = c.place(t.goType, "", 0); err != nil {
		return CLayout{}, refuse(CodeBadType, "%s%w", t, err)
	}
	return c, nil
}

// place adds the scalars of a value of type t that lies at offset.
func (c *CLayout) place(t reflect.Type, path string, offset int) (size, align int, err error) {
	kind, size := t.Kind(), int(t.Size())
	switch {
	case kind == reflect.Struct:
		return c.placeStruct(t, path, offset)
	case kind == reflect.Array && size == 0:
		return 0, 1, nil
	case kind == reflect.Array:
		for i := 0; i < t.Len() && err == nil; i++ {
			_, align, err = c.place(t.Elem(), path+"["+strconv.Itoa(i)+"]", offset+i*size/t.Len())
		}
		return size, align, err
	case kind > reflect.Float64:
		return 0, 0, fmt.Errorf("%s is a %s; outside Go a value holds only numbers and booleans, in arrays and structs", dotted(path), kind)
	}
	c.Scalars = append(c.Scalars, Scalar{path, scalarKind(t), offset})
	return size, size, nil
}

func (c *CLayout) placeStruct(t reflect.Type, path string, offset int) (size, align int, err error) {
	align, last := 1, path
	for field := range t.Fields() {
		last = join(path, field.Name)
		inner := last
		if field.Anonymous && field.Type.Kind() == reflect.Struct && t.NumField() == 1 {
			inner = path
		}
		fieldSize, fieldAlign, err := c.place(field.Type, inner, offset+int(field.Offset))
		if err != nil {
			return 0, 0, err
		}
		if size = roundUp(size, fieldAlign); fieldSize > 0 && size != int(field.Offset) {
			return 0, 0, fmt.Errorf("%s lies at byte %d in Go and at %d in C; add a field as padding", dotted(last), field.Offset, size)
		}
		size, align = size+fieldSize, max(align, fieldAlign)
	}
	if size = roundUp(size, align); size != int(t.Size()) {
		return 0, 0, fmt.Errorf("%s ends a struct that takes %d bytes in Go and %d in C; put empty fields first", dotted(last), t.Size(), size)
	}
	return size, align, nil
}

func scalarKind(t reflect.Type) string {
	switch kind := t.Kind(); {
	case kind == reflect.Bool:
		return "bool"
	case kind <= reflect.Int64:
		return "i" + strconv.Itoa(t.Bits())
	case kind <= reflect.Uintptr:
		return "u" + strconv.Itoa(t.Bits())
	default:
		return "f" + strconv.Itoa(t.Bits())
	}
}

func roundUp(n, align int) int { return (n + align - 1) / align * align }

func join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

// dotted returns a path as it follows the name of its type.
func dotted(path string) string {
	if path == "" || path[0] == '[' {
		return path
	}
	return "." + path
}
