package layout

// Invariant: callers have checked that every row lies within its memory, and
// that the bytes named hold no pointer. Every supported platform is
// little-endian and loads unaligned numbers.

import (
	"reflect"
	"unsafe"
)

// blockRows is how many values have one field moved before the next field is:
// enough to pay for choosing a loop, and few enough to stay in cache.
const blockRows = 128

// rows is one field of consecutive values.
type rows struct {
	first  unsafe.Pointer
	stride uintptr
}

func (r rows) at(i int) unsafe.Pointer { return unsafe.Add(r.first, uintptr(i)*r.stride) }

// copyRows copies size bytes of each row.
func copyRows(to, from rows, size, n int) {
	switch {
	case size == 1:
		copyEnds[uint8](to, from, size, n)
	case size < 4:
		copyEnds[uint16](to, from, size, n)
	case size < 8:
		copyEnds[uint32](to, from, size, n)
	case size <= 16:
		copyEnds[uint64](to, from, size, n)
	case size <= 32:
		copyEnds[[16]byte](to, from, size, n)
	default:
		for i := range n {
			copy(unsafe.Slice((*byte)(to.at(i)), size), unsafe.Slice((*byte)(from.at(i)), size))
		}
	}
}

// copyEnds copies rows of one to two Ts, as a T from each end.
func copyEnds[T any](to, from rows, size, n int) {
	last := uintptr(size) - unsafe.Sizeof(*new(T))
	for i := range uintptr(n) {
		dst, src := unsafe.Add(to.first, i*to.stride), unsafe.Add(from.first, i*from.stride)
		*(*T)(dst) = *(*T)(src)
		*(*T)(unsafe.Add(dst, last)) = *(*T)(unsafe.Add(src, last))
	}
}

// longways recasts a single row as one row for each of its parts, since the
// loop over rows is the inner one.
func (r rows) longways(part, size uintptr, n int) (rows, uintptr, int) {
	if n == 1 {
		return rows{r.first, part}, part, int(size / part)
	}
	return r, size, n
}

func validBools(r rows, size uintptr, n int) bool {
	var all byte
	r, size, n = r.longways(1, size, n)
	for at := range size {
		for i := range n {
			all |= *(*byte)(unsafe.Add(r.at(i), at))
		}
	}
	return all <= 1
}

// widen converts a number of at most 32 bits, which a float64 holds exactly.
func widen(to unsafe.Pointer, toKind reflect.Kind, from unsafe.Pointer, fromKind reflect.Kind) {
	var x float64
	switch fromKind {
	case reflect.Int8:
		x = float64(*(*int8)(from))
	case reflect.Int16:
		x = float64(*(*int16)(from))
	case reflect.Int32:
		x = float64(*(*int32)(from))
	case reflect.Uint8:
		x = float64(*(*uint8)(from))
	case reflect.Uint16:
		x = float64(*(*uint16)(from))
	case reflect.Uint32:
		x = float64(*(*uint32)(from))
	default:
		x = float64(*(*float32)(from))
	}
	switch toKind {
	case reflect.Int16, reflect.Uint16:
		*(*int16)(to) = int16(int64(x))
	case reflect.Int32, reflect.Uint32:
		*(*int32)(to) = int32(int64(x))
	case reflect.Int64, reflect.Uint64:
		*(*int64)(to) = int64(x)
	case reflect.Float32:
		*(*float32)(to) = float32(x)
	default:
		*(*float64)(to) = x
	}
}

// canonicalNaNs rewrites the NaNs in size bytes of each row, if they are floats.
func canonicalNaNs(run operation, r rows, size uintptr, n int) {
	switch run {
	case float32Run:
		replaceNaNs[uint32](r, size, n, 0x7f800000, 0x7fc00000)
	case float64Run:
		replaceNaNs[uint64](r, size, n, 0x7ff0000000000000, 0x7ff8000000000000)
	default:
	}
}

func replaceNaNs[Bits uint32 | uint64](r rows, size uintptr, n int, infinity, nan Bits) {
	r, size, n = r.longways(unsafe.Sizeof(nan), size, n)
	for at := uintptr(0); at < size; at += unsafe.Sizeof(nan) {
		column := rows{unsafe.Add(r.first, at), r.stride}
		for i := range n {
			// Shifting drops the sign.
			if p := (*Bits)(column.at(i)); *p<<1 > infinity<<1 {
				*p = nan
			}
		}
	}
}

// anyNaN looks at floats of either width a word at a time, with no branch: once
// the signs are cleared, adding a full mantissa carries into the sign of a NaN
// alone.
func anyNaN(run operation, blocks [][8]uint64) bool {
	var signs, mantissas uint64 = 1 << 63, 1<<52 - 1
	if run == float32Run {
		signs, mantissas = 1<<63|1<<31, (1<<23-1)<<32|(1<<23-1)
	}
	keep := ^signs
	var found uint64
	for i := range blocks {
		w := &blocks[i]
		found |= (w[0]&keep + mantissas) | (w[1]&keep + mantissas) | (w[2]&keep + mantissas) | (w[3]&keep + mantissas) |
			(w[4]&keep + mantissas) | (w[5]&keep + mantissas) | (w[6]&keep + mantissas) | (w[7]&keep + mantissas)
	}
	return found&signs != 0
}
