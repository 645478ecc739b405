//go:build !wasm

package guest

import "unsafe"

const noHost = "package guest works only in a module built for GOOS=wasip1"

func effect(uint32, uint64, unsafe.Pointer) uint64 { panic(noHost) }

func find(uint32, uint64) int32 { panic(noHost) }
