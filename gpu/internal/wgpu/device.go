package wgpu

import "structs"

// The functions of instances, adapters, devices and queues.
var (
	CreateInstance            = proc("wgpuCreateInstance")
	InstanceEnumerateAdapters = proc("wgpuInstanceEnumerateAdapters")
	InstanceRelease           = proc("wgpuInstanceRelease")
	GenerateReport            = proc("wgpuGenerateReport")
	AdapterGetLimits          = proc("wgpuAdapterGetLimits")
	AdapterHasFeature         = proc("wgpuAdapterHasFeature")
	AdapterRelease            = proc("wgpuAdapterRelease")
	DeviceGetQueue            = proc("wgpuDeviceGetQueue")
	DeviceDestroy             = proc("wgpuDeviceDestroy")
	DevicePoll                = proc("wgpuDevicePoll")
	DeviceRelease             = proc("wgpuDeviceRelease")
	QueueSubmitForIndex       = proc("wgpuQueueSubmitForIndex")
	QueueRelease              = proc("wgpuQueueRelease")
	adapterGetInfo            = proc("wgpuAdapterGetInfo")
	adapterInfoFreeMembers    = proc("wgpuAdapterInfoFreeMembers")
	adapterRequestDevice      = proc("wgpuAdapterRequestDevice")
	queueGetTimestampPeriod   = proc("wgpuQueueGetTimestampPeriod")
)

// The constants of instances, adapters and devices.
const (
	STypeInstanceExtras                               = 0x00030006
	InstanceBackendPrimary                            = 0x2D
	AdapterTypeDiscreteGPU                            = 1
	AdapterTypeIntegratedGPU                          = 2
	AdapterTypeCPU                                    = 3
	BackendTypeD3D12                                  = 4
	BackendTypeMetal                                  = 5
	BackendTypeVulkan                                 = 6
	CallbackModeAllowSpontaneous                      = 3
	ErrorTypeValidation                               = 2
	ErrorTypeOutOfMemory                              = 3
	FeatureNameTimestampQuery                         = 3
	FeatureNameIndirectFirstInstance                  = 9
	FeatureNameShaderF16                              = 0xA
	FeatureNameFloat32Filterable                      = 0xD
	NativeFeatureTextureAdapterSpecificFormatFeatures = 0x00030002
	NativeFeatureShaderF64                            = 0x0003001D
	NativeFeatureSubgroup                             = 0x00030021
	NativeFeatureShaderInt64                          = 0x00030026
)

// ChainedStruct is WGPUChainedStruct.
type ChainedStruct struct {
	_     structs.HostLayout
	Next  *ChainedStruct
	SType uint32
}

// InstanceCapabilities is WGPUInstanceCapabilities.
type InstanceCapabilities struct {
	_                    structs.HostLayout
	NextInChain          *ChainedStruct
	TimedWaitAnyEnable   uint32
	TimedWaitAnyMaxCount uintptr
}

// InstanceDescriptor is WGPUInstanceDescriptor.
type InstanceDescriptor struct {
	_           structs.HostLayout
	NextInChain *ChainedStruct
	Features    InstanceCapabilities
}

// InstanceExtras is WGPUInstanceExtras.
type InstanceExtras struct {
	_                       structs.HostLayout
	Chain                   ChainedStruct
	Backends                uint64
	Flags                   uint64
	Dx12ShaderCompiler      uint32
	Gles3MinorVersion       uint32
	GlFenceBehaviour        uint32
	DxcPath                 StringView
	DxcMaxShaderModel       uint32
	Dx12PresentationSystem  uint32
	BudgetForDeviceCreation *uint8
	BudgetForDeviceLoss     *uint8
}

// AdapterInfo is WGPUAdapterInfo.
type AdapterInfo struct {
	_                                         structs.HostLayout
	NextInChain                               *ChainedStruct
	Vendor, Architecture, Device, Description StringView
	BackendType, AdapterType                  uint32
	VendorID, DeviceID                        uint32
}

// Limits is WGPULimits.
type Limits struct {
	_                                         structs.HostLayout
	NextInChain                               *ChainedStruct
	MaxTextureDimension1D                     uint32
	MaxTextureDimension2D                     uint32
	MaxTextureDimension3D                     uint32
	MaxTextureArrayLayers                     uint32
	MaxBindGroups                             uint32
	MaxBindGroupsPlusVertexBuffers            uint32
	MaxBindingsPerBindGroup                   uint32
	MaxDynamicUniformBuffersPerPipelineLayout uint32
	MaxDynamicStorageBuffersPerPipelineLayout uint32
	MaxSampledTexturesPerShaderStage          uint32
	MaxSamplersPerShaderStage                 uint32
	MaxStorageBuffersPerShaderStage           uint32
	MaxStorageTexturesPerShaderStage          uint32
	MaxUniformBuffersPerShaderStage           uint32
	MaxUniformBufferBindingSize               uint64
	MaxStorageBufferBindingSize               uint64
	MinUniformBufferOffsetAlignment           uint32
	MinStorageBufferOffsetAlignment           uint32
	MaxVertexBuffers                          uint32
	MaxBufferSize                             uint64
	MaxVertexAttributes                       uint32
	MaxVertexBufferArrayStride                uint32
	MaxInterStageShaderVariables              uint32
	MaxColorAttachments                       uint32
	MaxColorAttachmentBytesPerSample          uint32
	MaxComputeWorkgroupStorageSize            uint32
	MaxComputeInvocationsPerWorkgroup         uint32
	MaxComputeWorkgroupSizeX                  uint32
	MaxComputeWorkgroupSizeY                  uint32
	MaxComputeWorkgroupSizeZ                  uint32
	MaxComputeWorkgroupsPerDimension          uint32
}

// QueueDescriptor is WGPUQueueDescriptor.
type QueueDescriptor struct {
	_           structs.HostLayout
	NextInChain *ChainedStruct
	Label       StringView
}

// DeviceDescriptor is WGPUDeviceDescriptor.
type DeviceDescriptor struct {
	_                           structs.HostLayout
	NextInChain                 *ChainedStruct
	Label                       StringView
	RequiredFeatureCount        uintptr
	RequiredFeatures            *uint32
	RequiredLimits              *Limits
	DefaultQueue                QueueDescriptor
	DeviceLostCallbackInfo      DeviceLostCallbackInfo
	UncapturedErrorCallbackInfo UncapturedErrorCallbackInfo
}

// RequestDeviceCallbackInfo is WGPURequestDeviceCallbackInfo.
type RequestDeviceCallbackInfo struct {
	_                              structs.HostLayout
	NextInChain                    *ChainedStruct
	Mode                           uint32
	Callback, Userdata1, Userdata2 uintptr
}

// DeviceLostCallbackInfo is WGPUDeviceLostCallbackInfo.
type DeviceLostCallbackInfo struct {
	_                              structs.HostLayout
	NextInChain                    *ChainedStruct
	Mode                           uint32
	Callback, Userdata1, Userdata2 uintptr
}

// UncapturedErrorCallbackInfo is WGPUUncapturedErrorCallbackInfo.
type UncapturedErrorCallbackInfo struct {
	_                              structs.HostLayout
	NextInChain                    *ChainedStruct
	Callback, Userdata1, Userdata2 uintptr
}

// RegistryReport is WGPURegistryReport.
type RegistryReport struct {
	_                                                               structs.HostLayout
	NumAllocated, NumKeptFromUser, NumReleasedFromUser, ElementSize uintptr
}

// HubReport is WGPUHubReport.
type HubReport struct {
	_                                                            structs.HostLayout
	Adapters, Devices, Queues                                    RegistryReport
	PipelineLayouts, ShaderModules, BindGroupLayouts, BindGroups RegistryReport
	CommandBuffers, RenderBundles                                RegistryReport
	RenderPipelines, ComputePipelines, PipelineCaches            RegistryReport
	QuerySets, Buffers, Textures, TextureViews, Samplers         RegistryReport
}

// GlobalReport is WGPUGlobalReport.
type GlobalReport struct {
	_        structs.HostLayout
	Surfaces RegistryReport
	Hub      HubReport
}

// Describe returns an adapter's name and driver. The info holds its numbers.
func Describe(adapter Handle) (name, driver string, info AdapterInfo) {
	var own AdapterInfo
	adapterGetInfo.Call(N(adapter), P(&own))
	name, driver = own.Device.Copy(), own.Description.Copy()
	info = AdapterInfo{BackendType: own.BackendType, AdapterType: own.AdapterType, VendorID: own.VendorID, DeviceID: own.DeviceID}
	callWithStruct(adapterInfoFreeMembers, &own)
	return name, driver, info
}

var timestampPeriod func(queue Handle) float32

// TimestampPeriod returns the nanoseconds in one step of a timestamp.
func TimestampPeriod(queue Handle) float32 { return timestampPeriod(queue) }
