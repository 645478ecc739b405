package gpu

import (
	"math"
	"slices"

	"github.com/atoll/atoll/gpu/internal/wgpu"
)

// passProcs are the functions that each kind of pass has its own of.
type passProcs struct {
	setPipeline, setBindGroup, end, release *wgpu.Proc
}

// A passState is what compute and render passes have in common. It remembers
// what is set, so that setting the same again costs no call into the library.
type passState struct {
	encoder  *Encoder
	procs    *passProcs
	label    string
	raw      wgpu.Handle // 0 unless the pass is open.
	pipeline *pipeline
	tables   [MaxSlots]*BindTable
	offsets  [MaxSlots][]uint32
}

// beginPass resets p. If it returns true, the caller sets p.raw.
func (e *Encoder) beginPass(p *passState, procs *passProcs, label string) bool {
	p.encoder = e
	if !e.begin() {
		return false
	}
	p.procs, p.label, p.pipeline, p.tables = procs, label, nil, [MaxSlots]*BindTable{}
	e.pass = p
	return true
}

// open reports whether a command may be recorded in the pass.
func (p *passState) open() bool {
	if p.raw == 0 && p.encoder.err == nil {
		p.encoder.fail(failure(CodeMisuse, "pass %q is used after its end", p.label))
	}
	return p.encoder.err == nil
}

func (p *passState) setPipeline(next *pipeline) {
	e := p.encoder
	switch {
	case !p.open():
	case next == nil:
		e.fail(failure(CodeMisuse, "pass %q: the pipeline is nil", p.label))
	case e.fail(next.Wait()) || !e.use(&next.object):
	case next == p.pipeline:
		e.dropped++
	default:
		p.pipeline = next
		p.procs.setPipeline.Call(wgpu.N(p.raw), wgpu.N(next.raw))
		for _, slot := range next.gaps {
			if p.tables[slot] != e.device.emptyTable {
				p.SetTable(slot, e.device.emptyTable)
			}
		}
	}
}

// SetTable puts a bind table in a slot, with a further offset in bytes for each
// of its dynamic buffers, in the order of their binding numbers.
func (p *passState) SetTable(slot Slot, table *BindTable, offsets ...int) {
	e := p.encoder
	if !p.open() || !e.use(table.base()) {
		return
	}
	if slots := e.device.adapter.Limits.Slots; slot < 0 || int(slot) >= slots {
		e.fail(failure(CodeLimit, "pass %q: slot %d is not between 0 and %d", p.label, slot, slots-1))
		return
	}
	if table == p.tables[slot] && slices.EqualFunc(offsets, p.offsets[slot], func(a int, b uint32) bool { return a == int(b) }) {
		e.dropped++
		return
	}
	words := p.offsets[slot][:0]
	for _, offset := range offsets {
		if offset < 0 || offset > math.MaxUint32 {
			e.fail(failure(CodeValidation, "pass %q: the dynamic offset %d is out of range", p.label, offset))
			return
		}
		words = append(words, uint32(offset))
	}
	p.tables[slot], p.offsets[slot] = table, words
	p.procs.setBindGroup.Call(wgpu.N(p.raw), wgpu.N(slot), wgpu.N(table.raw), wgpu.N(len(words)), wgpu.P(wgpu.First(words)))
}

// End ends the pass. Its encoder takes no other command until then.
func (p *passState) End() {
	if p.open(); p.raw != 0 {
		p.end()
	}
}

func (p *passState) end() {
	if p.raw != 0 {
		p.procs.end.Call(wgpu.N(p.raw))
		p.procs.release.Call(wgpu.N(p.raw))
	}
	p.raw, p.encoder.pass = 0, nil
}

// Raw returns the WebGPU pass encoder, or 0 unless the pass is open. As raw
// calls may change its state, the pass forgets what is set.
func (p *passState) Raw() uintptr {
	p.pipeline, p.tables = nil, [MaxSlots]*BindTable{}
	return uintptr(p.raw)
}

// ComputePass records dispatches. Each sees the writes of those before it.
type ComputePass struct {
	passState
	descriptor wgpu.ComputePassDescriptor
}

var computePassProcs = &passProcs{
	setPipeline: wgpu.ComputePassEncoderSetPipeline, setBindGroup: wgpu.ComputePassEncoderSetBindGroup,
	end: wgpu.ComputePassEncoderEnd, release: wgpu.ComputePassEncoderRelease,
}

// BeginCompute begins a compute pass, which is valid until its End.
func (e *Encoder) BeginCompute(label string) *ComputePass {
	p := &e.compute
	if e.beginPass(&p.passState, computePassProcs, label) {
		p.descriptor = wgpu.ComputePassDescriptor{Label: wgpu.String(label), TimestampWrites: e.timer.next(label)}
		p.raw = wgpu.CommandEncoderBeginComputePass.Call(wgpu.N(e.raw), wgpu.P(&p.descriptor))
	}
	return p
}

// SetPipeline sets what the next dispatches run. It waits for a pipeline that
// is still being built.
func (p *ComputePass) SetPipeline(pipeline *ComputePipeline) {
	if pipeline == nil {
		p.setPipeline(nil)
		return
	}
	p.setPipeline(&pipeline.pipeline)
}

// Dispatch runs x by y by z workgroups, up to [Limits.Workgroups] in each
// dimension. With 0 in one, nothing runs.
func (p *ComputePass) Dispatch(x, y, z int) {
	switch limit := p.encoder.device.adapter.Limits.Workgroups; {
	case !p.open():
	case min(x, y, z) < 0 || max(x, y, z) > limit:
		p.encoder.fail(failure(CodeLimit, "pass %q: a dispatch of %d by %d by %d workgroups is not between 0 and %d in each dimension",
			p.label, x, y, z, limit))
	default:
		wgpu.ComputePassEncoderDispatchWorkgroups.Call(wgpu.N(p.raw), wgpu.N(x), wgpu.N(y), wgpu.N(z))
	}
}

// DispatchIndirect is Dispatch with three uint32 counts that the GPU reads from
// a buffer with [UsageIndirect].
func (p *ComputePass) DispatchIndirect(counts *Buffer, offset int) {
	if p.open() && p.encoder.useRange(counts, offset, 12) {
		wgpu.ComputePassEncoderDispatchWorkgroupsIndirect.Call(wgpu.N(p.raw), wgpu.N(counts.raw), wgpu.N(offset))
	}
}
