package gpu

import (
	"image"
	"image/color"
	"testing"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/linalg"
)

func TestTriangleCoversItsPixels(t *testing.T) {
	p := newPainter(openDevice(t), 0, 1)
	corner := func(x, y float32) paintedVertex { return paintedVertex{linalg.Vec3{X: x, Y: y}, pixelRed} }
	// In pixels, the corners are 0, 0 and 0, 4 and 8, 0. No center lies on an edge.
	noError(t, p.paint(Load{Clear: Color{B: 1, A: 1}}, []paintedVertex{corner(-1, 1), corner(-1, 0), corner(1, 1)}))
	wantPixels(t, p.target.Color(0), func(x, y int) color.NRGBA {
		if (float64(x)+0.5)/8+(float64(y)+0.5)/4 < 1 {
			return pixelRed
		}
		return pixelBlue
	})
}

func TestScissorViewportAndIndirect(t *testing.T) {
	p := newPainter(openDevice(t), 0, 1)
	arguments := must(p.device.newFilledBuffer(BufferConfig{Size: 20, Usage: UsageIndirect}, Bytes([]uint32{99, 6, 1, 0, 0})))
	pass := p.begin(Load{}, band(-1, 0, 0, pixelRed))
	pass.SetViewport(image.Rect(2, 1, 8, 7))
	pass.SetScissor(image.Rect(-5, 3, 100, 100))
	pass.DrawIndirect(arguments, 4)
	pass.End()
	noError(t, p.encoder.Submit())
	wantPixels(t, p.target.Color(0), func(x, y int) color.NRGBA {
		if image.Pt(x, y).In(image.Rect(2, 3, 5, 7)) {
			return pixelRed
		}
		return pixelClear
	})
}

func TestRenderPassDropsRedundantState(t *testing.T) {
	d := openDevice(t)
	p := newPainter(d, 0, 1)
	pipeline := must(d.RasterPipeline(p.config))
	right := must(NewStream(d, "right", band(0, 1, 0, pixelBlue)))
	indices := must(NewIndices(d, "indices", []uint16{0, 1, 2, 3, 4, 5}))
	table := must(d.BindTable(must(d.BindLayout(LayoutBuilder{}))))
	noError(t, p.stream.Set(band(-1, 0, 0, pixelRed)))
	slots := d.Limits().Slots
	draw := func(pass *RenderPass, stream *Stream[paintedVertex], wantDropped int) {
		t.Helper()
		before := p.encoder.dropped
		pass.SetPipeline(pipeline)
		pass.SetVertices(stream.Whole())
		pass.SetIndices(indices)
		pass.SetScissor(image.Rect(0, 0, 6, 8))
		for slot := range slots {
			pass.SetTable(Slot(slot), table)
		}
		pass.DrawIndexed(6, 1)
		if got := p.encoder.dropped - before; got != wantDropped {
			t.Errorf("%d changes were dropped, want %d", got, wantDropped)
		}
	}
	for range 2 { // A new pass starts with nothing set.
		pass := p.encoder.BeginRender("twice", p.target, Load{})
		draw(pass, p.stream, 0)
		draw(pass, p.stream, 4+slots)
		draw(pass, right, 3+slots)
		if pass.Raw() == 0 {
			t.Error("an open pass has no handle")
		}
		draw(pass, right, 0)
		pass.End()
	}
	noError(t, p.encoder.Submit())
	wantBands(t, p.target.Color(0), pixelRed, pixelRed, pixelBlue, pixelClear)
}

func TestBadFrameThenGoodFrame(t *testing.T) {
	d := openDevice(t)
	p := newPainter(d, FormatDepth16, 1)
	closed := must(NewStream(d, "gone", band(-1, 1, 0, pixelBlue)))
	closed.Close()
	storage := must(d.NewBuffer(BufferConfig{Label: "storage", Size: 256, Usage: UsageStorage}))
	foreign := must(d.RasterPipeline(newPainter(d, 0, 4).config))
	for name, c := range map[string]struct {
		code diagnostics.Code
		use  func(*RenderPass)
	}{
		"closed stream":     {CodeClosed, func(r *RenderPass) { r.SetVertices(closed.Whole()) }},
		"no stream":         {CodeMisuse, func(r *RenderPass) { r.SetVertices(Binding{}) }},
		"empty stream":      {CodeValidation, func(r *RenderPass) { r.SetVertices(storage.Part(0, 0)) }},
		"stream past end":   {CodeValidation, func(r *RenderPass) { r.SetVertices(storage.Part(252, 8)) }},
		"texture as stream": {CodeValidation, func(r *RenderPass) { r.SetVertices(p.target.Depth().Whole()) }},
		"wrong usage":       {CodeValidation, func(r *RenderPass) { r.SetVertices(storage.Whole()) }},
		"many streams":      {CodeLimit, func(r *RenderPass) { r.SetVertices(make([]Binding, maxStreams+1)...) }},
		"no indices":        {CodeValidation, func(r *RenderPass) { r.DrawIndexed(3, 1) }},
		"no index format":   {CodeMisuse, func(r *RenderPass) { r.SetIndices(Indices{Buffer: storage}) }},
		"indices past end":  {CodeValidation, func(r *RenderPass) { r.SetIndices(Indices{storage, Index32, 65}) }},
		"vertices past end": {CodeValidation, func(r *RenderPass) { r.Draw(7, 1) }},
		"negative count":    {CodeLimit, func(r *RenderPass) { r.Draw(-1, 1) }},
		"other format":      {CodeValidation, func(r *RenderPass) { r.SetPipeline(foreign) }},
		"no pipeline":       {CodeMisuse, func(r *RenderPass) { r.SetPipeline(nil) }},
		"huge viewport":     {CodeValidation, func(r *RenderPass) { r.SetViewport(image.Rect(0, 0, 1<<30, 1)) }},
		"use after end":     {CodeMisuse, func(r *RenderPass) { r.End(); r.Draw(3, 1) }},
		"nested pass":       {CodeMisuse, func(*RenderPass) { p.encoder.BeginRender("inner", p.target, Load{}) }},
		"no target":         {CodeMisuse, func(r *RenderPass) { r.End(); p.encoder.BeginRender("next", nil, Load{}) }},
		"no depth load":     {CodeMisuse, func(r *RenderPass) { r.End(); p.encoder.BeginRender("next", p.target, Load{Depth: 9}) }},
		"sizes differ": {CodeValidation, func(r *RenderPass) {
			r.End()
			p.encoder.BeginRender("next", must(d.NewTargetOn("odd", p.target.Depth(), colorTarget(d, 2, 2).Color(0))), Load{})
		}},
	} {
		t.Run(name, func(t *testing.T) {
			noError(t, p.paint(Load{}, band(-1, 0, 0, pixelRed)))
			pass := p.begin(Load{}, band(-1, 1, 0, pixelBlue))
			c.use(pass)
			pass.End()
			wantError(t, p.encoder.Submit(), c.code, `encoder "frame"`)
			wantBands(t, p.target.Color(0), pixelRed, pixelClear)
		})
	}
}

func TestResizeAndCloseUnderRecordedCommands(t *testing.T) {
	p := newPainter(openDevice(t), FormatDepth16, 4)
	pass := p.begin(Load{}, band(-1, 1, 0, pixelRed))
	pass.Draw(6, 1)
	noError(t, p.target.Resize(2, 2))
	p.stream.Close()
	pass.End()
	noError(t, p.encoder.Submit())
	wantBands(t, p.target.Color(0), pixelClear) // The draw went to the old pixels.
}

func TestLossDuringRenderPass(t *testing.T) {
	p := newPainter(openDevice(t), FormatDepth16, 4)
	pass := p.begin(Load{}, band(-1, 1, 0, pixelRed))
	p.device.Lose("the test says so")
	pass.Draw(6, 1)
	pass.End()
	wantError(t, p.encoder.Submit(), CodeLost)
	wantError(t, errorOf(p.target.Color(0).Image()), CodeLost)
	wantError(t, p.target.Resize(2, 2), CodeLost)
	wantError(t, p.stream.Set(nil), CodeLost)
}

func TestRenderPassesAreTimed(t *testing.T) {
	p := newPainter(openDeviceWith(t, Config{Features: []Feature{FeatureTimestamps}}), 0, 1)
	noError(t, p.encoder.TimePasses())
	noError(t, p.paint(Load{}, band(-1, 1, 0, pixelRed)))
	if timings := must(p.encoder.Timings()); len(timings) != 1 || timings[0].Label != "paint" {
		t.Errorf("got %v", timings)
	}
}
