package gpu

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// One core copies slower than PCIe does, so up to maxCopiers share a copy,
	// a block at a time.
	maxCopiers     = 4
	copyBlockBytes = 1 << 20
)

// A copier copies between pieces and the staging memory where they lie end to
// end. Its helpers start when first needed, and sleep between copies.
//
// The runtime allocates now and then for a goroutine that starts, and for one that
// parks on one core and wakes on another. So the caller does neither.
type copier struct {
	memory    []byte
	pieces    []Segment
	starts    []piecePlace // Of each block.
	toStaging bool

	// A helper may wake late, so it reads the fields above only while it has a block.
	untaken, unfinished atomic.Int64

	wake    chan struct{}
	helpers int
	alive   sync.WaitGroup
}

type piecePlace struct{ piece, offset int }

func (c *copier) run(memory []byte, pieces []Segment, toStaging bool) {
	size := 0
	c.starts = c.starts[:0]
	for i, piece := range pieces {
		for next := len(c.starts) * copyBlockBytes; next < size+len(piece.Data); next += copyBlockBytes {
			c.starts = append(c.starts, piecePlace{i, next - size})
		}
		size += len(piece.Data)
	}
	c.memory, c.pieces, c.toStaging = memory[:size], pieces, toStaging
	c.unfinished.Store(int64(len(c.starts)))
	c.untaken.Store(int64(len(c.starts)))
	if size >= 2*copyBlockBytes {
		c.call(min(maxCopiers, runtime.GOMAXPROCS(0), size/copyBlockBytes) - 1)
	}
	c.copyBlocks()
	// What is left is under way, and takes under a millisecond unless its core was taken.
	for start := time.Now(); c.unfinished.Load() > 0; {
		if time.Since(start) > time.Millisecond {
			time.Sleep(50 * time.Microsecond)
		}
	}
	c.memory, c.pieces = nil, nil
}

// call wakes so many helpers.
func (c *copier) call(helpers int) {
	if c.wake == nil {
		c.wake = make(chan struct{}, maxCopiers)
	}
	for ; c.helpers < helpers; c.helpers++ {
		c.alive.Go(func() {
			for range c.wake {
				c.copyBlocks()
			}
		})
	}
	for range helpers - len(c.wake) {
		c.wake <- struct{}{}
	}
}

func (c *copier) copyBlocks() {
	for left := c.untaken.Add(-1); left >= 0; left = c.untaken.Add(-1) {
		block := len(c.starts) - 1 - int(left)
		staged := c.memory[block*copyBlockBytes : min((block+1)*copyBlockBytes, len(c.memory))]
		for at := c.starts[block]; len(staged) > 0; at = (piecePlace{piece: at.piece + 1}) {
			if host := c.pieces[at.piece].Data[at.offset:]; c.toStaging {
				staged = staged[copy(staged, host):]
			} else {
				staged = staged[copy(host, staged):]
			}
		}
		c.unfinished.Add(-1)
	}
}

func (c *copier) close() {
	if c.wake != nil {
		close(c.wake)
		c.alive.Wait()
	}
}
