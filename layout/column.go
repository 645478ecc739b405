package layout

// Invariant: data points to len consecutive values of typ. A view as another
// type is made only after checking that both have the same memory.

import (
	"fmt"
	"reflect"
	"unsafe"
)

// Column is a view of consecutive values of one [Type]. Like a slice, it
// shares the memory it was made from.
type Column struct {
	typ  *Type
	data unsafe.Pointer
	len  int
}

// ColumnOf returns a view of values.
func ColumnOf[T any](values []T) Column {
	return Column{Of[T](), unsafe.Pointer(unsafe.SliceData(values)), len(values)}
}

// ColumnAt returns a view of the n values of t that start at data.
func ColumnAt(t *Type, data unsafe.Pointer, n int) Column { return Column{t, data, n} }

// Type returns the type of the values.
func (c Column) Type() *Type { return c.typ }

// Len returns the number of values.
func (c Column) Len() int { return c.len }

// Pointer returns the address of the first value.
func (c Column) Pointer() unsafe.Pointer { return c.data }

// Bytes returns the column's memory. It panics unless the type is plain.
func (c Column) Bytes() []byte {
	if !c.typ.plain {
		panic(fmt.Sprintf("layout: %s holds pointers, so it cannot be viewed as bytes", c.typ))
	}
	return unsafe.Slice((*byte)(c.data), c.len*c.typ.Size())
}

// Float32s returns the column as floats, as the function [Float32s] does.
func (c Column) Float32s() []float32 { return floats[float32](c, reflect.Float32) }

// Float64s returns the column as floats, as the function [Float64s] does.
func (c Column) Float64s() []float64 { return floats[float64](c, reflect.Float64) }

// Values returns the column as a slice. It panics unless T is its type.
func Values[T any](c Column) []T {
	if want := Of[T](); c.typ != want {
		panic(fmt.Sprintf("layout: a column of %s cannot be viewed as %s", c.typ, want))
	}
	return unsafe.Slice((*T)(c.data), c.len)
}

// Float32s views values as the floats they consist of, without copying. It
// panics if T holds anything but float32s, or padding.
func Float32s[T any](values []T) []float32 { return ColumnOf(values).Float32s() }

// Float64s views values as the floats they consist of, without copying. It
// panics if T holds anything but float64s, or padding.
func Float64s[T any](values []T) []float64 { return ColumnOf(values).Float64s() }

func floats[F float32 | float64](c Column, kind reflect.Kind) []F {
	if c.typ.float != kind {
		panic(notFloats{c.typ, kind})
	}
	return unsafe.Slice((*F)(c.data), uintptr(c.len*c.typ.size)/unsafe.Sizeof(F(0)))
}

// notFloats words its message late, so that a view is small enough to inline.
type notFloats struct {
	typ  *Type
	kind reflect.Kind
}

func (e notFloats) Error() string {
	return fmt.Sprintf("layout: %s does not consist of %s alone, so it cannot be viewed as such", e.typ, e.kind)
}
