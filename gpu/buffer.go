package gpu

import (
	"github.com/atoll/atoll/gpu/internal/wgpu"
)

// BufferUsage is a set of the ways to use a buffer. Every buffer can also be
// written, read, copied and cleared.
type BufferUsage uint64

// The usages of a buffer.
const (
	UsageStorage  BufferUsage = wgpu.BufferUsageStorage
	UsageUniform  BufferUsage = wgpu.BufferUsageUniform
	UsageVertex   BufferUsage = wgpu.BufferUsageVertex
	UsageIndex    BufferUsage = wgpu.BufferUsageIndex
	UsageIndirect BufferUsage = wgpu.BufferUsageIndirect

	allBufferUsages = UsageStorage | UsageUniform | UsageVertex | UsageIndex | UsageIndirect
	copyUsages      = wgpu.BufferUsageCopySrc | wgpu.BufferUsageCopyDst
)

// BufferConfig describes a [Buffer].
type BufferConfig struct {
	// Label names the buffer in errors.
	Label string
	// Size is in bytes, and is rounded up to a multiple of 4.
	Size  int
	Usage BufferUsage
}

// Buffer is memory on the device. It starts as zeros.
type Buffer struct {
	object
	usage BufferUsage
	// lender is the pool that has lent the buffer out, if one has.
	lender *Pool
}

var bufferKind = &objectKind{
	name: "buffer", release: wgpu.BufferRelease,
	bind: func(entry *wgpu.BindGroupEntry, raw wgpu.Handle) { entry.Buffer = raw },
}

// NewBuffer makes a buffer.
func (d *Device) NewBuffer(config BufferConfig) (*Buffer, error) {
	switch {
	case config.Size < 0:
		return nil, failure(CodeMisuse, "buffer %q: its size of %d is negative", config.Label, config.Size)
	case config.Size > d.adapter.Limits.BufferBytes:
		return nil, failure(CodeLimit, "buffer %q: its size of %d bytes is past the device's limit of %d",
			config.Label, config.Size, d.adapter.Limits.BufferBytes)
	case config.Usage&^allBufferUsages != 0:
		return nil, failure(CodeMisuse, "buffer %q: %#x is no set of usages", config.Label, uint64(config.Usage))
	}
	return d.newBuffer(config.Label, (config.Size+3)&^3, config.Usage|copyUsages)
}

func (d *Device) newBuffer(label string, size int, usage BufferUsage) (*Buffer, error) {
	b := &Buffer{usage: usage}
	err := d.create(&b.object, bufferKind, label, size, func() wgpu.Handle {
		descriptor := wgpu.BufferDescriptor{Label: wgpu.String(label), Usage: uint64(usage), Size: uint64(size)}
		return wgpu.DeviceCreateBuffer.Call(wgpu.N(d.raw), wgpu.P(&descriptor))
	})
	if err != nil {
		return nil, err
	}
	return b, nil
}

// Size returns the buffer's size in bytes.
func (b *Buffer) Size() int { return b.bytes }

// Usage returns the usages that the buffer was made with.
func (b *Buffer) Usage() BufferUsage { return b.usage & allBufferUsages }

// Whole binds all of the buffer.
func (b *Buffer) Whole() Binding {
	if b == nil {
		return Binding{}
	}
	return b.Range(0, b.bytes)
}

// Range binds size bytes from an offset, which is a multiple of
// [Limits.StorageAlignment] or [Limits.UniformAlignment].
func (b *Buffer) Range(offset, size int) Binding {
	return Binding{resource: b.base(), offset: offset, size: size}
}

// base is nil for a nil buffer, which usable refuses.
func (b *Buffer) base() *object {
	if b == nil {
		return nil
	}
	return &b.object
}

// checkRange returns an error unless the bytes lie in the buffer, in whole words.
func (o *object) checkRange(offset, size int) error {
	switch {
	case offset < 0 || size < 0 || size > o.bytes-offset:
		return failure(CodeValidation, "%s has %d bytes, so %d bytes at offset %d are out of range", o, o.bytes, size, offset)
	case (offset|size)%4 != 0:
		return failure(CodeValidation, "%s: offset %d and size %d must be multiples of 4", o, offset, size)
	default:
		return nil
	}
}

// PingPong is two buffers of one size, for steps that each read what the last
// one wrote.
type PingPong struct{ front, back *Buffer }

// NewPingPong makes two buffers as the config describes.
func (d *Device) NewPingPong(config BufferConfig) (*PingPong, error) {
	front, err := d.NewBuffer(config)
	if err != nil {
		return nil, err
	}
	back, err := d.NewBuffer(config)
	if err != nil {
		front.Close()
		return nil, err
	}
	return &PingPong{front, back}, nil
}

// Front returns the buffer with the latest values, which the next step reads.
func (p *PingPong) Front() *Buffer { return p.front }

// Back returns the buffer that the next step writes.
func (p *PingPong) Back() *Buffer { return p.back }

// Swap exchanges the two. Call it after recording a step.
func (p *PingPong) Swap() { p.front, p.back = p.back, p.front }

// Close closes both buffers.
func (p *PingPong) Close() {
	p.front.Close()
	p.back.Close()
}
