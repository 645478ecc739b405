package gpu

import (
	"image/color"
	"testing"

	"github.com/atoll/atoll/linalg"
)

func TestPlanarStreamsInstancesAndIndices(t *testing.T) {
	d := openDevice(t)
	type instance struct {
		Model linalg.Mat4
		_     float32
		Color color.NRGBA `vertex:"normalized"`
	}
	at := func(x float32, c color.NRGBA) instance {
		return instance{Model: linalg.Translation(linalg.Vec3{X: x}), Color: c}
	}
	xs := must(NewStream(d, "xs", []float32{0, 0.5, 0.5, 0}))
	ys := must(NewStream(d, "ys", []float32{-1, -1, 1, 1}))
	instances := must(NewStream(d, "instances", []instance{at(-1, pixelRed)}))
	noError(t, instances.Set([]instance{at(-1, pixelRed), at(0, pixelGreen), at(0.5, pixelBlue)})) // It grows.
	target, e := colorTarget(d, 8, 8), must(d.NewEncoder("frame"))
	pipeline := must(d.RasterPipeline(RasterConfig{
		Shader: must(d.NewShader("instances", `
			struct Varying { @builtin(position) position: vec4f, @location(0) color: vec4f }
			@vertex fn v(@location(0) x: f32, @location(1) y: f32, @location(2) a: vec4f, @location(3) b: vec4f,
				@location(4) c: vec4f, @location(5) d: vec4f, @location(6) color: vec4f) -> Varying {
				return Varying(mat4x4f(a, b, c, d) * vec4f(x, y, 0, 1), color);
			}`)),
		FragmentShader: must(d.NewShader("paint", paintSource)),
		Streams:        []VertexLayout{xs.Layout(), ys.Layout(), instances.Layout().PerInstance()}, Target: target.Format(),
	}))
	narrow := must(NewIndices(d, "odd count", []uint16{0, 0, 0, 0, 1, 2, 0, 2, 3}))
	wide := must(NewIndices(d, "wide", []uint32{1, 2, 3, 1, 3, 4}))
	arguments := must(d.newFilledBuffer(BufferConfig{Size: 20, Usage: UsageIndirect}, Bytes([]uint32{6, 2, 3, 0, 0})))
	for _, c := range []struct {
		indices Indices
		draw    func(*RenderPass)
		want    []color.NRGBA
	}{
		{narrow, func(p *RenderPass) { p.DrawIndexed(9, instances.Len()) }, []color.NRGBA{pixelRed, pixelClear, pixelGreen, pixelBlue}},
		{narrow, func(p *RenderPass) { p.DrawIndexedIndirect(arguments, 0) }, []color.NRGBA{pixelRed, pixelClear, pixelGreen, pixelClear}},
		{wide, func(p *RenderPass) {
			p.DrawPart(DrawPart{Indexed: true, Count: 6, BaseVertex: -1, FirstInstance: 2, Instances: 1})
		}, []color.NRGBA{pixelClear, pixelClear, pixelClear, pixelBlue}},
		{must(NewIndices[uint16](d, "none", nil)), func(p *RenderPass) { p.DrawIndexed(0, 1) }, []color.NRGBA{pixelClear}},
	} {
		pass := e.BeginRender("instances", target, Load{})
		pass.SetPipeline(pipeline)
		pass.SetVertices(xs.Whole(), ys.Whole(), instances.Whole())
		pass.SetIndices(c.indices)
		c.draw(pass)
		pass.End()
		noError(t, e.Submit())
		wantBands(t, target.Color(0), c.want...)
	}
}

func TestShaderSeesEachKindOfAttribute(t *testing.T) {
	d := openDevice(t)
	type vertex struct {
		Bytes   [4]uint8
		Signed  [2]int16
		Unit    [2]uint16 `vertex:"normalized"`
		Swing   [2]int8   `vertex:"normalized"`
		Single  uint16
		Skipped [3]float32 `vertex:"-"`
		Cell    [3]int32
		Nested  struct {
			ID uint32
			UV linalg.Vec2
		}
	}
	v := vertex{Bytes: [4]uint8{1, 2, 3, 250}, Signed: [2]int16{-300, 5}, Unit: [2]uint16{0, 65535}, Swing: [2]int8{-127, 127}, Single: 40000}
	v.Cell, v.Nested.ID, v.Nested.UV = [3]int32{-7, 8, 9}, 1<<31, linalg.Vec2{X: 0.25, Y: 3}
	p := painterOn(d, colorTarget(d, 1, 1))
	stream := must(NewStream(d, "kinds", []vertex{v}))
	pass := p.encoder.BeginRender("kinds", p.target, Load{})
	pass.SetPipeline(must(d.RasterPipeline(RasterConfig{
		Shader: must(d.NewShader("kinds", `
			struct Varying { @builtin(position) position: vec4f, @location(0) color: vec4f }
			@vertex fn v(@location(0) bytes: vec4u, @location(1) whole: vec2i, @location(2) unit: vec2f, @location(3) swing: vec2f,
				@location(4) single: u32, @location(5) cell: vec3i, @location(6) id: u32, @location(7) uv: vec2f) -> Varying {
				return Varying(vec4f(0, 0, 0, 1), vec4f(vec4(
					all(bytes == vec4u(1, 2, 3, 250)) && all(whole == vec2i(-300, 5)),
					distance(unit, vec2f(0, 1)) + distance(swing, vec2f(-1, 1)) < 1e-5,
					single == 40000 && all(cell == vec3i(-7, 8, 9)),
					id == 0x80000000 && all(uv == vec2f(0.25, 3)))));
			}`)),
		FragmentShader: p.config.Shader, Streams: []VertexLayout{stream.Layout()}, Target: p.target.Format(), Topology: Points,
	})))
	pass.SetVertices(stream.Whole())
	pass.Draw(1, 1)
	pass.End()
	noError(t, p.encoder.Submit())
	wantBands(t, p.target.Color(0), color.NRGBA{255, 255, 255, 255})
}

func TestBadVertexLayouts(t *testing.T) {
	type precise struct {
		UV       linalg.Vec2
		Position linalg.DVec3
	}
	type normalizedFloat struct {
		X float32 `vertex:"normalized"`
	}
	type misspelt struct {
		X uint16 `vertex:"normal"`
	}
	type crooked struct {
		Flag  uint8
		Color [4]uint8
	}
	type named struct {
		X    float32
		Name string `vertex:"-"`
	}
	for words, err := range map[string]error{
		"precise.Position holds float64": errorOf(VertexLayoutOf[precise]()),
		"only integers":                  errorOf(VertexLayoutOf[normalizedFloat]()),
		`the tag "normal"`:               errorOf(VertexLayoutOf[misspelt]()),
		"crooked.Color lies at byte 1":   errorOf(VertexLayoutOf[crooked]()),
		"nothing but numbers":            errorOf(VertexLayoutOf[named]()),
		"must hold an attribute":         errorOf(VertexLayoutOf[struct{}]()),
		"add a fourth":                   errorOf(VertexLayoutOf[[3]uint8]()),
		"has 2 bytes":                    errorOf(VertexLayoutOf[uint16]()),
		"past the limit":                 errorOf(VertexLayoutOf[[1000]float32]()),
	} {
		wantError(t, err, CodeMisuse, words)
	}
}
