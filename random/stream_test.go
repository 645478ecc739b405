package random_test

import (
	"errors"
	"fmt"
	"io/fs"
	"math/bits"
	"os"
	"strings"
	"testing"

	"github.com/atoll/atoll/random"
)

func TestPhiloxMatchesThePublishedVectors(t *testing.T) {
	text, err := os.ReadFile("../../shared/data/random/philox4x32-10.txt")
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("no reference data")
	}
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	if err != nil || len(lines) < 3 {
		t.Fatalf("read %d vectors: %v", len(lines), err)
	}
	for _, line := range lines {
		var c, want [4]uint32
		var key [2]uint32
		if _, err := fmt.Sscanf(line, "philox4x32 10"+strings.Repeat(" %x", 10),
			&c[0], &c[1], &c[2], &c[3], &key[0], &key[1], &want[0], &want[1], &want[2], &want[3]); err != nil {
			t.Fatal(err)
		}
		if got := random.Philox(c, key); got != want {
			t.Errorf("Philox(%x, %x) is %x, want %x", c, key, got, want)
		}
	}
}

func TestAStreamFollowsTheRecipe(t *testing.T) {
	p := random.Purpose{0x10, 0x20, 0x30, 0x40}
	stream := p.Stream(2<<32|1, 4<<32|3)
	for block := range uint32(5) {
		want := random.Philox([4]uint32{block, 3, 0x31, 0x42}, [2]uint32{0x10, 0x24})
		first, middle, last := stream.Uint32(), stream.Uint64(), stream.Uint32()
		if got := [4]uint32{first, uint32(middle), uint32(middle >> 32), last}; got != want {
			t.Fatalf("block %d is %x, want %x", block, got, want)
		}
	}
}

// Neighbouring entities and ticks are what a world asks for.
func TestEveryBitOfEntityTickAndPurposeFlipsHalfTheOutput(t *testing.T) {
	const trials = 400
	first := func(words [8]uint32) uint64 {
		stream := random.Purpose(words[:4]).Stream(uint64(words[5])<<32|uint64(words[4]), uint64(words[7])<<32|uint64(words[6]))
		return stream.Uint64()
	}
	for bit := range 256 {
		flipped := 0
		for i := range uint32(trials) {
			words := [8]uint32{4: i, 6: i * 7}
			before := first(words)
			words[bit/32] ^= 1 << (bit % 32)
			flipped += bits.OnesCount64(before ^ first(words))
		}
		if mean := float64(flipped) / trials; mean < 31 || mean > 33 { // five deviations
			t.Errorf("bit %d flips %.2f of 64", bit, mean)
		}
	}
}

func BenchmarkFirstWordOfAStream(b *testing.B) {
	purpose, entity := random.NewSeed("42").Purpose("wander"), uint64(0)
	for b.Loop() {
		entity++
		stream := purpose.Stream(entity, 1)
		stream.Uint32()
	}
}
