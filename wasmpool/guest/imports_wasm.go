package guest

import "unsafe"

//go:wasmimport atoll effect
//go:noescape
func effect(port uint32, target uint64, value unsafe.Pointer) uint64

//go:wasmimport atoll find
func find(port uint32, entity uint64) int32
