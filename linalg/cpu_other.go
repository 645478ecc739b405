//go:build !amd64 || purego

package linalg

const useAVX2 = false

// With useAVX2 false the compiler drops every call of these. They let each
// kernel choose its path in place, which saves a call on short columns.
var (
	add32       func(dst, src *float32, n int)
	add64       func(dst, src *float64, n int)
	scale32     func(dst *float32, n int, scale float32)
	scale64     func(dst *float64, n int, scale float64)
	axpy32      func(dst, src *float32, n int, scale float32)
	axpy64      func(dst, src *float64, n int, scale float64)
	clamp32     func(dst *float32, n int, low, high float32)
	clamp64     func(dst *float64, n int, low, high float64)
	integrate32 func(position, velocity, acceleration *float32, n int, step float32)
	integrate64 func(position, velocity, acceleration *float64, n int, step float64)
	transform32 func(dst, src *float32, n int, matrix *float32) int
	transform64 func(dst, src *float64, n int, matrix *float64) int
	sum32       func(lanes, src *float32, n int) int
	sum64       func(lanes, src *float64, n int) int
)
