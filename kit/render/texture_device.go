package render

import (
	"image"
	"image/color"
	"reflect"

	"github.com/atoll/atoll/gpu"
)

type textureOnDevice struct {
	asset[image.Image]
	source image.Image
	// A picture is uploaded once for each way in which it is used.
	linear, srgb *gpu.Texture
}

func (t *textureOnDevice) close() {
	t.unload()
	t.release()
}

func (t *textureOnDevice) unload() {
	for _, texture := range []*gpu.Texture{t.linear, t.srgb} {
		if texture != nil {
			texture.Close()
		}
	}
	t.source, t.linear, t.srgb, t.damaged = nil, nil, nil, false
}

// sameImage takes two images of a type that Go cannot compare to be the same.
func sameImage(a, b image.Image) bool {
	typ := reflect.TypeOf(a)
	return typ == reflect.TypeOf(b) && (typ == nil || !typ.Comparable() || a == b)
}

func (r *Renderer) checkTexture(t *textureOnDevice) {
	library := r.config.Library
	source := library.Textures[t.key]
	switch {
	case source != nil:
	case library.TextureFiles != nil:
		source = t.from(library.TextureFiles)
	case t.checked == 0 || t.source != nil:
		r.reportMissing("texture", t.key)
	}
	if t.checked = r.frames; !sameImage(source, t.source) {
		t.unload()
		if t.source = source; source != nil {
			size, most := source.Bounds().Size(), r.device.Limits().TextureSize
			if t.damaged = min(size.X, size.Y) < 1 || max(size.X, size.Y) > most; t.damaged {
				r.report(failure(CodeLimit, "texture %q has %d by %d pixels, but each side must be from 1 to %d", t.key, size.X, size.Y, most))
			}
		}
	}
	if t.source == nil || t.damaged {
		r.stats.Placeholders++
	}
}

// textureFor returns blank for no key, and nil for a key that stands for nothing.
func (r *Renderer) textureFor(key string, format gpu.TextureFormat) (_ *gpu.Texture, err error) {
	if key == "" {
		return r.shelves.blank, nil
	}
	t := r.shelves.textures.get(key, r.frames)
	if t == nil {
		t = &textureOnDevice{asset: asset[image.Image]{key: key}}
		r.shelves.textures.put(key, t, r.frames)
	}
	if t.checked != r.frames {
		r.checkTexture(t)
	}
	texture := &t.linear
	if format == gpu.FormatRGBA8SRGB {
		texture = &t.srgb
	}
	if *texture == nil && t.source != nil && !t.damaged {
		*texture, err = r.newTexture(key, t.source, format)
	}
	return *texture, err
}

func (r *Renderer) newTexture(label string, source image.Image, format gpu.TextureFormat) (*gpu.Texture, error) {
	size := source.Bounds().Size()
	texture, err := r.device.NewTextureFrom(source, gpu.TextureConfig{
		Label: label, Format: format, Usage: gpu.TextureSampled | gpu.TextureTarget, Mips: gpu.FullMips(size.X, size.Y),
	})
	if err != nil {
		return nil, err
	}
	r.passes.encoder.FillMips(texture)
	if err := r.passes.encoder.Submit(); err != nil {
		texture.Close()
		return nil, err
	}
	return texture, nil
}

func checkers() image.Image {
	picture := image.NewNRGBA(image.Rect(0, 0, 64, 64))
	for i := range 64 * 64 {
		bright := uint8(255 * ((i%64/16 + i/64/16) % 2))
		picture.SetNRGBA(i%64, i/64, color.NRGBA{R: bright, B: bright, A: 255})
	}
	return picture
}
