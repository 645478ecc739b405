package main

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/atoll/atoll/gpu/gputest"
	"github.com/atoll/atoll/kit/audio"
	"github.com/atoll/atoll/linalg"
)

func film(t *testing.T, opts options) (diary string) {
	t.Helper()
	var out strings.Builder
	opts.Spacing, opts.Throw = 0.25, 11
	if err := run(t.Context(), opts, &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func decode[T any](t *testing.T, path string, read func(io.Reader) (T, error)) T {
	t.Helper()
	file, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	value, err := read(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	return value
}

// The first thing to land is a ball of radius 0.36, from a height of 1.5, on the left.
func TestTheFirstKnockIsHeardAsTheFirstBallLands(t *testing.T) {
	const samplesInTick = 48_000 / tickRate
	path := filepath.Join(t.TempDir(), "run.wav")
	film(t, options{WAV: path, Ticks: 33})
	clip := decode(t, path, audio.ReadWAV)
	left, right := clip.Channels()[0], clip.Channels()[1]

	fall := math.Sqrt(2 * (1.5 - 0.36) / 9.81)
	want := int(fall*tickRate) * samplesInTick // the start of the tick in which it lands
	if got := slices.IndexFunc(left, func(s float32) bool { return s != 0 }); got != want || len(left) != 33*samplesInTick {
		t.Fatalf("the sound starts at sample %d of %d, want %d", got, len(left), want)
	}
	if l, r := slices.Max(left), slices.Max(right); l < 0.05 || l < 1.2*r {
		t.Errorf("the peaks are %v on the left and %v on the right", l, r)
	}
}

// seen returns the pixel that shows a place.
func seen(picture image.Image, x, y, z float32) color.NRGBA {
	view := linalg.LookAt(linalg.Vec3{Y: 4.9, Z: 17.6}, linalg.Vec3{Y: 2.45}, linalg.Vec3{Y: 1})
	p, size := view.TransformPoint(linalg.Vec3{X: x, Y: y, Z: z}), picture.Bounds().Size()
	scale := float64(size.Y) / 2 / math.Tan(0.58/2) / float64(-p.Z)
	return color.NRGBAModel.Convert(picture.At(int(float64(size.X)/2+scale*float64(p.X)), int(float64(size.Y)/2-scale*float64(p.Y)))).(color.NRGBA)
}

func TestThePictureHasThingsInTheirPlaces(t *testing.T) {
	gputest.Require(t)
	path := filepath.Join(t.TempDir(), "end.png")
	if diary := film(t, options{Picture: path, Ticks: 165, Width: 192}); !strings.Contains(diary, "The lamp shines.") {
		t.Fatalf("the diary is:\n%s", diary)
	}
	picture := decode(t, path, png.Decode)

	red := func(c color.NRGBA) bool { return c.R/2 > c.G && c.R/2 > c.B }
	blue := func(c color.NRGBA) bool { return c.B > c.G && c.G > c.R }
	for _, c := range []struct {
		what    string
		x, y, z float32
		is      func(color.NRGBA) bool
	}{
		{"the lamp, white with light", 5.6, 5.62, -1.2, func(c color.NRGBA) bool { return min(c.R, c.G, c.B) > 245 }},
		{"a red band of the lighthouse", 5.4, 1.8, -0.35, red},
		{"the red of the flag", -0.6, 5.6, -2.8, red},
		{"the golden ball", 1.8, 1.35, 0.8, func(c color.NRGBA) bool { return c.R > c.G && c.G/2 > c.B }},
		{"the green of a palm", -7.6, 4.7, -0.8, func(c color.NRGBA) bool { return c.G > c.R && c.G > c.B }},
		{"the water of the fountain", -3.9, 0.4, 1.2, blue},
		{"the sand", 0, 0, 4, func(c color.NRGBA) bool { return c.R > c.G && c.G > c.B && c.B > 100 }},
		{"the open sea", -14, -0.3, -12, blue},
	} {
		if got := seen(picture, c.x, c.y, c.z); !c.is(got) {
			t.Errorf("%v is not %s", got, c.what)
		}
	}
}

func TestFramesAreNumberedFromOne(t *testing.T) {
	gputest.Require(t)
	folder := filepath.Join(t.TempDir(), "new")
	film(t, options{Frames: folder, Ticks: 5, Width: 32})
	frames, _ := filepath.Glob(filepath.Join(folder, "*"))
	if len(frames) != 2 || filepath.Base(frames[0]) != "00001.png" || decode(t, frames[1], png.DecodeConfig).Height != 16 {
		t.Errorf("the frames are %q", frames)
	}
}

func TestAnInterruptedRunLeavesAWholeFile(t *testing.T) {
	interrupted, interrupt := context.WithCancel(t.Context())
	interrupt()
	path := filepath.Join(t.TempDir(), "new", "run.wav")
	if err := run(interrupted, options{WAV: path, Ticks: 1 << 30, Spacing: 0.25}, io.Discard); err != nil {
		t.Fatal(err)
	}
	if file, err := os.ReadFile(path); err != nil || !bytes.HasPrefix(file, []byte("RIFF")) {
		t.Errorf("got %q, %v", file, err)
	}
}
