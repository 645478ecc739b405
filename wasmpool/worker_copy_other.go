//go:build !amd64 || purego

package wasmpool

func copyCold(_, _, _ []byte) int { return 0 }
