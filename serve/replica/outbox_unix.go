//go:build unix

package replica

import (
	"net"
	"syscall"
)

// immediateWriter returns a write that does not wait, for one goroutine at a
// time. Only a bare TCP socket has one: anything around it, such as TLS, must
// see the bytes. A write that fails takes nothing, and so is tried again.
func immediateWriter(socket net.Conn) func([]byte) int {
	tcp, ok := socket.(*net.TCPConn)
	if !ok {
		return writeNothing
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return writeNothing
	}
	var data []byte
	var taken int
	attempt := func(descriptor uintptr) (done bool) {
		taken, _ = syscall.Write(int(descriptor), data)
		return true
	}
	return func(b []byte) int {
		data, taken = b, 0
		_ = raw.Write(attempt)
		data = nil
		return max(taken, 0)
	}
}
