package gpu

// Invariant: the elements that Bytes views hold no pointers, so any bytes may
// be written over them.

import (
	"fmt"
	"reflect"
	"sync"
	"unsafe"
)

// Bytes views values as their bytes, without a copy, to write them to a buffer
// or read them from one. It panics if T holds anything but numbers.
func Bytes[T any](values []T) []byte {
	element := reflect.TypeFor[T]()
	if _, checked := numericTypes.Load(element); !checked {
		if !onlyNumbers(element) {
			panic(fmt.Sprintf("gpu.Bytes: %v holds more than numbers", element))
		}
		numericTypes.Store(element, nil)
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(element.Size()))
}

var numericTypes sync.Map

func onlyNumbers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return onlyNumbers(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if !onlyNumbers(field.Type) {
				return false
			}
		}
		return true
	default:
		return reflect.Int <= t.Kind() && t.Kind() <= reflect.Complex128
	}
}
