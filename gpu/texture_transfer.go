package gpu

import (
	"fmt"

	"github.com/atoll/atoll/gpu/internal/wgpu"
)

const (
	// rowAlignment divides the distance between rows of pixels in a buffer.
	rowAlignment = 256
	// maxBandBytes is the most of a texture that is read at once. It is more
	// than the longest row.
	maxBandBytes = 4 << 20
)

// textureTransfers is a device's state for moving pixels.
type textureTransfers struct {
	encoder *Encoder
	band    *Buffer // Takes rows from a texture, at rowAlignment.
	padded  []byte  // The band on the host.

	// Arguments that C reads through a pointer.
	from, to wgpu.TexelCopyTextureInfo
	buffer   wgpu.TexelCopyBufferInfo
	size     wgpu.Extent3D
}

func (v *TextureView) fromRow(row int) wgpu.TexelCopyTextureInfo {
	return wgpu.TexelCopyTextureInfo{
		Texture: v.texture.object.raw, MipLevel: uint32(v.place.mip), Aspect: wgpu.TextureAspectAll,
		Origin: wgpu.Origin3D{Y: uint32(row), Z: uint32(v.place.layer)},
	}
}

var errNoView = failure(CodeMisuse, "the view is nil: its target has no such color or depth, or is a surface's")

// rowBytes returns the size of a row, or why pixels do not fit the view.
func (v *TextureView) rowBytes(pixels []byte) (int, error) {
	if v == nil {
		return 0, errNoView
	}
	t := v.texture
	if err := t.object.usable(t.object.device); err != nil {
		return 0, err
	}
	width, height := v.Size()
	row := width * t.config.Format.PixelBytes()
	if len(pixels) != row*height {
		return 0, failure(CodeValidation, "%s: %d by %d pixels of %s take %d bytes, not %d",
			&t.object, width, height, t.config.Format, row*height, len(pixels))
	}
	return row, nil
}

// Write replaces all pixels of the view, after all that was submitted and before
// what is only recorded so far. The rows lie end to end, the top one first.
func (v *TextureView) Write(pixels []byte) error {
	row, err := v.rowBytes(pixels)
	if err != nil {
		return err
	}
	d := v.texture.object.device
	t := &d.transfers.textures
	width, height := v.Size()
	t.to, t.size = v.fromRow(0), textureExtent(width, height, 1)
	t.buffer.Layout = wgpu.TexelCopyBufferLayout{BytesPerRow: uint32(row), RowsPerImage: uint32(height)}
	wgpu.QueueWriteTexture.Call(wgpu.N(d.queue), wgpu.P(&t.to), wgpu.P(&pixels[0]), wgpu.N(len(pixels)), wgpu.P(&t.buffer.Layout), wgpu.P(&t.size))
	if err := d.check(&v.texture.object); err != nil {
		return err
	}
	// The queue holds a copy until the next submission, so a large one goes now.
	if d.unflushed++; d.unflushed >= maxUnflushed || len(pixels) > maxQueuedBytes {
		return d.flush()
	}
	return nil
}

// Read waits for all that was submitted, and copies out all pixels of the view.
// The rows lie end to end, the top one first.
func (v *TextureView) Read(into []byte) error {
	row, err := v.rowBytes(into)
	if err != nil {
		return err
	}
	d := v.texture.object.device
	t := &d.transfers.textures
	_, height := v.Size()
	pitch := (row + rowAlignment - 1) &^ (rowAlignment - 1)
	rows := min(height, maxBandBytes/pitch)
	if v.texture.config.Format.isDepth() {
		rows = height // WebGPU copies depth only as a whole.
	}
	if err := t.reserve(d, rows*pitch); err != nil {
		return err
	}
	if rows*pitch > maxBandBytes {
		defer t.shrink()
	}
	for top := 0; top < height; top += rows {
		count := min(rows, height-top)
		if err := t.readBand(v, top, count, pitch); err != nil {
			return err
		}
		for i := range count {
			copy(into[(top+i)*row:][:row], t.padded[i*pitch:])
		}
	}
	return nil
}

// reserve makes the band hold size bytes.
func (t *textureTransfers) reserve(d *Device, size int) (err error) {
	defer d.ownAs(d.ownAs(&d.shared))
	if t.encoder == nil {
		if t.encoder, err = d.NewEncoder("texture readback"); err != nil {
			return err
		}
	}
	if len(t.padded) < size {
		t.shrink()
		if t.band, err = d.NewBuffer(BufferConfig{Label: "texture rows", Size: size}); err != nil {
			return err
		}
		t.padded = make([]byte, size)
	}
	return nil
}

func (t *textureTransfers) shrink() {
	if t.band != nil {
		t.band.Close()
	}
	t.band, t.padded = nil, nil
}

// readBand fills padded with rows of a view, pitch bytes apart.
func (t *textureTransfers) readBand(v *TextureView, top, rows, pitch int) error {
	if e := t.encoder; e.begin() {
		width, _ := v.Size()
		t.from, t.size = v.fromRow(top), textureExtent(width, rows, 1)
		t.buffer = wgpu.TexelCopyBufferInfo{
			Buffer: t.band.object.raw, Layout: wgpu.TexelCopyBufferLayout{BytesPerRow: uint32(pitch), RowsPerImage: uint32(rows)},
		}
		wgpu.CommandEncoderCopyTextureToBuffer.Call(wgpu.N(e.object.raw), wgpu.P(&t.from), wgpu.P(&t.buffer), wgpu.P(&t.size))
	}
	if err := t.encoder.Submit(); err != nil {
		return fmt.Errorf("%s: %w", &v.texture.object, err)
	}
	return t.band.Read(0, t.padded[:rows*pitch])
}

// CopyTexture copies all pixels from one view to another of its size and format.
func (e *Encoder) CopyTexture(to, from *TextureView) {
	if !e.begin() || !e.use(to.base()) || !e.use(from.base()) {
		return
	}
	width, height := from.Size()
	if toWidth, toHeight := to.Size(); toWidth != width || toHeight != height {
		e.fail(failure(CodeValidation, "%d by %d pixels of %s cannot be copied to %d by %d of %s",
			width, height, &from.texture.object, toWidth, toHeight, &to.texture.object))
		return
	}
	t := &e.object.device.transfers.textures
	t.from, t.to, t.size = from.fromRow(0), to.fromRow(0), textureExtent(width, height, 1)
	wgpu.CommandEncoderCopyTextureToTexture.Call(wgpu.N(e.object.raw), wgpu.P(&t.from), wgpu.P(&t.to), wgpu.P(&t.size))
}
