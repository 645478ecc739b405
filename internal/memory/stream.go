package memory

import "unsafe"

// Stream copies between slices of one length, for bytes that nobody will read
// soon. Where it can, it writes past the cache, which spares reading the old
// bytes in.
func Stream(dst, src []byte) {
	const line = 64
	if len(dst) < 16*line {
		copy(dst, src)
		return
	}
	head := int(-uintptr(unsafe.Pointer(&dst[0])) % line)
	tail := head + (len(dst)-head)/line*line
	copy(dst[:head], src)
	streamLines(dst[head:tail], src[head:tail])
	copy(dst[tail:], src[tail:])
}
