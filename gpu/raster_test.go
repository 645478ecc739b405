package gpu

import (
	"image/color"
	"slices"
	"testing"
)

func TestDepthTests(t *testing.T) {
	d := openDevice(t)
	nearThenFar := slices.Concat(band(-1, 0, 0.25, pixelRed), band(-1, 1, 0.75, pixelBlue))
	for _, format := range []TextureFormat{FormatDepth16, FormatDepth24, FormatDepth32Float} {
		p := newPainter(d, format, 1)
		paint := func(test DepthTest, load DepthLoad, vertices []paintedVertex, want ...color.NRGBA) {
			t.Helper()
			p.config.Depth = test
			noError(t, p.paint(Load{Depth: load}, vertices))
			wantBands(t, p.target.Color(0), want...)
		}
		paint(DepthTest{ReadOnly: true}, DepthClear, nearThenFar, pixelBlue)
		paint(DepthTest{Compare: CompareGreater}, DepthClearReversed, nearThenFar, pixelBlue)
		paint(DepthTest{}, DepthClear, nearThenFar, pixelRed, pixelBlue)
		paint(DepthTest{ReadOnly: true}, DepthRead, band(-1, 1, 0.5, pixelGreen), pixelClear, pixelGreen)
		paint(DepthTest{}, DepthKeep, band(-1, 1, 0.75, pixelGreen), pixelClear)
		paint(DepthTest{Bias: -16}, DepthKeep, band(-1, 1, 0.75, pixelGreen), pixelClear, pixelGreen)
	}
}

func TestCullingAndStrips(t *testing.T) {
	p := newPainter(openDevice(t), 0, 1)
	frontAndBack := slices.Concat(band(-1, 0, 0, pixelRed), band(1, 0, 0, pixelBlue))
	for cull, want := range [][]color.NRGBA{
		CullNone: {pixelRed, pixelBlue}, CullBack: {pixelRed, pixelClear}, CullFront: {pixelClear, pixelBlue},
	} {
		p.config.Cull = Cull(cull)
		noError(t, p.paint(Load{}, frontAndBack))
		wantBands(t, p.target.Color(0), want...)
	}
	p.config.Cull, p.config.Topology, p.config.StripIndices = CullNone, TriangleStrip, Index16
	pass := p.begin(Load{}, slices.Concat(band(-1, -0.5, 0, pixelRed), band(0.5, 1, 0, pixelBlue)))
	pass.SetIndices(must(NewIndices(p.device, "strips", []uint16{0, 1, 5, 2, 0xFFFF, 6, 7, 11, 8})))
	pass.DrawIndexed(9, 1)
	pass.End()
	noError(t, p.encoder.Submit())
	wantBands(t, p.target.Color(0), pixelRed, pixelClear, pixelClear, pixelBlue)
}

func TestBlends(t *testing.T) {
	p := newPainter(openDevice(t), 0, 1)
	// 100, 0, 50 at an alpha of 0.2 meets an opaque 51, 102, 0.
	for blend, want := range []color.NRGBA{
		BlendReplace: {100, 0, 50, 51}, BlendAlpha: {61, 82, 10, 255}, BlendPremultiplied: {141, 82, 50, 255},
		BlendAdd: {151, 102, 50, 255}, BlendMultiply: {20, 0, 0, 51},
	} {
		p.config.Blends = []Blend{Blend(blend)}
		noError(t, p.paint(Load{Clear: Color{0.2, 0.4, 0, 1}}, band(-1, 1, 0, color.NRGBA{100, 0, 50, 51})))
		wantBands(t, p.target.Color(0), want)
	}
}

func TestRasterCacheTellsConfigsApart(t *testing.T) {
	d := openDevice(t)
	d.pipelines.ignoredBits = ^uint64(0) // All hashes collide.
	p := newPainter(d, FormatDepth32Float, 1)
	other := must(d.NewShader("other", paintSource+"\noverride unused = 1.0;"))
	changes := []func(*RasterConfig){
		func(*RasterConfig) {},
		func(c *RasterConfig) { c.Shader = other },
		func(c *RasterConfig) { c.FragmentShader = other },
		func(c *RasterConfig) { c.Shader, c.Constants = other, []Constant{{"unused", 2}} },
		func(c *RasterConfig) { c.FragmentShader, c.Constants = other, []Constant{{"unused", 2}} },
		func(c *RasterConfig) { c.VertexEntry = "place" },
		func(c *RasterConfig) { c.FragmentEntry = "paint" },
		func(c *RasterConfig) { c.Layouts = []*BindLayout{nil} },
		func(c *RasterConfig) { c.Streams = []VertexLayout{c.Streams[0].PerInstance()} },
		func(c *RasterConfig) { c.Streams = []VertexLayout{must(VertexLayoutOf[[2][4]float32]())} },
		func(c *RasterConfig) { c.Target.Colors[0] = FormatBGRA8 },
		func(c *RasterConfig) { c.Target.Depth = FormatDepth16 },
		func(c *RasterConfig) { c.Target.Samples = 4 },
		func(c *RasterConfig) { c.Topology = LineStrip },
		func(c *RasterConfig) { c.Topology, c.StripIndices = LineStrip, Index32 },
		func(c *RasterConfig) { c.Cull = CullBack },
		func(c *RasterConfig) { c.Blends = []Blend{BlendAdd} },
		func(c *RasterConfig) { c.Depth.Compare = CompareAlways },
		func(c *RasterConfig) { c.Depth.ReadOnly = true },
		func(c *RasterConfig) { c.Depth.Bias = 1 },
		func(c *RasterConfig) { c.Depth.SlopeBias = 1 },
	}
	var built []*RasterPipeline
	for i, change := range changes {
		config := p.config
		change(&config)
		pipeline := must(prepareRaster(d, config))
		if same := slices.Index(built, pipeline); same >= 0 {
			t.Errorf("configs %d and %d share a pipeline", same, i)
		}
		built = append(built, pipeline)
	}
	for i, change := range changes {
		config := p.config
		config.Label = "another label"
		change(&config)
		if pipeline, err := d.RasterPipeline(config); pipeline != built[i] {
			t.Errorf("config %d missed the cache: %v", i, err)
		}
	}
	noError(t, p.paint(Load{}, band(-1, 0, 0, pixelRed)))
	wantBands(t, p.target.Color(0), pixelRed, pixelClear)
}

func TestBadRasterPipelines(t *testing.T) {
	d := openDevice(t)
	p := newPainter(d, 0, 1)
	bad := func(change func(*RasterConfig)) error {
		config := p.config
		change(&config)
		return errorOf(d.RasterPipeline(config))
	}
	wantError(t, bad(func(c *RasterConfig) { c.Shader = nil }), CodeMisuse, "shader")
	wantError(t, bad(func(c *RasterConfig) { c.Target = TargetFormat{} }), CodeMisuse, "a color or a depth")
	wantError(t, bad(func(c *RasterConfig) { c.Target.Depth = FormatR8 }), CodeMisuse, "no depth format")
	wantError(t, bad(func(c *RasterConfig) { c.Target.Colors[0] = 999 }), CodeMisuse, "no color format")
	wantError(t, bad(func(c *RasterConfig) { c.Topology = 99 }), CodeMisuse, "Topology")
	wantError(t, bad(func(c *RasterConfig) { c.Blends = []Blend{0, 0} }), CodeMisuse, "blend 1")
	wantError(t, bad(func(c *RasterConfig) { c.Streams = []VertexLayout{{}} }), CodeMisuse, "stream 0")
	wantError(t, bad(func(c *RasterConfig) { c.Streams = nil }), CodeValidation, `"paint"`)
	wantError(t, bad(func(c *RasterConfig) { c.Streams = slices.Repeat(c.Streams, 40) }), CodeValidation)
	wantError(t, bad(func(c *RasterConfig) { c.VertexEntry = "absent" }), CodeValidation, "absent")

	config := p.config
	config.FragmentEntry = "absent"
	pass := p.encoder.BeginRender("late", p.target, Load{})
	pass.SetPipeline(must(prepareRaster(d, config)))
	pass.End()
	wantError(t, p.encoder.Submit(), CodeValidation, "absent")
	noError(t, p.paint(Load{}, band(-1, 1, 0, pixelRed)))
	wantBands(t, p.target.Color(0), pixelRed)
}
