package wasmpool

// This file uses unsafe to see guest memory as Go values. Its invariant: a type
// is cast only if it holds no pointer, and only over bytes that were checked
// for length and alignment. Atoll's platforms are little-endian, as guests are.

import (
	"fmt"
	"reflect"
	"sync"
	"unsafe"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/layout"
)

// View is consecutive values in a guest's memory. It holds their address, so it
// stays valid when the memory grows. The zero View is empty.
type View[T any] struct {
	memory  *Memory
	address uint32
	length  int
}

// NewView returns the n values at an address, which must be aligned for T. T is
// made of numbers of a fixed size and booleans, in arrays and structs. Such a
// type lies in Go as it does in C and in Rust's repr(C), at the offsets that
// [layout.Type.C] gives.
func NewView[T any](m *Memory, address, n uint32) (View[T], error) {
	size, align, err := cLayout(layout.Of[T]())
	if err != nil {
		return View[T]{}, err
	}
	if _, err := m.aligned(address, uint64(n)*uint64(size), align); err != nil {
		return View[T]{}, err
	}
	return View[T]{m, address, int(n)}, nil
}

// Address returns where the first value is: the pointer to give to the guest.
func (v View[T]) Address() uint32 { return v.address }

// Len returns the number of values.
func (v View[T]) Len() int { return v.length }

// Values returns the values where they lie now. Ask again once the memory may
// have grown, as it may in any call.
func (v View[T]) Values() []T {
	if v.length == 0 {
		return nil
	}
	return castBytes[T](v.memory.bytes[v.address:], v.length)
}

// Slice returns the view of values from and up to an index. It panics out of range.
func (v View[T]) Slice(from, to int) View[T] {
	part := v.Values()[from:to]
	return View[T]{v.memory, v.address + uint32(from)*uint32(unsafe.Sizeof(part[0])), len(part)}
}

func castBytes[T any](bytes []byte, n int) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(bytes))), n)
}

func (m *Memory) aligned(address uint32, length uint64, align uint32) ([]byte, error) {
	if address%align != 0 {
		return nil, diagnostics.Error(CodeBadPointer, "address $address$ is not a multiple of $align$",
			diagnostics.With("address", address), diagnostics.With("align", align))
	}
	return m.span(address, length)
}

// cLayout returns the size and alignment of a type in a guest, having checked
// that C and Rust's repr(C) put each field at the offset that t gives. An error
// names the field for which that does not hold: a pointer, string, slice or map,
// an int, uint or uintptr, which are narrower in a guest, or one without bytes.
func cLayout(t *layout.Type) (size, align uint32, err error) {
	known, ok := cLayouts.Load(t)
	if !ok {
		known = checkCLayout(t.Go(), t.String())
		cLayouts.Store(t, known)
	}
	if err, failed := known.(error); failed {
		return 0, 0, err
	}
	return uint32(t.Size()), uint32(t.Go().Align()), nil
}

var cLayouts sync.Map // from *layout.Type to the result of checkCLayout

// checkCLayout needs no arithmetic: on 64-bit hosts Go aligns every number to
// its size and pads structs as C does, but for fields without bytes.
func checkCLayout(t reflect.Type, path string) error {
	var problem string
	switch kind := t.Kind(); {
	case t.Size() == 0 || t.Size() > maxMemoryBytes:
		problem = fmt.Sprintf("it takes %d bytes", t.Size())
	case kind == reflect.Array:
		return checkCLayout(t.Elem(), path+"[0]")
	case kind == reflect.Struct:
		for field := range t.Fields() {
			if err := checkCLayout(field.Type, path+"."+field.Name); err != nil {
				return err
			}
		}
		return nil
	case kind == reflect.Int, kind == reflect.Uint, kind == reflect.Uintptr:
		problem = "its size differs in a guest; use a number of 32 or 64 bits"
	case kind <= reflect.Complex128:
		return nil
	default:
		problem = "it points into the host's memory"
	}
	return diagnostics.Error(CodeBadType, "guest memory cannot hold $field$, of type $type$: $problem$",
		diagnostics.With("field", path), diagnostics.With("type", t.String()), diagnostics.With("problem", problem))
}
