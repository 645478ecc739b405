package linalg

// Invariant: a Float is laid out as a float32 if is32 says so, and otherwise as
// a float64. The pointers made here go only to the assembly of that precision,
// which stays within the length it is given and keeps no pointer.

import "unsafe"

func is32[F Float]() bool { return unsafe.Sizeof(F(0)) == 4 }

func first32[F Float](s []F) *float32 { return (*float32)(unsafe.Pointer(unsafe.SliceData(s))) }
func first64[F Float](s []F) *float64 { return (*float64)(unsafe.Pointer(unsafe.SliceData(s))) }

func matrix32[F Float](m *Matrix4[F]) *float32 { return (*float32)(unsafe.Pointer(m)) }
func matrix64[F Float](m *Matrix4[F]) *float64 { return (*float64)(unsafe.Pointer(m)) }

// paired reports whether a and b have one length, and are the same slice or
// apart. With a partial overlap, a result would depend on the width of the path.
func paired[F Float](a, b []F) bool {
	gap := uintptr(unsafe.Pointer(unsafe.SliceData(a))) - uintptr(unsafe.Pointer(unsafe.SliceData(b)))
	size := uintptr(len(a)) * unsafe.Sizeof(F(0))
	return len(a) == len(b) && (gap >= size && -gap >= size || gap == 0)
}
