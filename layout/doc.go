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
//     [encoding.BinaryMarshaler], and [encoding.BinaryUnmarshaler] to be read
//     back.
//
// [Decode] reads such bytes, and trusts nothing in them. It checks each length
// against the data that is left before it allocates, so the slices and maps it
// makes are no larger than a valid encoding of that many bytes could need.
// [Clone] copies in memory all that Encode would write, and transient slices and maps.
//
// # Schemas
//
// A [Schema], from [Type.Schema], describes an encoding to a reader that lacks
// the Go type: to skip or print values, or to load them through a [Converter]
// into a type that has changed. It has field names, and no type names. Its JSON
// is one of these, where T, K and V are schemas and a length is a uvarint:
//
//	"bool"                     one byte, 0 or 1
//	"int8" … "int64"           int is "int64"
//	"uint8" … "uint64"         uint is "uint64"
//	"float32", "float64"
//	"complex64", "complex128"  the real part, then the imaginary
//	"string"                   a length and that many bytes
//	"codec"                    0 for nil, or one more than a length, then bytes
//	["struct", "X", T, …]      each field in turn
//	["array", n, T]            n values
//	["slice", T]               a length and that many values
//	["map", K, V]              a length and that many pairs of key and value
//	["ref", n]                 the same as the nth list around this one
//
// The fields of an embedded struct stand in its place, so a struct that embeds
// a vector has the fields X, Y and Z. If any of them shares its name with
// another field, the embedded struct is one field, under its Go name.
//
// A schema has at most 256 KiB of JSON, 64 levels, and
// 256 bytes in a name. Its smallest value is under 2 GiB. Within one value,
// slices and maps nest at most 1,000 deep.
//
// Everything here is safe for concurrent use, while nobody else changes the
// values that a call reads or touches those that it writes.
package layout
