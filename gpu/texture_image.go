package gpu

import (
	"image"
	"image/draw"
)

// NewTextureFrom makes a texture of an image's size, with the image in its first
// mip and layer. Use [FormatRGBA8SRGB] for a photograph or a painted color.
func (d *Device) NewTextureFrom(source image.Image, config TextureConfig) (*Texture, error) {
	config.Width, config.Height = source.Bounds().Dx(), source.Bounds().Dy()
	t, err := d.NewTexture(config)
	if err != nil {
		return nil, err
	}
	if err := t.Top().WriteImage(source); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// imageFormat returns the view's format, if an image can stand for it.
func (v *TextureView) imageFormat() (TextureFormat, error) {
	if v == nil {
		return 0, errNoView
	}
	f := v.texture.config.Format
	if f != FormatR8 && f != FormatRGBA8 && f != FormatRGBA8SRGB && !f.isBGRA8() {
		return 0, failure(CodeMisuse, "%s holds %s, but an image needs R8, RGBA8 or BGRA8; use Read and Write", &v.texture.object, f)
	}
	return f, nil
}

// WriteImage is Write for an image of the view's size. The format is R8, which
// takes the image's brightness, or RGBA8 or BGRA8, with alpha not premultiplied.
func (v *TextureView) WriteImage(source image.Image) error {
	format, err := v.imageFormat()
	if err != nil {
		return err
	}
	bounds := source.Bounds()
	if width, height := v.Size(); bounds.Dx() != width || bounds.Dy() != height {
		return failure(CodeValidation, "%s takes an image of %d by %d pixels, not %d by %d", &v.texture.object, width, height, bounds.Dx(), bounds.Dy())
	}
	if format == FormatR8 {
		gray := image.NewGray(bounds)
		draw.Draw(gray, bounds, source, bounds.Min, draw.Src)
		return v.Write(gray.Pix)
	}
	pixels := straightPixels(source)
	if format.isBGRA8() {
		swapRedAndBlue(pixels)
	}
	return v.Write(pixels)
}

// straightPixels returns a copy of an image as RGBA, not premultiplied.
func straightPixels(source image.Image) []byte {
	bounds := source.Bounds()
	straight := image.NewNRGBA(bounds)
	if same, ok := source.(*image.NRGBA); ok {
		// Drawing premultiplies on the way, which loses the color under low alpha.
		for y := range bounds.Dy() {
			copy(straight.Pix[y*straight.Stride:][:straight.Stride], same.Pix[y*same.Stride:])
		}
	} else {
		draw.Draw(straight, bounds, source, bounds.Min, draw.Src)
	}
	return straight.Pix
}

func swapRedAndBlue(pixels []byte) {
	for i := 0; i < len(pixels); i += 4 {
		pixels[i], pixels[i+2] = pixels[i+2], pixels[i]
	}
}

// Image is Read into a new image. The format is RGBA8, BGRA8 or R8, which gives
// grays.
func (v *TextureView) Image() (*image.NRGBA, error) {
	format, err := v.imageFormat()
	if err != nil {
		return nil, err
	}
	width, height := v.Size()
	result := image.NewNRGBA(image.Rect(0, 0, width, height))
	pixels := result.Pix
	if format == FormatR8 {
		pixels = make([]byte, width*height)
	}
	if err := v.Read(pixels); err != nil {
		return nil, err
	}
	switch {
	case format == FormatR8:
		draw.Draw(result, result.Rect, &image.Gray{Pix: pixels, Stride: width, Rect: result.Rect}, image.Point{}, draw.Src)
	case format.isBGRA8():
		swapRedAndBlue(pixels)
	}
	return result, nil
}
