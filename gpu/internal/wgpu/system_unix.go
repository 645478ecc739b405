//go:build unix

package wgpu

import (
	"sync"

	"github.com/ebitengine/purego"
)

func openLibrary(path string) (uintptr, error) {
	return purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
}

func closeLibrary(handle uintptr) { _ = purego.Dlclose(handle) }

func findSymbol(handle uintptr, name string) uintptr {
	address, _ := purego.Dlsym(handle, name) // The address is 0 with an error.
	return address
}

var pthreadSelf = sync.OnceValue(func() *Proc {
	return &Proc{address: findSymbol(purego.RTLD_DEFAULT, "pthread_self")}
})

func threadID() uintptr { return uintptr(pthreadSelf().Call()) }

// statusCallback takes the first argument alone and returns nothing, as that is
// the most that purego calls without allocating.
func statusCallback(done func(status uint32)) uintptr { return purego.NewCallback(done) }
