package layout

// Invariant: a step is applied only to an address that holds the type it was
// compiled for. Every supported platform is 64-bit and little-endian, so
// integers are copied as they lie.

import (
	"bytes"
	"encoding"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"
	"unsafe"

	"github.com/atoll/atoll/internal/memory"
)

// MaxDepth is how deeply slices and maps may nest within one value.
const MaxDepth = 1000

var errTooDeep = fmt.Errorf(" nests deeper than %d levels, or contains itself", MaxDepth)

// Encode appends the canonical bytes of a value to buffer. The package
// documentation gives the rules. An error names the field that has no encoding.
func Encode[T any](buffer []byte, value *T) ([]byte, error) {
	return Column{Of[T](), unsafe.Pointer(value), 1}.Encode(buffer)
}

// Encode appends the canonical bytes of each value to buffer.
func (c Column) Encode(buffer []byte) ([]byte, error) {
	e := c.typ.encoder()
	out, err := buffer, e.err
	if err == nil {
		out, err = e.appendMany(buffer, c.typ.goType, c.data, c.len, 0)
	}
	if err != nil {
		return buffer, fmt.Errorf("layout: %s%w", c.typ, err)
	}
	return out, nil
}

func (e *encoder) appendMany(b []byte, t reflect.Type, base unsafe.Pointer, n, depth int) (_ []byte, err error) {
	if depth > MaxDepth {
		return nil, errTooDeep
	}
	if run, ok := e.oneRun(t); ok {
		return appendRun(b, run, base, uintptr(n)*t.Size()), nil
	}
	for i := range uintptr(n) {
		for s := range e.steps {
			if b, err = e.steps[s].apply(b, unsafe.Add(base, i*t.Size()), depth); err != nil {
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
	start := len(b)
	b = append(b, unsafe.Slice((*byte)(p), size)...)
	switch run {
	case float32Run:
		for i, f := range unsafe.Slice((*float32)(p), size/4) {
			if isNaN(f) {
				binary.LittleEndian.PutUint32(b[start+4*i:], 0x7fc00000)
			}
		}
	case float64Run:
		for i, f := range unsafe.Slice((*float64)(p), size/8) {
			if isNaN(f) {
				binary.LittleEndian.PutUint64(b[start+8*i:], 0x7ff8000000000000)
			}
		}
	default:
	}
	return b
}

func isNaN[F float32 | float64](f F) bool { return math.IsNaN(float64(f)) }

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
func appendMarshaled(b []byte, address reflect.Value) ([]byte, error) {
	if address.Elem().Kind() == reflect.Pointer {
		if address = address.Elem(); address.IsNil() {
			return appendLength(b, 0), nil
		}
	}
	marshaler, _ := reflect.TypeAssert[encoding.BinaryMarshaler](address)
	data, err := marshaler.MarshalBinary()
	if err != nil {
		return nil, fmt.Errorf(": encoding a %s: %w", address.Type().Elem(), err)
	}
	return append(appendLength(b, len(data)+1), data...), nil
}
