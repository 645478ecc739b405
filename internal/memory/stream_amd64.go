//go:build !purego

package memory

//go:noescape
func streamLines(dst, src []byte)
