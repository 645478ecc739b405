package wgpu

import "structs"

// The functions of buffers and bind groups.
var (
	DeviceCreateBuffer          = proc("wgpuDeviceCreateBuffer")
	BufferUnmap                 = proc("wgpuBufferUnmap")
	BufferRelease               = proc("wgpuBufferRelease")
	QueueWriteBuffer            = proc("wgpuQueueWriteBuffer")
	DeviceCreateBindGroupLayout = proc("wgpuDeviceCreateBindGroupLayout")
	BindGroupLayoutRelease      = proc("wgpuBindGroupLayoutRelease")
	DeviceCreateBindGroup       = proc("wgpuDeviceCreateBindGroup")
	BindGroupRelease            = proc("wgpuBindGroupRelease")
	bufferMapAsync              = proc("wgpuBufferMapAsync")
	bufferGetMappedRange        = proc("wgpuBufferGetMappedRange")
)

// The constants of buffers and bind groups.
const (
	BufferUsageMapRead               = 1
	BufferUsageMapWrite              = 2
	BufferUsageCopySrc               = 4
	BufferUsageCopyDst               = 8
	BufferUsageIndex                 = 0x10
	BufferUsageVertex                = 0x20
	BufferUsageUniform               = 0x40
	BufferUsageStorage               = 0x80
	BufferUsageIndirect              = 0x100
	BufferUsageQueryResolve          = 0x200
	MapModeRead                      = 1
	MapModeWrite                     = 2
	MapAsyncStatusSuccess            = 1
	BufferBindingTypeUniform         = 2
	BufferBindingTypeStorage         = 3
	BufferBindingTypeReadOnlyStorage = 4
	ShaderStageVertex                = 1
	ShaderStageFragment              = 2
	ShaderStageCompute               = 4
)

// BufferDescriptor is WGPUBufferDescriptor.
type BufferDescriptor struct {
	_                structs.HostLayout
	NextInChain      *ChainedStruct
	Label            StringView
	Usage            uint64
	Size             uint64
	MappedAtCreation uint32
}

// BufferMapCallbackInfo is WGPUBufferMapCallbackInfo.
type BufferMapCallbackInfo struct {
	_                              structs.HostLayout
	NextInChain                    *ChainedStruct
	Mode                           uint32
	Callback, Userdata1, Userdata2 uintptr
}

// BufferBindingLayout is WGPUBufferBindingLayout.
type BufferBindingLayout struct {
	_                structs.HostLayout
	NextInChain      *ChainedStruct
	Type             uint32
	HasDynamicOffset uint32
	MinBindingSize   uint64
}

// SamplerBindingLayout is WGPUSamplerBindingLayout.
type SamplerBindingLayout struct {
	_           structs.HostLayout
	NextInChain *ChainedStruct
	Type        uint32
}

// TextureBindingLayout is WGPUTextureBindingLayout.
type TextureBindingLayout struct {
	_             structs.HostLayout
	NextInChain   *ChainedStruct
	SampleType    uint32
	ViewDimension uint32
	Multisampled  uint32
}

// StorageTextureBindingLayout is WGPUStorageTextureBindingLayout.
type StorageTextureBindingLayout struct {
	_             structs.HostLayout
	NextInChain   *ChainedStruct
	Access        uint32
	Format        uint32
	ViewDimension uint32
}

// BindGroupLayoutEntry is WGPUBindGroupLayoutEntry.
type BindGroupLayoutEntry struct {
	_              structs.HostLayout
	NextInChain    *ChainedStruct
	Binding        uint32
	Visibility     uint64
	Buffer         BufferBindingLayout
	Sampler        SamplerBindingLayout
	Texture        TextureBindingLayout
	StorageTexture StorageTextureBindingLayout
}

// BindGroupLayoutDescriptor is WGPUBindGroupLayoutDescriptor.
type BindGroupLayoutDescriptor struct {
	_           structs.HostLayout
	NextInChain *ChainedStruct
	Label       StringView
	EntryCount  uintptr
	Entries     *BindGroupLayoutEntry
}

// BindGroupEntry is WGPUBindGroupEntry.
type BindGroupEntry struct {
	_            structs.HostLayout
	NextInChain  *ChainedStruct
	Binding      uint32
	Buffer       Handle
	Offset, Size uint64
	Sampler      Handle
	TextureView  Handle
}

// BindGroupDescriptor is WGPUBindGroupDescriptor.
type BindGroupDescriptor struct {
	_           structs.HostLayout
	NextInChain *ChainedStruct
	Label       StringView
	Layout      Handle
	EntryCount  uintptr
	Entries     *BindGroupEntry
}
