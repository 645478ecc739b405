package gpu

import (
	"image"
	"math"
	"slices"

	"github.com/atoll/atoll/gpu/internal/wgpu"
)

// maxStreams is the most vertex buffers of a draw. See also [Limits.VertexBuffers].
const maxStreams = 16

// Color is in linear light, and from 0 to 1 unless the format holds more.
type Color struct{ R, G, B, A float64 }

// DepthLoad says what a pass does with its target's depth.
type DepthLoad uint8

// The ways to load depth.
const (
	// DepthClear starts from 1.
	DepthClear DepthLoad = iota
	// DepthClearReversed starts from 0, for [CompareGreater].
	DepthClearReversed
	// DepthKeep starts from what the last pass left.
	DepthKeep
	// DepthRead is DepthKeep for a pass whose pipelines are all
	// [DepthTest.ReadOnly]. Its shaders may also sample the depth.
	DepthRead
)

// Load says what a render pass starts from. The zero value clears all.
type Load struct {
	// Clear fills the first color. The others start as zeros.
	Clear Color
	// KeepColors starts from what the last pass left instead.
	KeepColors bool
	Depth      DepthLoad
}

// RenderPass records draws.
type RenderPass struct {
	state             passState
	vertices          [maxStreams]Binding
	indices           Indices
	bounds            image.Rectangle
	scissor, viewport image.Rectangle

	// surfaces are those that the encoder has drawn to since its submission
	// numbered sinceSubmission.
	surfaces        []*Surface
	sinceSubmission uint64
}

var renderPassProcs = &passProcs{
	setPipeline: wgpu.RenderPassEncoderSetPipeline, setBindGroup: wgpu.RenderPassEncoderSetBindGroup,
	end: wgpu.RenderPassEncoderEnd, release: wgpu.RenderPassEncoderRelease,
}

// BeginRender begins a render pass, which is valid until its End.
func (e *Encoder) BeginRender(label string, target *Target, load Load) *RenderPass {
	p := &e.render
	p.state.encoder = e
	if !e.begin() || !e.use(target.base()) || !p.loadColors(target, load) || !p.loadDepth(target, load.Depth) {
		return p
	}
	e.beginPass(&p.state, renderPassProcs, label)
	width, height := target.Size()
	p.vertices, p.indices, p.bounds = [maxStreams]Binding{}, Indices{}, image.Rect(0, 0, width, height)
	p.scissor, p.viewport = p.bounds, p.bounds
	target.descriptor.Label = wgpu.String(label)
	target.descriptor.TimestampWrites = (*wgpu.RenderPassTimestampWrites)(e.timer.next(label))
	p.state.raw = wgpu.CommandEncoderBeginRenderPass.Call(wgpu.N(e.object.raw), wgpu.P(&target.descriptor))
	return p
}

// loadColors updates the target's descriptor, and reports whether all is well.
// Handles change with each resize, and with each frame of a surface.
func (p *RenderPass) loadColors(t *Target, load Load) bool {
	e := p.state.encoder
	for i, color := range t.colors {
		a := &t.colorAttachments[i]
		switch {
		case t.surface != nil && p.useSurface(t.surface):
			a.View = t.surface.view
		case t.surface == nil && e.use(color.base()):
			a.View = color.view.raw
		}
		if t.multisampled != nil && e.use(t.multisampled[i].base()) {
			a.View, a.ResolveTarget = t.multisampled[i].view.raw, a.View
		}
		if a.LoadOp = wgpu.LoadOpClear; load.KeepColors {
			a.LoadOp = wgpu.LoadOpLoad
		}
	}
	t.colorAttachments[0].ClearValue = wgpu.Color{R: load.Clear.R, G: load.Clear.G, B: load.Clear.B, A: load.Clear.A}
	return e.err == nil
}

func (p *RenderPass) loadDepth(t *Target, load DepthLoad) bool {
	if t.depth == nil || !p.state.encoder.use(t.depth.base()) {
		return p.state.encoder.err == nil
	}
	a := &t.depthAttachment
	*a = wgpu.RenderPassDepthStencilAttachment{View: t.depth.view.raw, DepthLoadOp: wgpu.LoadOpClear, DepthStoreOp: wgpu.StoreOpStore}
	switch load {
	case DepthClear:
		a.DepthClearValue = 1
	case DepthClearReversed:
	case DepthKeep:
		a.DepthLoadOp = wgpu.LoadOpLoad
	case DepthRead:
		a.DepthLoadOp, a.DepthStoreOp, a.DepthReadOnly = 0, 0, 1
	default:
		return !p.state.encoder.fail(failure(CodeMisuse, "%s: %d is no DepthLoad", &t.object, load))
	}
	return true
}

func (p *RenderPass) useSurface(s *Surface) bool {
	if s.view == 0 {
		return !p.state.encoder.fail(failure(CodeMisuse, "%s has no frame; call Acquire first", &s.object))
	}
	if !slices.Contains(p.surfaces, s) {
		p.surfaces, p.sinceSubmission = append(p.surfaces, s), p.state.encoder.submitted
	}
	return true
}

// leaveSurfaces is called once the encoder has submitted or dropped its commands.
func (p *RenderPass) leaveSurfaces() {
	for _, s := range p.surfaces {
		s.drawn = s.drawn || p.state.encoder.submitted != p.sinceSubmission
	}
	clear(p.surfaces)
	p.surfaces = p.surfaces[:0]
}

// Raw returns the WGPURenderPassEncoder, or 0 unless the pass is open. As raw
// calls may change its state, the pass forgets what is set.
func (p *RenderPass) Raw() uintptr {
	unknown := image.Rectangle{Min: image.Pt(-1, -1)}
	p.vertices, p.indices, p.scissor, p.viewport = [maxStreams]Binding{}, Indices{}, unknown, unknown
	return p.state.lend()
}

// SetPipeline sets what the next draws run. It waits for a pipeline that is
// still being built.
func (p *RenderPass) SetPipeline(pipeline *RasterPipeline) {
	if pipeline == nil {
		p.state.setPipeline(nil)
		return
	}
	p.state.setPipeline(&pipeline.pipeline)
}

// SetTable puts a bind table in a slot, with a further offset in bytes for each
// of its dynamic buffers, in the order of their binding numbers.
func (p *RenderPass) SetTable(slot Slot, table *BindTable, offsets ...int) {
	p.state.setTable(slot, table, offsets...)
}

// SetVertices sets the vertex buffers in the order of [RasterConfig.Streams].
// Each is a [Stream.Whole], or a part of any buffer with [UsageVertex].
func (p *RenderPass) SetVertices(streams ...Binding) {
	e := p.state.encoder
	if limit := min(maxStreams, e.object.device.adapter.Limits.VertexBuffers); p.state.open() && len(streams) > limit {
		e.fail(failure(CodeLimit, "pass %q: %d vertex buffers are past the limit of %d", p.state.label, len(streams), limit))
	}
	for slot, b := range streams {
		switch {
		case !e.use(b.resource):
			return
		case b == p.vertices[slot]:
			e.dropped++
		case b.resource.kind != bufferKind || b.size == 0: // The library aborts on either.
			e.fail(failure(CodeValidation, "pass %q: stream %d, %s, is empty or no buffer", p.state.label, slot, b.resource))
		case !e.fail(b.resource.checkRange(b.offset, b.size)):
			p.vertices[slot] = b
			wgpu.RenderPassEncoderSetVertexBuffer.Call(wgpu.N(p.state.raw), wgpu.N(slot), wgpu.N(b.resource.raw), wgpu.N(b.offset), wgpu.N(b.size))
		}
	}
}

// SetIndices sets the indices of the next indexed draws.
func (p *RenderPass) SetIndices(indices Indices) {
	e, b, width := p.state.encoder, indices.Buffer, 2
	if indices.Format == Index32 {
		width = 4
	}
	switch {
	case !p.state.open() || !e.use(b.base()):
	case indices == p.indices:
		e.dropped++
	case indices.Format != Index16 && indices.Format != Index32:
		e.fail(failure(CodeMisuse, "pass %q: the indices in %s have no format", p.state.label, &b.object))
	case indices.Count < 0 || max(1, indices.Count) > b.object.bytes/width:
		e.fail(failure(CodeValidation, "pass %q: %s has %d bytes, so it cannot hold %d indices", p.state.label, &b.object, b.object.bytes, indices.Count))
	default:
		p.indices = indices
		size := max(1, indices.Count) * width // The library aborts on 0.
		wgpu.RenderPassEncoderSetIndexBuffer.Call(wgpu.N(p.state.raw), wgpu.N(b.object.raw), wgpu.N(indexFormats[indices.Format]), wgpu.N(0), wgpu.N(size))
	}
}

// SetScissor keeps the next draws to the target's pixels within a rectangle.
func (p *RenderPass) SetScissor(area image.Rectangle) {
	if area = area.Intersect(p.bounds); p.changeArea(&p.scissor, area) {
		wgpu.RenderPassEncoderSetScissorRect.Call(wgpu.N(p.state.raw), wgpu.N(area.Min.X), wgpu.N(area.Min.Y), wgpu.N(area.Dx()), wgpu.N(area.Dy()))
	}
}

// SetViewport fits the next draws into a rectangle, in place of the whole target.
// Alone among a frame's commands, it allocates.
func (p *RenderPass) SetViewport(area image.Rectangle) {
	if p.changeArea(&p.viewport, area) {
		wgpu.SetViewport(p.state.raw, float32(area.Min.X), float32(area.Min.Y), float32(area.Dx()), float32(area.Dy()))
	}
}

// changeArea reports whether the library must be told of the next area.
func (p *RenderPass) changeArea(current *image.Rectangle, next image.Rectangle) bool {
	if !p.state.open() {
		return false
	}
	if *current == next {
		p.state.encoder.dropped++
		return false
	}
	*current = next
	return true
}

// Draw draws the first vertices, once for each instance.
func (p *RenderPass) Draw(vertices, instances int) {
	p.DrawPart(DrawPart{Count: vertices, Instances: instances})
}

// DrawIndexed draws by the first indices, once for each instance.
func (p *RenderPass) DrawIndexed(indices, instances int) {
	p.DrawPart(DrawPart{Indexed: true, Count: indices, Instances: instances})
}

// DrawPart is a draw of a part of the buffers, such as one mesh of many.
type DrawPart struct {
	// Indexed says that First and Count are of indices, not vertices.
	Indexed                  bool
	First, Count             int
	FirstInstance, Instances int
	// BaseVertex is added to each index.
	BaseVertex int32
}

// DrawPart draws a part. With a count of 0, nothing is drawn.
func (p *RenderPass) DrawPart(r DrawPart) {
	switch {
	case !p.state.open():
	case min(r.First, r.Count, r.FirstInstance, r.Instances) < 0 || max(r.First, r.Count, r.FirstInstance, r.Instances) > math.MaxInt32:
		p.state.encoder.fail(failure(CodeLimit, "pass %q: a number of the draw %+v is not between 0 and %d", p.state.label, r, math.MaxInt32))
	case r.Count == 0 || r.Instances == 0:
	case r.Indexed:
		wgpu.RenderPassEncoderDrawIndexed.Call(wgpu.N(p.state.raw),
			wgpu.N(r.Count), wgpu.N(r.Instances), wgpu.N(r.First), wgpu.N(r.BaseVertex), wgpu.N(r.FirstInstance))
	default:
		wgpu.RenderPassEncoderDraw.Call(wgpu.N(p.state.raw), wgpu.N(r.Count), wgpu.N(r.Instances), wgpu.N(r.First), wgpu.N(r.FirstInstance))
	}
}

// DrawIndirect draws by four uint32 that the GPU reads from a buffer with
// [UsageIndirect]: count, instances, first and first instance.
func (p *RenderPass) DrawIndirect(arguments *Buffer, offset int) {
	if p.state.open() && p.state.encoder.useRange(arguments, offset, 16) {
		wgpu.RenderPassEncoderDrawIndirect.Call(wgpu.N(p.state.raw), wgpu.N(arguments.object.raw), wgpu.N(offset))
	}
}

// DrawIndexedIndirect is DrawIndirect by indices. The base vertex, an int32,
// comes before the first instance.
func (p *RenderPass) DrawIndexedIndirect(arguments *Buffer, offset int) {
	if p.state.open() && p.state.encoder.useRange(arguments, offset, 20) {
		wgpu.RenderPassEncoderDrawIndexedIndirect.Call(wgpu.N(p.state.raw), wgpu.N(arguments.object.raw), wgpu.N(offset))
	}
}

// End ends the pass. Its encoder takes no other command until then.
func (p *RenderPass) End() { p.state.finish() }
