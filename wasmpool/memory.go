package wasmpool

import (
	"slices"
	"unicode/utf8"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/atoll/atoll/diagnostics"
)

// Memory is a guest's linear memory. Addresses are offsets from its start, and
// every one is checked, so they may come straight from the guest.
//
// It lives on the Go heap and may move when it grows. A slice of it is valid
// until then; an address, and so a [View], stays valid.
//
// A private memory is used by whoever may call its instance: between calls, or
// in an import. For a shared one, see [SharedMemory].
type Memory struct {
	bytes     []byte
	raw       api.Memory // nil if it cannot grow
	limit     uint64
	listeners []*func(oldSize, newSize uint32)
}

// Size returns the memory's size in bytes.
func (m *Memory) Size() uint32 { return uint32(len(m.bytes)) }

// Grow adds at least size bytes, in whole pages, and returns where they start.
// The guest's own allocator does not know that they are taken; those of C, Rust
// and Go take only what they have grown themselves.
func (m *Memory) Grow(size uint32) (address uint32, err error) {
	if m.raw != nil {
		if pages, ok := m.raw.Grow(uint32((uint64(size) + PageBytes - 1) / PageBytes)); ok {
			return pages * PageBytes, nil
		}
	}
	return 0, diagnostics.Error(CodeNoRoom, "a memory of $size$ bytes cannot grow by $more$; its limit is $limit$",
		diagnostics.With("size", m.Size()), diagnostics.With("more", size), diagnostics.With("limit", m.limit))
}

// OnGrow has listener called after each growth, by guest or host, until stop is
// called. A listener may read and write the memory, but not grow it.
func (m *Memory) OnGrow(listener func(oldSize, newSize uint32)) (stop func()) {
	m.listeners = append(m.listeners, &listener)
	return func() {
		if at := slices.Index(m.listeners, &listener); at >= 0 {
			m.listeners = slices.Concat(m.listeners[:at], m.listeners[at+1:]) // A growth may be going through the old list.
		}
	}
}

// Bytes returns a part of the memory, without copying it.
func (m *Memory) Bytes(address, length uint32) ([]byte, error) {
	return m.span(address, uint64(length))
}

func (m *Memory) span(address uint32, length uint64) ([]byte, error) {
	end := uint64(address) + length
	if end > uint64(len(m.bytes)) {
		return nil, diagnostics.Error(CodeBadPointer, "$length$ bytes at address $address$ leave the guest's memory of $size$ bytes",
			diagnostics.With("length", length), diagnostics.With("address", address), diagnostics.With("size", m.Size()))
	}
	return m.bytes[address:end:end], nil
}

// ReadString copies text out of the memory. It must be UTF-8.
func (m *Memory) ReadString(address, length uint32) (string, error) {
	bytes, err := m.Bytes(address, length)
	text := string(bytes) // Checked after the copy, as shared memory may change.
	if !utf8.ValidString(text) {
		return "", notTextError(address, text)
	}
	return text, err
}

// WriteString copies text into the memory, without a zero byte after it. It
// must be UTF-8.
func (m *Memory) WriteString(address uint32, text string) error {
	if !utf8.ValidString(text) {
		return notTextError(address, text)
	}
	to, err := m.span(address, uint64(len(text)))
	copy(to, text)
	return err
}

func notTextError(address uint32, text string) error {
	return diagnostics.Error(CodeBadPointer, "the $length$ bytes of the string at address $address$ are not UTF-8",
		diagnostics.With("length", len(text)), diagnostics.With("address", address))
}

func (m *Memory) allocate(_, limit uint64) experimental.LinearMemory {
	m.limit = limit
	return heapMemory{m}
}

// heapMemory is a Memory as wazero's allocator, which is how it learns of growth.
// With mmap in its place, a slice used after Close would end the process.
type heapMemory struct{ *Memory }

func (m heapMemory) Reallocate(size uint64) []byte {
	old := m.bytes
	if old == nil || size > uint64(cap(old)) {
		m.bytes = make([]byte, size, min(max(size, 2*uint64(cap(old))), m.limit))
		for done := 0; done < len(old); { // In pieces, since a copy holds up the garbage collector.
			done += copyPage(m.bytes[done:], old[done:])
		}
	}
	m.bytes = m.bytes[:size]
	for _, listener := range m.listeners {
		(*listener)(uint32(len(old)), uint32(size))
	}
	return m.bytes
}

func (heapMemory) Free() {}

//go:noinline
func copyPage(to, from []byte) int { return copy(to[:PageBytes], from) }
