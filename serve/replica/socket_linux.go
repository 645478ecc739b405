package replica

// The descriptors here never block, so the scheduler need not hear of the calls.
// If it does, it takes the processor from a write that lasts 20 µs and wakes
// another thread. The kernel keeps no pointer past a call.

import (
	"syscall"
	"unsafe"
)

const hasDescriptors = true

func readNow(descriptor uintptr, b []byte) (int, error) {
	return transfer(syscall.SYS_RECVFROM, descriptor, b, 0)
}

func writeNow(descriptor uintptr, b []byte) (int, error) {
	return transfer(syscall.SYS_SENDTO, descriptor, b, syscall.MSG_NOSIGNAL)
}

// transfer uses the calls for sockets, which skip the checks that files need.
func transfer(call, descriptor uintptr, b []byte, flags uintptr) (int, error) {
	n, _, errno := syscall.RawSyscall6(call, descriptor, uintptr(unsafe.Pointer(unsafe.SliceData(b))), uintptr(len(b)), flags, 0, 0)
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}
