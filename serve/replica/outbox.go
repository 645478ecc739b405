package replica

import (
	"net"
	"sync"
)

// An outbox is a connection with a Write that never waits, so that
// one goroutine can write to a whole room. What the kernel does not take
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

// trimmed lets go of a buffer that one large message has grown.
func trimmed(buffer []byte) []byte {
	const spareBytes = 8 << 10
	if cap(buffer) > max(spareBytes, 4*len(buffer)) {
		return nil
	}
	return buffer
}
