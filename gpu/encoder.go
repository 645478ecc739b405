package gpu

import (
	"fmt"
	"slices"

	"github.com/atoll/atoll/gpu/internal/wgpu"
)

// Encoder records commands and submits them, frame after frame, without
// allocating. Its commands return no error: after the first, the rest do
// nothing, and Submit returns it.
type Encoder struct {
	object     object // Its handle is the WGPUCommandEncoder, while there are commands.
	descriptor wgpu.CommandEncoderDescriptor
	err        error
	pass       *passState // The one that is open.
	compute    ComputePass
	render     RenderPass
	timer      *passTimer
	submitted  uint64 // The index of the last submission.
	dropped    int    // Changes of state that passes left out as redundant.
}

var encoderKind = &objectKind{name: "encoder", release: wgpu.CommandEncoderRelease}

// NewEncoder makes an encoder to keep and reuse.
func (d *Device) NewEncoder(label string) (*Encoder, error) {
	e := &Encoder{descriptor: wgpu.CommandEncoderDescriptor{Label: wgpu.String(label)}}
	if err := d.create(&e.object, encoderKind, label, 0, nil); err != nil {
		return nil, err
	}
	e.object.onClose = e.Discard
	return e, nil
}

// Raw returns the WGPUCommandEncoder that Submit will finish, for commands of
// one's own. It is 0 after an error, and while a pass is open.
func (e *Encoder) Raw() uintptr {
	if !e.begin() {
		return 0
	}
	return uintptr(e.object.raw)
}

// fail keeps err, unless it is nil or not the first. It reports whether the
// encoder has an error.
func (e *Encoder) fail(err error) bool {
	if e.err == nil && err != nil {
		e.err = fmt.Errorf("%s: %w", &e.object, err)
	}
	return e.err != nil
}

// use reports whether a command that uses an object may be recorded.
func (e *Encoder) use(o *object) bool { return e.err == nil && !e.fail(o.usable(e.object.device)) }

// begin reports whether a command may be recorded outside a pass, and makes
// the handle for the first.
func (e *Encoder) begin() bool {
	if !e.use(&e.object) {
		return false
	}
	if e.pass != nil {
		return !e.fail(failure(CodeMisuse, "pass %q has not ended", e.pass.label))
	}
	if e.object.raw == 0 {
		e.object.raw = wgpu.DeviceCreateCommandEncoder.Call(wgpu.N(e.object.device.raw), wgpu.P(&e.descriptor))
		e.object.device.recording = append(e.object.device.recording, e)
	}
	return true
}

// useRange is use for a part of a buffer.
func (e *Encoder) useRange(b *Buffer, offset, size int) bool {
	return e.use(b.base()) && !e.fail(b.object.checkRange(offset, size))
}

// Copy copies bytes from one buffer to another. The offsets and the size are
// multiples of 4.
func (e *Encoder) Copy(to *Buffer, toOffset int, from *Buffer, fromOffset, size int) {
	if e.begin() && e.useRange(to, toOffset, size) && e.useRange(from, fromOffset, size) && size > 0 {
		wgpu.CommandEncoderCopyBufferToBuffer.Call(wgpu.N(e.object.raw),
			wgpu.N(from.object.raw), wgpu.N(fromOffset), wgpu.N(to.object.raw), wgpu.N(toOffset), wgpu.N(size))
	}
}

// Clear sets bytes to zero. The offset and the size are multiples of 4.
func (e *Encoder) Clear(b *Buffer, offset, size int) {
	if e.begin() && e.useRange(b, offset, size) && size > 0 {
		wgpu.CommandEncoderClearBuffer.Call(wgpu.N(e.object.raw), wgpu.N(b.object.raw), wgpu.N(offset), wgpu.N(size))
	}
}

// Submit hands the commands to the GPU, and does not wait for it unless it is
// [Config.InFlight] submissions behind. If one command is invalid, none runs.
// Either way the encoder is then empty, and ready for the next frame.
func (e *Encoder) Submit() error {
	defer e.Discard()
	if !e.begin() {
		return e.err
	}
	e.timer.resolve(e)
	submission, err := e.object.device.finish(e.object.raw, &e.object)
	if err == nil {
		e.submitted = submission
		e.timer.submitted()
	}
	return err
}

// Discard forgets the commands since the last Submit, and any error in them.
func (e *Encoder) Discard() {
	if e.pass != nil {
		e.pass.end()
	}
	if e.object.raw != 0 {
		wgpu.CommandEncoderRelease.Call(wgpu.N(e.object.raw))
		d := e.object.device
		d.recording = slices.DeleteFunc(d.recording, func(other *Encoder) bool { return other == e })
		d.sink.Take() // An error in these commands is not the next call's.
	}
	e.object.raw, e.err = 0, nil
	e.timer.discard()
	e.render.leaveSurfaces()
}

// Close discards the commands that are not submitted, and frees the encoder.
func (e *Encoder) Close() { e.object.Close() }
