package wgpu

// Invariant: a process can make only so many callbacks and frees none, so each
// is made once. User data is a number that names a Sink, never a Go pointer.

import (
	"errors"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ebitengine/purego"
)

// Fault is an error that the library reported.
type Fault struct {
	Type    uint32 // An ErrorType.
	Message string
}

// Sink collects the errors of one device. The library reports each during the
// call that causes it, so no error scope, and no callback, is needed for a call
// that succeeds.
type Sink struct {
	id    uintptr
	fault atomic.Pointer[Fault]
	loss  atomic.Pointer[string]

	// The outcome of RequestDevice.
	device  Handle
	refusal string
}

var (
	sinks    sync.Map // From id to *Sink.
	lastSink atomic.Uintptr
	captures sync.Map // From thread id to *Sink.

	onDevice, onError, onLoss uintptr
)

func makeCallbacks() {
	onDevice = messageCallback(func(s *Sink, _, device uintptr, message string) {
		s.device, s.refusal = Handle(device), message
	})
	onError = messageCallback(func(s *Sink, _, errorType uintptr, message string) {
		// Many calls report these two as validation errors, whose root cause is
		// the last line.
		switch text := strings.TrimSpace(message); {
		case strings.HasSuffix(text, "  Parent device is lost"):
			s.Lose("its driver failed, or it was destroyed")
			return
		case strings.HasSuffix(text, "  Not enough memory left."):
			errorType = ErrorTypeOutOfMemory
		}
		if capture, ok := captures.Load(threadID()); ok {
			s = capture.(*Sink)
		}
		s.fault.CompareAndSwap(nil, &Fault{Type: uint32(errorType), Message: message})
	})
	onLoss = messageCallback(func(s *Sink, _, _ uintptr, message string) { s.Lose(message) })
}

// messageCallback makes a callback whose arguments are two words, a StringView
// by value and a sink's id.
func messageCallback(handle func(s *Sink, first, second uintptr, message string)) uintptr {
	deliver := func(first, second uintptr, message StringView, id uintptr) uintptr {
		if s, ok := sinks.Load(id); ok {
			handle(s.(*Sink), first, second, message.Copy())
		}
		return 0
	}
	if runtime.GOOS == "windows" && runtime.GOARCH == "amd64" {
		return purego.NewCallback(func(first, second uintptr, message *StringView, id, _ uintptr) uintptr {
			return deliver(first, second, *message, id)
		})
	}
	return purego.NewCallback(func(first, second, data, length, id, _ uintptr) uintptr {
		return deliver(first, second, viewAt(data, length), id)
	})
}

// RequestDevice makes a device whose errors go to the returned sink.
func RequestDevice(adapter Handle, descriptor DeviceDescriptor) (Handle, *Sink, error) {
	s := &Sink{id: lastSink.Add(1)}
	sinks.Store(s.id, s)
	descriptor.DeviceLostCallbackInfo = DeviceLostCallbackInfo{Mode: CallbackModeAllowSpontaneous, Callback: onLoss, Userdata1: s.id}
	descriptor.UncapturedErrorCallbackInfo = UncapturedErrorCallbackInfo{Callback: onError, Userdata1: s.id}
	// The library answers before it returns.
	info := RequestDeviceCallbackInfo{Mode: CallbackModeAllowSpontaneous, Callback: onDevice, Userdata1: s.id}
	callWithStruct(adapterRequestDevice, &info, N(adapter), P(&descriptor))
	if s.device == 0 {
		s.Close()
		return 0, nil, errors.New(s.refusal)
	}
	return s.device, s, nil
}

// Take returns the first error since the last Take, or nil.
func (s *Sink) Take() *Fault {
	if s.fault.Load() == nil {
		return nil
	}
	return s.fault.Swap(nil)
}

// Lose marks the device as lost. The first reason stays.
func (s *Sink) Lose(reason string) { s.loss.CompareAndSwap(nil, &reason) }

// Loss returns why the device is lost, or nil.
func (s *Sink) Loss() *string { return s.loss.Load() }

// Close stops collecting.
func (s *Sink) Close() { sinks.Delete(s.id) }

// Capture runs calls, and returns their first error instead of leaving it to a
// device's sink. Errors on other goroutines go where they always do.
func Capture(calls func()) *Fault {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	thread, s := threadID(), new(Sink)
	captures.Store(thread, s)
	defer captures.Delete(thread)
	calls()
	return s.Take()
}

// MaxMappers is the most open mappers in a process.
const MaxMappers = 768

// Mapper maps one buffer at a time, without allocating. It has a callback of
// its own, because reading user data would allocate.
type Mapper struct {
	callback uintptr
	status   atomic.Uint32
	info     BufferMapCallbackInfo
}

var mappers struct {
	sync.Mutex
	free []*Mapper
	made int
}

// NewMapper returns a mapper, or nil if MaxMappers are open.
func NewMapper() *Mapper {
	mappers.Lock()
	defer mappers.Unlock()
	if n := len(mappers.free); n > 0 {
		m := mappers.free[n-1]
		mappers.free = mappers.free[:n-1]
		return m
	}
	if mappers.made == MaxMappers {
		return nil
	}
	mappers.made++
	m := new(Mapper)
	m.callback = statusCallback(func(status uint32) { m.status.Store(status) })
	return m
}

// Map begins to map the first size bytes of a buffer. It ends in a later poll
// or submission.
func (m *Mapper) Map(buffer Handle, mode uint64, size int) {
	m.status.Store(0)
	m.info = BufferMapCallbackInfo{Mode: CallbackModeAllowSpontaneous, Callback: m.callback}
	callWithStruct(bufferMapAsync, &m.info, N(buffer), N(mode), N(0), N(size))
}

// Status returns a MapAsyncStatus, or 0 while the mapping is under way.
func (m *Mapper) Status() uint32 { return m.status.Load() }

// Close gives the mapper back. No mapping may be under way.
func (m *Mapper) Close() {
	mappers.Lock()
	defer mappers.Unlock()
	mappers.free = append(mappers.free, m)
}
