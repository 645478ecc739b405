// Package wire reads and writes the messages that docs/protocol.md describes.
// It knows nothing of worlds or sockets, and a value is just bytes to it.
package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
)

const (
	// Subprotocol names this version of the protocol in the WebSocket handshake.
	Subprotocol = "atoll.replica.1"
	// InputWindow is the most inputs that a client may have sent and not had
	// acknowledged.
	InputWindow = 128
	// FrameWindow is the most frames that a server sends beyond those that the
	// client has reported as seen.
	FrameWindow = 64
	// MaxNumber is the largest number on the wire: JavaScript holds it exactly.
	MaxNumber = 1<<53 - 1
)

// ErrMalformed is in the chain of every error of this package.
var ErrMalformed = errors.New("malformed message")

// A reader takes a message apart. After the first fault it yields zeros.
type reader struct {
	data []byte
	size int
	err  error
}

func newReader(message []byte) reader { return reader{data: message, size: len(message)} }

func (r *reader) fail(problem string) {
	if r.err == nil {
		r.err = fmt.Errorf("%w: %s at byte %d", ErrMalformed, problem, r.size-len(r.data))
	}
	r.data = nil
}

func (r *reader) upTo(most uint64) uint64 {
	n, size := binary.Uvarint(r.data)
	if size <= 0 || n > most {
		r.fail("a number is missing or too large")
		return 0
	}
	r.data = r.data[size:]
	return n
}

func (r *reader) number() uint64 { return r.upTo(MaxNumber) }

func (r *reader) take(n uint64) []byte {
	if n > uint64(len(r.data)) {
		r.fail("the message ends early")
		return nil
	}
	taken := r.data[:n:n]
	r.data = r.data[n:]
	return taken
}

func (r *reader) bytes() []byte { return r.take(r.number()) }

func appendNumbers(b []byte, numbers ...uint64) []byte {
	for _, n := range numbers {
		b = binary.AppendUvarint(b, n)
	}
	return b
}

func appendBytes[T string | []byte](b []byte, data T) []byte {
	return append(binary.AppendUvarint(b, uint64(len(data))), data...)
}
