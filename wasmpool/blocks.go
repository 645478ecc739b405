package wasmpool

import (
	"encoding/binary"
	"fmt"

	"github.com/atoll/atoll/diagnostics"
)

// noBlock ends the list of free blocks.
const noBlock = ^uint32(0)

// BlockPool hands out blocks of one size, and takes them back in any order,
// each in constant time. One goroutine uses it at a time.
//
// A free block holds the address of the next in its first 4 bytes. A guest can
// spoil that list, so the host also keeps a bit for each block: none is ever
// handed out twice, or from outside the pool.
type BlockPool struct {
	memory        *Memory
	start, stride uint32
	count, used   uint32
	touched       uint32 // The blocks from here on are free, and in no list.
	head          uint32
	taken         []uint64
}

// NewBlockPool takes count blocks of size bytes from an arena. Each is aligned
// as for [Arena.Alloc].
func NewBlockPool(a *Arena, size, align, count uint32) (*BlockPool, error) {
	if size == 0 || size > maxMemoryBytes || count == 0 {
		return nil, diagnostics.BadSetting("size", fmt.Sprintf("must be between 1 and %d, for at least one block, not %d for %d", maxMemoryBytes, size, count))
	}
	stride := (max(size, 4) + align - 1) &^ (align - 1)
	start, err := a.alloc(uint64(stride)*uint64(count), align)
	if err != nil {
		return nil, err
	}
	return &BlockPool{memory: a.memory, start: start, stride: stride, count: count, head: noBlock, taken: make([]uint64, (count+63)/64)}, nil
}

// Alloc returns the address of a block: the one freed last, if there is one.
func (p *BlockPool) Alloc() (address uint32, err error) {
	if p.used == p.count {
		return 0, diagnostics.Error(CodeNoRoom, "all $count$ blocks of the pool are in use", diagnostics.With("count", p.count))
	}
	index := p.touched
	if p.used < p.touched {
		var ok bool
		if index, ok = p.index(p.head); !ok || p.isTaken(index) {
			p.relink()
			return 0, diagnostics.Error(CodeBadPointer, "a block was written to after it was freed; the pool has mended its list")
		}
		p.head = binary.LittleEndian.Uint32(p.memory.bytes[p.head:])
	} else {
		p.touched++
	}
	p.taken[index/64] |= 1 << (index % 64)
	p.used++
	return p.start + index*p.stride, nil
}

// Free takes a block back.
func (p *BlockPool) Free(address uint32) error {
	index, ok := p.index(address)
	if !ok || !p.isTaken(index) {
		return diagnostics.Error(CodeBadPointer, "address $address$ is not that of a block in use", diagnostics.With("address", address))
	}
	p.taken[index/64] &^= 1 << (index % 64)
	p.used--
	p.push(address)
	return nil
}

// Used returns the number of blocks in use.
func (p *BlockPool) Used() int { return int(p.used) }

func (p *BlockPool) index(address uint32) (index uint32, ok bool) {
	index = (address - p.start) / p.stride
	return index, index < p.touched && p.start+index*p.stride == address
}

func (p *BlockPool) isTaken(index uint32) bool { return p.taken[index/64]&(1<<(index%64)) != 0 }

func (p *BlockPool) push(address uint32) {
	binary.LittleEndian.PutUint32(p.memory.bytes[address:], p.head)
	p.head = address
}

func (p *BlockPool) relink() {
	p.head = noBlock
	for index := range p.touched {
		if !p.isTaken(index) {
			p.push(p.start + index*p.stride)
		}
	}
}
