// Package layout is the one description of a value's memory.
//
// A component is declared once, as a Go type. [Of] turns it into a [Type],
// from which checksums, kernels and anything else that handles values without
// knowing their Go type learn its fields and offsets. [Array] and [Struct]
// make types at run time.
//
// A [Column] is a view of consecutive values. [Float32s] and [Float64s] view a
// slice of float-only values as plain floats, for the SIMD kernels of package
// linalg. A [Kernel] is code that works on columns and is not an ordinary Go
// function over a known type.
//
// # Encoding
//
// [Encode] gives equal values equal bytes on every machine. It walks fields in
// order and leaves out padding and addresses:
//
//   - numbers are little-endian, and every NaN of one width is the same NaN;
//   - strings and slices are a length and their content, so nil equals empty;
//   - maps are a length and their entries, sorted by the bytes of each;
//   - a field tagged `atoll:"transient"` is left out;
//   - any other pointer needs a codec: it, or a type around it, implements
//     [encoding.BinaryMarshaler].
//
// Everything here is safe for concurrent use.
package layout
