package layout

// Invariant: a move with a type is applied only to an address that holds the
// type its plan was made for; a move without one touches no memory. Bytes are
// copied only over numbers and booleans.

import (
	"bytes"
	"encoding"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"reflect"
	"unsafe"

	"github.com/atoll/atoll/internal/memory"
)

// Decode is the inverse of [Encode]: it reads one value from the start of data,
// which may be untrusted, and returns what follows. Transient fields are left
// as they are. Slices, maps and what has a codec are made anew, and share
// nothing with data or with what value held; an empty slice is nil, and a map
// never is. After an error, which names the field, value is partly written.
func Decode[T any](data []byte, value *T) (rest []byte, err error) {
	return Column{Of[T](), unsafe.Pointer(value), 1}.Decode(data)
}

// Decode reads each value of the column, as the function [Decode] does.
func (c Column) Decode(data []byte) (rest []byte, err error) {
	own, err := c.typ.decoder()
	if err != nil {
		return data, err
	}
	return own.Decode(c, data)
}

// Skip checks the value at the start of data, and returns what follows. It
// does not look into a codec's bytes, or for repeated keys.
func (s *Schema) Skip(data []byte) (rest []byte, err error) {
	if s.missing() {
		return data, errNoSchema()
	}
	if rest, err = s.skip.decode(data, nil, 1); err != nil {
		return data, refuse(CodeBadData, "value%w", err)
	}
	return rest, nil
}

var errShort = errors.New(" is cut short")

// A reader is the data that is left.
type reader struct {
	data []byte
	// unclaimed is the bytes that no length has promised to its elements. Without
	// it, each level of nested slices could lay claim to all the data again.
	unclaimed int
}

func (p *plan) decode(data []byte, base unsafe.Pointer, n int) ([]byte, error) {
	r := reader{data, len(data)}
	err := r.values(p, base, n, 0, n > 1)
	return r.data, err
}

func (r *reader) take(n int) ([]byte, bool) {
	if uint(n) > uint(len(r.data)) {
		return nil, false
	}
	taken := r.data[:n:n]
	r.data = r.data[n:]
	return taken, true
}

func (r *reader) length() (int, error) {
	n, size := binary.Uvarint(r.data)
	if size == 0 {
		return 0, errShort
	}
	if size < 0 || n > math.MaxInt {
		return 0, errors.New(" has a length that overflows")
	}
	r.data = r.data[size:]
	return int(n), nil
}

// count reads the length of a slice or map whose elements take each bytes or
// more.
func (r *reader) count(each int) (int, error) {
	n, err := r.length()
	if err != nil || each == 0 || n == 0 {
		return n, err
	}
	if n > min(len(r.data), r.unclaimed)/each {
		return 0, fmt.Errorf(" has a length of %d, more than the data holds", n)
	}
	r.unclaimed -= n * each
	return n, nil
}

func (r *reader) text() ([]byte, error) {
	n, err := r.count(1)
	text, _ := r.take(n)
	return text, err
}

// marshaled reads what appendMarshaled wrote.
func (r *reader) marshaled() (data []byte, isNil bool, err error) {
	n, err := r.length()
	if err != nil || n == 0 {
		return nil, true, err
	}
	data, ok := r.take(n - 1)
	if !ok {
		return nil, false, errShort
	}
	return data, false, nil
}

// A placedError has the path to its cause.
type placedError struct {
	path  string
	cause error
}

func (e *placedError) Error() string { return e.path + e.cause.Error() }
func (e *placedError) Unwrap() error { return e.cause }

func within(path string, err error) error {
	if placed, ok := err.(*placedError); ok { //nolint:errorlint // one wrapped by a codec is about that codec's data
		placed.path = shorten(path + placed.path)
		return placed
	}
	return &placedError{path, err}
}

func index(i int) string { return fmt.Sprintf("[%d]", i) }

// values reads n consecutive values. Errors have an index if indexed is set.
func (r *reader) values(p *plan, base unsafe.Pointer, n, depth int, indexed bool) error {
	if depth > maxDepth {
		return errTooDeep
	}
	if p.min == 0 && p.size == 0 {
		return nil
	}
	// What the quick way refuses, the slow way finds the place of.
	if size := n * p.min; p.fixed && size <= len(r.data) && p.readFixed(base, r.data, n) {
		r.data = r.data[size:]
		return nil
	}
	for i := range n {
		value := unsafe.Add(base, uintptr(i)*p.size)
		for j := range p.moves {
			if err := r.apply(&p.moves[j], value, depth); err != nil {
				if err = within(p.moves[j].field, err); indexed {
					err = within(index(i), err)
				}
				return err
			}
		}
	}
	return nil
}

// readFixed reads n values from enough data, and reports whether all are valid.
func (p *plan) readFixed(base unsafe.Pointer, data []byte, n int) bool {
	from := unsafe.Pointer(unsafe.SliceData(data))
	if m, ok := p.oneRun(); ok {
		return n == 0 || m.moveRows(rows{base, 0}, rows{from, 0}, n*m.len, 1)
	}
	for first := 0; first < n; first += blockRows {
		at := first * p.min
		for i := range p.moves {
			m := &p.moves[i]
			if m.len > 0 && !m.moveRows(rows{m.target(unsafe.Add(base, uintptr(first)*p.size)), p.size},
				rows{unsafe.Add(from, at), uintptr(p.min)}, m.len, min(blockRows, n-first)) {
				return false
			}
			at += m.len
		}
	}
	return true
}

func (m *move) target(value unsafe.Pointer) unsafe.Pointer {
	if m.typ == nil {
		return nil
	}
	return unsafe.Add(value, m.offset)
}

// moveRows applies a fixed move to size bytes of each of n rows.
func (m *move) moveRows(to, from rows, size, n int) (valid bool) {
	if m.action == copyBools && !validBools(from, uintptr(size), n) {
		return false
	}
	if m.action == widenNumber {
		for i := range n {
			widen(to.at(i), m.to, from.at(i), m.from)
		}
	} else if m.typ != nil {
		copyRows(to, from, size, n)
	}
	return true
}

func (r *reader) apply(m *move, value unsafe.Pointer, depth int) error {
	p := m.target(value)
	switch m.action {
	case readString:
		text, err := r.text()
		if err == nil && m.typ != nil {
			*(*string)(p) = string(text)
		}
		return err
	case readCodec:
		data, isNil, err := r.marshaled()
		if err != nil || m.typ == nil {
			return err
		}
		return unmarshal(reflect.NewAt(m.typ, p).Elem(), data, isNil)
	case readValue:
		return r.values(m.elem, p, 1, depth, false)
	case readArray:
		return r.values(m.elem, p, m.len, depth, true)
	case readSlice:
		return r.slice(m, p, depth+1)
	case readMap:
		return r.entries(m, p, depth+1)
	default:
		data, ok := r.take(m.len)
		if !ok {
			return errShort
		}
		if m.len > 0 && !m.moveRows(rows{p, 0}, rows{unsafe.Pointer(&data[0]), 0}, m.len, 1) {
			return errors.New(" has a bool that is neither 0 nor 1")
		}
		return nil
	}
}

func (r *reader) slice(m *move, p unsafe.Pointer, depth int) (err error) {
	n := m.len
	if n < 0 {
		if n, err = r.count(m.elem.min); err != nil {
			return err
		}
	} else if n*m.elem.min > len(r.data) {
		return errShort
	}
	var base unsafe.Pointer
	if m.typ != nil {
		base = makeSlice(m.typ, p, n, m.elem.size, m.elem.plain)
	}
	return r.values(m.elem, base, n, depth, true)
}

// makeSlice sets the slice at p to n new elements, and returns their address.
func makeSlice(t reflect.Type, p unsafe.Pointer, n int, size uintptr, plain bool) unsafe.Pointer {
	slice := (*memory.Slice)(p)
	*slice = memory.Slice{}
	switch {
	case n == 0:
	case plain:
		slice.Data = unsafe.Pointer(unsafe.SliceData(make([]uint64, (uintptr(n)*size+7)/8)))
	default:
		reflect.NewAt(t, p).Elem().Grow(n)
	}
	slice.Len, slice.Cap = n, n
	return slice.Data
}

func (r *reader) entries(m *move, p unsafe.Pointer, depth int) error {
	n, err := r.count(m.key.min + m.elem.min)
	if err != nil {
		return err
	}
	if n > 1 && m.key.min == 0 {
		return errRepeatedKey
	}
	var made, key, elem reflect.Value
	var keyAt, elemAt unsafe.Pointer
	if m.typ != nil {
		made = reflect.MakeMapWithSize(m.typ, n)
		if reflect.NewAt(m.typ, p).Elem().Set(made); n > 0 {
			key, elem = reflect.New(m.typ.Key()), reflect.New(m.typ.Elem())
			keyAt, elemAt = key.UnsafePointer(), elem.UnsafePointer()
		}
	}
	// Each entry overwrites all that the one before it set.
	for i := range n {
		if err = r.values(m.key, keyAt, 1, depth, false); err == nil {
			err = r.values(m.elem, elemAt, 1, depth, false)
		}
		if err != nil {
			return within(fmt.Sprintf("[entry %d]", i), err)
		}
		if m.typ != nil {
			if made.SetMapIndex(key.Elem(), elem.Elem()); made.Len() <= i {
				return errRepeatedKey
			}
		}
	}
	return nil
}

var errRepeatedKey = errors.New(" has the same key twice")

// unmarshal replaces a value that has a codec, unless that fails.
func unmarshal(value reflect.Value, data []byte, isNil bool) (err error) {
	t := value.Type()
	if isNil {
		if t.Kind() != reflect.Pointer {
			return fmt.Errorf(" was saved as nil, which a %s cannot be", t)
		}
		value.SetZero()
		return nil
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf(": decoding a %s: panic: %v", t, cause)
		}
	}()
	var made, result reflect.Value
	if t.Kind() == reflect.Pointer {
		made = reflect.New(t.Elem())
		result = made
	} else {
		made = reflect.New(t)
		result = made.Elem()
	}
	unmarshaler, _ := reflect.TypeAssert[encoding.BinaryUnmarshaler](made)
	// The copy is for a codec that keeps its argument, against the contract.
	if err := unmarshaler.UnmarshalBinary(bytes.Clone(data)); err != nil {
		return fmt.Errorf(": decoding a %s: %w", t, err)
	}
	value.Set(result)
	return nil
}
