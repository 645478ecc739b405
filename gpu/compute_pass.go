package gpu

import "github.com/atoll/atoll/gpu/internal/wgpu"

// ComputePass records dispatches. Each sees the writes of those before it.
type ComputePass struct {
	state      passState
	descriptor wgpu.ComputePassDescriptor
}

var computePassProcs = &passProcs{
	setPipeline: wgpu.ComputePassEncoderSetPipeline, setBindGroup: wgpu.ComputePassEncoderSetBindGroup,
	end: wgpu.ComputePassEncoderEnd, release: wgpu.ComputePassEncoderRelease,
}

// BeginCompute begins a compute pass, which is valid until its End.
func (e *Encoder) BeginCompute(label string) *ComputePass {
	p := &e.compute
	if e.beginPass(&p.state, computePassProcs, label) {
		p.descriptor = wgpu.ComputePassDescriptor{Label: wgpu.String(label), TimestampWrites: e.timer.next(label)}
		p.state.raw = wgpu.CommandEncoderBeginComputePass.Call(wgpu.N(e.object.raw), wgpu.P(&p.descriptor))
	}
	return p
}

// SetPipeline sets what the next dispatches run. It waits for a pipeline that
// is still being built.
func (p *ComputePass) SetPipeline(pipeline *ComputePipeline) {
	if pipeline == nil {
		p.state.setPipeline(nil)
		return
	}
	p.state.setPipeline(&pipeline.pipeline)
}

// SetTable puts a bind table in a slot, with a further offset in bytes for each
// of its dynamic buffers, in the order of their binding numbers.
func (p *ComputePass) SetTable(slot Slot, table *BindTable, offsets ...int) {
	p.state.setTable(slot, table, offsets...)
}

// Dispatch runs x by y by z workgroups, up to [Limits.Workgroups] in each
// dimension. With 0 in one, nothing runs.
func (p *ComputePass) Dispatch(x, y, z int) {
	switch limit := p.state.encoder.object.device.adapter.Limits.Workgroups; {
	case !p.state.open():
	case min(x, y, z) < 0 || max(x, y, z) > limit:
		p.state.encoder.fail(failure(CodeLimit, "pass %q: a dispatch of %d by %d by %d workgroups is not between 0 and %d in each dimension",
			p.state.label, x, y, z, limit))
	default:
		wgpu.ComputePassEncoderDispatchWorkgroups.Call(wgpu.N(p.state.raw), wgpu.N(x), wgpu.N(y), wgpu.N(z))
	}
}

// DispatchIndirect is Dispatch with three uint32 counts that the GPU reads from
// a buffer with [UsageIndirect].
func (p *ComputePass) DispatchIndirect(counts *Buffer, offset int) {
	if p.state.open() && p.state.encoder.useRange(counts, offset, 12) {
		wgpu.ComputePassEncoderDispatchWorkgroupsIndirect.Call(wgpu.N(p.state.raw), wgpu.N(counts.object.raw), wgpu.N(offset))
	}
}

// End ends the pass. Its encoder takes no other command until then.
func (p *ComputePass) End() { p.state.finish() }

// Raw returns the WGPUComputePassEncoder, or 0 unless the pass is open. As raw
// calls may change its state, the pass forgets what is set.
func (p *ComputePass) Raw() uintptr { return p.state.lend() }
