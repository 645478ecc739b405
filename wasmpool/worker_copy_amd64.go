//go:build !purego

package wasmpool

// Invariant: the assembly gets buffers of twice half bytes, a positive multiple
// of 64, and a log that is nil or aligned to 32.

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// copyCold copies the start of a column that is not in the cache, and returns how
// many bytes that was. It reads two halves side by side, which keeps more loads
// in flight, and writes the log, unless that is nil, past the cache.
func copyCold(to, log, column []byte) int {
	half, logStart := len(column)/2&^63, unsafe.SliceData(log)
	if !cpu.X86.HasAVX || half == 0 || uintptr(unsafe.Pointer(logStart))%32 != 0 {
		return 0
	}
	copyHalves(&to[:2*half][0], logStart, &column[0], half)
	return 2 * half
}

//go:noescape
func copyHalves(to, log, from *byte, half int)
