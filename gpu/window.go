package gpu

import (
	"runtime"

	"github.com/atoll/atoll/gpu/internal/wgpu"
)

// Window is a native window, as the library that opened it gives its handles.
// They cannot be checked, and must stay valid until the [Surface] is closed.
type Window struct {
	system string
	// fits is whether this operating system has such windows, and no handle is 0.
	fits   bool
	source *wgpu.ChainedStruct
}

const hasUnixWindows = runtime.GOOS != "windows" && runtime.GOOS != "darwin"

// XlibWindow takes a Display* and a Window.
func XlibWindow(display uintptr, window uint64) Window {
	source := &wgpu.SurfaceSourceXlibWindow{Display: display, Window: window}
	source.Chain.SType = wgpu.STypeSurfaceSourceXlibWindow
	return Window{"Xlib", hasUnixWindows && display != 0 && window != 0, &source.Chain}
}

// XCBWindow takes an xcb_connection_t* and an xcb_window_t.
func XCBWindow(connection uintptr, window uint32) Window {
	source := &wgpu.SurfaceSourceXCBWindow{Connection: connection, Window: window}
	source.Chain.SType = wgpu.STypeSurfaceSourceXCBWindow
	return Window{"XCB", hasUnixWindows && connection != 0 && window != 0, &source.Chain}
}

// WaylandWindow takes a wl_display* and a wl_surface*.
func WaylandWindow(display, surface uintptr) Window {
	source := &wgpu.SurfaceSourceWaylandSurface{Display: display, Surface: surface}
	source.Chain.SType = wgpu.STypeSurfaceSourceWaylandSurface
	return Window{"Wayland", hasUnixWindows && display != 0 && surface != 0, &source.Chain}
}

// Win32Window takes an HINSTANCE and an HWND.
func Win32Window(instance, window uintptr) Window {
	source := &wgpu.SurfaceSourceWindowsHWND{Hinstance: instance, Hwnd: window}
	source.Chain.SType = wgpu.STypeSurfaceSourceWindowsHWND
	return Window{"Win32", runtime.GOOS == "windows" && instance != 0 && window != 0, &source.Chain}
}

// MetalWindow takes the CAMetalLayer* of a window's view.
func MetalWindow(layer uintptr) Window {
	source := &wgpu.SurfaceSourceMetalLayer{Layer: layer}
	source.Chain.SType = wgpu.STypeSurfaceSourceMetalLayer
	return Window{"Metal", runtime.GOOS == "darwin" && layer != 0, &source.Chain}
}
