package wgpu

import (
	"errors"
	"fmt"
	"sync"

	"github.com/ebitengine/purego"
)

// Major is the version of wgpu-native whose structs this package declares.
const Major = 27

// ErrVersion marks a library that loads, but is not wgpu-native 27.
var ErrVersion = errors.New("not wgpu-native 27")

// Library is the one copy of wgpu-native in the process.
type Library struct {
	Path    string
	Version string
}

var loaded struct {
	sync.Mutex
	Library
	handle uintptr
}

// Loaded returns the library, if Load has succeeded.
func Loaded() (Library, bool) {
	loaded.Lock()
	defer loaded.Unlock()
	return loaded.Library, loaded.handle != 0
}

// Load opens the library for good, and checks its version. It must succeed
// before any other call. After that, it accepts only the same file.
func Load(path string) (Library, error) {
	loaded.Lock()
	defer loaded.Unlock()
	handle, err := openLibrary(path)
	if err != nil {
		return Library{}, err
	}
	if handle == loaded.handle {
		return loaded.Library, nil
	}
	version, addresses, err := inspect(handle)
	if err == nil && loaded.handle != 0 {
		err = fmt.Errorf("this process already uses %s", loaded.Path)
	}
	if err != nil {
		closeLibrary(handle)
		return Library{}, err
	}
	for i, p := range procs {
		p.address = addresses[i]
	}
	purego.RegisterFunc(&timestampPeriod, queueGetTimestampPeriod.address)
	makeCallbacks()
	loaded.Library, loaded.handle = Library{Path: path, Version: version}, handle
	return loaded.Library, nil
}

// inspect returns the library's version, and the address of each of procs.
func inspect(handle uintptr) (version string, addresses []uintptr, err error) {
	getVersion := Proc{address: findSymbol(handle, "wgpuGetVersion")}
	if getVersion.address == 0 {
		return "", nil, fmt.Errorf("%w: it lacks wgpuGetVersion", ErrVersion)
	}
	packed := uint32(getVersion.Call())
	version = fmt.Sprintf("%d.%d.%d.%d", packed>>24, packed>>16&0xFF, packed>>8&0xFF, packed&0xFF)
	switch {
	case packed == 0:
		// A build from source may state no version. It is then known by its
		// functions: older ones lack some of procs, and push constants are
		// renamed in newer ones.
		version = fmt.Sprint(Major)
		if findSymbol(handle, "wgpuComputePassEncoderSetPushConstants") == 0 {
			return "", nil, fmt.Errorf("%w: it states no version, and has the functions of another", ErrVersion)
		}
	case packed>>24 != Major:
		return "", nil, fmt.Errorf("%w: its version is %s", ErrVersion, version)
	}
	for _, p := range procs {
		address := findSymbol(handle, p.name)
		if address == 0 {
			return "", nil, fmt.Errorf("%w: it lacks %s", ErrVersion, p.name)
		}
		addresses = append(addresses, address)
	}
	return version, addresses, nil
}
