package render

import (
	"cmp"
	"fmt"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/gpu"
)

// Config sets up a [Renderer]. The zero value works.
type Config struct {
	// Width and Height are the picture's, unless there is an Output. Default
	// 1280 by 720.
	Width  int `toml:"width"`
	Height int `toml:"height"`
	// Samples is 4, the default, for smooth edges, or 1.
	Samples int `toml:"samples"`
	// ShadowSize is the side of the shadow map. Default 2,048.
	ShadowSize int `toml:"shadow_size"`
	// KeepFrames is how long a mesh, material or texture that is not used stays
	// on the device. Default 600.
	KeepFrames int `toml:"keep_frames"`

	// Output, such as a window's, takes the frames. It stays the caller's, and
	// the renderer follows its size.
	Output *gpu.Target `toml:"-"`
	// Library may be nil, which leaves the primitives.
	Library *Library `toml:"-"`
	// Report is told once of each thing that is drawn as a placeholder, except
	// files, which their own library reports. An actor system's Report fits.
	Report func(*diagnostics.Record) `toml:"-"`
}

// Validate returns a [diagnostics.BadSetting] for the first setting out of range.
// The device has its own limit on sizes.
func (c Config) Validate() error {
	for _, setting := range []struct {
		key   string
		value int
	}{{"width", c.Width}, {"height", c.Height}, {"shadow_size", c.ShadowSize}, {"keep_frames", c.KeepFrames}} {
		if setting.value < 0 {
			return diagnostics.BadSetting(setting.key, fmt.Sprintf("must not be negative, as %d is", setting.value))
		}
	}
	if c.Samples != 0 && c.Samples != 1 && c.Samples != 4 {
		return diagnostics.BadSetting("samples", fmt.Sprintf("must be 1 or 4, not %d", c.Samples))
	}
	return nil
}

func (c Config) withDefaults() Config {
	c.Width, c.Height, c.Samples = cmp.Or(c.Width, 1280), cmp.Or(c.Height, 720), cmp.Or(c.Samples, 4)
	c.ShadowSize, c.KeepFrames, c.Library = cmp.Or(c.ShadowSize, 2048), cmp.Or(c.KeepFrames, 600), cmp.Or(c.Library, new(Library))
	return c
}
