package gpu

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestBufferSizes(t *testing.T) {
	d := openDevice(t)
	for size, want := range map[int]int{0: 0, 1: 4, 4: 4, 1001: 1004} {
		b := must(d.NewBuffer(BufferConfig{Size: size, Usage: UsageStorage}))
		if got := wordsOf(t, b); !slices.Equal(got, make([]uint32, want/4)) || b.Usage() != UsageStorage {
			t.Errorf("size %d: got %v", size, got)
		}
	}
	wantError(t, errorOf(d.NewBuffer(BufferConfig{Label: "b", Size: -1})), CodeMisuse, `"b"`, "negative")
	wantError(t, errorOf(d.NewBuffer(BufferConfig{Size: d.Limits().BufferBytes + 1})), CodeLimit, "limit")
	wantError(t, errorOf(d.NewBuffer(BufferConfig{Usage: 1 << 30})), CodeMisuse, "usages")
}

func TestBadSegmentsChangeNothing(t *testing.T) {
	b := storageOf(openDevice(t), "words", []uint32{1, 2})
	word := []byte{9, 9, 9, 9}
	for _, bad := range []Segment{{-4, word}, {8, word}, {1<<63 - 4, word}, {2, word}, {0, word[:3]}} {
		wantError(t, b.Upload([]Segment{{0, word}, bad}), CodeValidation, `"words"`)
		wantError(t, b.Readback([]Segment{{0, word}, bad}), CodeValidation, `"words"`)
	}
	if got := wordsOf(t, b); !slices.Equal(got, []uint32{1, 2}) || word[0] != 9 {
		t.Errorf("got %v and %v", got, word)
	}
}

// randomSegments cuts a buffer into segments, some empty, leaves some out and may
// shuffle the rest.
func randomSegments(random *rand.Rand, size int) (segments []Segment) {
	longest := size / 4 >> random.IntN(8)
	for offset := 0; offset < size; {
		n := min(4*random.IntN(longest+1), size-offset)
		if random.IntN(4) > 0 {
			segments = append(segments, Segment{offset, make([]byte, n)})
		}
		offset += n
	}
	if random.IntN(2) == 0 {
		random.Shuffle(len(segments), func(i, j int) { segments[i], segments[j] = segments[j], segments[i] })
	}
	return segments
}

func TestTransfersMatchAModel(t *testing.T) {
	for _, c := range []struct{ staging, size, rounds int }{{0, 4096, 60}, {1000, 20_000, 40}, {3 << 20, 11 << 20, 5}} {
		d := openDeviceWith(t, Config{StagingBytes: c.staging})
		source := rand.NewChaCha8([32]byte{byte(c.rounds)})
		random := rand.New(source)
		b, model := must(d.NewBuffer(BufferConfig{Size: c.size})), make([]byte, c.size)
		for round := range c.rounds {
			for range 2 {
				segments := randomSegments(random, c.size)
				for _, segment := range segments {
					must(source.Read(segment.Data))
					copy(model[segment.Offset:], segment.Data)
				}
				noError(t, b.Upload(segments))
				for _, segment := range segments {
					clear(segment.Data) // The upload has its own copy.
				}
			}
			segments := randomSegments(random, c.size)
			noError(t, b.Readback(segments))
			for _, segment := range segments {
				if !bytes.Equal(segment.Data, model[segment.Offset:][:len(segment.Data)]) {
					t.Fatalf("%+v, round %d: the segment at %d differs", c, round, segment.Offset)
				}
			}
		}
		if got, most := countsOf(d).StagingBytes, 2*stagingDepth*d.config.StagingBytes; got > most {
			t.Errorf("staging takes %d bytes, more than %d", got, most)
		}
	}
}

func TestWritesKeepTheirPlaceAmongSubmissions(t *testing.T) {
	d := openDeviceWith(t, Config{InFlight: 1})
	in := newIncrementer(d)
	for _, words := range []int{1, maxQueuedBytes} { // Through the queue, and through the ring.
		b := storageOf(d, "words", make([]uint32, words))
		noError(t, in.run(b.Part(0, 4)))
		in.record(b.Part(0, 4))
		noError(t, b.Write(0, Bytes(slices.Repeat([]uint32{10}, words))))
		noError(t, in.encoder.Submit())
		if got := wordsOf(t, b)[0]; got != 11 {
			t.Errorf("%d words: got %d, want 11", words, got)
		}
	}
}

func TestWritesDoNotPileUp(t *testing.T) {
	d := openDevice(t)
	b := storageOf(d, "word", []uint32{0})
	for i := range uint32(3 * maxUnflushed) {
		noError(t, b.Write(0, Bytes([]uint32{i})))
	}
	if got := countsOf(d).Submissions; got != 3 || wordsOf(t, b)[0] != 3*maxUnflushed-1 {
		t.Errorf("%d submissions left %v", got, wordsOf(t, b))
	}
}

func TestBytesRefusesPointers(t *testing.T) {
	if got := Bytes([]struct{ A, B [2]uint16 }{{A: [2]uint16{1, 2}}}); !bytes.Equal(got, []byte{1, 0, 2, 0, 0, 0, 0, 0}) {
		t.Errorf("got %v", got)
	}
	defer func() {
		if recover() == nil {
			t.Error("Bytes viewed a string")
		}
	}()
	Bytes([]struct{ Name [1]string }{{}})
}

func TestPool(t *testing.T) {
	d := openDevice(t)
	pool := must(d.NewPool(PoolConfig{Label: "scratch", Usage: UsageStorage, IdleBytes: 2048}))
	for size, want := range map[int]int{0: 256, 256: 256, 257: 512, 1024: 1024, 1025: 2048} {
		b := must(pool.Get(size))
		if b.Size() != want {
			t.Errorf("asked for %d, got %d, want %d", size, b.Size(), want)
		}
		b.Close()
	}
	first, second, third := must(pool.Get(1000)), must(pool.Get(1000)), must(pool.Get(1000))
	for _, b := range []*Buffer{first, second, third} {
		noError(t, pool.Put(b))
	}
	if third.Raw() != 0 || countsOf(d).Bytes != 2048 {
		t.Errorf("the pool keeps %d bytes", countsOf(d).Bytes)
	}
	wantError(t, pool.Put(first), CodeMisuse, "back already")
	wantError(t, pool.Put(storageOf(d, "stranger", []byte{})), CodeMisuse, `"stranger"`)
	wantError(t, errorOf(pool.Get(-1)), CodeLimit, "-1")
	if must(pool.Get(513)) != second {
		t.Error("an idle buffer was not reused")
	}
	if pool.Trim(); countsOf(d).Bytes != 1024 {
		t.Errorf("after a trim: %d bytes", countsOf(d).Bytes)
	}
	if pool.Close(); countsOf(d).Bytes != 0 {
		t.Errorf("after closing: %d bytes", countsOf(d).Bytes)
	}
	wantError(t, errorOf(pool.Get(1)), CodeClosed, `pool "scratch"`)
}
