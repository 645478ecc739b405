// Package wasm reads and writes the WebAssembly binary format: version 2 and
// threads. It checks form, not types, which is left to the runtime.
//
// No count in the input is trusted: what the package allocates is proportional
// to the bytes it has read.
package wasm

import (
	"fmt"
	"unicode/utf8"
)

// Error is a fault in a module, and where it is.
type Error struct {
	Offset  int
	Problem string
	// Limit is set if the module is refused for its size and not its form.
	Limit bool
}

func (e *Error) Error() string { return fmt.Sprintf("at byte %#x: %s", e.Offset, e.Problem) }

// Reader reads a part of a module. After the first fault it is empty and reads
// zeros, so a caller checks Err once, at the end. Copies share that fault.
type Reader struct {
	data     []byte // the whole module
	pos, end int
	fault    *Error
}

// NewReader reads all of data.
func NewReader(data []byte) Reader { return Reader{data: data, end: len(data), fault: new(Error)} }

// Apart returns a copy of r whose faults are its own.
func (r Reader) Apart() Reader {
	r.fault = new(Error)
	return r
}

// Err returns the first fault of r or of a copy.
func (r *Reader) Err() error {
	if r.fault.Problem == "" {
		return nil
	}
	return r.fault
}

// Fail records a fault at the current offset, unless there is one already.
func (r *Reader) Fail(format string, args ...any) {
	if r.fault.Problem == "" {
		*r.fault = Error{Offset: r.pos, Problem: fmt.Sprintf(format, args...)}
	}
	r.pos = r.end
}

// AtMost fails unless n is within a limit.
func (r *Reader) AtMost(n, most uint64, what string) {
	if n > most && r.fault.Problem == "" {
		r.Fail("%d %s, and the limit is %d", n, what, most)
		r.fault.Limit = true
	}
}

// More reports whether bytes are left, and there has been no fault.
func (r *Reader) More() bool { return r.pos < r.end && r.fault.Problem == "" }

// Rest returns the unread bytes, and leaves them unread.
func (r *Reader) Rest() []byte { return r.data[r.pos:r.end:r.end] }

// Finish fails if bytes are left.
func (r *Reader) Finish(what string) {
	if r.More() {
		r.Fail("%d bytes are left over in %s", r.end-r.pos, what)
	}
}

// Byte reads one byte.
func (r *Reader) Byte() byte {
	if r.pos >= r.end {
		r.Fail("unexpected end")
		return 0
	}
	r.pos++
	return r.data[r.pos-1]
}

// Bytes reads n bytes, without copying them.
func (r *Reader) Bytes(n uint32) []byte {
	if uint64(n) > uint64(r.end-r.pos) {
		r.Fail("unexpected end: %d bytes are needed and %d are left", n, r.end-r.pos)
		return nil
	}
	r.pos += int(n)
	return r.data[r.pos-int(n) : r.pos : r.pos]
}

// Sized reads a length, and returns a reader of that many bytes.
func (r *Reader) Sized() Reader {
	n := len(r.Bytes(r.U32()))
	return Reader{data: r.data, pos: r.pos - n, end: r.pos, fault: r.fault}
}

// Name reads a string.
func (r *Reader) Name() string {
	name := r.Bytes(r.U32())
	if !utf8.Valid(name) {
		r.Fail("a name is not UTF-8")
	}
	return string(name)
}

// U32 reads an unsigned LEB128 number.
func (r *Reader) U32() uint32 {
	var value uint32
	for shift := 0; ; shift += 7 {
		b := r.Byte()
		if shift == 28 && b > 0x0f {
			r.Fail("a number exceeds 32 bits")
			return 0
		}
		value |= uint32(b&0x7f) << shift
		if b < 0x80 {
			return value
		}
	}
}

// Signed reads a signed LEB128 number of up to 64 bits.
func (r *Reader) Signed(bits int) int64 {
	var value int64
	for shift := 0; ; shift += 7 {
		b := r.Byte()
		if left := bits - shift; left <= 7 {
			if sign := b >> (left - 1); sign != 0 && sign != 0x7f>>(left-1) {
				r.Fail("a number exceeds %d bits", bits)
				return 0
			}
		}
		value |= int64(b&0x7f) << shift
		if b < 0x80 {
			unused := max(0, 64-shift-7)
			return value << unused >> unused
		}
	}
}

// Count reads the length of a list whose items take at least a byte each.
func (r *Reader) Count(most uint32, what string) uint32 {
	n := r.U32()
	if uint64(n) > uint64(r.end-r.pos) {
		r.Fail("unexpected end: %d %s in %d bytes", n, what, r.end-r.pos)
	}
	r.AtMost(uint64(n), uint64(most), what)
	if r.Err() != nil {
		return 0
	}
	return n
}

// Index reads an index into a list of n things.
func (r *Reader) Index(n int, what string) uint32 {
	index := r.U32()
	r.Within(index, n, what)
	return index
}

// Within reports whether index is less than n, and fails if not.
func (r *Reader) Within(index uint32, n int, what string) bool {
	if uint64(index) >= uint64(n) {
		r.Fail("there is no %s %d", what, index)
		return false
	}
	return true
}

func list[T any](r *Reader, most uint32, what string, item func(*Reader) T) []T {
	var items []T
	for n := r.Count(most, what); n > 0 && r.Err() == nil; n-- {
		items = append(items, item(r))
	}
	return items
}
