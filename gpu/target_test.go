package gpu

import (
	"image/color"
	"testing"
)

func TestSeveralColors(t *testing.T) {
	d := openDevice(t)
	for _, samples := range []int{1, 4} {
		target := must(d.NewTarget(TargetConfig{
			Width: 3, Height: 1, Colors: []TextureFormat{FormatBGRA8, FormatRGBA8SRGB, FormatR16Float}, Samples: samples,
		}))
		cover(t, d, target, `struct Out { @location(0) a: vec4f, @location(1) b: vec4f, @location(2) c: f32 }
			@fragment fn f() -> Out { return Out(vec4f(1, 0, 0, 1), vec4f(0.5, 0, 0, 1), 2); }`, LayoutBuilder{})
		wantBands(t, target.Color(0), pixelRed)
		wantBands(t, target.Color(1), color.NRGBA{188, 0, 0, 255})
		var halves [3]uint16
		if noError(t, target.Color(2).Read(Bytes(halves[:]))); halves != [3]uint16{0x4000, 0x4000, 0x4000} {
			t.Errorf("got %#x, want 2 as a float16", halves)
		}
	}
}

func TestMultisampling(t *testing.T) {
	d := openDevice(t)
	p := newPainter(d, FormatDepth32Float, 4)
	// The edge runs through the middle of the fifth column.
	noError(t, p.paint(Load{}, band(-1, 0.125, 0.25, pixelRed)))
	wantBands(t, p.target.Color(0), pixelRed, pixelRed, pixelRed, pixelRed, color.NRGBA{128, 0, 0, 128}, pixelClear, pixelClear, pixelClear)
	noError(t, p.paint(Load{KeepColors: true, Depth: DepthKeep}, band(-1, 1, 0.5, pixelBlue)))
	wantBands(t, p.target.Color(0), pixelRed, pixelRed, pixelRed, pixelRed, color.NRGBA{128, 0, 128, 255}, pixelBlue, pixelBlue, pixelBlue)

	depths := colorTarget(d, 2, 1)
	cover(t, d, depths, `@group(0) @binding(0) var depth: texture_depth_multisampled_2d;
		@fragment fn f(in: Varying) -> @location(0) vec4f { return vec4f(textureLoad(depth, vec2i(in.uv * 8), 3)); }`,
		NewLayout(StageFragment).DepthTexture(0).Multisampled(), p.target.Depth().Whole())
	wantBands(t, depths.Color(0), color.NRGBA{64, 64, 64, 64}, color.NRGBA{128, 128, 128, 128})
}

func TestResizeKeepsViews(t *testing.T) {
	d := openDeviceWith(t, Config{BudgetBytes: 1 << 20})
	p := newPainter(d, FormatDepth32Float, 4)
	view := p.target.Color(0)
	borrower := painterOn(d, must(d.NewTargetOn("borrower", nil, view)))
	layout := must(d.BindLayout(NewLayout(StageFragment).Texture(0)))
	table := must(d.BindTable(layout, view.Whole()))
	check := func(width, height int) {
		t.Helper()
		noError(t, p.paint(Load{}, band(-1, 0, 0, pixelRed)))
		noError(t, borrower.paint(Load{KeepColors: true}, band(0, 1, 0, pixelBlue)))
		wantBands(t, view, pixelRed, pixelBlue)
		if w, h := borrower.target.Size(); w != width || h != height {
			t.Errorf("the size is %d by %d, want %d by %d", w, h, width, height)
		}
	}
	noError(t, p.target.Resize(100, 3))
	check(100, 3)
	if table.Raw() != 0 || must(d.BindTable(layout, view.Whole())) == table {
		t.Error("a bind table outlived the pixels that it bound")
	}
	wantError(t, p.target.Resize(0, 3), CodeLimit)
	wantError(t, p.target.Resize(400, 400), CodeOverBudget) // The color fits, but not its samples.
	wantError(t, borrower.target.Resize(4, 4), CodeMisuse, "does not own")
	check(100, 3)

	p.target.Close()
	wantError(t, borrower.paint(Load{}, nil), CodeClosed, "canvas color 0")
}

func TestBadTargets(t *testing.T) {
	d := openDevice(t)
	sampled := must(d.NewTexture(TextureConfig{Width: 1, Height: 1}))
	before := countsOf(d)
	bad := func(depth TextureFormat, samples int, colors ...TextureFormat) error {
		return errorOf(d.NewTarget(TargetConfig{Label: "bad", Width: 4, Height: 4, Colors: colors, Depth: depth, Samples: samples}))
	}
	wantError(t, bad(0, 1), CodeMisuse, `"bad"`, "a color or a depth")
	wantError(t, bad(0, 1, FormatR8, 0), CodeMisuse, "color 1")
	wantError(t, bad(0, 1, FormatDepth16), CodeMisuse, "no color format")
	wantError(t, bad(FormatR8, 1), CodeMisuse, "no depth format")
	wantError(t, bad(0, 2, FormatR8), CodeMisuse, "Samples")
	wantError(t, bad(0, 1, make([]TextureFormat, 9)...), CodeLimit, "9 colors")
	wantError(t, bad(0, 4, FormatR8, FormatRGBA32Float), CodeValidation, "samples 1")
	wantError(t, errorOf(d.NewTargetOn("bad", nil, nil)), CodeMisuse, "nil")
	wantError(t, errorOf(d.NewTargetOn("bad", nil, sampled.Top())), CodeMisuse, "TextureTarget")
	if after := countsOf(d); after.Objects != before.Objects || after.NativeObjects != before.NativeObjects {
		t.Errorf("the failures left objects: %+v, then %+v", before, after)
	}
}

func TestPixelsOfAMissingViewAreAnError(t *testing.T) {
	target := must(openDevice(t).NewTarget(TargetConfig{Width: 1, Height: 1, Colors: []TextureFormat{FormatRGBA8}}))
	wantError(t, errorOf(target.Color(1).Image()), CodeMisuse, "no such color")
	wantError(t, target.Depth().Read(make([]byte, 4)), CodeMisuse, "depth")
}
