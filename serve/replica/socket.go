package replica

import (
	"bufio"
	"errors"
	"net"
	"net/http"
	"sync"
	"syscall"
	"time"
)

// These are smaller than those of net/http. One holds a usual request. The other
// holds any control frame, which is all that the WebSocket library writes, so
// each reaches the outbox in one piece.
const readBufferBytes, writeBufferBytes = 256, 128

// maxReads bounds what one client can have its room read for it in a tick.
const maxReads = 4

// A socket lies under the server's end of a WebSocket. Writes go through its
// outbox, and skim and sweep read past the library.
type socket struct {
	outbox

	// The rest belongs to the connection's reader or, while that is idle, to
	// whoever holds lending.
	lending           sync.Mutex
	idle, interrupted bool
	take              func(message []byte) (more bool)
	library           *bufio.Reader // nil if it began with bytes that skim cannot see
	unread            []byte        // what has been left to the library
	buffer            [readBufferBytes]byte
	// These are made once, as a function that a RawConn is given escapes.
	onReady func(descriptor uintptr) (done bool)
	onSweep func(descriptor uintptr)
}

func (s *socket) Read(b []byte) (int, error) {
	if len(s.unread) == 0 {
		return s.Conn.Read(b)
	}
	n := copy(b, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

// start names the function that gets the messages of skim and sweep. It must not
// wait, nor close the socket.
func (s *socket) start(take func(message []byte) (more bool)) {
	s.take = take
	s.onReady = func(descriptor uintptr) (done bool) {
		s.lending.Lock()
		defer s.lending.Unlock()
		s.idle = !s.interrupted && s.empty(descriptor)
		return !s.idle
	}
	s.onSweep = func(descriptor uintptr) {
		if !s.empty(descriptor) {
			s.idle, s.interrupted = false, true
			_ = s.SetReadDeadline(time.Unix(1, 0)) // If the socket is closed, the reader wakes anyway.
		}
	}
}

// skim waits for short messages and hands them on, until no more are wanted or
// something comes that the library has to read, such as an error. The reader
// calls it between messages.
func (s *socket) skim() {
	if s.raw == nil || s.library == nil || len(s.unread) > 0 || s.library.Buffered() > 0 {
		return
	}
	_ = s.raw.Read(s.onReady) // The library's Read fails alike.
	s.lending.Lock()
	defer s.lending.Unlock()
	if s.interrupted {
		_ = s.SetReadDeadline(time.Time{}) // As above.
	}
	s.idle, s.interrupted = false, false
}

// sweep does now what skim would do once its goroutine got to run. Any goroutine
// may call it, and it never waits.
func (s *socket) sweep() {
	if s.lending.TryLock() {
		defer s.lending.Unlock()
		if s.idle {
			_ = s.raw.Control(s.onSweep) // As in skim.
		}
	}
}

// empty hands on the messages that have come, and reports whether skim may wait
// for more.
//
// That costs one system call. A Read makes two, since it cannot know that the
// last one got all there was. An end of file right behind a message thus goes
// unseen until the peer resets the connection, in answer to the next frame.
func (s *socket) empty(descriptor uintptr) bool {
	for range maxReads {
		n, err := readNow(descriptor, s.buffer[:])
		if n <= 0 {
			return errors.Is(err, syscall.EAGAIN)
		}
		for s.unread = s.buffer[:n]; len(s.unread) > 0; {
			message, rest, ok := cutMessage(s.unread)
			if s.unread = rest; !ok || !s.take(message) {
				return false
			}
		}
		if n < len(s.buffer) {
			return true
		}
	}
	return false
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
	s, reader := h.socket, buffers.Reader
	if s.open(conn); reader.Buffered() == 0 {
		reader = bufio.NewReaderSize(s, readBufferBytes)
		s.library = reader
	}
	return s, bufio.NewReadWriter(reader, bufio.NewWriterSize(s, writeBufferBytes)), buffers.Flush()
}
