package replica

import (
	"context"
	"sync"

	"github.com/coder/websocket"
)

// spareBytes is the largest buffer that is kept while little of it is used.
const spareBytes = 4 << 10

// An outbox stands between a room and a socket, so that the room never waits.
// All that gathers during one write goes out as the next message.
type outbox struct {
	ready chan struct{}

	mu     sync.Mutex
	queued []byte
	sealed bool
}

func (o *outbox) put(record []byte) { o.add(record, false) }

// seal adds the last record, if any, and reports whether the outbox was open.
func (o *outbox) seal(record []byte) bool { return o.add(record, true) }

func (o *outbox) add(record []byte, last bool) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.sealed {
		return false
	}
	o.queued, o.sealed = append(o.queued, record...), last
	select {
	case o.ready <- struct{}{}:
	default:
	}
	return true
}

func (o *outbox) backlog() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.queued)
}

// drain writes until the outbox is sealed and empty, or the socket fails.
func (o *outbox) drain(ws *websocket.Conn) error {
	var message []byte
	for sealed := false; !sealed; {
		<-o.ready
		o.mu.Lock()
		message, o.queued, sealed = o.queued, message[:0], o.sealed
		o.mu.Unlock()
		if len(message) == 0 {
			continue
		}
		// A context that can end would cost an allocation. Closing ws ends the write.
		if err := ws.Write(context.Background(), websocket.MessageBinary, message); err != nil {
			return err
		}
		message = trimmed(message)
	}
	return nil
}

// trimmed lets go of a buffer that one large message has grown.
func trimmed(buffer []byte) []byte {
	if cap(buffer) > max(spareBytes, 4*len(buffer)) {
		return nil
	}
	return buffer
}
