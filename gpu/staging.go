package gpu

import (
	"math/bits"

	"github.com/atoll/atoll/gpu/internal/wgpu"
)

const (
	// stagingDepth lets the host copy one buffer and the GPU another, with a
	// third queued.
	stagingDepth    = 3
	minStagingBytes = 64 << 10
)

// A stagingRing hands out mappable buffers in turn, for one direction.
type stagingRing struct {
	slots [stagingDepth]staging
	turn  int
}

// A staging is a mappable buffer, with the pieces of a transfer that lie in it
// end to end.
type staging struct {
	buffer *Buffer
	mapper *wgpu.Mapper
	mode   uint64
	mapped bool   // Or being mapped.
	after  uint64 // The submission that the mapping waits for.
	pieces []Segment
}

// next returns the slot used longest ago, grown towards size bytes.
func (r *stagingRing) next(d *Device, mode uint64, size int) (s *staging, err error) {
	defer d.ownAs(d.ownAs(&d.shared))
	if d.transfers.encoder == nil {
		if d.transfers.encoder, err = d.NewEncoder("transfer"); err != nil {
			return nil, err
		}
	}
	s, r.turn = &r.slots[r.turn], (r.turn+1)%stagingDepth
	if s.mapper == nil {
		if s.mapper = wgpu.NewMapper(); s.mapper == nil {
			return nil, failure(CodeLimit, "the limit of %d staging buffers in a process is reached; close a device", wgpu.MaxMappers)
		}
	}
	size = min(d.config.StagingBytes, max(minStagingBytes, 1<<bits.Len(uint(size-1))))
	if s.buffer != nil && s.buffer.object.bytes >= size {
		return s, nil
	}
	if s.buffer != nil {
		s.unmap()
		s.buffer.Close()
	}
	usage := uint64(wgpu.BufferUsageMapRead | wgpu.BufferUsageCopyDst)
	if s.mode = mode; mode == wgpu.MapModeWrite {
		usage = wgpu.BufferUsageMapWrite | wgpu.BufferUsageCopySrc
	}
	s.after = 0
	s.buffer, err = d.newBuffer("staging", size, 0, usage)
	return s, err
}

// close frees the mappers of a device that has closed its buffers. One whose
// callback may yet come from a lost device cannot be used again.
func (r *stagingRing) close() {
	for i := range r.slots {
		if s := &r.slots[i]; s.mapper != nil && (!s.mapped || s.mapper.Status() != 0) {
			s.mapper.Close()
		}
	}
	*r = stagingRing{}
}

func (s *staging) take(rest *segmentCursor) {
	s.pieces = rest.take(s.pieces[:0], s.buffer.object.bytes)
}

func (s *staging) beginMap() {
	s.mapper.Map(s.buffer.object.raw, s.mode, s.buffer.object.bytes)
	s.mapped = true
}

// memory maps the buffer, which waits until the GPU has done with it.
func (s *staging) memory() ([]byte, error) {
	d := s.buffer.object.device
	if !s.mapped {
		s.beginMap()
	}
	if s.mapper.Status() == 0 && d.end() == nil {
		d.await(s.after)
	}
	if err := d.check(&s.buffer.object); err != nil {
		return nil, err
	}
	// Asking for the range of a buffer that is not mapped would abort. As the
	// request was valid, only a device that has failed refuses it.
	if s.mapper.Status() != wgpu.MapAsyncStatusSuccess {
		d.sink.Lose("a staging buffer cannot be mapped")
		return nil, d.Err()
	}
	return wgpu.MappedRange(s.buffer.object.raw, s.buffer.object.bytes), nil
}

func (s *staging) unmap() {
	if !s.mapped {
		return
	}
	if d := s.buffer.object.device; s.mapper.Status() == 0 && d.end() == nil {
		d.await(s.after)
	}
	wgpu.BufferUnmap.Call(wgpu.N(s.buffer.object.raw))
	s.mapped = false
}

// cross has the GPU copy the pieces to or from their places in b, and begins
// to map the staging buffer for afterwards.
func (s *staging) cross(e *Encoder, b *Buffer) error {
	for at, pieces := 0, s.pieces; len(pieces) > 0; {
		offset, size := pieces[0].Offset, 0
		for len(pieces) > 0 && pieces[0].Offset == offset+size {
			size += len(pieces[0].Data)
			pieces = pieces[1:]
		}
		if s.mode == wgpu.MapModeWrite {
			e.Copy(b, offset, s.buffer, at, size)
		} else {
			e.Copy(s.buffer, at, b, offset, size)
		}
		at += size
	}
	if err := e.Submit(); err != nil {
		return err
	}
	s.after = e.submitted
	s.beginMap()
	return nil
}
