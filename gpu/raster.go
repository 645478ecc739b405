package gpu

import (
	"cmp"
	"fmt"
	"math"

	"github.com/atoll/atoll/gpu/internal/wgpu"
)

// Topology says how vertices make shapes.
type Topology uint8

// The topologies.
const (
	Triangles Topology = iota
	TriangleStrip
	Lines
	LineStrip
	Points
)

var topologies = [...]uint32{
	Triangles: wgpu.PrimitiveTopologyTriangleList, TriangleStrip: wgpu.PrimitiveTopologyTriangleStrip,
	Lines: wgpu.PrimitiveTopologyLineList, LineStrip: wgpu.PrimitiveTopologyLineStrip, Points: wgpu.PrimitiveTopologyPointList,
}

// Cull says which triangles are left out. From the front, the vertices of one
// run counterclockwise.
type Cull uint8

// The ways to cull.
const (
	CullNone Cull = iota
	CullBack
	CullFront
)

var cullModes = [...]uint32{CullNone: wgpu.CullModeNone, CullBack: wgpu.CullModeBack, CullFront: wgpu.CullModeFront}

// Blend says how a new color meets the one in the target.
type Blend uint8

// The ways to blend.
const (
	// BlendReplace stores the new color.
	BlendReplace Blend = iota
	// BlendAlpha lays it over the old one, by its alpha.
	BlendAlpha
	// BlendPremultiplied is BlendAlpha for a color already scaled by its alpha.
	BlendPremultiplied
	// BlendAdd stores the sum of the two.
	BlendAdd
	// BlendMultiply stores their product.
	BlendMultiply
)

var blendStates = [...]*wgpu.BlendState{
	BlendAlpha:         blendState(wgpu.BlendFactorSrcAlpha, wgpu.BlendFactorOne, wgpu.BlendFactorOneMinusSrcAlpha),
	BlendPremultiplied: blendState(wgpu.BlendFactorOne, wgpu.BlendFactorOne, wgpu.BlendFactorOneMinusSrcAlpha),
	BlendAdd:           blendState(wgpu.BlendFactorOne, wgpu.BlendFactorOne, wgpu.BlendFactorOne),
	BlendMultiply:      blendState(wgpu.BlendFactorDst, wgpu.BlendFactorDst, wgpu.BlendFactorZero),
}

// blendState takes the factors of the new color, the new alpha and the old pixel.
func blendState(color, alpha, old uint32) *wgpu.BlendState {
	return &wgpu.BlendState{
		Color: wgpu.BlendComponent{Operation: wgpu.BlendOperationAdd, SrcFactor: color, DstFactor: old},
		Alpha: wgpu.BlendComponent{Operation: wgpu.BlendOperationAdd, SrcFactor: alpha, DstFactor: old},
	}
}

// DepthTest says how a pipeline uses the depth of its target, if that has one.
type DepthTest struct {
	// Compare is CompareLess by default.
	Compare Compare
	// ReadOnly leaves the stored depths as they are.
	ReadOnly bool
	// Bias, in the format's smallest steps, and SlopeBias, times a triangle's
	// slope, are added to each depth. They keep a surface out of its own shadow.
	Bias      int32
	SlopeBias float32
}

// RasterConfig describes a [RasterPipeline].
type RasterConfig struct {
	// Label names the pipeline in errors. It is no part of the cache's key.
	Label string
	// Shader has the vertex function, and the fragment function unless
	// FragmentShader is set.
	Shader, FragmentShader *Shader
	// VertexEntry and FragmentEntry are the functions to run. Default: the only
	// one of its stage. With no color in Target, only a named FragmentEntry runs.
	VertexEntry, FragmentEntry string
	// Layouts has a layout for each slot, and nil for one that is not used.
	Layouts   []*BindLayout
	Constants []Constant
	// Streams has a layout for each vertex buffer. Their attributes take
	// @location 0, 1, 2 and so on, across all of them.
	Streams []VertexLayout
	Target  TargetFormat

	Topology Topology
	// StripIndices is needed to draw a strip by indices. The largest index of
	// the format then begins a new strip.
	StripIndices IndexFormat
	Cull         Cull
	// Blends has a blend for each color. Default: BlendReplace.
	Blends []Blend
	Depth  DepthTest

	// Background builds on another goroutine, and returns at once. The pipeline's
	// Wait has the error of the build. It is no part of the cache's key.
	Background bool
}

// RasterPipeline is shaders and drawing state in the device's own code. It stays
// in the device's cache until it or one of its shaders is closed.
type RasterPipeline struct{ pipeline pipeline }

var rasterPipelineKind = &objectKind{name: "raster pipeline", release: wgpu.RenderPipelineRelease}

// Ready reports whether the build has ended, so that neither Wait nor a pass blocks.
func (p *RasterPipeline) Ready() bool { return p.pipeline.Ready() }

// Wait blocks until the pipeline is built, and returns why it cannot be used.
// One that failed is closed.
func (p *RasterPipeline) Wait() error { return p.pipeline.Wait() }

// Raw waits for the build, and returns the WGPURenderPipeline, or 0 if there is none.
func (p *RasterPipeline) Raw() uintptr { return p.pipeline.Raw() }

// Close frees the pipeline, and takes it out of the cache.
func (p *RasterPipeline) Close() { p.pipeline.Close() }

// RasterPipeline returns the pipeline from the cache, without allocating, or
// builds it.
func (d *Device) RasterPipeline(config RasterConfig) (*RasterPipeline, error) {
	c := &config
	if problem := c.problem(); problem != "" {
		return nil, failure(CodeMisuse, "raster pipeline %q: %s", c.Label, problem)
	}
	c.FragmentShader = cmp.Or(c.FragmentShader, c.Shader)
	c.Target.Samples, c.Depth.Compare = cmp.Or(c.Target.Samples, 1), cmp.Or(c.Depth.Compare, CompareLess)
	key, err := d.pipelineKey(pipelinePlan{kind: rasterPipelineKind, shaders: []*Shader{c.Shader, c.FragmentShader}, layouts: c.Layouts})
	if err != nil {
		return nil, err
	}
	key.addRaster(c)
	p, found := d.pipelines.get(*key)
	switch {
	case !found:
		p, err = d.startRaster(c)
	case !c.Background:
		err = p.Wait()
	}
	if err != nil {
		return nil, err
	}
	return p.outer.(*RasterPipeline), nil
}

// problem names what the library would abort on, or nothing.
func (c *RasterConfig) problem() string {
	if problem := c.Target.problem(); problem != "" {
		return "its Target: " + problem
	}
	if c.Topology > Points || c.Cull > CullFront || c.StripIndices > Index32 || c.Depth.Compare > CompareAlways {
		return "Topology, Cull, StripIndices or Depth.Compare is none of its constants"
	}
	for i, blend := range c.Blends {
		if blend > BlendMultiply || i >= c.Target.colors() {
			return fmt.Sprintf("blend %d is none of the constants, or has no color in Target", i)
		}
	}
	for i, stream := range c.Streams {
		if stream.stride == 0 {
			return fmt.Sprintf("stream %d has no layout; see VertexLayoutOf", i)
		}
	}
	return ""
}

func (c *RasterConfig) blend(color int) Blend {
	if color < len(c.Blends) {
		return c.Blends[color]
	}
	return BlendReplace
}

func (k *cacheKey) addRaster(c *RasterConfig) {
	k.addString(c.VertexEntry)
	k.addString(c.FragmentEntry)
	k.addConstants(c.Constants)
	k.add(uint64(c.Topology), uint64(c.StripIndices), uint64(c.Cull), uint64(c.Target.Depth), uint64(c.Target.Samples),
		uint64(c.Depth.Compare), uint64(wgpu.Bool(c.Depth.ReadOnly)), uint64(c.Depth.Bias), uint64(math.Float32bits(c.Depth.SlopeBias)))
	for i, format := range c.Target.Colors {
		k.add(uint64(format), uint64(c.blend(i)))
	}
	for _, stream := range c.Streams {
		k.add(uint64(stream.stride), uint64(wgpu.Bool(stream.perInstance)), uint64(len(stream.attributes)))
		for _, attribute := range stream.attributes {
			k.add(uint64(attribute.Format), attribute.Offset)
		}
	}
}

func (d *Device) startRaster(c *RasterConfig) (*pipeline, error) {
	device, descriptor := d.raw, c.descriptor()
	p := new(RasterPipeline)
	p.pipeline.outer = p
	plan := pipelinePlan{kind: rasterPipelineKind, label: c.Label, shaders: []*Shader{c.Shader, c.FragmentShader}, layouts: c.Layouts}
	return &p.pipeline, d.startPipeline(&p.pipeline, plan, c.Background, func(layout wgpu.Handle) wgpu.Handle {
		descriptor.Layout = layout
		return wgpu.DeviceCreateRenderPipeline.Call(wgpu.N(device), wgpu.P(descriptor))
	})
}

// descriptor shares no slice with the config, as a build may outlast the call.
func (c *RasterConfig) descriptor() *wgpu.RenderPipelineDescriptor {
	constants, buffers := constantEntries(c.Constants), vertexBufferLayouts(c.Streams)
	descriptor := &wgpu.RenderPipelineDescriptor{
		Label: wgpu.String(c.Label),
		Vertex: wgpu.VertexState{
			Module: c.Shader.object.raw, EntryPoint: wgpu.Optional(c.VertexEntry),
			ConstantCount: uintptr(len(constants)), Constants: wgpu.First(constants),
			BufferCount: uintptr(len(buffers)), Buffers: wgpu.First(buffers),
		},
		Primitive: wgpu.PrimitiveState{
			Topology: topologies[c.Topology], StripIndexFormat: indexFormats[c.StripIndices], FrontFace: wgpu.FrontFaceCCW, CullMode: cullModes[c.Cull],
		},
		Multisample: wgpu.MultisampleState{Count: uint32(c.Target.Samples), Mask: math.MaxUint32},
	}
	if c.Target.Depth != 0 {
		const keep = wgpu.StencilOperationKeep
		noStencil := wgpu.StencilFaceState{Compare: wgpu.CompareFunctionAlways, FailOp: keep, DepthFailOp: keep, PassOp: keep}
		descriptor.DepthStencil = &wgpu.DepthStencilState{
			Format: c.Target.Depth.native(), DepthWriteEnabled: wgpu.Bool(!c.Depth.ReadOnly), DepthCompare: compareFunctions[c.Depth.Compare],
			StencilFront: noStencil, StencilBack: noStencil, DepthBias: c.Depth.Bias, DepthBiasSlopeScale: c.Depth.SlopeBias,
		}
	}
	colors := make([]wgpu.ColorTargetState, c.Target.colors())
	for i := range colors {
		colors[i] = wgpu.ColorTargetState{Format: c.Target.Colors[i].native(), Blend: blendStates[c.blend(i)], WriteMask: wgpu.ColorWriteMaskAll}
	}
	if len(colors) > 0 || c.FragmentEntry != "" {
		descriptor.Fragment = &wgpu.FragmentState{
			Module: c.FragmentShader.object.raw, EntryPoint: wgpu.Optional(c.FragmentEntry),
			ConstantCount: uintptr(len(constants)), Constants: wgpu.First(constants),
			TargetCount: uintptr(len(colors)), Targets: wgpu.First(colors),
		}
	}
	return descriptor
}

func vertexBufferLayouts(streams []VertexLayout) []wgpu.VertexBufferLayout {
	buffers, location := make([]wgpu.VertexBufferLayout, len(streams)), uint32(0)
	for i, stream := range streams {
		attributes := append([]wgpu.VertexAttribute(nil), stream.attributes...)
		for j := range attributes {
			attributes[j].ShaderLocation = location
			location++
		}
		buffers[i] = wgpu.VertexBufferLayout{
			StepMode: wgpu.VertexStepModeVertex, ArrayStride: uint64(stream.stride),
			AttributeCount: uintptr(len(attributes)), Attributes: wgpu.First(attributes),
		}
		if stream.perInstance {
			buffers[i].StepMode = wgpu.VertexStepModeInstance
		}
	}
	return buffers
}
