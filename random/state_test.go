package random_test

import (
	"bytes"
	"encoding"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/atoll/atoll/layout"
	"github.com/atoll/atoll/random"
)

type saved interface {
	source
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

func TestStateIsRestoredByteForByte(t *testing.T) {
	stream := random.NewSeed("42").Purpose("a").Stream(7, 9)
	for _, pair := range [][2]saved{{random.New(random.NewSeed("42")), new(random.Generator)}, {&stream, new(random.Stream)}} {
		original, restored := pair[0], pair[1]
		for range 8 { // An odd number of words each time reaches every place in a block.
			state, _ := original.MarshalBinary()
			if err := restored.UnmarshalBinary(state); err != nil {
				t.Fatal(err)
			}
			for _, bad := range [][]byte{nil, state[:len(state)-1], append(slices.Clone(state), 0), append([]byte("x"), state[1:]...)} {
				if err := restored.UnmarshalBinary(bad); !errors.Is(err, random.CodeBadState) {
					t.Errorf("%q gives %v", bad, err)
				}
			}
			if again, _ := restored.MarshalBinary(); !bytes.Equal(again, state) {
				t.Fatalf("%x comes back as %x", state, again)
			}
			for range 9 {
				if got, want := restored.Uint32(), original.Uint32(); got != want {
					t.Fatalf("%T goes on with %x, want %x", restored, got, want)
				}
			}
		}
	}
	state, _ := stream.MarshalBinary()
	state[len(state)-4] = 4
	if err := stream.UnmarshalBinary(state); !errors.Is(err, random.CodeBadState) {
		t.Errorf("a place outside the block gives %v", err)
	}
}

func TestTheStandardLibraryContinuesAGenerator(t *testing.T) {
	g := random.New(random.NewSeed("42"))
	state, _ := g.MarshalBinary()
	var standard rand.PCG
	if err := standard.UnmarshalBinary(state); err != nil || standard.Uint64() != g.Uint64() {
		t.Errorf("it does not: %v", err)
	}
}

func TestStateIsSavedAsPartOfAComponent(t *testing.T) {
	// The embedded field lends its MarshalBinary to the whole, which must not hide the rest.
	type dice struct {
		random.Generator
		Stream  random.Stream
		Purpose random.Purpose
		Seed    random.Seed
	}
	seed := random.NewSeed("42")
	original := dice{*random.New(seed), seed.Purpose("a").Stream(1, 2), seed.Purpose("b"), seed}
	original.Stream.Uint32()
	var restored dice
	data, err := layout.Encode(nil, &original)
	if err == nil {
		_, err = layout.Decode(data, &restored)
	}
	if err != nil || restored != original || !layout.Of[dice]().Plain() {
		t.Errorf("%v comes back as %v: %v", original, restored, err)
	}
}
