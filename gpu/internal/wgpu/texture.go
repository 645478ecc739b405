package wgpu

import "structs"

// The functions of textures and samplers.
var (
	DeviceCreateTexture                = proc("wgpuDeviceCreateTexture")
	TextureCreateView                  = proc("wgpuTextureCreateView")
	TextureRelease                     = proc("wgpuTextureRelease")
	TextureViewRelease                 = proc("wgpuTextureViewRelease")
	DeviceCreateSampler                = proc("wgpuDeviceCreateSampler")
	SamplerRelease                     = proc("wgpuSamplerRelease")
	QueueWriteTexture                  = proc("wgpuQueueWriteTexture")
	CommandEncoderCopyTextureToBuffer  = proc("wgpuCommandEncoderCopyTextureToBuffer")
	CommandEncoderCopyTextureToTexture = proc("wgpuCommandEncoderCopyTextureToTexture")
)

// The constants of textures and samplers.
const (
	TextureUsageCopySrc                = 1
	TextureUsageCopyDst                = 2
	TextureUsageTextureBinding         = 4
	TextureUsageStorageBinding         = 8
	TextureUsageRenderAttachment       = 16
	TextureDimension2D                 = 2
	TextureViewDimension2D             = 2
	TextureViewDimension2DArray        = 3
	TextureViewDimensionCube           = 4
	TextureAspectAll                   = 1
	TextureFormatR8Unorm               = 1
	TextureFormatR16Float              = 7
	TextureFormatRG8Unorm              = 8
	TextureFormatR32Float              = 12
	TextureFormatR32Uint               = 13
	TextureFormatRG16Float             = 17
	TextureFormatRGBA8Unorm            = 18
	TextureFormatRGBA8UnormSrgb        = 19
	TextureFormatBGRA8Unorm            = 23
	TextureFormatBGRA8UnormSrgb        = 24
	TextureFormatRGB10A2Unorm          = 26
	TextureFormatRG32Float             = 29
	TextureFormatRGBA16Float           = 34
	TextureFormatRGBA32Float           = 35
	TextureFormatDepth16Unorm          = 39
	TextureFormatDepth24Plus           = 40
	TextureFormatDepth32Float          = 42
	TextureSampleTypeFloat             = 2
	TextureSampleTypeUnfilterableFloat = 3
	TextureSampleTypeDepth             = 4
	TextureSampleTypeUint              = 6
	StorageTextureAccessWriteOnly      = 2
	SamplerBindingTypeFiltering        = 2
	SamplerBindingTypeNonFiltering     = 3
	SamplerBindingTypeComparison       = 4
	AddressModeClampToEdge             = 1
	AddressModeRepeat                  = 2
	AddressModeMirrorRepeat            = 3
	FilterModeNearest                  = 1
	FilterModeLinear                   = 2
	MipmapFilterModeNearest            = 1
	MipmapFilterModeLinear             = 2
	CompareFunctionNever               = 1
	CompareFunctionLess                = 2
	CompareFunctionEqual               = 3
	CompareFunctionLessEqual           = 4
	CompareFunctionGreater             = 5
	CompareFunctionNotEqual            = 6
	CompareFunctionGreaterEqual        = 7
	CompareFunctionAlways              = 8
)

// Extent3D is WGPUExtent3D.
type Extent3D struct {
	_                  structs.HostLayout
	Width              uint32
	Height             uint32
	DepthOrArrayLayers uint32
}

// Origin3D is WGPUOrigin3D.
type Origin3D struct {
	_ structs.HostLayout
	X uint32
	Y uint32
	Z uint32
}

// TextureDescriptor is WGPUTextureDescriptor.
type TextureDescriptor struct {
	_               structs.HostLayout
	NextInChain     *ChainedStruct
	Label           StringView
	Usage           uint64
	Dimension       uint32
	Size            Extent3D
	Format          uint32
	MipLevelCount   uint32
	SampleCount     uint32
	ViewFormatCount uintptr
	ViewFormats     *uint32
}

// TextureViewDescriptor is WGPUTextureViewDescriptor.
type TextureViewDescriptor struct {
	_               structs.HostLayout
	NextInChain     *ChainedStruct
	Label           StringView
	Format          uint32
	Dimension       uint32
	BaseMipLevel    uint32
	MipLevelCount   uint32
	BaseArrayLayer  uint32
	ArrayLayerCount uint32
	Aspect          uint32
	Usage           uint64
}

// TexelCopyBufferLayout is WGPUTexelCopyBufferLayout.
type TexelCopyBufferLayout struct {
	_            structs.HostLayout
	Offset       uint64
	BytesPerRow  uint32
	RowsPerImage uint32
}

// TexelCopyBufferInfo is WGPUTexelCopyBufferInfo.
type TexelCopyBufferInfo struct {
	_      structs.HostLayout
	Layout TexelCopyBufferLayout
	Buffer Handle
}

// TexelCopyTextureInfo is WGPUTexelCopyTextureInfo.
type TexelCopyTextureInfo struct {
	_        structs.HostLayout
	Texture  Handle
	MipLevel uint32
	Origin   Origin3D
	Aspect   uint32
}

// SamplerDescriptor is WGPUSamplerDescriptor.
type SamplerDescriptor struct {
	_             structs.HostLayout
	NextInChain   *ChainedStruct
	Label         StringView
	AddressModeU  uint32
	AddressModeV  uint32
	AddressModeW  uint32
	MagFilter     uint32
	MinFilter     uint32
	MipmapFilter  uint32
	LodMinClamp   float32
	LodMaxClamp   float32
	Compare       uint32
	MaxAnisotropy uint16
}
