package audio

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/atoll/atoll/kit/assets"
	"github.com/atoll/atoll/linalg"
)

// Clip is a recording in mono or stereo. It never changes.
type Clip struct {
	rate     int
	channels [][]float32
}

// NewClip makes a clip of one channel, or of the left and the right, with so
// many frames in a second. Full scale is -1 to 1. The clip keeps the slices.
func NewClip(rate int, channels ...[]float32) (*Clip, error) {
	switch {
	case rate < minRate || rate > maxRate:
		return nil, failure(CodeBadClip, "the rate is %d Hz, and must be from %d to %d", rate, minRate, maxRate)
	case len(channels) != 1 && len(channels) != 2:
		return nil, failure(CodeBadClip, "a clip has 1 or 2 channels, not %d", len(channels))
	case len(channels[0]) != len(channels[len(channels)-1]):
		return nil, failure(CodeBadClip, "the channels differ in length")
	case len(channels[0]) == 0 || len(channels[0]) > maxFrames:
		return nil, badLength(len(channels[0]))
	}
	for _, samples := range channels {
		if i := slices.IndexFunc(samples, func(s float32) bool { return !within(s, -1e6, 1e6) }); i >= 0 {
			return nil, failure(CodeBadClip, "frame %d holds %v, and full scale is 1", i, samples[i])
		}
	}
	return &Clip{rate, slices.Clone(channels)}, nil
}

func badLength(frames int) error {
	return failure(CodeBadClip, "the clip has %d frames, and must have from 1 to %d", frames, maxFrames)
}

// within is false for NaN.
func within[F linalg.Float](value, low, high F) bool { return value >= low && value <= high }

// Rate returns the frames in a second.
func (c *Clip) Rate() int { return c.rate }

// Frames returns the length of a channel.
func (c *Clip) Frames() int { return len(c.channels[0]) }

// Channels returns the samples of the one or two channels, which must not be changed.
func (c *Clip) Channels() [][]float32 { return c.channels }

// beep stands in for a clip that is missing.
var beep = sync.OnceValue(func() *Clip {
	const rate, hertz, frames = 48_000, 880, 7_200
	samples := make([]float32, frames)
	for i := range samples {
		samples[i] = float32(0.25 * linalg.Sin(2*math.Pi*hertz*float64(i)/rate) * linalg.Sin(math.Pi*float64(i)/frames))
	}
	return &Clip{rate, [][]float32{samples}}
})

// maxLibraryClips bounds the handles that FromLibrary takes for unlisted names.
const maxLibraryClips = 1 << 16

// FromLibrary returns a [Config.Clips], for one mixer, whose names are the paths
// of WAV files in a library. A file that changes is heard from the next sound on.
//
// It waits for the listed paths to load, and returns their errors along with a
// function that works all the same. Any other path starts to load at its first
// use. A clip that is missing, damaged or still loading is a beep. The clips are
// released when the function is collected as garbage, or the library closes.
func FromLibrary(ctx context.Context, library *assets.Library, paths ...string) (func(string) *Clip, error) {
	kind := assets.Register(library, "sound", assets.Loader[*Clip]{
		Load:        assets.Decode(ReadWAV),
		Placeholder: beep(),
		Size:        func(c *Clip) int64 { return int64(4 * c.Frames() * len(c.channels)) },
	})
	s := &shelf{kind, map[string]*assets.Handle[*Clip]{}}
	runtime.AddCleanup(s, releaseAll, s.handles)
	for _, path := range paths {
		if s.handles[path] == nil {
			s.handles[path] = kind.Get(path)
		}
	}
	var failures []error
	for _, path := range paths {
		_, err := s.handles[path].Wait(ctx)
		failures = append(failures, err)
	}
	return s.clip, errors.Join(failures...)
}

// shelf holds the clips of one mixer.
type shelf struct {
	kind    *assets.Kind[*Clip]
	handles map[string]*assets.Handle[*Clip]
}

func (s *shelf) clip(path string) *Clip {
	defer runtime.KeepAlive(s) // Its cleanup reads the map.
	if s.handles[path] == nil {
		if len(s.handles) >= maxLibraryClips {
			return nil
		}
		s.handles[path] = s.kind.Get(path)
	}
	return s.handles[path].Value()
}

func releaseAll(handles map[string]*assets.Handle[*Clip]) {
	for _, h := range handles {
		h.Close()
	}
}
