//go:build amd64 && !purego

package memory

import "unsafe"

// Prefetch starts to load the 128 bytes at p into the cache, and does not wait.
// Any address will do.
//
//go:noescape
func Prefetch(p unsafe.Pointer)
