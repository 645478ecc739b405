package gpu

import (
	"time"

	"github.com/atoll/atoll/gpu/internal/wgpu"
)

// maxTimedPasses is how many passes of one submission are timed. Later ones run
// all the same.
const maxTimedPasses = 256

// PassTiming is how long the GPU took for a pass.
type PassTiming struct {
	Label    string
	Duration time.Duration
}

// A passTimer has the GPU write a timestamp before and after each pass of an
// encoder. A nil one does nothing.
type passTimer struct {
	queries         object
	results         *Buffer
	nanosPerStep    float64
	writes          wgpu.ComputePassTimestampWrites
	recording, sent []string // The labels of passes.
	stamps          [2 * maxTimedPasses]uint64
	timings         []PassTiming
}

var querySetKind = &objectKind{name: "query set", release: wgpu.QuerySetRelease}

// TimePasses makes the encoder time each pass from now on. The device needs
// [FeatureTimestamps].
func (e *Encoder) TimePasses() error {
	d := e.object.device
	if err := e.object.usable(d); err != nil || e.timer != nil {
		return err
	}
	if !d.Has(FeatureTimestamps) {
		return failure(CodeMisuse, "%s cannot time passes: %s lacks the feature %q", &e.object, d.adapter, FeatureTimestamps)
	}
	t := &passTimer{nanosPerStep: float64(wgpu.TimestampPeriod(d.queue))}
	err := d.create(&t.queries, querySetKind, e.object.label, 0, func() wgpu.Handle {
		descriptor := wgpu.QuerySetDescriptor{Type: wgpu.QueryTypeTimestamp, Count: uint32(len(t.stamps))}
		return wgpu.DeviceCreateQuerySet.Call(wgpu.N(d.raw), wgpu.P(&descriptor))
	})
	if err != nil {
		return err
	}
	if t.results, err = d.newBuffer("timestamps", 8*len(t.stamps), 0, wgpu.BufferUsageQueryResolve|copyUsages); err != nil {
		t.queries.Close()
		return err
	}
	t.queries.dependOn(&e.object)
	t.results.object.dependOn(&e.object)
	e.timer = t
	return nil
}

// Timings waits for the GPU, and returns the time of each pass in the encoder's
// last submission. The slice is valid until the next call.
func (e *Encoder) Timings() ([]PassTiming, error) {
	t := e.timer
	if t == nil {
		return nil, failure(CodeMisuse, "%s has no timings: call TimePasses first", &e.object)
	}
	if err := t.results.Read(0, Bytes(t.stamps[:2*len(t.sent)])); err != nil {
		return nil, err
	}
	t.timings = t.timings[:0]
	for i, label := range t.sent {
		// A GPU may reset its clock between the two.
		steps := max(0, int64(t.stamps[2*i+1]-t.stamps[2*i]))
		t.timings = append(t.timings, PassTiming{label, time.Duration(float64(steps) * t.nanosPerStep)})
	}
	return t.timings, nil
}

// next returns where a pass that begins now writes its timestamps, or nil.
// A render pass takes a struct of the same layout.
func (t *passTimer) next(label string) *wgpu.ComputePassTimestampWrites {
	if t == nil || len(t.recording) == maxTimedPasses {
		return nil
	}
	first := uint32(2 * len(t.recording))
	t.recording = append(t.recording, label)
	t.writes = wgpu.ComputePassTimestampWrites{QuerySet: t.queries.raw, BeginningOfPassWriteIndex: first, EndOfPassWriteIndex: first + 1}
	return &t.writes
}

func (t *passTimer) resolve(e *Encoder) {
	if t != nil && len(t.recording) > 0 {
		wgpu.CommandEncoderResolveQuerySet.Call(wgpu.N(e.object.raw),
			wgpu.N(t.queries.raw), wgpu.N(0), wgpu.N(2*len(t.recording)), wgpu.N(t.results.object.raw), wgpu.N(0))
	}
}

func (t *passTimer) submitted() {
	if t != nil {
		t.recording, t.sent = t.sent, t.recording
	}
}

func (t *passTimer) discard() {
	if t != nil {
		t.recording = t.recording[:0]
	}
}
