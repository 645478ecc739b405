package audio_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/atoll/atoll/kit/audio"
)

func sample(name string) []byte {
	return must(os.ReadFile(filepath.Join("testdata", name+".wav")))
}

func patched(file []byte, at int, with string) []byte {
	file = slices.Clone(file)
	copy(file[at:], with)
	return file
}

func TestReadsWhatOtherProgramsWrite(t *testing.T) {
	low := func(i int) float64 { return 0.5 * math.Sin(2*math.Pi*500*float64(i)/8000) }
	high := func(i int) float64 { return low(2 * i) }
	check := func(name string, file []byte, bits int, want ...func(int) float64) {
		t.Helper()
		clip, err := audio.ReadWAV(bytes.NewReader(file))
		if err != nil || clip.Rate() != 8000 || clip.Frames() != 33 || len(clip.Channels()) != len(want) {
			t.Fatalf("%s: got %v, %v", name, clip, err)
		}
		for channel, samples := range clip.Channels() {
			for i, got := range samples {
				if math.Abs(float64(got)-want[channel](i)) > math.Ldexp(1, 1-bits) {
					t.Fatalf("%s: frame %d of channel %d is %v, want %v", name, i, channel, got, want[channel](i))
				}
			}
		}
	}
	for name, bits := range map[string]int{
		"python8": 8, "python16": 16, "python24": 24, "python32": 24, "sox16_piped": 16, "sox24_extensible": 24, "sox32_extensible": 24,
		"sox_float32": 24, "sox_float64": 24, "sndfile24_rf64": 23, "sndfile_float_tagged": 23,
	} {
		check(name, sample(name), bits, low, high)
	}
	check("mono", sample("sox8_mono_odd"), 8, low)
	check("surround", sample("sox16_surround"), 15,
		func(i int) float64 { return low(i) + high(i)/math.Sqrt2 }, func(i int) float64 { return 2 * high(i) / math.Sqrt2 })

	plain := sample("python16")
	for name, file := range map[string][]byte{
		"an odd chunk first":     slices.Concat(plain[:12], []byte("JUNK\x03\x00\x00\x00abc\x00"), plain[12:]),
		"samples before format":  slices.Concat(plain[:12], plain[36:], plain[12:36]),
		"a tag after the end":    slices.Concat(plain, []byte("ID3\x03\x00\xff\xff\xff\xff\xff")),
		"sizes never filled in":  patched(patched(plain, 4, "\x24\x00"), 40, "\x00"),
		"a chunk after RF64's":   slices.Concat(sample("sndfile24_rf64"), []byte("LIST\x04\x00\x00\x00INFO")),
		"12 bits in a 16's room": patched(plain, 34, "\x0c"),
	} {
		check(name, file, 16, low, high)
	}
}

func TestBadFilesNameTheCause(t *testing.T) {
	plain, floats := sample("python16"), sample("sox_float32")
	for cause, file := range map[string][]byte{
		`begins with ""`:                           nil,
		`begins with "RIFX`:                        patched(plain, 3, "X"),
		`"data" at byte 36 has 56 of its 132 byte`: plain[:100],
		`no "data" chunk`:                          plain[:36],
		`no "fmt " chunk`:                          patched(plain, 12, "JUNK"),
		"has only 16 bytes":                        patched(plain, 20, "\xfe\xff"),
		"compressed (format 0x11)":                 sample("sox_adpcm"),
		"has 0 channels":                           patched(plain, 22, "\x00"),
		"has 9 channels":                           patched(plain, 22, "\x09"),
		"the rate is 0 Hz":                         patched(plain, 24, "\x00\x00"),
		"2 channels of 24 bits in frames of 4":     patched(plain, 34, "\x18"),
		"has 0 frames":                             patched(plain, 40, "\x00"),
		"frame 32 holds NaN":                       patched(floats, len(floats)-2, "\xff\x7f"),
	} {
		if _, err := audio.ReadWAV(bytes.NewReader(file)); !errors.Is(err, audio.CodeBadClip) || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %s", err, cause)
		}
	}
}

func FuzzReadWAV(f *testing.F) {
	for _, path := range must(filepath.Glob("testdata/*.wav")) {
		f.Add(must(os.ReadFile(path)))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		clip, err := audio.ReadWAV(bytes.NewReader(file))
		if err != nil {
			if !errors.Is(err, audio.CodeBadClip) {
				t.Fatal(err)
			}
			return
		}
		m := mixerOf(t, audio.Config{Voices: 1}, clip)
		m.Play(audio.Sound{Loop: true, Semitones: float32(len(file)%97 - 48)})
		if slices.ContainsFunc(mix(m, 100), func(s float32) bool { return math.IsNaN(float64(s - 2*s)) }) {
			t.Fatal("the mix is not finite")
		}
	})
}

func TestWritesWhatOtherProgramsWrite(t *testing.T) {
	for format, name := range map[audio.Format]string{audio.WAV16: "python16", audio.WAVFloat: "sox_float32", audio.PCM16: "python16", audio.PCMFloat: "sox_float32"} {
		want := sample(name)
		clip := must(audio.ReadWAV(bytes.NewReader(want)))
		write := func(out io.Writer) {
			w := must(audio.NewWriter(out, audio.Config{Rate: 8000, Format: format}))
			for i := range clip.Frames() {
				succeed(t, w.Write([]float32{clip.Channels()[0][i], clip.Channels()[1][i]}))
			}
			succeed(t, w.Close())
		}
		var pipe bytes.Buffer
		file := must(os.Create(filepath.Join(t.TempDir(), "out")))
		write(&pipe)
		write(file)
		succeed(t, file.Close())
		if strings.HasPrefix(string(format), "pcm") {
			want = want[bytes.Index(want, []byte("data"))+8:]
		} else if got := must(audio.ReadWAV(&pipe)); !slices.EqualFunc(got.Channels(), clip.Channels(), slices.Equal) {
			t.Errorf("%s through a pipe: got %v", format, got)
		}
		if got := must(os.ReadFile(file.Name())); !bytes.Equal(got, want) {
			t.Errorf("%s:\n got %x\nwant %x", format, got, want)
		}
	}
}

func TestIntegersClip(t *testing.T) {
	var out bytes.Buffer
	succeed(t, must(audio.NewWriter(&out, audio.Config{Format: audio.PCM16})).Write([]float32{1, -1, 7, -7}))
	var got [4]int16
	if succeed(t, binary.Read(&out, binary.LittleEndian, &got)); got != [4]int16{32767, -32768, 32767, -32768} {
		t.Errorf("got %v", got)
	}
}

func TestOversizedFileIsRefusedUnread(t *testing.T) {
	file := must(os.Create(filepath.Join(t.TempDir(), "long.wav")))
	defer file.Close()
	succeed(t, file.Truncate(256<<20+1))
	_, err := audio.ReadWAV(file)
	if read := must(file.Seek(0, io.SeekCurrent)); !errors.Is(err, audio.CodeBadClip) || read != 0 {
		t.Errorf("got %v after %d bytes", err, read)
	}
}
