package wgpu

import "structs"

// The functions of shaders, compute pipelines and encoders.
var (
	DeviceCreateShaderModule                     = proc("wgpuDeviceCreateShaderModule")
	ShaderModuleRelease                          = proc("wgpuShaderModuleRelease")
	DeviceCreatePipelineLayout                   = proc("wgpuDeviceCreatePipelineLayout")
	PipelineLayoutRelease                        = proc("wgpuPipelineLayoutRelease")
	DeviceCreateComputePipeline                  = proc("wgpuDeviceCreateComputePipeline")
	ComputePipelineRelease                       = proc("wgpuComputePipelineRelease")
	DeviceCreateQuerySet                         = proc("wgpuDeviceCreateQuerySet")
	QuerySetRelease                              = proc("wgpuQuerySetRelease")
	DeviceCreateCommandEncoder                   = proc("wgpuDeviceCreateCommandEncoder")
	CommandEncoderBeginComputePass               = proc("wgpuCommandEncoderBeginComputePass")
	CommandEncoderClearBuffer                    = proc("wgpuCommandEncoderClearBuffer")
	CommandEncoderCopyBufferToBuffer             = proc("wgpuCommandEncoderCopyBufferToBuffer")
	CommandEncoderResolveQuerySet                = proc("wgpuCommandEncoderResolveQuerySet")
	CommandEncoderFinish                         = proc("wgpuCommandEncoderFinish")
	CommandEncoderRelease                        = proc("wgpuCommandEncoderRelease")
	CommandBufferRelease                         = proc("wgpuCommandBufferRelease")
	ComputePassEncoderSetPipeline                = proc("wgpuComputePassEncoderSetPipeline")
	ComputePassEncoderSetBindGroup               = proc("wgpuComputePassEncoderSetBindGroup")
	ComputePassEncoderDispatchWorkgroups         = proc("wgpuComputePassEncoderDispatchWorkgroups")
	ComputePassEncoderDispatchWorkgroupsIndirect = proc("wgpuComputePassEncoderDispatchWorkgroupsIndirect")
	ComputePassEncoderEnd                        = proc("wgpuComputePassEncoderEnd")
	ComputePassEncoderRelease                    = proc("wgpuComputePassEncoderRelease")
)

// The constants of shaders and queries.
const (
	STypeShaderSourceWGSL = 2
	QueryTypeTimestamp    = 2
)

// ShaderModuleDescriptor is WGPUShaderModuleDescriptor.
type ShaderModuleDescriptor struct {
	_           structs.HostLayout
	NextInChain *ChainedStruct
	Label       StringView
}

// ShaderSourceWGSL is WGPUShaderSourceWGSL.
type ShaderSourceWGSL struct {
	_     structs.HostLayout
	Chain ChainedStruct
	Code  StringView
}

// PipelineLayoutDescriptor is WGPUPipelineLayoutDescriptor.
type PipelineLayoutDescriptor struct {
	_                    structs.HostLayout
	NextInChain          *ChainedStruct
	Label                StringView
	BindGroupLayoutCount uintptr
	BindGroupLayouts     *Handle
}

// ConstantEntry is WGPUConstantEntry.
type ConstantEntry struct {
	_           structs.HostLayout
	NextInChain *ChainedStruct
	Key         StringView
	Value       float64
}

// ProgrammableStageDescriptor is WGPUProgrammableStageDescriptor.
type ProgrammableStageDescriptor struct {
	_             structs.HostLayout
	NextInChain   *ChainedStruct
	Module        Handle
	EntryPoint    StringView
	ConstantCount uintptr
	Constants     *ConstantEntry
}

// ComputePipelineDescriptor is WGPUComputePipelineDescriptor.
type ComputePipelineDescriptor struct {
	_           structs.HostLayout
	NextInChain *ChainedStruct
	Label       StringView
	Layout      Handle
	Compute     ProgrammableStageDescriptor
}

// QuerySetDescriptor is WGPUQuerySetDescriptor.
type QuerySetDescriptor struct {
	_           structs.HostLayout
	NextInChain *ChainedStruct
	Label       StringView
	Type        uint32
	Count       uint32
}

// CommandEncoderDescriptor is WGPUCommandEncoderDescriptor.
type CommandEncoderDescriptor struct {
	_           structs.HostLayout
	NextInChain *ChainedStruct
	Label       StringView
}

// ComputePassTimestampWrites is WGPUComputePassTimestampWrites.
type ComputePassTimestampWrites struct {
	_                         structs.HostLayout
	QuerySet                  Handle
	BeginningOfPassWriteIndex uint32
	EndOfPassWriteIndex       uint32
}

// ComputePassDescriptor is WGPUComputePassDescriptor.
type ComputePassDescriptor struct {
	_               structs.HostLayout
	NextInChain     *ChainedStruct
	Label           StringView
	TimestampWrites *ComputePassTimestampWrites
}
