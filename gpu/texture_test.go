package gpu

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"math/rand/v2"
	"testing"
)

func noiseBytes(size int) []byte {
	noise := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(noise) // It never fails.
	return noise
}

func TestTextureRowsOfAnyWidth(t *testing.T) {
	d := openDevice(t)
	roundTrip := func(width, height int, format TextureFormat) {
		texture := must(d.NewTexture(TextureConfig{Width: width, Height: height, Format: format}))
		defer texture.Close()
		want := noiseBytes(width * height * format.PixelBytes())
		got := make([]byte, len(want))
		noError(t, texture.Top().Write(want))
		noError(t, texture.Top().Read(got))
		if !bytes.Equal(got, want) {
			t.Errorf("%d by %d pixels of %s came back changed", width, height, format)
		}
	}
	for format := range textureFormats {
		for _, width := range []int{1, 63, 64, 65, 100} {
			if format.isColor() {
				roundTrip(width, 5, format)
			}
		}
	}
	roundTrip(1001, 1100, FormatRGBA8) // More than one band.
}

// A round trip alone would miss a mistake that writing and reading share.
func TestRenderedRowsOfAnyWidth(t *testing.T) {
	d := openDevice(t)
	for _, width := range []int{1, 63, 65, 100} {
		target := colorTarget(d, width, 7)
		cover(t, d, target, `@fragment fn f(in: Varying) -> @location(0) vec4f {
			return vec4f(floor(in.position.xy) * vec2f(2, 30) / 255, 0, 1); }`, LayoutBuilder{})
		wantPixels(t, target.Color(0), func(x, y int) color.NRGBA { return color.NRGBA{uint8(2 * x), uint8(30 * y), 0, 255} })
	}
}

func TestTextureImages(t *testing.T) {
	d := openDevice(t)
	bounds := image.Rect(0, 0, 70, 9)
	noise := &image.NRGBA{Pix: noiseBytes(4 * 70 * 9), Stride: 4 * 70, Rect: bounds}
	gray := &image.Gray{Pix: noiseBytes(70 * 9), Stride: 70, Rect: bounds}
	photo := image.NewYCbCr(bounds, image.YCbCrSubsampleRatio420)
	copy(photo.Y, noiseBytes(len(photo.Y)))
	for _, c := range []struct {
		source image.Image
		format TextureFormat
	}{
		{noise, FormatRGBA8}, {noise, FormatBGRA8SRGB}, {noise.SubImage(image.Rect(3, 2, 66, 8)), FormatRGBA8SRGB},
		{gray, FormatR8}, {gray.SubImage(image.Rect(5, 1, 8, 4)), FormatRGBA8}, {photo, FormatBGRA8},
	} {
		t.Run(fmt.Sprintf("%T as %s", c.source, c.format), func(t *testing.T) {
			corner := c.source.Bounds().Min
			wantPixels(t, must(d.NewTextureFrom(c.source, TextureConfig{Format: c.format})).Top(), func(x, y int) color.NRGBA {
				return color.NRGBAModel.Convert(c.source.At(corner.X+x, corner.Y+y)).(color.NRGBA)
			})
		})
	}
}

const sampleSource = `
@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var how: sampler;
@fragment fn f(in: Varying) -> @location(0) vec4f { return textureSample(source, how, in.uv * vec2f(2, 1)); }`

func TestSamplers(t *testing.T) {
	d := openDevice(t)
	source := must(d.NewTextureFrom(bandImage(pixelRed, pixelBlue), TextureConfig{Format: FormatBGRA8}))
	mix := func(blue uint8) color.NRGBA { return color.NRGBA{255 - blue, 0, blue, 255} }
	for config, want := range map[SamplerConfig][]color.NRGBA{
		{Nearest: true}:                    {pixelRed, pixelBlue, pixelBlue, pixelBlue},
		{Nearest: true, WrapU: WrapRepeat}: {pixelRed, pixelBlue, pixelRed, pixelBlue},
		{Nearest: true, WrapU: WrapMirror}: {pixelRed, pixelBlue, pixelBlue, pixelRed},
		{}:                                 {pixelRed, mix(64), mix(191), pixelBlue, pixelBlue, pixelBlue, pixelBlue, pixelBlue},
	} {
		target := colorTarget(d, 8, 1)
		cover(t, d, target, sampleSource, NewLayout(StageFragment).Texture(0).Sampler(1), source.Whole(), must(d.NewSampler(config)).Whole())
		wantBands(t, target.Color(0), want...)
	}
}

func TestShadowMap(t *testing.T) {
	d := openDevice(t)
	maps := must(d.NewTexture(TextureConfig{
		Width: 8, Height: 8, Format: FormatDepth32Float, Shape: ShapeArray, Layers: 2, Usage: TextureTarget | TextureSampled,
	}))
	layer := must(maps.View(0, 1))
	noError(t, painterOn(d, must(d.NewTargetOn("shadow", layer))).paint(Load{}, band(-1, 0, 0.25, pixelRed)))
	depths := make([]float32, 64)
	noError(t, layer.Read(Bytes(depths)))
	if depths[8] != 0.25 || depths[63] != 1 {
		t.Errorf("the depths are %v", depths)
	}
	target := colorTarget(d, 8, 8)
	cover(t, d, target, `
		@group(0) @binding(0) var maps: texture_depth_2d_array;
		@group(0) @binding(1) var nearer: sampler_comparison;
		@fragment fn f(in: Varying) -> @location(0) vec4f { return vec4f(textureSampleCompare(maps, nearer, in.uv, 1, 0.5), 0, 0, 1); }`,
		NewLayout(StageFragment).DepthTexture(0).Shaped(ShapeArray).ComparisonSampler(1),
		maps.Whole(), must(d.NewSampler(SamplerConfig{Compare: CompareLess})).Whole())
	wantBands(t, target.Color(0), color.NRGBA{A: 255}, pixelRed)
}

func TestCubeFacesAndMips(t *testing.T) {
	d := openDevice(t)
	cube := must(d.NewTexture(TextureConfig{Width: 2, Height: 2, Shape: ShapeCube, Mips: 2}))
	var faces []color.NRGBA
	for face := range 6 {
		faces = append(faces, color.NRGBA{uint8(40 * face), 9, 0, 255})
		noError(t, must(cube.View(1, face)).WriteImage(bandImage(faces[face])))
	}
	target := colorTarget(d, 6, 1)
	cover(t, d, target, `
		@group(0) @binding(0) var sky: texture_cube<f32>;
		@group(0) @binding(1) var how: sampler;
		@fragment fn f(in: Varying) -> @location(0) vec4f {
			let face = i32(in.position.x);
			var direction = vec3f();
			direction[face / 2] = f32(1 - face % 2 * 2);
			return textureSampleLevel(sky, how, direction, 1);
		}`, NewLayout(StageFragment).UnfilteredTexture(0).Shaped(ShapeCube).NearestSampler(1),
		cube.Whole(), must(d.NewSampler(SamplerConfig{Nearest: true})).Whole())
	wantBands(t, target.Color(0), faces...)
	wantBands(t, cube.Top(), pixelClear)
	if got, want := countsOf(d).Bytes, 6*(4+1)*4+6*4; got != want {
		t.Errorf("the textures count as %d bytes, want %d", got, want)
	}
}

func TestStorageTextureAndCopy(t *testing.T) {
	d := openDevice(t)
	written := must(d.NewTexture(TextureConfig{Width: 4, Height: 1, Format: FormatR32Uint, Usage: TextureStorage}))
	copied := must(d.NewTexture(TextureConfig{Width: 4, Height: 1, Format: FormatR32Uint}))
	layout := must(d.BindLayout(NewLayout(StageCompute).StorageTexture(0, FormatR32Uint)))
	shader := must(d.NewShader("fill", `@group(0) @binding(0) var out: texture_storage_2d<r32uint, write>;
		@compute @workgroup_size(4) fn main(@builtin(local_invocation_id) id: vec3u) { textureStore(out, id.xy, vec4u(id.x % 2)); }`))
	e := must(d.NewEncoder("fill"))
	pass := e.BeginCompute("fill")
	pass.SetPipeline(must(d.ComputePipeline(ComputeConfig{Shader: shader, Layouts: []*BindLayout{layout}})))
	pass.SetTable(PerFrame, must(d.BindTable(layout, written.Whole())))
	pass.Dispatch(1, 1, 1)
	pass.End()
	e.CopyTexture(copied.Top(), written.Top())
	noError(t, e.Submit())
	target := colorTarget(d, 4, 1)
	cover(t, d, target, `@group(0) @binding(0) var ids: texture_2d<u32>;
		@fragment fn f(in: Varying) -> @location(0) vec4f { return vec4f(1, 0, 0, 1) * f32(textureLoad(ids, vec2i(in.position.xy), 0).x); }`,
		NewLayout(StageFragment).UintTexture(0), copied.Top().Whole())
	wantBands(t, target.Color(0), pixelClear, pixelRed, pixelClear, pixelRed)
}

func TestTexturePingPong(t *testing.T) {
	d := openDevice(t)
	pair := PingPong[*Target]{colorTarget(d, 1, 1), colorTarget(d, 1, 1)}
	noError(t, pair.Front.Resize(3, 2))
	noError(t, pair.Back.Resize(3, 2))
	var graph Graph
	noError(t, graph.SetOutputs(&pair))
	if graph.Uses(pair.Front) != 1 || graph.Uses(pair.Back.Color(0)) != 1 {
		t.Error("in a graph, the pair does not stand for both")
	}
	for range 5 {
		cover(t, d, pair.Back, `@group(0) @binding(0) var last: texture_2d<f32>;
			@fragment fn f(in: Varying) -> @location(0) vec4f { return textureLoad(last, vec2i(in.position.xy), 0) + 10.0 / 255; }`,
			NewLayout(StageFragment).Texture(0), pair.Front.Color(0).Whole())
		pair.Swap()
	}
	wantBands(t, pair.Front.Color(0), color.NRGBA{50, 50, 50, 50})
	wantBands(t, pair.Back.Color(0), color.NRGBA{40, 40, 40, 40})
	pair.Front.Close()
	if pair.Back.Close(); countsOf(d).Bytes != 0 {
		t.Errorf("%d bytes are left after Close", countsOf(d).Bytes)
	}
}

func TestBadTextures(t *testing.T) {
	d := openDevice(t)
	before := countsOf(d)
	bad := func(config TextureConfig) error {
		config.Label, config.Height = "bad", 4
		return errorOf(d.NewTexture(config))
	}
	wantError(t, bad(TextureConfig{}), CodeLimit, `"bad"`, "0 by 4")
	wantError(t, bad(TextureConfig{Width: d.Limits().TextureSize + 1}), CodeLimit)
	wantError(t, bad(TextureConfig{Width: 4, Layers: -1}), CodeLimit, "layers")
	wantError(t, bad(TextureConfig{Width: 4, Mips: 4}), CodeMisuse, "1 to 3 mips")
	wantError(t, bad(TextureConfig{Width: 4, Format: 999}), CodeMisuse, "no format")
	wantError(t, bad(TextureConfig{Width: 4, Usage: 1 << 20}), CodeMisuse, "usages")
	wantError(t, bad(TextureConfig{Width: 4, Shape: 9}), CodeMisuse, "shape")
	wantError(t, bad(TextureConfig{Width: 4, Layers: 2}), CodeMisuse, "ShapeArray")
	wantError(t, bad(TextureConfig{Width: 5, Shape: ShapeCube}), CodeMisuse, "square")
	wantError(t, bad(TextureConfig{Width: 4, Samples: 3}), CodeMisuse, "Samples")
	wantError(t, bad(TextureConfig{Width: 4, Samples: 4}), CodeValidation, `"bad"`)
	wantError(t, bad(TextureConfig{Width: 4, Format: FormatDepth16, Usage: TextureStorage}), CodeValidation)
	wantError(t, errorOf(d.NewTextureFrom(bandImage(pixelRed), TextureConfig{Format: FormatR32Float})), CodeMisuse, "r32float")
	wantError(t, errorOf(d.NewSampler(SamplerConfig{WrapV: 7})), CodeMisuse)
	wantError(t, errorOf(d.NewSampler(SamplerConfig{Anisotropy: 17})), CodeLimit)
	wantError(t, errorOf(d.NewSampler(SamplerConfig{Anisotropy: 4, Nearest: true})), CodeValidation)
	builder := NewLayout(StageFragment)
	for _, b := range []LayoutBuilder{
		builder.Shaped(ShapeCube), builder.Texture(0).Shaped(9), builder.Sampler(0).Multisampled(), builder.StorageTexture(0, 999),
	} {
		wantError(t, errorOf(d.BindLayout(b)), CodeMisuse)
	}
	if after := countsOf(d); after.Objects != before.Objects || after.NativeObjects != before.NativeObjects {
		t.Errorf("the failures left objects: %+v, then %+v", before, after)
	}

	texture := must(d.NewTexture(TextureConfig{Label: "small", Width: 2, Height: 2}))
	wantError(t, texture.Top().Write(make([]byte, 15)), CodeValidation, "16 bytes, not 15")
	wantError(t, texture.Top().WriteImage(bandImage(pixelRed)), CodeValidation, "2 by 2")
	wantError(t, errorOf(texture.View(1, 0)), CodeValidation, "out of range")
	wantError(t, errorOf(d.BindTable(must(d.BindLayout(builder.Sampler(0))), texture.Whole())), CodeValidation)
	for _, format := range []TextureFormat{FormatDepth24, FormatRGBA8} {
		unreadable := TextureConfig{Label: "opaque", Width: 2, Height: 2, Format: format, Usage: TextureTarget}
		if format == FormatRGBA8 {
			unreadable.Samples = 4
		}
		view := must(d.NewTexture(unreadable)).Top()
		wantError(t, view.Read(make([]byte, 16)), CodeValidation, "opaque")
		wantError(t, view.Write(make([]byte, 16)), CodeValidation, "opaque")
	}
	wantBands(t, texture.Top(), pixelClear)
	texture.Close()
	wantError(t, errorOf(texture.Top().Image()), CodeClosed, "small")
	wantError(t, texture.Resize(3, 3), CodeClosed)
}
