package wgpu

// Invariant: a Go pointer reaches C only as an Arg, or inside a struct that an
// Arg points to. So it is on the heap, where nothing moves, and it lives until
// the call returns. The library keeps no pointer past a call.

import (
	"runtime"
	"strings"
	"structs"
	"sync/atomic"
	"unsafe"
)

// Handle is an object of the library. Zero is none.
type Handle uintptr

// Proc is a function of the library.
type Proc struct {
	name    string
	address uintptr
}

// procs are all resolved by Load.
var procs []*Proc

// proc declares a function. It is for package-level variables only.
func proc(name string) *Proc {
	p := &Proc{name: name}
	procs = append(procs, p)
	return p
}

// Arg is an argument that is neither a float nor a struct.
type Arg struct {
	word    uintptr
	pointer unsafe.Pointer
}

// N passes a number or a handle.
func N[T ~int | ~uint32 | ~int32 | ~uint64 | ~uintptr](n T) Arg { return Arg{word: uintptr(n)} }

// P passes a pointer, and so moves its target to the heap. A call that must not
// allocate points into an object that is there already.
func P[T any](p *T) Arg { return Arg{pointer: unsafe.Pointer(p)} }

// First returns a pointer to the first element, or nil if there is none.
func First[T any](elements []T) *T {
	if len(elements) == 0 {
		return nil
	}
	return &elements[0]
}

// maxWords is the most arguments of a call, a struct on the stack included.
const maxWords = 18

// A frame is the arguments of a call. It is not on the stack, which may move
// while the library calls back.
type frame struct {
	function, result uintptr
	words            [maxWords]uintptr
	pointers         [maxWords]unsafe.Pointer
	taken            atomic.Bool
}

// frames is no sync.Pool, as that allocates after each collection.
var frames [32]frame

func takeFrame() *frame {
	for i := range frames {
		if f := &frames[i]; !f.taken.Load() && f.taken.CompareAndSwap(false, true) {
			return f
		}
	}
	return new(frame)
}

// Call calls the function, and allocates nothing. Of a 32-bit result, the upper
// half is undefined.
func (p *Proc) Call(args ...Arg) Handle {
	f := takeFrame()
	f.function = p.address
	for i, arg := range args {
		f.words[i], f.pointers[i] = arg.word|uintptr(arg.pointer), arg.pointer
	}
	f.call(len(args))
	result := f.result
	clear(f.pointers[:len(args)])
	f.taken.Store(false)
	return Handle(result)
}

// callWithStruct passes, after args, a struct of more than 16 bytes by value.
// System V on amd64 copies such a struct to the stack, which arguments reach
// once six registers are full. The other conventions pass a pointer to a copy,
// which the function may change.
func callWithStruct[T any](p *Proc, last *T, args ...Arg) {
	var all [maxWords]Arg
	n := copy(all[:], args)
	if runtime.GOARCH != "amd64" || runtime.GOOS == "windows" {
		all[n] = P(last)
		p.Call(all[:n+1]...)
		return
	}
	n = 6
	for _, word := range unsafe.Slice((*uintptr)(unsafe.Pointer(last)), unsafe.Sizeof(*last)/8) {
		all[n] = N(word)
		n++
	}
	p.Call(all[:n]...)
	runtime.KeepAlive(last)
}

// StringView is text with a length. Its zero value is the empty string.
type StringView struct {
	_      structs.HostLayout
	Data   *byte
	Length uintptr
}

// String views s without a copy. The library aborts on text that is not UTF-8,
// so such bytes are replaced.
func String(s string) StringView {
	if s == "" {
		return StringView{}
	}
	s = strings.ToValidUTF8(s, "\uFFFD")
	return StringView{Data: unsafe.StringData(s), Length: uintptr(len(s))}
}

// Optional is like String, but an empty s means "not given".
func Optional(s string) StringView {
	if s == "" {
		return StringView{Length: ^uintptr(0)}
	}
	return String(s)
}

// Copy returns the text in Go's memory.
func (v StringView) Copy() string {
	if v.Data == nil {
		return ""
	}
	return string(unsafe.Slice(v.Data, v.Length))
}

// Bool returns b as a WGPUBool.
func Bool(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}

// MappedRange returns the first size bytes of a mapped buffer. They are valid
// until it is unmapped.
func MappedRange(buffer Handle, size int) []byte {
	address := bufferGetMappedRange.Call(N(buffer), N(0), N(size))
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), size)
}

// viewAt views text in the library's memory.
func viewAt(data, length uintptr) StringView {
	return StringView{Data: *(**byte)(unsafe.Pointer(&data)), Length: length}
}
