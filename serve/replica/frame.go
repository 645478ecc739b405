package replica

// The WebSocket library has the handshake, and every frame of RFC 6455 but the
// two kinds that are nearly all of a room's traffic. Its locks around those cost
// a fifth of a busy server's time.

import (
	"encoding/binary"
	"math"
)

// These are from section 5.2.
const (
	finalBinary          = 0x82
	masked, maskBytes    = 0x80, 4
	has16Bits, has64Bits = 126, 127
)

// appendMessage appends a server's binary message, as one frame.
func appendMessage(b []byte, parts ...[]byte) []byte {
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

// cutMessage unmasks, in place, a client's binary message of under 126 bytes at
// the start of data. It leaves anything else as it is, also one that is not whole.
func cutMessage(data []byte) (message, rest []byte, ok bool) {
	const head = 2 + maskBytes
	if len(data) < head || data[0] != finalBinary || data[1]&masked == 0 {
		return nil, data, false
	}
	size := int(data[1] &^ masked)
	if size >= has16Bits || head+size > len(data) {
		return nil, data, false
	}
	mask, message := data[2:head], data[head:head+size]
	for i := range message {
		message[i] ^= mask[i%maskBytes]
	}
	return message, data[head+size:], true
}
