// Package wgpu is a thin binding to wgpu-native 27, loaded at run time without
// cgo. It covers what package gpu uses, on 64-bit platforms.
//
// Names follow the C headers, and a test holds them to it: a struct whose first
// field is a structs.HostLayout is compared, field by field, with the C struct
// of its name, and so is each constant whose name the headers have. The field
// names of C begin in lower case, and its constants have an underscore.
//
// The library aborts the process on a null handle, an unknown enum value, a bad
// mapped range and the submission of an invalid command buffer. Callers check
// for these first.
//
// Any goroutine may call the package.
package wgpu
