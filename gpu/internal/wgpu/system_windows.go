package wgpu

import (
	"github.com/ebitengine/purego"
	"golang.org/x/sys/windows"
)

func openLibrary(path string) (uintptr, error) {
	handle, err := windows.LoadLibraryEx(path, 0, windows.LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
	return uintptr(handle), err
}

func closeLibrary(handle uintptr) { _ = windows.FreeLibrary(windows.Handle(handle)) }

func findSymbol(handle uintptr, name string) uintptr {
	address, _ := windows.GetProcAddress(windows.Handle(handle), name) // The address is 0 with an error.
	return address
}

func threadID() uintptr { return uintptr(windows.GetCurrentThreadId()) }

func statusCallback(done func(status uint32)) uintptr {
	return purego.NewCallback(func(status uintptr) uintptr {
		done(uint32(status))
		return 0
	})
}
