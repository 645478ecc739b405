package audio

import (
	"encoding/binary"
	"io"
	"io/fs"
	"math"
	"math/bits"
)

var little = binary.LittleEndian

// The format tags of a WAV file.
const (
	tagInteger    = 1
	tagFloat      = 3
	tagExtensible = 0xfffe
)

// ReadWAV reads a WAV or RF64 file of integers of 8 to 32 bits, or of floats.
// It skips chunks that it has no use for, and folds three to eight channels
// down to stereo. A fault of the file is an error with [CodeBadClip].
func ReadWAV(in io.Reader) (*Clip, error) {
	if file, ok := in.(fs.File); ok {
		if info, err := file.Stat(); err == nil && info.Size() > maxFileBytes {
			return nil, tooLarge()
		}
	}
	file, err := io.ReadAll(io.LimitReader(in, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(file) > maxFileBytes {
		return nil, tooLarge()
	}
	description, data, err := findChunks(file)
	if err != nil {
		return nil, err
	}
	format, err := readFormat(description)
	if err != nil {
		return nil, err
	}
	return format.decode(data)
}

func tooLarge() error {
	return failure(CodeBadClip, "the file is larger than %d MiB", maxFileBytes>>20)
}

func findChunks(file []byte) (description, data []byte, err error) {
	if len(file) < 12 || string(file[8:12]) != "WAVE" || string(file[:4]) != "RIFF" && string(file[:4]) != "RF64" {
		return nil, nil, failure(CodeBadClip, "not a little-endian WAV file: it begins with %q", file[:min(len(file), 12)])
	}
	// A program that writes to a pipe cannot go back to fill in the sizes. It
	// leaves them huge, or as those of an empty file.
	unfinished := little.Uint32(file[4:]) < 44
	wideSize := int64(math.MaxInt64)
	for rest := file[12:]; len(rest) >= 8 && (description == nil || data == nil); {
		name, size, body := string(rest[:4]), int64(little.Uint32(rest[4:])), rest[8:]
		if name == "data" && (size > 2*maxFileBytes || size == 0 && unfinished) {
			size = min(int64(len(body)), wideSize)
		}
		if size > int64(len(body)) {
			return nil, nil, failure(CodeBadClip, "the file is cut short: chunk %q at byte %d has %d of its %d bytes",
				name, len(file)-len(rest), len(body), size)
		}
		switch {
		case name == "fmt ":
			description = body[:size]
		case name == "data":
			data = body[:size]
		case name == "ds64" && size >= 16:
			wideSize = int64(little.Uint64(body[8:]) & math.MaxInt64)
		}
		rest = body[min(size+size%2, int64(len(body))):]
	}
	switch {
	case description == nil:
		return nil, nil, failure(CodeBadClip, `the file has no "fmt " chunk`)
	case data == nil:
		return nil, nil, failure(CodeBadClip, `the file has no "data" chunk`)
	default:
		return description, data, nil
	}
}

type wavFormat struct {
	rate, channels int
	width          int    // bytes of a sample
	speakers       uint32 // a bit for each channel
	sample         func([]byte) float32
}

// decoders are by tag and width. Samples of fewer bits lie at the top of their bytes.
var decoders = map[[2]int]func([]byte) float32{
	{tagInteger, 1}: func(b []byte) float32 { return float32(int(b[0])-128) / (1 << 7) },
	{tagInteger, 2}: func(b []byte) float32 { return float32(int16(little.Uint16(b))) / (1 << 15) },
	{tagInteger, 3}: func(b []byte) float32 { return float32(int32(int8(b[2]))<<16|int32(little.Uint16(b))) / (1 << 23) },
	{tagInteger, 4}: func(b []byte) float32 { return float32(int32(little.Uint32(b))) / (1 << 31) },
	{tagFloat, 4}:   func(b []byte) float32 { return math.Float32frombits(little.Uint32(b)) },
	{tagFloat, 8}:   func(b []byte) float32 { return float32(math.Float64frombits(little.Uint64(b))) },
}

// usualSpeakers is the layout of so many channels, for a file that names none.
var usualSpeakers = [...]uint32{3: 0x7, 4: 0x33, 5: 0x37, 6: 0x3f, 7: 0x70f, 8: 0x63f}

func readFormat(chunk []byte) (f wavFormat, err error) {
	if len(chunk) < 16 || little.Uint16(chunk) == tagExtensible && len(chunk) < 40 {
		return f, failure(CodeBadClip, `the "fmt " chunk has only %d bytes`, len(chunk))
	}
	tag, frameBytes, depth := int(little.Uint16(chunk)), int(little.Uint16(chunk[12:])), int(little.Uint16(chunk[14:]))
	f.channels, f.rate = int(little.Uint16(chunk[2:])), int(little.Uint32(chunk[4:]))
	if tag == tagExtensible {
		f.speakers, tag = little.Uint32(chunk[20:]), int(little.Uint16(chunk[24:]))
	}
	if f.channels < 1 || f.channels >= len(usualSpeakers) {
		return f, failure(CodeBadClip, "the file has %d channels, and may have 1 to %d", f.channels, len(usualSpeakers)-1)
	}
	if bits.OnesCount32(f.speakers) < f.channels {
		f.speakers = usualSpeakers[f.channels]
	}
	f.width = (depth + 7) / 8
	f.sample = decoders[[2]int{tag, f.width}]
	switch {
	case tag != tagInteger && tag != tagFloat:
		return f, failure(CodeBadClip, "the samples are compressed (format %#x); save them as PCM or floats", tag)
	case f.sample == nil || frameBytes != f.width*f.channels:
		return f, failure(CodeBadClip, "cannot read %d channels of %d bits in frames of %d bytes", f.channels, depth, frameBytes)
	default:
		return f, nil
	}
}

func (f wavFormat) decode(data []byte) (*Clip, error) {
	frameBytes := f.width * f.channels
	frames := len(data) / frameBytes
	if frames > maxFrames {
		return nil, badLength(frames)
	}
	channels := make([][]float32, min(f.channels, 2))
	for side := range channels {
		channels[side] = make([]float32, frames)
		for channel := range f.channels {
			if weight := f.weight(channel, side); weight != 0 {
				for i := range frames {
					channels[side][i] += float32(weight * f.sample(data[i*frameBytes+channel*f.width:]))
				}
			}
		}
	}
	return NewClip(f.rate, channels...)
}

// weight is how much of a channel goes to a side: all of the front speaker of
// that side, the centre and that side's other speakers at -3 dB, and no bass channel.
func (f wavFormat) weight(channel, side int) float32 {
	const bass, onLeft, onRight = 0x8, 0x9251, 0x244a2
	speakers := f.speakers
	if f.channels <= 2 {
		speakers = 0x3
	}
	for range channel {
		speakers &= speakers - 1
	}
	switch speaker := speakers & -speakers; {
	case speaker == 1<<side:
		return 1
	case speaker&(bass|[2]uint32{onRight, onLeft}[side]) != 0:
		return 0
	default:
		return math.Sqrt2 / 2
	}
}
