package cluster

import "encoding/binary"

// A transport carries frames to addresses, in order and at most once. None of
// its methods waits for a peer, or calls back.
type transport interface {
	// address is where others reach this end.
	address() string
	// send owns data from then on.
	send(address string, data []byte)
	// reset drops a connection that has gone silent. The next send makes another.
	reset(address string)
	// forget is reset that also gives up connecting.
	forget(address string)
	close()
}

// A listener is what a transport tells of its traffic, from any goroutine.
type listener interface {
	// received owns data from then on.
	received(data []byte)
	// broken says that frames to an address may have been lost.
	broken(address string)
	// untrusted reports a handshake that failed.
	untrusted(address string, cause error)
}

// protocol is the version of all that nodes send each other, the ranges of a
// spread world and the choice of a world's home included. So that any release can
// refuse any other, a frame's header, the first two kinds of frame and the fields
// that a beat has now never change.
const protocol = 1

type frameKind uint8

const (
	frameBeat     frameKind = iota + 1 // a beat
	frameRefusal                       // the beat of a node that will not have the receiver
	frameLeaving                       // the sender is closing
	frameFarewell                      // the answer to that
	frameOpen                          // a channel's topic
	frameFirst                         // the start of a message, whose size is in count
	frameMore                          // more of a message
	frameCredit                        // count is the cost that the sender has got rid of
	frameClose                         // why a channel has ended; empty if on purpose
)

// A frame is the one message that nodes send each other.
type frame struct {
	kind     frameKind
	from, to uint64 // node IDs; a beat is to nobody in particular
	channel  uint64
	// offset is the cost of the channel's frames before this one, so that the
	// receiver notices one that is missing.
	offset uint64
	count  uint64
	body   []byte
}

const (
	headerSize = 1 + 5*8
	chunkSize  = 128 << 10 // the largest body
)

func (f frame) encode() []byte {
	data := append(make([]byte, 0, headerSize+len(f.body)), byte(f.kind))
	for _, number := range [...]uint64{f.from, f.to, f.channel, f.offset, f.count} {
		data = binary.LittleEndian.AppendUint64(data, number)
	}
	return append(data, f.body...)
}

func decodeFrame(data []byte) (f frame, ok bool) {
	if len(data) < headerSize {
		return f, false
	}
	number := func(i int) uint64 { return binary.LittleEndian.Uint64(data[1+8*i:]) }
	return frame{frameKind(data[0]), number(0), number(1), number(2), number(3), number(4), data[headerSize:]}, true
}
