package gpu

import (
	"runtime"
	"slices"

	"github.com/atoll/atoll/gpu/internal/wgpu"
)

// SurfaceConfig describes a [Surface].
type SurfaceConfig struct {
	// Label names the surface in errors.
	Label  string
	Window Window
	// Width and Height are the window's size in pixels.
	Width, Height int
	// Format is by default the window's best, which is an SRGB one if it has any.
	Format TextureFormat
	// Depth and Samples are as in [TargetConfig].
	Depth   TextureFormat
	Samples int
	// Unsynced lets frames go out faster than the display shows them, if the
	// window allows it.
	Unsynced bool
}

// Surface shows frames in a window. For each, call Acquire, submit passes on
// its Target, and call Present.
//
// The library aborts on nearly every wrong use of a surface, so each step is
// checked here first.
type Surface struct {
	object        object
	target        *Target
	configuration wgpu.SurfaceConfiguration
	stale         bool // The configuration has yet to be applied.

	frame wgpu.SurfaceTexture
	view  wgpu.Handle // Of the frame, from Acquire until Present.
	drawn bool        // A pass on the frame was submitted.
}

var surfaceKind = &objectKind{name: "surface", release: wgpu.SurfaceRelease}

// NewSurface makes the one surface of a window.
func (d *Device) NewSurface(config SurfaceConfig) (*Surface, error) {
	switch window := config.Window; {
	case window.source == nil:
		return nil, failure(CodeMisuse, "surface %q has no window", config.Label)
	case !window.fits:
		return nil, failure(CodeMisuse, "surface %q: its %s window has a handle of 0, or is not for %s", config.Label, window.system, runtime.GOOS)
	}
	s := new(Surface)
	err := d.create(&s.object, surfaceKind, config.Label, 0, func() wgpu.Handle {
		descriptor := wgpu.SurfaceDescriptor{NextInChain: config.Window.source, Label: wgpu.String(config.Label)}
		return wgpu.InstanceCreateSurface.Call(wgpu.N(d.instance.raw), wgpu.P(&descriptor))
	})
	if err != nil {
		return nil, err
	}
	s.object.onClose = s.dropFrame
	if err := s.setUp(config); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Surface) setUp(config SurfaceConfig) (err error) {
	d := s.object.device
	offered, modes := wgpu.Capabilities(s.object.raw, d.adapter.raw)
	var formats []TextureFormat
	for _, native := range offered {
		if format := formatOf(native); format.isColor() {
			formats = append(formats, format)
		}
	}
	switch {
	case len(formats) == 0:
		return failure(CodeSurface, "%s: %s cannot draw to this window", &s.object, d.adapter)
	case config.Format == 0:
		srgb := slices.IndexFunc(formats, func(f TextureFormat) bool { return f == FormatBGRA8SRGB || f == FormatRGBA8SRGB })
		config.Format = formats[max(0, srgb)]
	case !slices.Contains(formats, config.Format):
		return failure(CodeSurface, "%s: the window takes %s, not %s", &s.object, formats, config.Format)
	}
	s.configuration = wgpu.SurfaceConfiguration{
		Device: d.raw, Format: config.Format.native(), Usage: wgpu.TextureUsageRenderAttachment,
		AlphaMode: wgpu.CompositeAlphaModeAuto, PresentMode: wgpu.PresentModeFifo,
	}
	for _, mode := range []uint32{wgpu.PresentModeImmediate, wgpu.PresentModeMailbox} { // The better one last.
		if config.Unsynced && slices.Contains(modes, mode) {
			s.configuration.PresentMode = mode
		}
	}
	s.target, err = d.newTarget(TargetConfig{
		Label: config.Label, Width: 1, Height: 1, Colors: []TextureFormat{config.Format}, Depth: config.Depth, Samples: config.Samples,
	}, s)
	if err != nil {
		return err
	}
	s.target.object.dependOn(&s.object)
	return s.Resize(config.Width, config.Height)
}

// Target returns the target of every frame.
func (s *Surface) Target() *Target { return s.target }

func (s *Surface) size() (width, height int) {
	return int(s.configuration.Width), int(s.configuration.Height)
}

// Resize follows the window to a new size, and gives up a frame that was not
// presented. A side of 0 stands for a minimized window.
func (s *Surface) Resize(width, height int) error {
	if err := s.object.usable(s.object.device); err != nil {
		return err
	}
	if limit := s.object.device.adapter.Limits.TextureSize; min(width, height) < 0 || max(width, height) > limit {
		return failure(CodeLimit, "%s: %d by %d pixels is not between 0 and %d on each side", &s.object, width, height, limit)
	}
	if oldWidth, oldHeight := s.size(); width == oldWidth && height == oldHeight {
		return nil
	}
	if err := resizeTextures(s.target.owned, max(1, width), max(1, height)); err != nil {
		return err
	}
	s.dropFrame()
	s.configuration.Width, s.configuration.Height, s.stale = uint32(width), uint32(height), true
	return nil
}

// Acquire waits until the window takes another frame, and lets passes draw to
// the Target. Until Present, calling it again does nothing.
func (s *Surface) Acquire() error {
	if err := s.object.usable(s.object.device); err != nil || s.view != 0 {
		return err
	}
	if s.configuration.Width == 0 || s.configuration.Height == 0 {
		return failure(CodeNoFrame, "%s has no pixels", &s.object)
	}
	if s.stale {
		if formats, _ := wgpu.Capabilities(s.object.raw, s.object.device.adapter.raw); !slices.Contains(formats, s.configuration.Format) {
			return failure(CodeSurface, "%s: the window is gone, or no longer takes %s", &s.object, formatOf(s.configuration.Format))
		}
		wgpu.SurfaceConfigure.Call(wgpu.N(s.object.raw), wgpu.P(&s.configuration))
		s.stale = false
	}
	wgpu.SurfaceGetCurrentTexture.Call(wgpu.N(s.object.raw), wgpu.P(&s.frame))
	switch s.frame.Status {
	case wgpu.SurfaceGetCurrentTextureStatusSuccessOptimal, wgpu.SurfaceGetCurrentTextureStatusSuccessSuboptimal:
		s.view = wgpu.TextureCreateView.Call(wgpu.N(s.frame.Texture), wgpu.N(0))
		return s.object.device.check(&s.object)
	case wgpu.SurfaceGetCurrentTextureStatusTimeout:
		return failure(CodeNoFrame, "%s: the window took no frame in time", &s.object)
	case wgpu.SurfaceGetCurrentTextureStatusOutdated:
		s.stale = true
		return failure(CodeNoFrame, "%s: the window has changed; call Resize with its size", &s.object)
	default:
		s.stale = true
		return failure(CodeSurface, "%s: the window is lost", &s.object)
	}
}

// Present shows the frame. All passes on it must be submitted, and there must
// be one. Otherwise it is an error, and the frame stays acquired.
func (s *Surface) Present() error {
	if err := s.object.usable(s.object.device); err != nil {
		return err
	}
	for _, e := range s.object.device.recording {
		if slices.Contains(e.render.surfaces, s) {
			return failure(CodeMisuse, "%s cannot be presented: %s has a pass on it that is not submitted", &s.object, &e.object)
		}
	}
	if !s.drawn {
		return failure(CodeMisuse, "%s cannot be presented: no pass on it was submitted since Acquire", &s.object)
	}
	// A window that has changed shows in the next Acquire. Only a device that
	// has failed refuses here.
	if uint32(wgpu.SurfacePresent.Call(wgpu.N(s.object.raw))) != wgpu.StatusSuccess {
		s.object.device.sink.Lose("a frame cannot be presented")
		return s.object.device.Err()
	}
	s.dropFrame()
	return s.object.device.check(&s.object)
}

// Raw returns the WGPUSurface, or 0 after Close.
func (s *Surface) Raw() uintptr { return s.object.Raw() }

// Close gives the window back. Call it before the window goes away.
func (s *Surface) Close() { s.object.Close() }

// dropFrame releases the frame. That destroys it, so the commands that use it
// must never be submitted.
func (s *Surface) dropFrame() {
	if s.view == 0 {
		return
	}
	for _, e := range s.object.device.recording {
		if slices.Contains(e.render.surfaces, s) {
			e.fail(failure(CodeNoFrame, "%s was resized or closed during the frame", &s.object))
		}
	}
	wgpu.TextureViewRelease.Call(wgpu.N(s.view))
	if s.object.device.sink.Loss() == nil {
		wgpu.TextureRelease.Call(wgpu.N(s.frame.Texture))
	} else {
		// Releasing the frame of a lost device aborts, and so does releasing
		// a surface whose frame is out. Both are left.
		s.object.raw = 0
	}
	s.view, s.frame.Texture, s.drawn = 0, 0, false
}
