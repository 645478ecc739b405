package replica

import (
	"bufio"
	"net"
	"net/http"
	"sync"
)

// These are smaller than those of net/http, and hold a usual message.
const readBufferBytes, writeBufferBytes = 256, 2 << 10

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
	return len(data), nil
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
