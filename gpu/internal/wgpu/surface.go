package wgpu

import (
	"slices"
	"structs"
	"unsafe"
)

// The functions of surfaces.
var (
	InstanceCreateSurface          = proc("wgpuInstanceCreateSurface")
	SurfaceConfigure               = proc("wgpuSurfaceConfigure")
	SurfaceGetCurrentTexture       = proc("wgpuSurfaceGetCurrentTexture")
	SurfacePresent                 = proc("wgpuSurfacePresent")
	SurfaceRelease                 = proc("wgpuSurfaceRelease")
	surfaceGetCapabilities         = proc("wgpuSurfaceGetCapabilities")
	surfaceCapabilitiesFreeMembers = proc("wgpuSurfaceCapabilitiesFreeMembers")
)

// The constants of surfaces.
const (
	STypeSurfaceSourceMetalLayer                    = 4
	STypeSurfaceSourceWindowsHWND                   = 5
	STypeSurfaceSourceXlibWindow                    = 6
	STypeSurfaceSourceWaylandSurface                = 7
	STypeSurfaceSourceXCBWindow                     = 9
	StatusSuccess                                   = 1
	CompositeAlphaModeAuto                          = 0
	PresentModeFifo                                 = 1
	PresentModeImmediate                            = 3
	PresentModeMailbox                              = 4
	SurfaceGetCurrentTextureStatusSuccessOptimal    = 1
	SurfaceGetCurrentTextureStatusSuccessSuboptimal = 2
	SurfaceGetCurrentTextureStatusTimeout           = 3
	SurfaceGetCurrentTextureStatusOutdated          = 4
)

// SurfaceDescriptor is WGPUSurfaceDescriptor.
type SurfaceDescriptor struct {
	_           structs.HostLayout
	NextInChain *ChainedStruct
	Label       StringView
}

// SurfaceSourceMetalLayer is WGPUSurfaceSourceMetalLayer.
type SurfaceSourceMetalLayer struct {
	_     structs.HostLayout
	Chain ChainedStruct
	Layer uintptr
}

// SurfaceSourceWindowsHWND is WGPUSurfaceSourceWindowsHWND.
type SurfaceSourceWindowsHWND struct {
	_         structs.HostLayout
	Chain     ChainedStruct
	Hinstance uintptr
	Hwnd      uintptr
}

// SurfaceSourceXlibWindow is WGPUSurfaceSourceXlibWindow.
type SurfaceSourceXlibWindow struct {
	_       structs.HostLayout
	Chain   ChainedStruct
	Display uintptr
	Window  uint64
}

// SurfaceSourceWaylandSurface is WGPUSurfaceSourceWaylandSurface.
type SurfaceSourceWaylandSurface struct {
	_       structs.HostLayout
	Chain   ChainedStruct
	Display uintptr
	Surface uintptr
}

// SurfaceSourceXCBWindow is WGPUSurfaceSourceXCBWindow.
type SurfaceSourceXCBWindow struct {
	_          structs.HostLayout
	Chain      ChainedStruct
	Connection uintptr
	Window     uint32
}

// SurfaceCapabilities is WGPUSurfaceCapabilities.
type SurfaceCapabilities struct {
	_                structs.HostLayout
	NextInChain      *ChainedStruct
	Usages           uint64
	FormatCount      uintptr
	Formats          *uint32
	PresentModeCount uintptr
	PresentModes     *uint32
	AlphaModeCount   uintptr
	AlphaModes       *uint32
}

// SurfaceConfiguration is WGPUSurfaceConfiguration.
type SurfaceConfiguration struct {
	_               structs.HostLayout
	NextInChain     *ChainedStruct
	Device          Handle
	Format          uint32
	Usage           uint64
	Width           uint32
	Height          uint32
	ViewFormatCount uintptr
	ViewFormats     *uint32
	AlphaMode       uint32
	PresentMode     uint32
}

// SurfaceTexture is WGPUSurfaceTexture.
type SurfaceTexture struct {
	_           structs.HostLayout
	NextInChain *ChainedStruct
	Texture     Handle
	Status      uint32
}

// Capabilities returns the formats, the best first, and the present modes in
// which an adapter can draw to a surface. There are none if it cannot.
func Capabilities(surface, adapter Handle) (formats, presentModes []uint32) {
	var own SurfaceCapabilities
	if uint32(surfaceGetCapabilities.Call(N(surface), N(adapter), P(&own))) != StatusSuccess {
		return nil, nil
	}
	formats = slices.Clone(unsafe.Slice(own.Formats, own.FormatCount))
	presentModes = slices.Clone(unsafe.Slice(own.PresentModes, own.PresentModeCount))
	callWithStruct(surfaceCapabilitiesFreeMembers, &own)
	return formats, presentModes
}
