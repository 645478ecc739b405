package replica

import (
	"bufio"
	"encoding/binary"
	"math"
	"net"
	"net/http"
	"sync"
)

// These are smaller than those of net/http. One holds a usual request. The other
// holds any control frame, which is all that the WebSocket library writes, so
// each reaches the outbox in one piece.
const readBufferBytes, writeBufferBytes = 256, 128

// appendMessage appends a server's binary message, as one frame of RFC 6455,
// section 5.2. The library's locks around the same cost an eighth of a busy
// server's time; the outbox's one keeps whole frames apart.
func appendMessage(b []byte, parts ...[]byte) []byte {
	const finalBinary, has16Bits, has64Bits = 0x82, 126, 127
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	switch {
	case size < has16Bits:
		b = append(b, finalBinary, byte(size))
	case size <= math.MaxUint16:
		b = binary.BigEndian.AppendUint16(append(b, finalBinary, has16Bits), uint16(size))
	default:
		b = binary.BigEndian.AppendUint64(append(b, finalBinary, has64Bits), uint64(size))
	}
	for _, part := range parts {
		b = append(b, part...)
	}
	return b
}

// An outbox is the socket under a WebSocket, with a Write that never waits, so
// that one goroutine can write to a whole room. What the kernel does not take
// at once is queued, and has a goroutine until it is gone. Whoever writes keeps
// the queue short by looking at backlog.
type outbox struct {
	net.Conn
	writeNow func([]byte) int // returns how much the kernel took

	mu       sync.Mutex
	queued   []byte
	draining bool
}

func (o *outbox) Write(data []byte) (int, error) {
	o.put(data)
	return len(data), nil
}

// put loses data only if the socket is closed, which the reader sees too.
func (o *outbox) put(data []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	rest := data
	if !o.draining {
		if rest = data[o.writeNow(data):]; len(rest) > 0 {
			o.draining = true
			go o.drain()
		}
	}
	o.queued = append(o.queued, rest...)
}

func (o *outbox) drain() {
	var data []byte
	for {
		o.mu.Lock()
		data, o.queued = o.queued, trimmed(data)[:0]
		o.draining = len(data) > 0
		o.mu.Unlock()
		if len(data) == 0 {
			return
		}
		if _, err := o.Conn.Write(data); err != nil {
			_ = o.Close() // The reader then ends the connection.
		}
	}
}

func (o *outbox) backlog() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.queued)
}

func writeNothing([]byte) int { return 0 }

// A hijacker puts an outbox under the connection that it hands over.
type hijacker struct {
	http.ResponseWriter
	out *outbox
}

func (h hijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	if gin, ok := h.ResponseWriter.(interface{ WriteHeaderNow() }); ok {
		gin.WriteHeaderNow() // That framework holds the status back otherwise.
	}
	socket, buffers, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	h.out.Conn, h.out.writeNow = socket, immediateWriter(socket)
	reader := buffers.Reader
	if reader.Buffered() == 0 {
		reader = bufio.NewReaderSize(socket, readBufferBytes)
	}
	return h.out, bufio.NewReadWriter(reader, bufio.NewWriterSize(h.out, writeBufferBytes)), buffers.Flush()
}

// trimmed lets go of a buffer that one large message has grown.
func trimmed(buffer []byte) []byte {
	const spareBytes = 8 << 10
	if cap(buffer) > max(spareBytes, 4*len(buffer)) {
		return nil
	}
	return buffer
}
