package wgpu

import (
	"structs"
	"sync"

	"github.com/ebitengine/purego"
)

// The functions of render pipelines and passes.
var (
	DeviceCreateRenderPipeline           = proc("wgpuDeviceCreateRenderPipeline")
	RenderPipelineRelease                = proc("wgpuRenderPipelineRelease")
	CommandEncoderBeginRenderPass        = proc("wgpuCommandEncoderBeginRenderPass")
	RenderPassEncoderSetPipeline         = proc("wgpuRenderPassEncoderSetPipeline")
	RenderPassEncoderSetBindGroup        = proc("wgpuRenderPassEncoderSetBindGroup")
	RenderPassEncoderSetVertexBuffer     = proc("wgpuRenderPassEncoderSetVertexBuffer")
	RenderPassEncoderSetIndexBuffer      = proc("wgpuRenderPassEncoderSetIndexBuffer")
	RenderPassEncoderSetScissorRect      = proc("wgpuRenderPassEncoderSetScissorRect")
	RenderPassEncoderDraw                = proc("wgpuRenderPassEncoderDraw")
	RenderPassEncoderDrawIndexed         = proc("wgpuRenderPassEncoderDrawIndexed")
	RenderPassEncoderDrawIndirect        = proc("wgpuRenderPassEncoderDrawIndirect")
	RenderPassEncoderDrawIndexedIndirect = proc("wgpuRenderPassEncoderDrawIndexedIndirect")
	RenderPassEncoderEnd                 = proc("wgpuRenderPassEncoderEnd")
	RenderPassEncoderRelease             = proc("wgpuRenderPassEncoderRelease")
	renderPassEncoderSetViewport         = proc("wgpuRenderPassEncoderSetViewport")
)

// The constants of render pipelines and passes.
const (
	VertexFormatUint8              = 1
	VertexFormatSint8              = 4
	VertexFormatUnorm8             = 7
	VertexFormatSnorm8             = 10
	VertexFormatUint16             = 13
	VertexFormatSint16             = 16
	VertexFormatUnorm16            = 19
	VertexFormatSnorm16            = 22
	VertexFormatFloat32            = 28
	VertexFormatUint32             = 32
	VertexFormatSint32             = 36
	VertexStepModeVertex           = 2
	VertexStepModeInstance         = 3
	IndexFormatUint16              = 1
	IndexFormatUint32              = 2
	PrimitiveTopologyPointList     = 1
	PrimitiveTopologyLineList      = 2
	PrimitiveTopologyLineStrip     = 3
	PrimitiveTopologyTriangleList  = 4
	PrimitiveTopologyTriangleStrip = 5
	FrontFaceCCW                   = 1
	CullModeNone                   = 1
	CullModeFront                  = 2
	CullModeBack                   = 3
	BlendOperationAdd              = 1
	BlendFactorZero                = 1
	BlendFactorOne                 = 2
	BlendFactorSrcAlpha            = 5
	BlendFactorOneMinusSrcAlpha    = 6
	BlendFactorDst                 = 7
	ColorWriteMaskAll              = 15
	StencilOperationKeep           = 1
	LoadOpLoad                     = 1
	LoadOpClear                    = 2
	StoreOpStore                   = 1
)

// VertexAttribute is WGPUVertexAttribute.
type VertexAttribute struct {
	_              structs.HostLayout
	Format         uint32
	Offset         uint64
	ShaderLocation uint32
}

// VertexBufferLayout is WGPUVertexBufferLayout.
type VertexBufferLayout struct {
	_              structs.HostLayout
	StepMode       uint32
	ArrayStride    uint64
	AttributeCount uintptr
	Attributes     *VertexAttribute
}

// VertexState is WGPUVertexState.
type VertexState struct {
	_             structs.HostLayout
	NextInChain   *ChainedStruct
	Module        Handle
	EntryPoint    StringView
	ConstantCount uintptr
	Constants     *ConstantEntry
	BufferCount   uintptr
	Buffers       *VertexBufferLayout
}

// PrimitiveState is WGPUPrimitiveState.
type PrimitiveState struct {
	_                structs.HostLayout
	NextInChain      *ChainedStruct
	Topology         uint32
	StripIndexFormat uint32
	FrontFace        uint32
	CullMode         uint32
	UnclippedDepth   uint32
}

// StencilFaceState is WGPUStencilFaceState.
type StencilFaceState struct {
	_           structs.HostLayout
	Compare     uint32
	FailOp      uint32
	DepthFailOp uint32
	PassOp      uint32
}

// DepthStencilState is WGPUDepthStencilState.
type DepthStencilState struct {
	_                   structs.HostLayout
	NextInChain         *ChainedStruct
	Format              uint32
	DepthWriteEnabled   uint32
	DepthCompare        uint32
	StencilFront        StencilFaceState
	StencilBack         StencilFaceState
	StencilReadMask     uint32
	StencilWriteMask    uint32
	DepthBias           int32
	DepthBiasSlopeScale float32
	DepthBiasClamp      float32
}

// MultisampleState is WGPUMultisampleState.
type MultisampleState struct {
	_                      structs.HostLayout
	NextInChain            *ChainedStruct
	Count                  uint32
	Mask                   uint32
	AlphaToCoverageEnabled uint32
}

// BlendComponent is WGPUBlendComponent.
type BlendComponent struct {
	_         structs.HostLayout
	Operation uint32
	SrcFactor uint32
	DstFactor uint32
}

// BlendState is WGPUBlendState.
type BlendState struct {
	_     structs.HostLayout
	Color BlendComponent
	Alpha BlendComponent
}

// ColorTargetState is WGPUColorTargetState.
type ColorTargetState struct {
	_           structs.HostLayout
	NextInChain *ChainedStruct
	Format      uint32
	Blend       *BlendState
	WriteMask   uint64
}

// FragmentState is WGPUFragmentState.
type FragmentState struct {
	_             structs.HostLayout
	NextInChain   *ChainedStruct
	Module        Handle
	EntryPoint    StringView
	ConstantCount uintptr
	Constants     *ConstantEntry
	TargetCount   uintptr
	Targets       *ColorTargetState
}

// RenderPipelineDescriptor is WGPURenderPipelineDescriptor.
type RenderPipelineDescriptor struct {
	_            structs.HostLayout
	NextInChain  *ChainedStruct
	Label        StringView
	Layout       Handle
	Vertex       VertexState
	Primitive    PrimitiveState
	DepthStencil *DepthStencilState
	Multisample  MultisampleState
	Fragment     *FragmentState
}

// Color is WGPUColor.
type Color struct {
	_ structs.HostLayout
	R float64
	G float64
	B float64
	A float64
}

// RenderPassColorAttachment is WGPURenderPassColorAttachment.
type RenderPassColorAttachment struct {
	_             structs.HostLayout
	NextInChain   *ChainedStruct
	View          Handle
	DepthSlice    uint32
	ResolveTarget Handle
	LoadOp        uint32
	StoreOp       uint32
	ClearValue    Color
}

// RenderPassDepthStencilAttachment is WGPURenderPassDepthStencilAttachment.
type RenderPassDepthStencilAttachment struct {
	_                 structs.HostLayout
	View              Handle
	DepthLoadOp       uint32
	DepthStoreOp      uint32
	DepthClearValue   float32
	DepthReadOnly     uint32
	StencilLoadOp     uint32
	StencilStoreOp    uint32
	StencilClearValue uint32
	StencilReadOnly   uint32
}

// RenderPassTimestampWrites is WGPURenderPassTimestampWrites.
type RenderPassTimestampWrites struct {
	_                         structs.HostLayout
	QuerySet                  Handle
	BeginningOfPassWriteIndex uint32
	EndOfPassWriteIndex       uint32
}

// RenderPassDescriptor is WGPURenderPassDescriptor.
type RenderPassDescriptor struct {
	_                      structs.HostLayout
	NextInChain            *ChainedStruct
	Label                  StringView
	ColorAttachmentCount   uintptr
	ColorAttachments       *RenderPassColorAttachment
	DepthStencilAttachment *RenderPassDepthStencilAttachment
	OcclusionQuerySet      Handle
	TimestampWrites        *RenderPassTimestampWrites
}

// NoDepthSlice is the DepthSlice of an attachment that is not a 3D texture.
const NoDepthSlice = ^uint32(0)

var setViewport = sync.OnceValue(func() (set func(pass Handle, x, y, width, height, near, far float32)) {
	purego.RegisterFunc(&set, renderPassEncoderSetViewport.address)
	return set
})

// SetViewport allocates, as purego passes floats only through reflection.
func SetViewport(pass Handle, x, y, width, height float32) {
	setViewport()(pass, x, y, width, height, 0, 1)
}
