//go:build !amd64 || purego

package memory

func streamLines(dst, src []byte) { copy(dst, src) }
