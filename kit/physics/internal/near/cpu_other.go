//go:build !amd64 || purego

package near

const useAVX2 = false

// With useAVX2 false the compiler drops the call.
var siftAVX2 func(found, runs *int32, n int, x, y, z, reach, own *float32, setBits *uint8) int
