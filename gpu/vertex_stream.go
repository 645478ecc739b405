package gpu

import (
	"slices"

	"github.com/atoll/atoll/gpu/internal/wgpu"
)

// Stream is a vertex buffer of V that grows as needed. A struct for V gives
// interleaved attributes, and a stream for each attribute gives planar ones.
type Stream[V any] struct {
	buffer *Buffer
	layout VertexLayout
	count  int
}

// NewStream makes a stream that holds values, which may be none.
// [VertexLayoutOf] says what V may be.
func NewStream[V any](d *Device, label string, values []V) (*Stream[V], error) {
	layout, err := VertexLayoutOf[V]()
	if err != nil {
		return nil, err
	}
	buffer, err := d.newFilledBuffer(BufferConfig{Label: label, Size: max(1, len(values)) * layout.stride, Usage: UsageVertex}, Bytes(values))
	if err != nil {
		return nil, err
	}
	return &Stream[V]{buffer, layout, len(values)}, nil
}

func (d *Device) newFilledBuffer(config BufferConfig, data []byte) (*Buffer, error) {
	b, err := d.NewBuffer(config)
	if err != nil {
		return nil, err
	}
	if err := b.Write(0, data); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// Set replaces the values. Call it before recording the draws that use them. It
// allocates only to grow, and keeps the old values if it cannot.
func (s *Stream[V]) Set(values []V) error {
	data, old, d := Bytes(values), s.buffer, s.buffer.object.device
	if len(data) <= old.object.bytes || old.object.closedFor != "" {
		if err := old.Write(0, data); err != nil {
			return err
		}
	} else {
		defer d.ownAs(d.ownAs(old.object.owner))
		size := max(len(data), min(2*old.object.bytes, d.adapter.Limits.BufferBytes&^3))
		grown, err := d.newFilledBuffer(BufferConfig{Label: old.object.label, Size: size, Usage: UsageVertex}, data)
		if err != nil {
			return err
		}
		old.Close()
		s.buffer = grown
	}
	s.count = len(values)
	return nil
}

// Len returns the number of values.
func (s *Stream[V]) Len() int { return s.count }

// Layout returns the layout for [RasterConfig.Streams].
func (s *Stream[V]) Layout() VertexLayout { return s.layout }

// Whole returns the values for [RenderPass.SetVertices], until the next Set.
func (s *Stream[V]) Whole() Binding {
	return s.buffer.Part(0, max(4, s.count*s.layout.stride)) // No binding may be empty.
}

// Raw returns the WGPUBuffer, until the next Set.
func (s *Stream[V]) Raw() uintptr { return s.buffer.Raw() }

// Close frees the stream.
func (s *Stream[V]) Close() { s.buffer.Close() }

// IndexFormat is the type of a mesh's indices.
type IndexFormat uint8

// The formats of indices.
const (
	Index16 IndexFormat = iota + 1
	Index32
)

var indexFormats = [...]uint32{Index16: wgpu.IndexFormatUint16, Index32: wgpu.IndexFormatUint32}

// Indices is the first Count numbers in a buffer with [UsageIndex].
type Indices struct {
	Buffer *Buffer
	Format IndexFormat
	Count  int
}

// NewIndices makes a buffer that holds values. The caller closes it.
func NewIndices[I uint16 | uint32](d *Device, label string, values []I) (Indices, error) {
	data := Bytes(values)
	indices := Indices{Format: Index32, Count: len(values)}
	if _, narrow := any(values).([]uint16); narrow {
		indices.Format = Index16
	}
	if len(data)%4 != 0 {
		data = append(slices.Clip(data), 0, 0) // Buffers are written in whole words.
	}
	var err error
	indices.Buffer, err = d.newFilledBuffer(BufferConfig{Label: label, Size: max(4, len(data)), Usage: UsageIndex}, data)
	return indices, err
}
