package gpu

import (
	"github.com/atoll/atoll/gpu/internal/wgpu"
)

// BufferUsage is a set of the ways to use a buffer. Every buffer can also be
// written, read, copied and cleared.
type BufferUsage uint32

// The usages of a buffer.
const (
	UsageStorage BufferUsage = 1 << iota
	UsageUniform
	UsageVertex
	UsageIndex
	UsageIndirect

	allBufferUsages = UsageStorage | UsageUniform | UsageVertex | UsageIndex | UsageIndirect
)

var bufferUsages = []uint64{
	wgpu.BufferUsageStorage, wgpu.BufferUsageUniform, wgpu.BufferUsageVertex, wgpu.BufferUsageIndex, wgpu.BufferUsageIndirect,
}

const copyUsages = wgpu.BufferUsageCopySrc | wgpu.BufferUsageCopyDst

// nativeFlags turns a set of ours into the library's, which has a flag for each
// bit. No exported number is the library's, as that changes its numbers.
func nativeFlags[Set ~uint32](set Set, flags []uint64) (native uint64) {
	for bit, flag := range flags {
		if set>>bit&1 != 0 {
			native |= flag
		}
	}
	return native
}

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
	object object
	usage  BufferUsage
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
	return d.newBuffer(config.Label, (config.Size+3)&^3, config.Usage, copyUsages)
}

// newBuffer takes further usages, in the library's numbers.
func (d *Device) newBuffer(label string, size int, usage BufferUsage, further uint64) (*Buffer, error) {
	b := &Buffer{usage: usage}
	err := d.create(&b.object, bufferKind, label, size, func() wgpu.Handle {
		descriptor := wgpu.BufferDescriptor{Label: wgpu.String(label), Usage: nativeFlags(usage, bufferUsages) | further, Size: uint64(size)}
		return wgpu.DeviceCreateBuffer.Call(wgpu.N(d.raw), wgpu.P(&descriptor))
	})
	if err != nil {
		return nil, err
	}
	return b, nil
}

// Size returns the buffer's size in bytes.
func (b *Buffer) Size() int { return b.object.bytes }

// Usage returns the usages that the buffer was made with.
func (b *Buffer) Usage() BufferUsage { return b.usage }

// Whole binds all of the buffer.
func (b *Buffer) Whole() Binding {
	if b == nil {
		return Binding{}
	}
	return b.Part(0, b.object.bytes)
}

// Part binds size bytes from an offset, which is a multiple of
// [Limits.StorageAlignment] or [Limits.UniformAlignment].
func (b *Buffer) Part(offset, size int) Binding {
	return Binding{resource: b.base(), offset: offset, size: size}
}

// Raw returns the WGPUBuffer, or 0 after Close.
func (b *Buffer) Raw() uintptr { return b.object.Raw() }

// Close frees the buffer once the GPU has done the commands recorded so far, and
// closes the bind tables that hold it.
func (b *Buffer) Close() { b.object.Close() }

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

// fit makes sure that a buffer has the size asked for, and not four times that.
// One that has to grow loses its contents. It gets a quarter more, unless that
// would come out of a budget.
func (d *Device) fit(buffer **Buffer, config BufferConfig) (err error) {
	if old := *buffer; old != nil {
		if old.Size() >= config.Size && old.Size()/4 < config.Size+4096 {
			return nil
		}
		old.Close()
		if d.owner.budget == 0 && d.config.BudgetBytes == 0 {
			config.Size = max(config.Size, min(config.Size+config.Size/4, d.Limits().BufferBytes))
		}
	}
	*buffer, err = d.NewBuffer(config)
	return err
}

func closeBuffers(buffers ...*Buffer) {
	for _, b := range buffers {
		if b != nil {
			b.Close()
		}
	}
}
