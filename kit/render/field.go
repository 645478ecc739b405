package render

import (
	"cmp"
	_ "embed"

	"github.com/atoll/atoll/gpu"
)

//go:embed field.wgsl
var fieldSource string

// AddField adds a shape that rays find, such as a distance field. The source has
// the [Prelude], and defines
//
//	fn field(ray: Ray) -> Point
//
// which returns the first hit, or discards. The shape is lit, hides and is hidden
// as a mesh is, and casts shadows: its passes are name and name + " shadow". The
// buffers, uniform or else storage, are the bindings of @group(1).
func (r *Renderer) AddField(name, source string, buffers ...*gpu.Buffer) error {
	shader, err := r.device.NewShader(name, source+"\n"+fieldSource+prelude)
	if err != nil {
		return err
	}
	layout, table, err := bindBuffers(r.device, buffers)
	if err != nil {
		shader.Close()
		return err
	}
	color, colorErr := r.device.RasterPipeline(gpu.RasterConfig{
		Label: name, Shader: shader, VertexEntry: "screen_vertex", FragmentEntry: "field_fragment",
		Layouts: []*gpu.BindLayout{r.passes.frameLayout, layout}, Target: r.passes.canvas.Format(), Depth: gpu.DepthTest{Compare: gpu.CompareGreater},
	})
	shadow, shadowErr := r.device.RasterPipeline(gpu.RasterConfig{
		Label: name, Shader: shader, VertexEntry: "screen_vertex", FragmentEntry: "field_shadow",
		Layouts: []*gpu.BindLayout{r.passes.casterLayout, layout}, Target: r.passes.shadow.Format(),
	})
	if err = cmp.Or(colorErr, shadowErr); err == nil {
		err = r.insertField(name, color, shadow, table, buffers)
	}
	if err != nil {
		shader.Close()
		table.Close()
		return err
	}
	r.owned = append(r.owned, shader, table)
	return nil
}

func bindBuffers(d *gpu.Device, buffers []*gpu.Buffer) (*gpu.BindLayout, *gpu.BindTable, error) {
	builder := gpu.NewLayout(gpu.StageFragment)
	var bindings []gpu.Binding
	for i, buffer := range buffers {
		if buffer != nil && buffer.Usage()&gpu.UsageUniform != 0 {
			builder = builder.Uniform(i)
		} else {
			builder = builder.ReadOnlyStorage(i)
		}
		bindings = append(bindings, buffer.Whole())
	}
	layout, err := d.BindLayout(builder)
	if err != nil {
		return nil, nil, err
	}
	table, err := d.NewBindTable(layout, bindings...)
	return layout, table, err
}

func (r *Renderer) insertField(name string, color, shadow *gpu.RasterPipeline, table *gpu.BindTable, buffers []*gpu.Buffer) error {
	draw := gpu.Render(name, r.passes.canvas, overCanvas, func(pass *gpu.RenderPass) { r.coverScreen(pass, color, table) }).Reading(r.passes.shadow)
	cast := gpu.Render(name+" shadow", r.passes.shadow, gpu.Load{Depth: gpu.DepthKeep}, func(pass *gpu.RenderPass) {
		if r.view.shadowRadius > 0 {
			pass.SetPipeline(shadow)
			pass.SetTable(gpu.PerFrame, r.passes.casterTable)
			pass.SetTable(gpu.PerPhase, table)
			pass.Draw(3, 1)
		}
	})
	for _, buffer := range buffers {
		draw, cast = draw.Reading(buffer), cast.Reading(buffer)
	}
	if err := r.passes.graph.Insert(PassSolid, cast); err != nil {
		return err
	}
	err := r.passes.graph.Insert(PassGlow, draw)
	if err != nil {
		_ = r.passes.graph.Remove(cast.Name) // It was just added.
	}
	return err
}
