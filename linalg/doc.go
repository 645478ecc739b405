// Package linalg has vectors, rotations, matrices and shapes, elementary
// functions, and kernels that work on whole columns of floats at once. All of it
// gives the same bits on every CPU, and none of it allocates.
//
// # Vectors
//
// [Vec2], [Vec3] and [Vec4] hold float32; [DVec2], [DVec3] and [DVec4] hold
// float64. They are plain structs without padding, made to be embedded:
//
//	type Position struct{ linalg.Vec3 }
//
// A method named by a verb (Add, Scale, Normalize) changes its receiver. The
// others (Plus, Times, Normalized) return a new value.
//
// # Rotations, matrices and shapes
//
// [Quat], [Mat3], [Mat4], [Ray], [Plane], [Sphere], [AABB] and [Frustum] follow
// the same rules, and each has a float64 twin with a D in front. Space is
// right-handed, vectors are columns, and a.Times(b) applies b first. [Compose]
// places an object; [LookAt], [Perspective] and [Orthographic] make a camera for
// WebGPU. Singular matrices and zero vectors have defined results.
//
// # Elementary functions
//
// Package math rounds differently from one CPU to the next. [Sin], [Cos], [SinCos],
// [Tan], [Asin], [Acos], [Atan], [Atan2], [Exp], [Log] and [Pow] do not, and are
// within 1 ulp.
//
// # Column kernels
//
// [Add], [Scale], [Axpy], [Clamp], [Integrate], [Transform] and [Sum] take
// plain slices of floats. They run as AVX2 where the CPU has it, and as
// portable Go elsewhere or under the build tag purego. Slices given to one call
// have the same length, and are either the same slice or apart in memory; a
// kernel panics otherwise, before it writes.
//
// # The same bits everywhere
//
// On arm64 and with GOAMD64=v3, Go may compute a*b + c with one rounding
// instead of two. A conversion, as in float64(a*b) + c, forbids that. Every
// product in this package is written so; write your own the same way. Only the
// sign and payload of a NaN may differ between CPUs.
//
// The package has no state: any goroutine may call it, on data that no other
// goroutine is writing.
package linalg

// Float is the element type of vectors, matrices and columns.
type Float interface{ ~float32 | ~float64 }
