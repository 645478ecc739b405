package guest

// This file uses unsafe to see the host's columns as slices. Its invariant: the
// host puts a frame and columns of the declared layout, and nothing else, into
// the block that reserve has returned.

import (
	"structs"
	"unsafe"
)

// Frame is what a kernel is called with. It is valid until the kernel returns.
type Frame struct {
	_ structs.HostLayout
	// Tick counts from 1, and is 0 in a pipeline.
	Tick uint64
	// Step is the length of the tick, in seconds.
	Step float64
	// Rows is the number of entities or messages in this call.
	Rows uint32
	_    uint32
}

// A column for each port follows the frame.
type column struct{ address, length uint32 }

// Column returns the values of a port, by its number in the contract. T must lie
// in memory as the layout text says. An entity is a uint64. If T has another size,
// Column panics, which is a fault of the kernel.
func Column[T any](frame *Frame, layout *Layout, port int) []T {
	layout.check(port, unsafe.Sizeof(*new(T)))
	start := unsafe.Pointer(frame)
	c := (*column)(unsafe.Add(start, int(unsafe.Sizeof(*frame))+port*int(unsafe.Sizeof(column{}))))
	if c.length == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Add(start, c.address-uint32(uintptr(start)))), c.length)
}

// Effect orders the effect of a port on a target, with a copy of the value. For a
// port without one, pass struct{}{}. A spawn ignores its target, and returns a
// stand-in that is good as the target of effects in the same call. It panics as
// [Column] does.
func Effect[T any](layout *Layout, port int, target uint64, value T) (spawned uint64) {
	layout.check(port, unsafe.Sizeof(value))
	return effect(uint32(port), target, unsafe.Pointer(&value))
}

// Find returns an entity's row in a Holders port and in the Lookup before it.
func Find(port int, entity uint64) (row int, ok bool) {
	row = int(find(uint32(port), entity))
	return row, row >= 0
}

// The host holds the address of this, which the collector does not know.
var block []byte //nolint:unused // The host calls reserve.

//go:wasmexport atoll_reserve
func reserve(size uint32) *byte { //nolint:unused // The host calls it.
	block = make([]byte, size)
	return &block[0]
}

//go:wasmexport atoll_abi_1
func version() {} //nolint:unused // The host reads its name.
