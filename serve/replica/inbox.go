package replica

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/coder/websocket"
)

// An inbox reads binary messages into one buffer. Closing the socket ends a wait.
type inbox struct {
	ws     *websocket.Conn
	limit  int
	buffer []byte
	rest   io.Reader // of a message that was past the limit
}

func newInbox(ws *websocket.Conn, limit int) inbox {
	ws.SetReadLimit(-1) // Its own limit would close the socket without a goodbye.
	return inbox{ws: ws, limit: limit}
}

// next returns a message that is valid until the next call. The library cannot
// always tell one that a broken connection has cut short.
func (in *inbox) next() ([]byte, error) {
	kind, message, err := in.ws.Reader(context.Background())
	if err != nil {
		return nil, err
	}
	b := trimmed(in.buffer)[:0]
	for err == nil && len(b) <= in.limit {
		var n int
		b = slices.Grow(b, 64)
		n, err = message.Read(b[len(b):cap(b)])
		b = b[:len(b)+n]
	}
	switch in.buffer = b; {
	case len(b) > in.limit:
		in.rest = message
		return nil, failure(CodeProtocol, "a message is past the limit of %d bytes", in.limit)
	case !errors.Is(err, io.EOF):
		return nil, err
	case kind != websocket.MessageBinary:
		return nil, failure(CodeProtocol, "a message is text, not binary")
	}
	return b, nil
}

// discard reads until the socket closes.
func (in *inbox) discard() {
	var err error
	for message := in.rest; err == nil; _, message, err = in.ws.Reader(context.Background()) {
		if message == nil {
			continue
		}
		if _, err := io.Copy(io.Discard, message); err != nil {
			return
		}
	}
}
