package gpu

import (
	"slices"
	"testing"
)

func TestMipsAreAverages(t *testing.T) {
	d := openDevice(t)
	texture := must(d.NewTexture(TextureConfig{
		Width: 4, Height: 2, Format: FormatR8, Usage: TextureSampled | TextureTarget, Shape: ShapeArray, Layers: 2, Mips: FullMips(4, 2),
	}))
	noError(t, must(texture.View(0, 1)).Write([]byte{0, 40, 200, 200, 80, 120, 100, 100}))
	encoder := must(d.NewEncoder("mips"))
	encoder.FillMips(texture)
	noError(t, encoder.Submit())
	for place, want := range map[texturePlace][]byte{{1, 1}: {60, 150}, {2, 1}: {105}, {2, 0}: {0}} {
		got := make([]byte, len(want))
		noError(t, must(texture.View(place.mip, place.layer)).Read(got))
		if !slices.Equal(got, want) {
			t.Errorf("%+v holds %v, want %v", place, got, want)
		}
	}
	encoder.FillMips(must(d.NewTexture(TextureConfig{Width: 2, Height: 2, Mips: 2})))
	wantError(t, encoder.Submit(), CodeMisuse, "TextureTarget")
	encoder.FillMips(nil)
	wantError(t, encoder.Submit(), CodeMisuse, "nil")
}
