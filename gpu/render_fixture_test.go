package gpu

import (
	"image"
	"image/color"
	"testing"

	"github.com/atoll/atoll/linalg"
)

var (
	pixelClear = color.NRGBA{}
	pixelRed   = color.NRGBA{255, 0, 0, 255}
	pixelGreen = color.NRGBA{0, 255, 0, 255}
	pixelBlue  = color.NRGBA{0, 0, 255, 255}
)

type paintedVertex struct {
	Position linalg.Vec3
	Color    color.NRGBA `vertex:"normalized"`
}

const paintSource = `
struct Varying { @builtin(position) position: vec4f, @location(0) color: vec4f }
@vertex fn place(@location(0) position: vec3f, @location(1) color: vec4f) -> Varying {
	return Varying(vec4f(position, 1), color);
}
@fragment fn paint(in: Varying) -> @location(0) vec4f { return in.color; }`

// coverSource draws three vertices over the whole target. A test adds a fragment
// function, which gets uv from 0, 0 at the top left.
const coverSource = `
struct Varying { @builtin(position) position: vec4f, @location(0) uv: vec2f }
@vertex fn cover(@builtin(vertex_index) i: u32) -> Varying {
	let uv = vec2f(f32(i & 1) * 2, f32(i & 2));
	return Varying(vec4f(uv.x * 2 - 1, 1 - uv.y * 2, 0.5, 1), uv);
}`

// band returns two front-facing triangles that span the target's height.
func band(left, right, depth float32, c color.NRGBA) (vertices []paintedVertex) {
	for _, corner := range [][2]float32{{left, -1}, {right, -1}, {right, 1}, {left, -1}, {right, 1}, {left, 1}} {
		vertices = append(vertices, paintedVertex{linalg.Vec3{X: corner[0], Y: corner[1], Z: depth}, c})
	}
	return vertices
}

// A painter draws painted vertices to a target.
type painter struct {
	device  *Device
	target  *Target
	encoder *Encoder
	stream  *Stream[paintedVertex]
	config  RasterConfig
}

// newPainter has a target of 8 by 8 pixels.
func newPainter(d *Device, depth TextureFormat, samples int) *painter {
	return painterOn(d, must(d.NewTarget(TargetConfig{
		Label: "canvas", Width: 8, Height: 8, Colors: []TextureFormat{FormatRGBA8}, Depth: depth, Samples: samples,
	})))
}

func painterOn(d *Device, target *Target) *painter {
	p := &painter{device: d, target: target, encoder: must(d.NewEncoder("frame")), stream: must(NewStream[paintedVertex](d, "bands", nil))}
	p.config = RasterConfig{
		Label: "paint", Shader: must(d.NewShader("paint", paintSource)), Streams: []VertexLayout{p.stream.Layout()}, Target: target.Format(),
	}
	return p
}

func (p *painter) begin(load Load, vertices []paintedVertex) *RenderPass {
	if err := p.stream.Set(vertices); err != nil {
		panic(err)
	}
	pass := p.encoder.BeginRender("paint", p.target, load)
	pass.SetPipeline(must(p.device.RasterPipeline(p.config)))
	pass.SetVertices(p.stream.Whole())
	return pass
}

func (p *painter) paint(load Load, vertices []paintedVertex) error {
	pass := p.begin(load, vertices)
	pass.Draw(len(vertices), 1)
	pass.End()
	return p.encoder.Submit()
}

// cover runs a fragment function over a target, with one bind table.
func cover(t *testing.T, d *Device, target *Target, fragment string, builder LayoutBuilder, bindings ...Binding) {
	t.Helper()
	layout, e := must(d.BindLayout(builder)), must(d.NewEncoder("cover"))
	pass := e.BeginRender("cover", target, Load{})
	pass.SetPipeline(must(d.RasterPipeline(RasterConfig{
		Shader: must(d.NewShader("cover", coverSource+fragment)), Layouts: []*BindLayout{layout}, Target: target.Format(),
	})))
	pass.SetTable(PerFrame, must(d.BindTable(layout, bindings...)))
	pass.Draw(3, 1)
	pass.End()
	noError(t, e.Submit())
}

func colorTarget(d *Device, width, height int) *Target {
	return must(d.NewTarget(TargetConfig{Label: "result", Width: width, Height: height, Colors: []TextureFormat{FormatRGBA8}}))
}

// wantPixels checks each pixel to within one step, as GPUs round differently.
func wantPixels(t *testing.T, view *TextureView, want func(x, y int) color.NRGBA) {
	t.Helper()
	got := must(view.Image())
	for y := range got.Rect.Dy() {
		for x := range got.Rect.Dx() {
			if g, w := got.NRGBAAt(x, y), want(x, y); !nearColor(g, w) {
				t.Fatalf("pixel %v is %v, want %v", image.Pt(x, y), g, w)
			}
		}
	}
}

func nearColor(a, b color.NRGBA) bool {
	near := func(a, b uint8) bool { return max(a, b)-min(a, b) <= 1 }
	return near(a.R, b.R) && near(a.G, b.G) && near(a.B, b.B) && near(a.A, b.A)
}

// wantBands checks that a view has upright bands of equal width.
func wantBands(t *testing.T, view *TextureView, colors ...color.NRGBA) {
	t.Helper()
	width, _ := view.Size()
	wantPixels(t, view, func(x, _ int) color.NRGBA { return colors[x*len(colors)/width] })
}

// bandImage returns one row of pixels.
func bandImage(colors ...color.NRGBA) *image.NRGBA {
	row := image.NewNRGBA(image.Rect(0, 0, len(colors), 1))
	for x, c := range colors {
		row.SetNRGBA(x, 0, c)
	}
	return row
}
