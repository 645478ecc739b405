package audio

import (
	"io"
	"math"
)

// Format is an encoding of stereo frames, left first and little-endian.
type Format string

// The formats. PCM is bare samples, as for a pipe to a player. Integers are
// clipped at full scale, and floats are not.
const (
	WAV16    Format = "wav16"
	WAVFloat Format = "wav_float"
	PCM16    Format = "pcm16"
	PCMFloat Format = "pcm_float"
)

// unknownSize stands in a WAV header until the size is known.
const unknownSize = math.MaxUint32

// Writer encodes what a [Mixer] gives. After an error, every call returns it.
type Writer struct {
	out        io.Writer
	rate       int
	wav, float bool
	start      int64 // of the header, or -1 if there is no going back to it
	written    int64
	buffer     []byte
	err        error
}

// NewWriter returns a writer with the Rate and Format of a Config, and writes
// the header if the format has one.
func NewWriter(out io.Writer, config Config) (*Writer, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	config = config.withDefaults()
	format := config.Format
	w := &Writer{out: out, rate: config.Rate, start: -1, wav: format == WAV16 || format == WAVFloat, float: format == WAVFloat || format == PCMFloat}
	if !w.wav {
		return w, nil
	}
	if seeker, ok := out.(io.Seeker); ok {
		if at, err := seeker.Seek(0, io.SeekCurrent); err == nil {
			w.start = at
		}
	}
	return w, w.put(w.header(unknownSize))
}

func (w *Writer) header(size int64) []byte {
	tag, width := uint16(tagInteger), uint16(2)
	if w.float {
		tag, width = tagFloat, 4
	}
	format := little.AppendUint16(little.AppendUint16(nil, tag), 2)
	format = little.AppendUint32(little.AppendUint32(format, uint32(w.rate)), uint32(w.rate)*2*uint32(width))
	format = little.AppendUint16(little.AppendUint16(format, 2*width), 8*width)
	chunk := func(to []byte, name string, size int64, body []byte) []byte {
		return append(little.AppendUint32(append(to, name...), uint32(min(size, unknownSize))), body...)
	}
	body := []byte("WAVE")
	if w.float { // Any format but integers states the size of its extension, and its frames.
		body = chunk(body, "fmt ", 18, append(format, 0, 0))
		body = chunk(body, "fact", 4, little.AppendUint32(nil, uint32(size/8)))
	} else {
		body = chunk(body, "fmt ", 16, format)
	}
	body = chunk(body, "data", size, nil)
	return chunk(nil, "RIFF", int64(len(body))+size, body)
}

// Write encodes whole frames, with one write to the output.
func (w *Writer) Write(samples []float32) error {
	w.buffer = w.buffer[:0]
	for _, s := range samples {
		if w.float {
			w.buffer = little.AppendUint32(w.buffer, math.Float32bits(s))
		} else {
			w.buffer = little.AppendUint16(w.buffer, uint16(int16(min(max(math.RoundToEven(float64(s)*(1<<15)), math.MinInt16), math.MaxInt16))))
		}
	}
	const headerRoom = 64
	if w.err == nil && w.start >= 0 && w.written+int64(len(w.buffer)) > unknownSize-headerRoom {
		w.err = failure(CodeOutput, "a WAV file holds at most 4 GiB; write PCM for more")
	}
	if w.put(w.buffer) == nil {
		w.written += int64(len(w.buffer))
	}
	return w.err
}

// Close puts the length into a WAV header, if the output can seek. Otherwise
// the header says that the samples go on to the end. It leaves the output open.
func (w *Writer) Close() error {
	if w.start >= 0 {
		header := w.header(w.written)
		earlier := w.err
		w.err = nil
		w.seek(w.start)
		_ = w.put(header)
		w.seek(w.start + int64(len(header)) + w.written)
		if w.start = -1; earlier != nil {
			w.err = earlier
		}
	}
	return w.err
}

func (w *Writer) seek(to int64) {
	_, err := w.out.(io.Seeker).Seek(to, io.SeekStart)
	w.note(err)
}

func (w *Writer) put(data []byte) error {
	if w.err == nil {
		_, err := w.out.Write(data)
		w.note(err)
	}
	return w.err
}

func (w *Writer) note(err error) {
	if err != nil && w.err == nil {
		w.err = failure(CodeOutput, "cannot write the sound").CausedBy(err)
	}
}
