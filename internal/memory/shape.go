// Package memory stores and moves values whose type is known only at run time.
//
// Invariant: memory for a type that holds pointers is allocated as that type,
// and each of its pointer words is first written by a pointer assignment. The
// garbage collector therefore sees every value as if typed code had moved it.
package memory

import (
	"reflect"
	"unsafe"
)

const wordSize = unsafe.Sizeof(uintptr(0))

// nothing is where values of size zero live, so that their address is not nil.
var nothing uint64

// Shape is what it takes to store values of one type.
type Shape struct {
	Size     uintptr
	pointers []uintptr // offsets of the words that may hold a pointer
	slice    reflect.Type
}

// ShapeOf returns the shape of t.
func ShapeOf(t reflect.Type) *Shape {
	return &Shape{Size: t.Size(), pointers: appendPointers(nil, t, 0), slice: reflect.SliceOf(t)}
}

func appendPointers(offsets []uintptr, t reflect.Type, at uintptr) []uintptr {
	switch t.Kind() {
	case reflect.Pointer, reflect.UnsafePointer, reflect.Map, reflect.Chan, reflect.Func, reflect.String, reflect.Slice:
		return append(offsets, at)
	case reflect.Interface:
		return append(offsets, at, at+wordSize)
	case reflect.Struct:
		for field := range t.Fields() {
			offsets = appendPointers(offsets, field.Type, at+field.Offset)
		}
	case reflect.Array:
		inner := appendPointers(nil, t.Elem(), 0)
		for i := 0; i < t.Len() && len(inner) > 0; i++ {
			for _, offset := range inner {
				offsets = append(offsets, at+uintptr(i)*t.Elem().Size()+offset)
			}
		}
	default:
	}
	return offsets
}

// Type returns the type whose shape it is.
func (s *Shape) Type() reflect.Type { return s.slice.Elem() }

// Plain reports whether values hold no pointers.
func (s *Shape) Plain() bool { return len(s.pointers) == 0 }

// Make allocates n zero values and returns the address of the first.
func (s *Shape) Make(n int) unsafe.Pointer {
	switch {
	case s.Size == 0 || n == 0:
		return unsafe.Pointer(&nothing)
	case s.Plain():
		return unsafe.Pointer(unsafe.SliceData(make([]uint64, (uintptr(n)*s.Size+7)/8)))
	}
	return reflect.MakeSlice(s.slice, n, n).UnsafePointer()
}

// At returns the address of value i of those that start at base.
func (s *Shape) At(base unsafe.Pointer, i int) unsafe.Pointer {
	return unsafe.Add(base, uintptr(i)*s.Size)
}

// Copy copies one value.
func (s *Shape) Copy(dst, src unsafe.Pointer) {
	for _, offset := range s.pointers {
		*(*unsafe.Pointer)(unsafe.Add(dst, offset)) = *(*unsafe.Pointer)(unsafe.Add(src, offset))
	}
	CopyPlain(dst, src, s.Size)
}

// CopyPlain copies a value that holds no pointers. It is small enough to be
// inlined, and needs no call for the commonest sizes.
func CopyPlain(dst, src unsafe.Pointer, size uintptr) {
	switch {
	case size-8 <= 8: // Two words, which may overlap.
		*(*[8]byte)(dst) = *(*[8]byte)(src)
		*(*[8]byte)(unsafe.Add(dst, size-8)) = *(*[8]byte)(unsafe.Add(src, size-8))
	case size == 4:
		*(*[4]byte)(dst) = *(*[4]byte)(src)
	default:
		copy((*[1 << 30]byte)(dst)[:size:size], (*[1 << 30]byte)(src)[:size:size])
	}
}

// CopyMany fills n consecutive values at dst from values that lie stride bytes
// apart at src. A stride of zero repeats one value.
func (s *Shape) CopyMany(dst, src unsafe.Pointer, stride uintptr, n int) {
	switch {
	case n == 0 || s.Size == 0:
	case s.Plain() && stride == s.Size:
		copy(bytes(dst, uintptr(n)*s.Size), bytes(src, uintptr(n)*s.Size))
	case s.Plain() && stride == 0:
		all := bytes(dst, uintptr(n)*s.Size)
		for done := copy(all, bytes(src, s.Size)); done < len(all); {
			done += copy(all[done:], all[:done])
		}
	default:
		for i := range n {
			s.Copy(s.At(dst, i), unsafe.Add(src, uintptr(i)*stride))
		}
	}
}

// Release lets go of what the values from index from up to to point to. They
// must not be read again before they are overwritten.
func (s *Shape) Release(base unsafe.Pointer, from, to int) {
	for _, offset := range s.pointers {
		for i := from; i < to; i++ {
			*(*unsafe.Pointer)(unsafe.Add(s.At(base, i), offset)) = nil
		}
	}
}

func bytes(p unsafe.Pointer, n uintptr) []byte { return unsafe.Slice((*byte)(p), n) }
