package ticklog

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/atoll/atoll/internal/control"
)

// ErrTorn says that a log stops within a frame, as it does when its writer is
// killed, or runs out in zeros, as it may after a power cut.
var ErrTorn = errors.New("the log stops short")

// A Reader reads one log. It never allocates much more than it has read.
type Reader struct {
	Header Header

	in      *bufio.Reader
	offset  int64 // of the next frame
	payload bytes.Buffer
	types   []valueType
	record  Record
}

// NewReader reads the header of a log.
func NewReader(in io.Reader) (*Reader, error) {
	r := &Reader{in: bufio.NewReaderSize(in, 64<<10), offset: int64(len(Magic))}
	start := make([]byte, len(Magic))
	n, err := io.ReadFull(r.in, start)
	if string(start[:n]) != Magic[:n] {
		return nil, r.damaged(start[:n], "it does not start as a log does")
	}
	if err != nil {
		return nil, short(err)
	}
	kind, payload, err := r.frame()
	if err != nil {
		return nil, short(err)
	}
	var version struct{ Format int }
	if kind == headerFrame && json.Unmarshal(payload, &version) == nil && version.Format > Format {
		return nil, fmt.Errorf("it has format %d, and this build reads up to %d", version.Format, Format)
	}
	if version.Format < 1 || json.Unmarshal(payload, &r.Header) != nil {
		return nil, errors.New("it has no header")
	}
	r.record.Tick = r.Header.After
	return r, nil
}

// Read reads what lies between the header and the first record: the snapshot.
func (r *Reader) Read(into []byte) (int, error) {
	n, err := r.in.Read(into)
	r.offset += int64(n)
	return n, err
}

// Next returns the next record, which is valid until the next call. After the
// last it returns [io.EOF] or [ErrTorn].
func (r *Reader) Next() (*Record, error) {
	for {
		offset := r.offset
		kind, payload, err := r.frame()
		switch {
		case r.record.End && !errors.Is(err, io.EOF):
			return nil, fmt.Errorf("it goes on after its end, at byte %d", offset)
		case err != nil:
			return nil, err
		case kind == typeFrame:
			var typ valueType
			err = json.Unmarshal(payload, &typ)
			r.types = append(r.types, typ)
		case kind == tickFrame || kind == endFrame:
			if err = r.parse(payload, kind == endFrame); err == nil {
				return &r.record, nil
			}
		default:
			err = fmt.Errorf("%d is no kind of frame", kind)
		}
		if err != nil {
			return nil, fmt.Errorf("the frame at byte %d: %w", offset, err)
		}
	}
}

func (r *Reader) frame() (kind byte, payload []byte, err error) {
	var head [headSize]byte
	if n, err := io.ReadFull(r.in, head[:]); err != nil {
		if n == 0 {
			return 0, nil, err
		}
		return 0, nil, short(err)
	}
	size := binary.LittleEndian.Uint32(head[:])
	if crc32.Checksum(head[:5], castagnoli) != binary.LittleEndian.Uint32(head[5:]) || size > maxPayload {
		return 0, nil, r.damaged(head[5:], fmt.Sprintf("the head of the frame at byte %d is damaged", r.offset))
	}
	r.payload.Reset()
	if _, err := io.CopyN(&r.payload, r.in, int64(size)+crcSize); err != nil {
		return 0, nil, short(err)
	}
	payload, crc := r.payload.Bytes()[:size], r.payload.Bytes()[size:]
	if crc32.Checksum(payload, castagnoli) != binary.LittleEndian.Uint32(crc) {
		return 0, nil, r.damaged(crc, fmt.Sprintf("the frame at byte %d is damaged", r.offset))
	}
	r.offset += headSize + int64(size) + crcSize
	return head[4], payload, nil
}

// damaged explains a check that failed. It is a torn tail only if the check
// itself and all that follows are zeros, which were never written.
func (r *Reader) damaged(check []byte, problem string) error {
	for len(bytes.Trim(check, "\x00")) == 0 {
		var err error
		if check, err = r.in.Peek(r.in.Size()); len(check) == 0 {
			return short(err)
		}
		_, _ = r.in.Discard(len(check)) // They are in the buffer.
	}
	return errors.New(problem)
}

func short(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return ErrTorn
	}
	return err
}

var errMalformed = errors.New("it is malformed")

func (r *Reader) parse(payload []byte, end bool) error {
	f := fields{rest: payload}
	due := r.record.Tick
	if !end {
		due++
	}
	r.record = Record{End: end, Tick: f.number(), Arrivals: r.record.Arrivals[:0]}
	if r.record.Tick != due {
		return fmt.Errorf("it is for tick %d, where tick %d is due", r.record.Tick, due)
	}
	for range f.number() {
		kind, typ := f.number(), f.number()
		if f.bad || kind < uint64(control.Sent) || kind > uint64(control.Drained) || typ >= uint64(len(r.types)) {
			return errMalformed
		}
		a := control.Arrival{Kind: control.ArrivalKind(kind), Name: r.types[typ].Name, Schema: r.types[typ].Schema}
		if isLoad(a.Kind) {
			a.Number, a.Entity = f.number(), f.number()
		}
		a.Data = f.bytes(f.number())
		r.record.Arrivals = append(r.record.Arrivals, a)
	}
	if r.record.Summed = len(f.rest) > 0; r.record.Summed {
		copy(r.record.Sum[:], f.bytes(uint64(len(r.record.Sum))))
	}
	if f.bad || len(f.rest) > 0 {
		return errMalformed
	}
	return nil
}

// fields takes a payload apart, and notes if it runs out.
type fields struct {
	rest []byte
	bad  bool
}

func (f *fields) number() uint64 {
	number, n := binary.Uvarint(f.rest)
	if n <= 0 {
		f.bad = true
		return 0
	}
	f.rest = f.rest[n:]
	return number
}

func (f *fields) bytes(n uint64) (taken []byte) {
	if n > uint64(len(f.rest)) {
		f.bad = true
		return nil
	}
	taken, f.rest = f.rest[:n:n], f.rest[n:]
	return taken
}
