package wasmpool

import (
	"fmt"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/layout"
)

// Arena hands out a region of guest memory from front to back, and takes it
// back in one step. It keeps its state in the host, out of the guest's reach,
// and does not clear what it hands out. One goroutine uses it at a time.
type Arena struct {
	memory           *Memory
	start, next, end uint32
	peak             uint32
}

// Watermark is how far an arena was filled at some time.
type Watermark struct{ used uint32 }

// NewArena manages size bytes at an address: a buffer that the guest has set
// aside, or the result of [Memory.Grow].
func NewArena(m *Memory, address, size uint32) (*Arena, error) {
	if _, err := m.Bytes(address, size); err != nil {
		return nil, err
	}
	return &Arena{memory: m, start: address, next: address, end: address + size}, nil
}

// Alloc returns the address of size bytes, a multiple of align. That is a power
// of two up to 64, such as 4, 8, or 16 for SIMD.
func (a *Arena) Alloc(size, align uint32) (address uint32, err error) {
	return a.alloc(uint64(size), align)
}

func (a *Arena) alloc(size uint64, align uint32) (address uint32, err error) {
	if align == 0 || align > maxAlign || align&(align-1) != 0 {
		return 0, diagnostics.BadSetting("align", fmt.Sprintf("must be a power of two up to %d, not %d", maxAlign, align))
	}
	address = (a.next + align - 1) &^ (align - 1)
	if uint64(address)+size > uint64(a.end) {
		return 0, diagnostics.Error(CodeNoRoom, "the arena has $free$ of its $size$ bytes left, too few for $need$ aligned to $align$",
			diagnostics.With("free", a.end-a.next), diagnostics.With("size", a.end-a.start),
			diagnostics.With("need", size), diagnostics.With("align", align))
	}
	a.next = address + uint32(size)
	a.peak = max(a.peak, a.Used())
	return address, nil
}

// AllocString copies UTF-8 text into the arena, with a zero byte after it for C.
func (a *Arena) AllocString(text string) (address uint32, err error) {
	mark := a.Mark()
	if address, err = a.alloc(uint64(len(text))+1, 1); err != nil {
		return 0, err
	}
	if err := a.memory.WriteString(address, text); err != nil {
		a.Rewind(mark)
		return 0, err
	}
	a.memory.bytes[a.next-1] = 0
	return address, nil
}

// AllocView returns room in an arena for n values.
func AllocView[T any](a *Arena, n uint32) (View[T], error) {
	size, align, err := cLayout(layout.Of[T]())
	if err != nil {
		return View[T]{}, err
	}
	address, err := a.alloc(uint64(n)*uint64(size), align)
	if err != nil {
		return View[T]{}, err
	}
	return View[T]{a.memory, address, int(n)}, nil
}

// Mark returns the present watermark.
func (a *Arena) Mark() Watermark { return Watermark{a.Used()} }

// Rewind frees all that was allocated since a mark, or everything for the zero
// Watermark. A mark that an earlier Rewind has passed frees nothing.
func (a *Arena) Rewind(mark Watermark) { a.next = a.start + min(mark.used, a.Used()) }

// Used returns the bytes that are allocated, with the gaps between them.
func (a *Arena) Used() uint32 { return a.next - a.start }

// Peak returns the most bytes that were ever in use.
func (a *Arena) Peak() uint32 { return a.peak }
