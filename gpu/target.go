package gpu

import (
	"cmp"
	"fmt"

	"github.com/atoll/atoll/gpu/internal/wgpu"
)

// maxColors is the most color textures of a target. See also [Limits.ColorTargets].
const maxColors = len(TargetFormat{}.Colors)

// TargetFormat is what a pipeline must know of the targets that it draws to.
type TargetFormat struct {
	// Colors has a format for each @location of the fragment shader, up to the
	// first zero.
	Colors [8]TextureFormat
	// Depth is zero if there is no depth test.
	Depth TextureFormat
	// Samples is 1, the default, or 4.
	Samples int
}

// colors returns the number of color formats.
func (f *TargetFormat) colors() int {
	for i, format := range f.Colors {
		if format == 0 {
			return i
		}
	}
	return maxColors
}

// problem says what is wrong with the format, or nothing.
func (f *TargetFormat) problem() string {
	for _, format := range f.Colors[:f.colors()] {
		if !format.isColor() {
			return fmt.Sprintf("%s is no color format", format)
		}
	}
	switch {
	case f.Depth != 0 && !f.Depth.isDepth():
		return fmt.Sprintf("%s is no depth format", f.Depth)
	case f.Depth == 0 && f.colors() == 0:
		return "a target needs a color or a depth"
	case f.Samples != 0 && f.Samples != 1 && f.Samples != 4:
		return fmt.Sprintf("Samples must be 1 or 4, not %d", f.Samples)
	default:
		return ""
	}
}

// TargetConfig describes a [Target] with textures of its own.
type TargetConfig struct {
	// Label names the target and its textures in errors.
	Label         string
	Width, Height int
	// Colors has a format for each @location of the fragment shader. It is
	// empty for a shadow map.
	Colors []TextureFormat
	// Depth is zero for no depth test.
	Depth TextureFormat
	// Samples is 1, the default, or 4 to smooth edges. Each pass ends by
	// averaging the samples into the color textures.
	Samples int
}

// Target is what a render pass draws to. It keeps the pass's descriptor.
type Target struct {
	object object
	format TargetFormat
	// colors are the results, and multisampled, if any, what is drawn to. The
	// color of a surface's target is nil.
	colors, multisampled []*TextureView
	depth                *TextureView
	owned                []*Texture
	surface              *Surface

	descriptor       wgpu.RenderPassDescriptor
	colorAttachments [maxColors]wgpu.RenderPassColorAttachment
	depthAttachment  wgpu.RenderPassDepthStencilAttachment
}

var targetKind = &objectKind{name: "target"}

// NewTarget makes an offscreen target. Shaders can sample its textures, which
// close with it.
func (d *Device) NewTarget(config TargetConfig) (*Target, error) { return d.newTarget(config, nil) }

func (d *Device) newTarget(config TargetConfig, surface *Surface) (*Target, error) {
	t := &Target{format: TargetFormat{Depth: config.Depth, Samples: cmp.Or(config.Samples, 1)}, surface: surface}
	if err := t.open(d, config.Label, config.Colors); err != nil {
		return nil, err
	}
	var err error
	own := func(role string, format TextureFormat, samples int) *TextureView {
		if err != nil {
			return nil
		}
		var texture *Texture
		texture, err = d.NewTexture(TextureConfig{
			Label: config.Label + " " + role, Width: config.Width, Height: config.Height,
			Format: format, Usage: TextureTarget | TextureSampled, Samples: samples,
		})
		if err != nil {
			return nil
		}
		t.owned = append(t.owned, texture)
		return texture.Top()
	}
	t.colors = make([]*TextureView, len(config.Colors))
	for i, format := range config.Colors {
		if surface == nil {
			t.colors[i] = own(fmt.Sprint("color ", i), format, 1)
		}
		if t.format.Samples > 1 {
			t.multisampled = append(t.multisampled, own(fmt.Sprint("samples ", i), format, t.format.Samples))
		}
	}
	if config.Depth != 0 {
		t.depth = own("depth", config.Depth, t.format.Samples)
	}
	if err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// NewTargetOn makes a target of views of one size, whose textures have
// [TextureTarget] and stay the caller's. The depth may be nil.
func (d *Device) NewTargetOn(label string, depth *TextureView, colors ...*TextureView) (*Target, error) {
	t := &Target{depth: depth, colors: append([]*TextureView(nil), colors...)}
	views := append([]*TextureView(nil), colors...)
	if depth != nil {
		views = append(views, depth)
	}
	var formats []TextureFormat
	for _, view := range views {
		if err := view.base().usable(d); err != nil {
			return nil, fmt.Errorf("target %q: %w", label, err)
		}
		config := view.texture.config
		if config.Usage&TextureTarget == 0 {
			return nil, failure(CodeMisuse, "target %q: %s lacks the usage TextureTarget", label, &view.texture.object)
		}
		formats, t.format.Samples = append(formats, config.Format), config.Samples
	}
	if depth != nil {
		t.format.Depth = formats[len(colors)]
	}
	if err := t.open(d, label, formats[:len(colors)]); err != nil {
		return nil, err
	}
	return t, nil
}

// open completes the format, and fills in what is the same for every pass.
func (t *Target) open(d *Device, label string, colors []TextureFormat) error {
	if limit := min(maxColors, d.adapter.Limits.ColorTargets); len(colors) > limit {
		return failure(CodeLimit, "target %q has %d colors, past the limit of %d", label, len(colors), limit)
	}
	copy(t.format.Colors[:], colors)
	if n := t.format.colors(); n < len(colors) {
		return failure(CodeMisuse, "target %q: color %d has no format", label, n)
	}
	if problem := t.format.problem(); problem != "" {
		return failure(CodeMisuse, "target %q: %s", label, problem)
	}
	if err := d.create(&t.object, targetKind, label, 0, nil); err != nil {
		return err
	}
	t.object.onClose = func() {
		for _, texture := range t.owned {
			texture.Close()
		}
	}
	t.descriptor = wgpu.RenderPassDescriptor{ColorAttachmentCount: uintptr(len(colors)), ColorAttachments: &t.colorAttachments[0]}
	for i := range colors {
		t.colorAttachments[i] = wgpu.RenderPassColorAttachment{DepthSlice: wgpu.NoDepthSlice, StoreOp: wgpu.StoreOpStore}
	}
	if t.format.Depth != 0 {
		t.descriptor.DepthStencilAttachment = &t.depthAttachment
	}
	return nil
}

// Format returns the format for [RasterConfig.Target].
func (t *Target) Format() TargetFormat { return t.format }

// Size returns the target's size in pixels.
func (t *Target) Size() (width, height int) {
	switch {
	case t.surface != nil:
		return t.surface.size()
	case t.depth != nil:
		return t.depth.Size()
	default:
		return t.colors[0].Size()
	}
}

// Color returns the result at a @location. It is nil if there is none, and for
// a surface.
func (t *Target) Color(location int) *TextureView {
	if location < 0 || location >= len(t.colors) {
		return nil
	}
	return t.colors[location]
}

// Samples returns what is averaged into the result at a @location. It is nil
// unless the target has four samples and textures of its own.
func (t *Target) Samples(location int) *TextureView {
	if location < 0 || location >= len(t.multisampled) {
		return nil
	}
	return t.multisampled[location]
}

// Depth returns the depths, or nil. They have as many samples as the target.
func (t *Target) Depth() *TextureView { return t.depth }

// Resize resizes all textures of a target from NewTarget, or none. See
// [Texture.Resize].
func (t *Target) Resize(width, height int) error {
	if t.surface != nil || len(t.owned) == 0 {
		return failure(CodeMisuse, "%s does not own what it draws to; resize its surface or its textures", &t.object)
	}
	return resizeTextures(t.owned, width, height)
}

// Close frees the target, and the textures of one from NewTarget.
func (t *Target) Close() { t.object.Close() }

func resizeTextures(textures []*Texture, width, height int) error {
	if len(textures) == 0 {
		return nil
	}
	before := textures[0].config
	for i, texture := range textures {
		if err := texture.Resize(width, height); err != nil {
			for _, resized := range textures[:i] {
				_ = resized.Resize(before.Width, before.Height) // If this fails too, the next pass says so.
			}
			return err
		}
	}
	return nil
}

func (t *Target) base() *object {
	if t == nil {
		return nil
	}
	return &t.object
}
