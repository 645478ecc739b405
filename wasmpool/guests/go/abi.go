//go:build wasip1

package main

// This file is the ABI, and the same for every guest in Go.
//
// Invariant: the host puts columns of the declared types, and nothing else,
// into the block that reserve has returned.

import "unsafe"

type entity = uint64

// frame is what a kernel is called with. A column for each port follows it.
type frame struct {
	tick    uint64
	step    float64
	rows, _ uint32
}

// block is global, so that the collector leaves it alone.
var block []byte

//go:wasmexport atoll_reserve
func reserve(size uint32) unsafe.Pointer {
	block = make([]byte, size)
	return unsafe.Pointer(&block[0])
}

// column returns the values of a port.
func column[T any](f *frame, port uintptr) []T {
	c := (*struct{ address, len uint32 })(unsafe.Add(unsafe.Pointer(f), unsafe.Sizeof(*f)+8*port))
	start := unsafe.Pointer(&block[0])
	return unsafe.Slice((*T)(unsafe.Add(start, uintptr(c.address)-uintptr(start))), c.len)
}

// text returns the address of a string that ends in a zero byte.
func text(s string) unsafe.Pointer { return unsafe.Pointer(unsafe.StringData(s)) }

// order orders an effect with a value. For a spawn it returns the new entity.
func order[T any](port uint32, target entity, value T) entity {
	return effect(port, target, unsafe.Pointer(&value))
}

//go:wasmimport atoll effect
//go:noescape
func effect(port uint32, target entity, value unsafe.Pointer) entity

//go:wasmimport atoll find
func find(port uint32, e entity) int32
