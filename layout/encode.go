package layout

// Invariant: a step is applied only to an address that holds the type it was
// compiled for. Every supported platform is 64-bit and little-endian, so
// integers are copied as they lie.

import (
	"bytes"
	"encoding"
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/atoll/atoll/internal/memory"
)

// maxDepth is how deeply slices and maps may nest within one value.
const maxDepth = 1000

var errTooDeep = fmt.Errorf(" nests deeper than %d levels, or contains itself", maxDepth)

// Encode appends the canonical bytes of a value to buffer. The package
// documentation gives the rules. An error names the field that has no encoding.
func Encode[T any](buffer []byte, value *T) ([]byte, error) {
	return Column{Of[T](), unsafe.Pointer(value), 1}.Encode(buffer)
}

// Encode appends the canonical bytes of each value to buffer.
func (c Column) Encode(buffer []byte) ([]byte, error) {
	e := c.typ.encoder()
	if e.err != nil {
		return buffer, refuse(CodeBadType, "%s%w", c.typ, e.err)
	}
	out, err := e.appendMany(buffer, c.typ.goType, c.data, c.len, 0)
	if err != nil {
		return buffer, refuse(CodeBadValue, "%s%w", c.typ, err)
	}
	return out, nil
}

func (e *encoder) appendMany(b []byte, t reflect.Type, base unsafe.Pointer, n, depth int) (_ []byte, err error) {
	if depth > maxDepth {
		return nil, errTooDeep
	}
	if e.err != nil {
		return nil, e.err
	}
	if run, ok := e.oneRun(t); ok {
		return appendRun(b, run, base, uintptr(n)*t.Size()), nil
	}
	values := rows{base, t.Size()}
	if e.fixed > 0 {
		return e.appendFixed(b, values, n), nil
	}
	for i := 0; i < n && len(e.steps) > 0; i++ {
		for s := range e.steps {
			if b, err = e.steps[s].apply(b, values.at(i), depth); err != nil {
				return nil, err
			}
		}
	}
	return b, nil
}

func (s *step) apply(b []byte, value unsafe.Pointer, depth int) ([]byte, error) {
	p := unsafe.Add(value, s.offset)
	switch s.operation {
	case stringContent:
		text := *(*string)(p)
		return append(appendLength(b, len(text)), text...), nil
	case sliceContent:
		slice := (*memory.Slice)(p)
		return s.elem.appendMany(appendLength(b, slice.Len), s.typ.Elem(), slice.Data, slice.Len, depth+1)
	case arrayContent:
		return s.elem.appendMany(b, s.typ.Elem(), p, s.typ.Len(), depth)
	case mapEntries:
		return s.appendMap(b, reflect.NewAt(s.typ, p).Elem(), depth+1)
	case codec:
		return appendMarshaled(b, reflect.NewAt(s.typ, p))
	default:
		return appendRun(b, s.operation, p, s.size), nil
	}
}

func appendLength(b []byte, n int) []byte { return binary.AppendUvarint(b, uint64(n)) }

func appendRun(b []byte, run operation, p unsafe.Pointer, size uintptr) []byte {
	const block, piece = 64, 8 << 10
	data := unsafe.Slice((*byte)(p), size)
	if run == rawBytes {
		return append(b, data...)
	}
	// Floats go in pieces, each checked while it is in cache.
	for b = slices.Grow(b, len(data)); len(data) > 0; {
		n := min(len(data), piece)
		b, data = append(b, data[:n]...), data[n:]
		if n >= block && !anyNaN(run, unsafe.Slice((*[8]uint64)(unsafe.Pointer(&b[len(b)-n])), n/block)) {
			n %= block
		}
		if n > 0 {
			canonicalNaNs(run, rows{unsafe.Pointer(&b[len(b)-n]), 0}, uintptr(n), 1)
		}
	}
	return b
}

// appendFixed encodes values that consist of several runs, or have gaps.
func (e *encoder) appendFixed(b []byte, values rows, n int) []byte {
	start, size := len(b), n*int(e.fixed)
	b = slices.Grow(b, size)[:start+size]
	for first := 0; first < n; first += blockRows {
		at, count := start+first*int(e.fixed), min(blockRows, n-first)
		for i := range e.steps {
			if s := &e.steps[i]; s.size > 0 {
				to := rows{unsafe.Pointer(&b[at]), e.fixed}
				copyRows(to, rows{unsafe.Add(values.at(first), s.offset), values.stride}, int(s.size), count)
				canonicalNaNs(s.operation, to, s.size, count)
				at += int(s.size)
			}
		}
	}
	return b
}

func (s *step) appendMap(b []byte, m reflect.Value, depth int) ([]byte, error) {
	key, elem := reflect.New(s.typ.Key()), reflect.New(s.typ.Elem())
	entries := make([][]byte, 0, m.Len())
	for it := m.MapRange(); it.Next(); {
		key.Elem().SetIterKey(it)
		elem.Elem().SetIterValue(it)
		entry, err := s.key.appendMany(nil, s.typ.Key(), key.UnsafePointer(), 1, depth)
		if err == nil {
			entry, err = s.elem.appendMany(entry, s.typ.Elem(), elem.UnsafePointer(), 1, depth)
		}
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	slices.SortFunc(entries, bytes.Compare)
	return append(appendLength(b, len(entries)), bytes.Join(entries, nil)...), nil
}

// appendMarshaled appends zero for a nil pointer, and otherwise one more than
// the length of the codec's bytes, then those bytes.
func appendMarshaled(b []byte, address reflect.Value) (_ []byte, err error) {
	if address.Elem().Kind() == reflect.Pointer {
		if address = address.Elem(); address.IsNil() {
			return appendLength(b, 0), nil
		}
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf(": encoding a %s: panic: %v", address.Type().Elem(), cause)
		}
	}()
	marshaler, _ := reflect.TypeAssert[encoding.BinaryMarshaler](address)
	data, err := marshaler.MarshalBinary()
	if err != nil {
		return nil, fmt.Errorf(": encoding a %s: %w", address.Type().Elem(), err)
	}
	return append(appendLength(b, len(data)+1), data...), nil
}
