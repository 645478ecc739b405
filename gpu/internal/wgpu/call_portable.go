//go:build !linux || !amd64 || purego

package wgpu

import "github.com/ebitengine/purego"

// call goes through a pool of purego's, which refills after each collection.
func (f *frame) call(words int) { f.result, _, _ = purego.SyscallN(f.function, f.words[:words]...) }
