package replica

import (
	"net"
	"sync"
	"syscall"
)

// An outbox is a connection with a Write that never waits, so that
// one goroutine can write to a whole room. What the kernel does not take
// at once is queued, and has a goroutine until it is gone. Whoever writes keeps
// the queue short by looking at backlog.
//
// Without raw, everything is queued, so that goroutine stays until Close.
type outbox struct {
	net.Conn
	// raw is nil unless Conn is bare TCP: anything around that, such as TLS, must
	// see the bytes.
	raw   syscall.RawConn
	offer func(descriptor uintptr) // takes from rest what the kernel takes at once

	mu       sync.Mutex
	rest     []byte
	queued   []byte
	draining bool
	closed   bool
	changed  sync.Cond // wakes a goroutine that has stayed
}

func (o *outbox) open(conn net.Conn) {
	o.Conn, o.changed.L = conn, &o.mu
	if tcp, ok := conn.(*net.TCPConn); ok && hasDescriptors {
		o.raw, _ = tcp.SyscallConn() // It is nil after an error.
	}
	o.offer = func(descriptor uintptr) {
		taken, _ := writeNow(descriptor, o.rest) // What fails is left to drain.
		o.rest = o.rest[max(taken, 0):]
	}
}

func (o *outbox) Write(data []byte) (int, error) {
	o.put(data)
	return len(data), nil
}

// put loses data only if the socket is closed, which the reader sees too.
func (o *outbox) put(data []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.rest = data; !o.draining && o.raw != nil {
		_ = o.raw.Control(o.offer) // As in offer.
	}
	if len(o.rest) > 0 && !o.draining {
		o.draining = true
		go o.drain()
	}
	o.queued, o.rest = append(o.queued, o.rest...), nil
	if o.raw == nil {
		o.changed.Signal()
	}
}

func (o *outbox) Close() error {
	o.mu.Lock()
	o.closed = true
	o.mu.Unlock()
	o.changed.Signal()
	return o.Conn.Close()
}

func (o *outbox) drain() {
	var data []byte
	for {
		o.mu.Lock()
		for o.raw == nil && len(o.queued) == 0 && !o.closed {
			o.changed.Wait()
		}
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
