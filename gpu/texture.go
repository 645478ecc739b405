package gpu

import (
	"cmp"
	"fmt"
	"math/bits"

	"github.com/atoll/atoll/gpu/internal/wgpu"
)

// TextureUsage is a set of the ways to use a texture. One with a single sample
// can also be written, read and copied.
type TextureUsage uint32

// The usages of a texture.
const (
	TextureSampled TextureUsage = 1 << iota
	TextureStorage
	TextureTarget

	allTextureUsages = TextureSampled | TextureStorage | TextureTarget
)

var textureUsages = []uint64{wgpu.TextureUsageTextureBinding, wgpu.TextureUsageStorageBinding, wgpu.TextureUsageRenderAttachment}

// TextureShape says how a shader sees the layers of a texture.
type TextureShape uint8

// The shapes of a texture.
const (
	// Shape2D has one layer.
	Shape2D TextureShape = iota
	// ShapeArray has any number.
	ShapeArray
	// ShapeCube has six squares: +X, -X, +Y, -Y, +Z and -Z.
	ShapeCube
)

var viewDimensions = [...]uint32{
	Shape2D: wgpu.TextureViewDimension2D, ShapeArray: wgpu.TextureViewDimension2DArray, ShapeCube: wgpu.TextureViewDimensionCube,
}

// TextureConfig describes a [Texture].
type TextureConfig struct {
	// Label names the texture in errors.
	Label         string
	Width, Height int
	// Format is FormatRGBA8 by default.
	Format TextureFormat
	// Usage is TextureSampled by default.
	Usage TextureUsage
	Shape TextureShape
	// Layers is 1 by default, and 6 for a cube.
	Layers int
	// Mips counts the levels, each half the size of the one before. Default 1.
	Mips int
	// Samples is 1, the default, or 4 for a texture with TextureTarget.
	Samples int
}

func (c TextureConfig) withDefaults() TextureConfig {
	if c.Shape == ShapeCube {
		c.Layers = cmp.Or(c.Layers, 6)
	}
	c.Format, c.Usage = cmp.Or(c.Format, FormatRGBA8), cmp.Or(c.Usage, TextureSampled)
	c.Layers, c.Mips, c.Samples = cmp.Or(c.Layers, 1), cmp.Or(c.Mips, 1), cmp.Or(c.Samples, 1)
	return c
}

func (c TextureConfig) check(limits *Limits) error {
	var problem string
	code := CodeMisuse
	switch mips := bits.Len(uint(max(c.Width, c.Height))); {
	case min(c.Width, c.Height) < 1 || max(c.Width, c.Height) > limits.TextureSize:
		code, problem = CodeLimit, fmt.Sprintf("%d by %d pixels is not between 1 and %d on each side", c.Width, c.Height, limits.TextureSize)
	case c.Layers < 1 || c.Layers > limits.TextureLayers:
		code, problem = CodeLimit, fmt.Sprintf("%d layers is not between 1 and %d", c.Layers, limits.TextureLayers)
	case c.Mips < 1 || c.Mips > mips:
		problem = fmt.Sprintf("%d by %d pixels have 1 to %d mips, not %d", c.Width, c.Height, mips, c.Mips)
	case c.Samples != 1 && c.Samples != 4:
		problem = fmt.Sprintf("Samples must be 1 or 4, not %d", c.Samples)
	case c.Format.PixelBytes() == 0:
		problem = fmt.Sprintf("%s is no format", c.Format)
	case c.Usage&^allTextureUsages != 0:
		problem = fmt.Sprintf("%#x is no set of usages", uint64(c.Usage))
	case c.Shape > ShapeCube:
		problem = fmt.Sprintf("%d is no shape", c.Shape)
	case c.Shape == Shape2D && c.Layers > 1:
		problem = fmt.Sprintf("%d layers need ShapeArray", c.Layers)
	case c.Shape == ShapeCube && (c.Layers != 6 || c.Width != c.Height):
		problem = fmt.Sprintf("a cube has 6 square layers, not %d of %d by %d", c.Layers, c.Width, c.Height)
	default:
		return nil
	}
	return failure(code, "texture %q: %s", c.Label, problem)
}

func (c TextureConfig) mipSize(mip int) (width, height int) {
	return max(1, c.Width>>mip), max(1, c.Height>>mip)
}

func (c TextureConfig) bytes() int {
	pixels := 0
	for mip := range c.Mips {
		width, height := c.mipSize(mip)
		pixels += width * height
	}
	return pixels * c.Layers * c.Samples * c.Format.PixelBytes()
}

// Texture is pixels on the device. It starts as zeros.
type Texture struct {
	object object
	config TextureConfig
	whole  object // The view of all mips and layers.
	views  map[texturePlace]*TextureView
}

type texturePlace struct{ mip, layer int }

var (
	textureKind     = &objectKind{name: "texture", release: wgpu.TextureRelease}
	textureViewKind = &objectKind{
		name: "view of texture", release: wgpu.TextureViewRelease,
		bind: func(entry *wgpu.BindGroupEntry, raw wgpu.Handle) { entry.TextureView = raw },
	}
)

// NewTexture makes a texture.
func (d *Device) NewTexture(config TextureConfig) (*Texture, error) {
	config = config.withDefaults()
	if err := config.check(&d.adapter.Limits); err != nil {
		return nil, err
	}
	t := &Texture{views: map[texturePlace]*TextureView{}}
	t.views[texturePlace{}] = &TextureView{texture: t}
	if err := t.open(d, config); err != nil {
		return nil, err
	}
	return t, nil
}

// open gives handles to a texture that has none, and to its views.
func (t *Texture) open(d *Device, c TextureConfig) error {
	t.config = c
	err := d.create(&t.object, textureKind, c.Label, c.bytes(), func() wgpu.Handle {
		descriptor := wgpu.TextureDescriptor{
			Label: wgpu.String(c.Label), Usage: nativeFlags(c.Usage, textureUsages) | wgpu.TextureUsageCopySrc | wgpu.TextureUsageCopyDst,
			Dimension: wgpu.TextureDimension2D, Size: textureExtent(c.Width, c.Height, c.Layers),
			Format: c.Format.native(), MipLevelCount: uint32(c.Mips), SampleCount: uint32(c.Samples),
		}
		return wgpu.DeviceCreateTexture.Call(wgpu.N(d.raw), wgpu.P(&descriptor))
	})
	if err == nil {
		err = t.openView(&t.whole, c.Shape, texturePlace{}, c.Mips, c.Layers)
	}
	for place, view := range t.views {
		if err == nil {
			err = t.openView(&view.view, Shape2D, place, 1, 1)
		}
	}
	if err != nil {
		t.object.closeFor("it could not be made")
	}
	return err
}

func (t *Texture) openView(view *object, shape TextureShape, first texturePlace, mips, layers int) error {
	d := t.object.device
	defer d.ownAs(d.ownAs(t.object.owner))
	err := d.create(view, textureViewKind, t.object.label, 0, func() wgpu.Handle {
		descriptor := wgpu.TextureViewDescriptor{
			Label: wgpu.String(t.object.label), Dimension: viewDimensions[shape], Aspect: wgpu.TextureAspectAll,
			BaseMipLevel: uint32(first.mip), MipLevelCount: uint32(mips),
			BaseArrayLayer: uint32(first.layer), ArrayLayerCount: uint32(layers),
		}
		return wgpu.TextureCreateView.Call(wgpu.N(t.object.raw), wgpu.P(&descriptor))
	})
	if err == nil {
		view.dependOn(&t.object)
	}
	return err
}

func textureExtent(width, height, layers int) wgpu.Extent3D {
	return wgpu.Extent3D{Width: uint32(width), Height: uint32(height), DepthOrArrayLayers: uint32(layers)}
}

// Config returns what the texture is like now, with the defaults filled in.
func (t *Texture) Config() TextureConfig { return t.config }

// Resize replaces the pixels by zeros, unless the size is the same. The views
// and the targets on them stay valid, but bind tables with the texture close.
// If it fails, the texture keeps its size.
func (t *Texture) Resize(width, height int) error {
	d, before, after := t.object.device, t.config, t.config
	after.Width, after.Height = width, height
	if err := t.object.usable(d); err != nil || after == before {
		return err
	}
	if err := after.check(&d.adapter.Limits); err != nil {
		return err
	}
	defer d.ownAs(d.ownAs(t.object.owner))
	t.object.closeFor("it was resized")
	err := t.open(d, after)
	if err != nil {
		_ = t.open(d, before) // If this fails too, the next use says so.
	}
	return err
}

// Whole binds all mips and layers, in the texture's shape.
func (t *Texture) Whole() Binding {
	if t == nil {
		return Binding{}
	}
	return Binding{resource: &t.whole}
}

// Top returns the view of the first mip of the first layer.
func (t *Texture) Top() *TextureView { return t.views[texturePlace{}] }

// View returns one mip of one layer. Asking again allocates nothing.
func (t *Texture) View(mip, layer int) (*TextureView, error) {
	if err := t.object.usable(t.object.device); err != nil {
		return nil, err
	}
	if mip < 0 || mip >= t.config.Mips || layer < 0 || layer >= t.config.Layers {
		return nil, failure(CodeValidation, "%s has %d mips and %d layers, so mip %d of layer %d is out of range",
			&t.object, t.config.Mips, t.config.Layers, mip, layer)
	}
	place := texturePlace{mip, layer}
	if t.views[place] == nil {
		view := &TextureView{texture: t, place: place}
		if err := t.openView(&view.view, Shape2D, place, 1, 1); err != nil {
			return nil, err
		}
		t.views[place] = view
	}
	return t.views[place], nil
}

// Raw returns the WGPUTexture, or 0 after Close.
func (t *Texture) Raw() uintptr { return t.object.Raw() }

// Close frees the texture and its views, and closes the bind tables that hold them.
func (t *Texture) Close() { t.object.Close() }

func (t *Texture) base() *object {
	if t == nil {
		return nil
	}
	return &t.object
}

// TextureView is one mip of one layer of a texture, and closes with it.
type TextureView struct {
	view    object
	texture *Texture
	place   texturePlace
}

// Texture returns the texture that the view is a part of.
func (v *TextureView) Texture() *Texture { return v.texture }

// Size returns the view's size in pixels.
func (v *TextureView) Size() (width, height int) { return v.texture.config.mipSize(v.place.mip) }

// Whole binds the view as a 2D texture.
func (v *TextureView) Whole() Binding { return Binding{resource: v.base()} }

// Raw returns the WGPUTextureView, or 0 once the texture is closed.
func (v *TextureView) Raw() uintptr { return v.view.Raw() }

func (v *TextureView) base() *object {
	if v == nil {
		return nil
	}
	return &v.view
}
