//go:build !amd64 || purego

package wasmpool

func copyAndStream(_, _, _ []byte) int { return 0 }
