package gpu

import (
	"github.com/atoll/atoll/gpu/internal/wgpu"
)

// Segment pairs host memory with a place in a buffer. Offset and the length of
// Data are multiples of 4.
type Segment struct {
	Offset int
	Data   []byte
}

const (
	// An upload within these limits goes through the queue's own staging. It
	// then never waits for the ring, and travels with the next submission.
	maxQueuedBytes    = 256 << 10
	maxQueuedSegments = 16
	// maxUnflushed is how many such writes wait before they are sent alone.
	maxUnflushed = 256
)

// transfers is a device's state for uploads and readbacks.
type transfers struct {
	encoder        *Encoder
	up, down       stagingRing
	copier         copier
	textures       textureTransfers
	single         [1]Segment
	uploaded, read int
}

func (t *transfers) close() {
	t.up.close()
	t.down.close()
	t.copier.close()
}

// Write is Upload for one segment.
func (b *Buffer) Write(offset int, data []byte) error {
	t := &b.object.device.transfers
	t.single[0] = Segment{offset, data}
	defer clear(t.single[:])
	return b.Upload(t.single[:])
}

// Read is Readback for one segment.
func (b *Buffer) Read(offset int, into []byte) error {
	t := &b.object.device.transfers
	t.single[0] = Segment{offset, into}
	defer clear(t.single[:])
	return b.Readback(t.single[:])
}

// Upload writes the segments to the buffer, after all that was submitted and
// before what is only recorded so far. They must not overlap. When it returns,
// their memory may be changed, though the GPU may not have the bytes yet.
//
// Each byte is copied once on the host, into mapped staging memory. Segments that
// follow each other in the buffer cross as one. Upload waits for the GPU only
// when all its staging buffers are in flight.
func (b *Buffer) Upload(segments []Segment) error {
	total, err := b.checkSegments(segments)
	if err != nil || total == 0 {
		return err
	}
	d := b.object.device
	t := &d.transfers
	t.uploaded += total
	if total <= maxQueuedBytes && len(segments) <= maxQueuedSegments {
		return b.writeQueued(segments)
	}
	for rest := (segmentCursor{segments: segments, left: total}); rest.left > 0; {
		s, err := t.up.next(d, wgpu.MapModeWrite, rest.left)
		if err != nil {
			return err
		}
		memory, err := s.memory()
		if err != nil {
			return err
		}
		s.take(&rest)
		t.copier.run(memory, s.pieces, true)
		s.unmap()
		if err := s.cross(t.encoder, b); err != nil {
			return err
		}
		clear(s.pieces)
	}
	return nil
}

func (b *Buffer) writeQueued(segments []Segment) error {
	d := b.object.device
	for _, segment := range segments {
		if len(segment.Data) > 0 {
			wgpu.QueueWriteBuffer.Call(wgpu.N(d.queue), wgpu.N(b.object.raw), wgpu.N(segment.Offset), wgpu.P(&segment.Data[0]), wgpu.N(len(segment.Data)))
			d.unflushed++
		}
	}
	if err := d.check(&b.object); err != nil {
		return err
	}
	if d.unflushed >= maxUnflushed {
		return d.flush()
	}
	return nil
}

// Readback waits for all that was submitted, and fills the segments from the
// buffer. Each byte is copied once on the host, out of mapped staging memory,
// while the GPU fills the next staging buffers.
func (b *Buffer) Readback(segments []Segment) error {
	total, err := b.checkSegments(segments)
	if err != nil {
		return err
	}
	d := b.object.device
	t := &d.transfers
	t.read += total
	var inFlight [stagingDepth]*staging
	rest := segmentCursor{segments: segments, left: total}
	for sent, received := 0, 0; rest.left > 0 || received < sent; {
		if rest.left > 0 && sent-received < stagingDepth {
			s, err := t.down.next(d, wgpu.MapModeRead, rest.left)
			if err != nil {
				return err
			}
			s.unmap() // An error may have ended the last readback early.
			s.take(&rest)
			if err := s.cross(t.encoder, b); err != nil {
				return err
			}
			inFlight[sent%stagingDepth] = s
			sent++
			continue
		}
		s := inFlight[received%stagingDepth]
		memory, err := s.memory()
		if err != nil {
			return err
		}
		t.copier.run(memory, s.pieces, false)
		s.unmap()
		clear(s.pieces)
		received++
	}
	return nil
}

// checkSegments returns the bytes in all segments, or why one is bad.
func (b *Buffer) checkSegments(segments []Segment) (total int, err error) {
	if err := b.object.usable(b.object.device); err != nil {
		return 0, err
	}
	for _, segment := range segments {
		if err := b.object.checkRange(segment.Offset, len(segment.Data)); err != nil {
			return 0, err
		}
		total += len(segment.Data)
	}
	return total, nil
}

// A segmentCursor is the part of a transfer that is yet to be staged.
type segmentCursor struct {
	segments []Segment
	done     int // Bytes of the first segment.
	left     int // Bytes in all.
}

// take removes up to most bytes from the front, and appends them to pieces.
func (c *segmentCursor) take(pieces []Segment, most int) []Segment {
	for most > 0 && c.left > 0 {
		first := c.segments[0]
		n := min(most, len(first.Data)-c.done)
		if n > 0 {
			pieces = append(pieces, Segment{first.Offset + c.done, first.Data[c.done : c.done+n]})
		}
		most, c.left, c.done = most-n, c.left-n, c.done+n
		if c.done == len(first.Data) {
			c.segments, c.done = c.segments[1:], 0
		}
	}
	return pieces
}
