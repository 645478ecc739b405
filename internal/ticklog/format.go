package ticklog

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/control"
	"github.com/atoll/atoll/layout"
)

// Format is the version that is written, and the newest that is read.
const Format = 1

// Magic is how every log starts.
const Magic = "ATOLLLOG"

const (
	// A frame is a head (length, kind, CRC of those), a payload and its CRC.
	headSize, crcSize = 9, 4
	maxPayload        = 1 << 30
)

// The kinds of frame.
const (
	headerFrame byte = iota + 1
	typeFrame
	tickFrame
	endFrame
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Header starts a log.
type Header struct {
	Format int               `json:"format"`
	Model  string            `json:"model,omitempty"`
	Notes  map[string]string `json:"notes,omitempty"`
	// After is the tick before the first that the log holds.
	After uint64 `json:"after"`
	// Snapshot is set if the state at that tick follows the header.
	Snapshot bool `json:"snapshot,omitempty"`
}

// A Record is one tick, or the end of a recording.
type Record struct {
	// End marks the record that follows the last tick, and repeats its number.
	End      bool
	Tick     uint64
	Arrivals []control.Arrival
	// Sum is the world's checksum after the tick, if Summed is set.
	Summed bool
	Sum    ecs.Checksum
}

// valueType is what a type frame holds. Arrivals refer to it by its place
// among those frames.
type valueType struct {
	Name   string         `json:"name"`
	Schema *layout.Schema `json:"schema,omitempty"`
}

// AppendHeader appends the start of a log.
func AppendHeader(buffer []byte, header Header) ([]byte, error) {
	header.Format = Format
	return appendJSON(append(buffer, Magic...), headerFrame, header)
}

// An Encoder encodes the records of one log. The zero value is ready.
type Encoder struct{ types map[valueType]uint64 }

// Append appends a record, after the types that it is the first to use. After
// an error the encoder must not be used again.
func (e *Encoder) Append(buffer []byte, r *Record) (_ []byte, err error) {
	for _, a := range r.Arrivals {
		typ := valueType{a.Name, a.Schema}
		if _, known := e.types[typ]; known {
			continue
		}
		if e.types == nil {
			e.types = map[valueType]uint64{}
		}
		e.types[typ] = uint64(len(e.types))
		if buffer, err = appendJSON(buffer, typeFrame, typ); err != nil {
			return nil, err
		}
	}

	start := len(buffer)
	buffer = binary.AppendUvarint(openFrame(buffer), r.Tick)
	buffer = binary.AppendUvarint(buffer, uint64(len(r.Arrivals)))
	for _, a := range r.Arrivals {
		buffer = binary.AppendUvarint(append(buffer, byte(a.Kind)), e.types[valueType{a.Name, a.Schema}])
		if isLoad(a.Kind) {
			buffer = binary.AppendUvarint(binary.AppendUvarint(buffer, a.Number), a.Entity)
		}
		buffer = append(binary.AppendUvarint(buffer, uint64(len(a.Data))), a.Data...)
	}
	if r.Summed {
		buffer = append(buffer, r.Sum[:]...)
	}
	if r.End {
		return closeFrame(buffer, start, endFrame)
	}
	return closeFrame(buffer, start, tickFrame)
}

func isLoad(kind control.ArrivalKind) bool {
	return kind == control.Loaded || kind == control.NotLoaded || kind == control.Unwanted
}

func appendJSON[T any](buffer []byte, kind byte, value T) ([]byte, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return closeFrame(append(openFrame(buffer), text...), len(buffer), kind)
}

func openFrame(buffer []byte) []byte {
	var head [headSize]byte
	return append(buffer, head[:]...)
}

// closeFrame fills in the head at start, and appends the CRC of what follows it.
func closeFrame(buffer []byte, start int, kind byte) ([]byte, error) {
	head, payload := buffer[start:start+headSize], buffer[start+headSize:]
	if len(payload) > maxPayload {
		return nil, fmt.Errorf("a record of %d bytes is past the limit of %d", len(payload), maxPayload)
	}
	binary.LittleEndian.PutUint32(head, uint32(len(payload)))
	head[4] = kind
	binary.LittleEndian.PutUint32(head[5:], crc32.Checksum(head[:5], castagnoli))
	return binary.LittleEndian.AppendUint32(buffer, crc32.Checksum(payload, castagnoli)), nil
}
