package random

import (
	"bytes"
	"encoding/binary"

	"github.com/atoll/atoll/diagnostics"
)

// CodeBadState refuses bytes that MarshalBinary of the same type did not write.
const CodeBadState diagnostics.Code = "random.bad_state"

const (
	generatorTag, generatorBytes = "pcg:", 16
	streamTag, streamBytes       = "philox:", 40
)

// MarshalBinary returns the generator's state, in the form of math/rand/v2's PCG.
func (g Generator) MarshalBinary() ([]byte, error) {
	return binary.Append([]byte(generatorTag), binary.BigEndian, []uint64{g.high, g.low})
}

// UnmarshalBinary restores a state. After an error the generator is as it was.
func (g *Generator) UnmarshalBinary(data []byte) error {
	state, tagged := bytes.CutPrefix(data, []byte(generatorTag))
	if !tagged || len(state) != generatorBytes {
		return badState(data, "Generator")
	}
	*g = *New(Seed(state))
	return nil
}

// MarshalBinary returns the stream's state.
func (s Stream) MarshalBinary() ([]byte, error) {
	data := []byte(streamTag)
	for _, word := range s.words() {
		data = binary.LittleEndian.AppendUint32(data, *word)
	}
	return data, nil
}

// UnmarshalBinary restores a state. After an error the stream is as it was.
func (s *Stream) UnmarshalBinary(data []byte) error {
	state, tagged := bytes.CutPrefix(data, []byte(streamTag))
	if !tagged || len(state) != streamBytes {
		return badState(data, "Stream")
	}
	var restored Stream
	for i, word := range restored.words() {
		*word = binary.LittleEndian.Uint32(state[4*i:])
	}
	if restored.left > 3 {
		return badState(data, "Stream")
	}
	*s = restored
	return nil
}

func (s *Stream) words() [streamBytes / 4]*uint32 {
	return [...]*uint32{&s.key0, &s.key1, &s.block, &s.tick, &s.entity0, &s.entity1, &s.word1, &s.word2, &s.word3, &s.left}
}

func badState(data []byte, of string) error {
	return diagnostics.Error(CodeBadState, "these $size$ bytes are not the state of a random.$type$",
		diagnostics.With("size", len(data)), diagnostics.With("type", of))
}
