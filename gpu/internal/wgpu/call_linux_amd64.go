//go:build !purego

package wgpu

// Invariant: this is purego.SyscallN without its sync.Pool, which allocates after
// each collection. It enters C by the same function of the runtime, which Go
// keeps for that purpose. The frame is never on a stack.

import "unsafe"

//go:linkname cgocall runtime.cgocall
func cgocall(function uintptr, argument unsafe.Pointer) int32

// callFrameAddress is that of a C function, which makes the call in a frame.
var callFrameAddress uintptr

func (f *frame) call(int) { cgocall(callFrameAddress, unsafe.Pointer(f)) }
