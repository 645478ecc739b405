package ecs

// The container of a snapshot: a preamble, then checked and compressed frames.
// docs/snapshots.md describes it.

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/zeebo/xxh3"

	"github.com/atoll/atoll/diagnostics"
)

const (
	// SnapshotMagic is the first bytes of every snapshot.
	SnapshotMagic = "ATOLLSNP"
	// snapshotFormat is the version that is written, and the newest that is read.
	snapshotFormat = 1

	frameHead = 20
	// maxFrame bounds the saved bytes of one range, or of all resources and events.
	maxFrame = 1 << 31
	// maxExpansion is above what Snappy can do, so that a small file cannot ask
	// for much memory.
	maxExpansion = 32
)

var little = binary.LittleEndian

// framer builds one frame at a time.
type framer struct {
	raw    []byte // with room for the head in front
	packed []byte
}

func (f *framer) begin() { f.raw = append(f.raw[:0], make([]byte, frameHead)...) }

// seal returns the frame with some number, which is valid until the next begins.
func (f *framer) seal(number int) ([]byte, error) {
	frame, size := f.raw, len(f.raw)-frameHead
	if size > maxFrame {
		return nil, problem(CodeLimit, "$size$ bytes in one range, or in resources and events, are past the limit of $limit$", size, maxFrame)
	}
	f.packed = slices.Grow(f.packed[:0], frameHead+s2.MaxEncodedLen(size))
	// What barely shrinks, such as floats, is quicker to read as it is.
	if packed := s2.EncodeSnappy(f.packed[frameHead:cap(f.packed)], frame[frameHead:]); len(packed) < size-size/16 {
		frame = f.packed[:frameHead+len(packed)]
	}
	little.PutUint32(frame, uint32(len(frame)-frameHead))
	little.PutUint32(frame[4:], uint32(size))
	little.PutUint64(frame[8:], xxh3.HashSeed(frame[frameHead:], uint64(number)))
	little.PutUint32(frame[16:], uint32(xxh3.Hash(frame[:16])))
	return frame, nil
}

// frame is one that has been read and checked.
type frame struct {
	stored []byte
	size   int
}

// open returns the content, in scratch if it has to be unpacked.
func (f frame) open(scratch *[]byte) ([]byte, error) {
	if len(f.stored) == f.size {
		return f.stored, nil
	}
	if size, err := s2.DecodedLen(f.stored); err != nil || size != f.size {
		return nil, s2.ErrCorrupt
	}
	*scratch = slices.Grow((*scratch)[:0], f.size)
	return s2.Decode((*scratch)[:f.size], f.stored)
}

// frameReader never reads past the frame that it is asked for.
type frameReader struct {
	in     io.Reader
	offset int
	number int
}

func (r *frameReader) preamble() (format int, err error) {
	magic, err := r.read(len(SnapshotMagic))
	if err == nil && string(magic) != SnapshotMagic || errors.Is(err, CodeSnapshot) {
		return 0, problem(CodeSnapshot, "this is not a snapshot: it does not start with $magic$", SnapshotMagic)
	} else if err != nil {
		return 0, err
	}
	version, err := r.read(4)
	if err != nil {
		return 0, err
	}
	if format = int(little.Uint32(version)); format < 1 || format > snapshotFormat {
		return 0, problem(CodeSnapshot, "the snapshot has format $format$, and this program reads formats 1 to $newest$; "+
			"it was written by a newer Atoll, or is damaged", format, snapshotFormat)
	}
	return format, nil
}

func (r *frameReader) next() (frame, error) {
	start := r.offset
	head, err := r.read(frameHead)
	if err != nil {
		return frame{}, err
	}
	stored, size := int(little.Uint32(head)), int(little.Uint32(head[4:]))
	if little.Uint32(head[16:]) != uint32(xxh3.Hash(head[:16])) || stored > size || size > min(maxFrame, stored*maxExpansion) {
		return frame{}, damaged(fmt.Sprintf("the head of the frame at byte %d", start), nil)
	}
	content, err := r.read(stored)
	if err != nil {
		return frame{}, err
	}
	if little.Uint64(head[8:]) != xxh3.HashSeed(content, uint64(r.number)) {
		return frame{}, damaged(fmt.Sprintf("bytes %d to %d", start+frameHead, r.offset), errors.New("their checksum is wrong"))
	}
	r.number++
	return frame{content, size}, nil
}

// read takes memory as bytes arrive, and not on the word of a length.
func (r *frameReader) read(n int) ([]byte, error) {
	var data []byte
	for len(data) < n {
		have := len(data)
		data = resized(data, min(n, max(1<<20, 4*have)))
		got, err := io.ReadFull(r.in, data[have:])
		r.offset += got
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, problem(CodeSnapshot, "the snapshot is cut short after $bytes$ bytes", r.offset)
		} else if err != nil {
			return nil, err
		}
	}
	return data, nil
}

func damaged(where string, cause error) error {
	return problem(CodeSnapshot, "the snapshot is damaged in $where$", where).CausedBy(cause)
}

// workersFor returns how many goroutines are worth having for some ranges.
func workersFor(ranges, values int) int {
	return max(1, min(runtime.GOMAXPROCS(0), ranges, values/4096))
}

// together runs workers to their end, and returns the error of the first that
// has one. They run users' codecs and upgrades, so a panic is an error too.
func together(workers int, work func(worker int) error) error {
	errs := make([]error, workers)
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			errs[worker] = errExited
			defer func() {
				if cause := recover(); cause != nil {
					errs[worker] = diagnostics.Recovered(cause)
				}
			}()
			errs[worker] = work(worker)
		})
	}
	group.Wait()
	return at(slices.DeleteFunc(errs, func(err error) bool { return err == nil }), 0)
}
