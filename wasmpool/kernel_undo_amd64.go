//go:build !purego

package wasmpool

// Invariant: the assembly gets three buffers of at least size bytes, a positive
// multiple of 64, and a log that is aligned to 16.

import "unsafe"

// copyAndStream copies the start of from to two places, to the log without
// loading it into the cache. It returns how many bytes that was.
func copyAndStream(to, log, from []byte) int {
	size := len(from) &^ 63
	if size == 0 || uintptr(unsafe.Pointer(&log[0]))%16 != 0 {
		return 0
	}
	streamLines(&to[:size][0], &log[:size][0], &from[0], size)
	return size
}

//go:noescape
func streamLines(to, log, from *byte, size int)
