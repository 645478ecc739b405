package gpu

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/gpu/internal/wgpu"
)

// Device is an open adapter with its queue. A device and all that was made from
// it are used by one goroutine at a time. To share one, see [Spawn].
type Device struct {
	config     Config
	adapter    foundAdapter
	instance   *instance
	raw, queue wgpu.Handle
	sink       *wgpu.Sink
	ended      *diagnostics.Record // Why the device is lost or closed.
	closed     bool

	objects map[*object]struct{}
	lastID  uint64
	bytes   int      // Of all owners but shared.
	owner   *account // Of the objects made now.
	shared  account  // Of staging buffers and bind layouts.

	key        cacheKey // Scratch for a look-up in one of the caches.
	layouts    cache[*BindLayout]
	tables     cache[*BindTable]
	pipelines  cache[*pipeline]
	builders   chan struct{} // Holds a token for each pipeline being built.
	emptyTable *BindTable    // For the slots that a pipeline leaves out.

	transfers transfers
	mipmapper mipmapper
	recording []*Encoder
	// inFlight is a ring of the indices of the latest submissions.
	inFlight    []uint64
	submissions int
	unflushed   int // Writes that wait in the queue for a submission.
	// Arguments that C reads through a pointer.
	awaited  uint64
	commands wgpu.Handle
}

// Open loads the library, chooses an adapter and makes a device.
func Open(config Config) (*Device, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	if _, err := loadLibrary(config.Library); err != nil {
		return nil, err
	}
	config.StagingBytes = cmp.Or(config.StagingBytes, 8<<20)
	d := &Device{
		config:   config,
		instance: newInstance(),
		objects:  map[*object]struct{}{},
		owner:    &account{name: "device"},
		shared:   account{name: "shared"},
		builders: make(chan struct{}, maxBuilders),
		inFlight: make([]uint64, cmp.Or(config.InFlight, 64)),
	}
	if err := d.request(); err != nil {
		d.instance.close()
		return nil, err
	}
	return d, nil
}

func (d *Device) request() (err error) {
	if d.adapter, err = chooseAdapter(d.instance.adapters, d.config); err != nil {
		return err
	}
	var features []uint32
	for _, feature := range d.adapter.Features {
		features = append(features, featureCodes[feature])
	}
	d.raw, d.sink, err = wgpu.RequestDevice(d.adapter.raw, wgpu.DeviceDescriptor{
		RequiredFeatureCount: uintptr(len(features)),
		RequiredFeatures:     wgpu.First(features),
		RequiredLimits:       d.adapter.rawLimits,
	})
	if err != nil {
		return failure(CodeNoAdapter, "%s gives no device", d.adapter).CausedBy(err)
	}
	d.queue = wgpu.DeviceGetQueue.Call(wgpu.N(d.raw))
	return nil
}

// Adapter describes what the device runs on.
func (d *Device) Adapter() Adapter { return d.adapter.Adapter }

// Limits returns the most that the device can do.
func (d *Device) Limits() Limits { return d.adapter.Limits }

// Has reports whether the device has a feature.
func (d *Device) Has(feature Feature) bool { return slices.Contains(d.adapter.Features, feature) }

// Raw returns the WGPUDevice, or 0 after Close. An error in a raw call is
// returned by the next call here that can fail, such as [Device.Wait].
func (d *Device) Raw() uintptr { return uintptr(d.raw) }

// RawQueue returns the WGPUQueue, or 0 after Close.
func (d *Device) RawQueue() uintptr { return uintptr(d.queue) }

// Err returns an error with [CodeLost] or [CodeClosed], or nil while the device
// works.
func (d *Device) Err() error {
	if ended := d.end(); ended != nil {
		return ended
	}
	return nil
}

func (d *Device) end() *diagnostics.Record {
	if d.ended == nil {
		if reason := d.sink.Loss(); reason != nil {
			d.ended = failure(CodeLost, "the device on %s is lost: %s", d.adapter, *reason)
			if d.config.OnLoss != nil {
				d.config.OnLoss(d.ended)
			}
		}
	}
	return d.ended
}

// Lose gives the device up as if its driver had failed. It lets a program test
// that it recovers.
func (d *Device) Lose(reason string) {
	if d.end() == nil {
		d.sink.Lose(reason)
		wgpu.DeviceDestroy.Call(wgpu.N(d.raw))
		_ = d.end()
	}
}

// check returns the error of the calls into the library since the last check,
// as one of what.
func (d *Device) check(what fmt.Stringer) error {
	fault := d.sink.Take()
	if err := d.Err(); err != nil || fault == nil {
		return err
	}
	return d.report(blame(what, faultRecord(fault)))
}

// report tells the error hook, and returns the record.
func (d *Device) report(record *diagnostics.Record) error {
	if d.config.OnError != nil {
		d.config.OnError(record)
	}
	return record
}

// finish ends an encoder and submits its commands, unless one is invalid or the
// device is lost. Finishing reports both, whereas submitting would abort.
//
// The library keeps a command buffer that is never submitted until its device
// closes, so an encoder is finished only if no error is known.
func (d *Device) finish(encoder wgpu.Handle, what fmt.Stringer) (submission uint64, err error) {
	if err := d.check(what); err != nil {
		return 0, err
	}
	commands := wgpu.CommandEncoderFinish.Call(wgpu.N(encoder), wgpu.N(0))
	if err = d.check(what); err == nil {
		submission = d.submit(commands)
	}
	wgpu.CommandBufferRelease.Call(wgpu.N(commands))
	return submission, err
}

// flush sends the writes that wait in the queue. With none, it still finds out
// whether the device is lost.
func (d *Device) flush() error {
	encoder := wgpu.DeviceCreateCommandEncoder.Call(wgpu.N(d.raw), wgpu.N(0))
	defer wgpu.CommandEncoderRelease.Call(wgpu.N(encoder))
	if d.unflushed == 0 {
		return d.check(&d.adapter)
	}
	_, err := d.finish(encoder, &d.adapter)
	return err
}

func (d *Device) submit(commands wgpu.Handle) uint64 {
	oldest := &d.inFlight[d.submissions%len(d.inFlight)]
	if *oldest != 0 {
		d.await(*oldest)
	}
	d.commands = commands
	*oldest = uint64(wgpu.QueueSubmitForIndex.Call(wgpu.N(d.queue), wgpu.N(1), wgpu.P(&d.commands)))
	d.submissions++
	d.unflushed = 0
	return *oldest
}

// await blocks until the GPU has done a submission, or all of them for 0.
func (d *Device) await(submission uint64) {
	index := wgpu.N(0)
	if d.awaited = submission; submission != 0 {
		index = wgpu.P(&d.awaited)
	}
	wgpu.DevicePoll.Call(wgpu.N(d.raw), wgpu.N(1), index)
}

// Wait blocks until the GPU has done all that was submitted or written.
func (d *Device) Wait() error {
	if err := d.Err(); err != nil {
		return err
	}
	if err := d.flush(); err != nil {
		return err
	}
	d.await(0)
	return d.check(&d.adapter)
}

// Close waits for the GPU, and frees the device and all its objects. Closing
// again does nothing.
func (d *Device) Close() {
	if d.closed {
		return
	}
	_ = d.Wait() // Whatever failed is going away.
	d.closed = true
	d.closeObjects(func(*object) bool { return true }, "its device was closed")
	d.transfers.close()
	wgpu.QueueRelease.Call(wgpu.N(d.queue))
	wgpu.DeviceRelease.Call(wgpu.N(d.raw))
	d.instance.close()
	d.sink.Close()
	d.raw, d.queue = 0, 0
	if d.ended == nil {
		d.ended = failure(CodeClosed, "the device is closed")
	}
}

// closeObjects closes those that match, the newest first.
func (d *Device) closeObjects(match func(*object) bool, reason string) {
	for _, o := range slices.SortedFunc(maps.Keys(d.objects), func(a, b *object) int { return cmp.Compare(b.id, a.id) }) {
		if match(o) {
			o.closeFor(reason)
		}
	}
}

// Stats counts what a device holds and has done.
type Stats struct {
	// Objects counts the open objects, cached ones included.
	Objects int
	// Bytes is the memory in buffers and textures, apart from StagingBytes.
	Bytes, StagingBytes int
	Submissions         int
	// UploadedBytes and ReadBytes count what has crossed to and from buffers.
	UploadedBytes, ReadBytes int
}

// Stats returns the device's counters.
func (d *Device) Stats() Stats {
	return Stats{
		Objects: len(d.objects), Bytes: d.bytes, StagingBytes: d.shared.bytes, Submissions: d.submissions,
		UploadedBytes: d.transfers.uploaded, ReadBytes: d.transfers.read,
	}
}
