package memory

import "unsafe"

// Slice has the memory layout of every Go slice.
type Slice struct {
	Data     unsafe.Pointer
	Len, Cap int
}

// Vector is a growable list of values of one shape.
type Vector struct {
	Shape *Shape
	Slice
}

// At returns the address of value i.
func (v *Vector) At(i int) unsafe.Pointer { return v.Shape.At(v.Data, i) }

// Extend adds n values, which the caller must overwrite, and returns the
// address of the first. n is at least one.
func (v *Vector) Extend(n int) unsafe.Pointer {
	if v.Len+n > v.Cap {
		v.grow(n)
	}
	v.Len += n
	return v.At(v.Len - n)
}

func (v *Vector) grow(n int) {
	v.Cap = max(v.Len+n, 2*v.Cap)
	data := v.Shape.Make(v.Cap)
	v.Shape.CopyMany(data, v.Data, v.Shape.Size, v.Len)
	v.Data = data
}

// Append adds a copy of the value at src.
func (v *Vector) Append(src unsafe.Pointer) { v.Shape.Copy(v.Extend(1), src) }

// Pop removes the last value.
func (v *Vector) Pop() {
	v.Len--
	v.Shape.Release(v.Data, v.Len, v.Len+1)
}

// Reset empties the vector and keeps its memory.
func (v *Vector) Reset() {
	v.Shape.Release(v.Data, 0, v.Len)
	v.Len = 0
}

// Values returns the vector as a slice. T must be the type of its shape.
func Values[T any](v *Vector) []T { return unsafe.Slice((*T)(v.Data), v.Len) }
