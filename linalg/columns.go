package linalg

import "fmt"

//go:generate go run -C ../tools/asm ./columns -pkg linalg -out ../../linalg/columns_amd64.s -stubs ../../linalg/columns_amd64.go

// Add sets dst[i] += src[i].
func Add[F Float](dst, src []F) {
	if !paired(dst, src) {
		panic(unpaired("Add", len(dst), len(src)))
	}
	switch {
	case !useAVX2:
		addPortable(dst, src)
	case is32[F]():
		add32(first32(dst), first32(src), len(dst))
	default:
		add64(first64(dst), first64(src), len(dst))
	}
}

// Scale sets dst[i] *= scale.
func Scale[F Float](dst []F, scale F) {
	switch {
	case !useAVX2:
		scalePortable(dst, scale)
	case is32[F]():
		scale32(first32(dst), len(dst), float32(scale))
	default:
		scale64(first64(dst), len(dst), float64(scale))
	}
}

// Axpy sets dst[i] += src[i] * scale.
func Axpy[F Float](dst, src []F, scale F) {
	if !paired(dst, src) {
		panic(unpaired("Axpy", len(dst), len(src)))
	}
	switch {
	case !useAVX2:
		axpyPortable(dst, src, scale)
	case is32[F]():
		axpy32(first32(dst), first32(src), len(dst), float32(scale))
	default:
		axpy64(first64(dst), first64(src), len(dst), float64(scale))
	}
}

// Clamp raises each element below low to low, then lowers each above high to
// high. A NaN element stays NaN, and a NaN bound has no effect.
func Clamp[F Float](dst []F, low, high F) {
	switch {
	case !useAVX2:
		clampPortable(dst, low, high)
	case is32[F]():
		clamp32(first32(dst), len(dst), float32(low), float32(high))
	default:
		clamp64(first64(dst), len(dst), float64(low), float64(high))
	}
}

// Integrate takes one semi-implicit Euler step in a single pass:
// velocity[i] += acceleration[i]*step, then position[i] += velocity[i]*step.
func Integrate[F Float](position, velocity, acceleration []F, step F) {
	if !paired(position, velocity) {
		panic(unpaired("Integrate", len(position), len(velocity)))
	}
	if !paired(position, acceleration) || !paired(velocity, acceleration) {
		panic(unpaired("Integrate", len(position), len(acceleration)))
	}
	switch {
	case !useAVX2:
		integratePortable(position, velocity, acceleration, step)
	case is32[F]():
		integrate32(first32(position), first32(velocity), first32(acceleration), len(position), float32(step))
	default:
		integrate64(first64(position), first64(velocity), first64(acceleration), len(position), float64(step))
	}
}

// Transform reads src as points (x, y, z, x, y, z, ...) and stores
// m.TransformPoint of each in dst. It panics unless the length is a multiple
// of three.
func Transform[F Float](dst, src []F, m Matrix4[F]) {
	if !paired(dst, src) {
		panic(unpaired("Transform", len(dst), len(src)))
	}
	if len(dst)%3 != 0 {
		panic(fmt.Sprintf("linalg.Transform: %d floats are not whole points of three", len(dst)))
	}
	done := 0
	switch {
	case !useAVX2:
	case is32[F]():
		done = transform32(first32(dst), first32(src), len(dst), matrix32(&m))
	default:
		done = transform64(first64(dst), first64(src), len(dst), matrix64(&m))
	}
	transformPortable(dst[done:], src[done:], &m)
}

// sumLanes is part of every result of Sum: changing it changes checksums.
const sumLanes = 32

// Sum adds up src in an order that is the same on every CPU: element i goes to
// lane i mod 32, and then the upper half of the lanes is added to the lower
// half until one is left.
func Sum[F Float](src []F) F {
	var lanes [sumLanes]F
	done := 0
	switch {
	case !useAVX2:
	case is32[F]():
		done = sum32(first32(lanes[:]), first32(src), len(src))
	default:
		done = sum64(first64(lanes[:]), first64(src), len(src))
	}
	sumPortable(&lanes, src[done:])
	for half := sumLanes / 2; half > 0; half /= 2 {
		for i := range half {
			lanes[i] += lanes[half+i]
		}
	}
	return lanes[0]
}

// unpaired says why two slices of these lengths are not paired.
func unpaired(kernel string, a, b int) string {
	if a != b {
		return fmt.Sprintf("linalg.%s: slices of %d and %d floats; give slices of one length", kernel, a, b)
	}
	return fmt.Sprintf("linalg.%s: the slices overlap in part; give the same slice twice, or copy one", kernel)
}
