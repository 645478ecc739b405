package replica

import (
	"bufio"
	"errors"
	"net"
	"net/http"
	"syscall"
)

// These are smaller than those of net/http. One holds a usual request. The other
// holds any control frame, which is all that the WebSocket library writes, so
// each reaches the outbox in one piece.
const readBufferBytes, writeBufferBytes = 256, 128

// A socket lies under the server's end of a WebSocket. Writes go through its
// outbox, and skim reads past the library.
type socket struct {
	outbox
	raw     syscall.RawConn // nil unless skim may be used
	library *bufio.Reader
	unread  []byte // what skim has left to the library
	buffer  [readBufferBytes]byte
}

func (s *socket) Read(b []byte) (int, error) {
	if len(s.unread) == 0 {
		return s.Conn.Read(b)
	}
	n := copy(b, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

// skim hands short messages to take, until that returns false or something comes
// that the library has to read, such as an error. Call it between messages. take
// must not close the socket, which would wait for it.
//
// A message costs it one system call. A Read makes two, since it cannot know that
// the last one emptied the socket. An end of file right behind a message thus goes
// unseen until the peer resets the connection, in answer to the next frame.
func (s *socket) skim(take func(message []byte) bool) {
	if s.raw == nil || len(s.unread) > 0 || s.library.Buffered() > 0 {
		return
	}
	_ = s.raw.Read(func(descriptor uintptr) (done bool) { // The library's Read fails alike.
		for {
			n, err := readNow(descriptor, s.buffer[:])
			if n <= 0 {
				return !errors.Is(err, syscall.EAGAIN)
			}
			for s.unread = s.buffer[:n]; len(s.unread) > 0; {
				message, rest, ok := cutMessage(s.unread)
				if s.unread = rest; !ok || !take(message) {
					return true
				}
			}
			if n < len(s.buffer) {
				return false
			}
		}
	})
}

// immediateWriter returns a write that does not wait, for one goroutine at a
// time. One that fails takes nothing, and so is tried again.
func immediateWriter(raw syscall.RawConn) func([]byte) int {
	if raw == nil {
		return func([]byte) int { return 0 }
	}
	var data []byte
	var taken int
	attempt := func(descriptor uintptr) (done bool) {
		taken, _ = writeNow(descriptor, data)
		return true
	}
	return func(b []byte) int {
		data, taken = b, 0
		_ = raw.Write(attempt)
		data = nil
		return max(taken, 0)
	}
}

// rawOf returns nil unless conn is bare TCP: anything around it, such as TLS,
// must see the bytes.
func rawOf(conn net.Conn) syscall.RawConn {
	tcp, ok := conn.(*net.TCPConn)
	if !ok || !hasDescriptors {
		return nil
	}
	raw, _ := tcp.SyscallConn() // It is nil after an error.
	return raw
}

// A hijacker puts a socket under the connection that it hands over.
type hijacker struct {
	http.ResponseWriter
	socket *socket
}

func (h hijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	if gin, ok := h.ResponseWriter.(interface{ WriteHeaderNow() }); ok {
		gin.WriteHeaderNow() // That framework holds the status back otherwise.
	}
	conn, buffers, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	s, raw := h.socket, rawOf(conn)
	s.Conn, s.writeNow, s.library = conn, immediateWriter(raw), buffers.Reader
	if s.library.Buffered() == 0 {
		s.raw, s.library = raw, bufio.NewReaderSize(s, readBufferBytes)
	}
	return s, bufio.NewReadWriter(s.library, bufio.NewWriterSize(s, writeBufferBytes)), buffers.Flush()
}
