//go:build !amd64 || purego

package solver

const useAVX2 = false

// With useAVX2 false the compiler drops the calls.
var (
	prepareAVX2 func(batches *int32, n int, rows, velocities, frames *float32)
	solveAVX2   func(batches *int32, n int, rows, velocities, moves, pass *float32)
)
