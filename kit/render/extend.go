package render

import (
	"github.com/atoll/atoll/gpu"
)

// Prelude returns WGSL to append to a shader of your own. It declares @group(0),
// for [Renderer.Frame], and:
//
//	frame.view_projection, .eye, .alpha     and the rest of the frame's uniform
//	screen_vertex -> Pixel{position, clip}  a vertex function; three cover the screen
//	camera_ray(clip) -> Ray{origin, direction}
//	shade(Point{position, normal, color, metallic, roughness, glow}) -> vec3f
//	sky_color(direction) -> vec3f
//	depth_of(position) -> f32               1 is near, and 0 far
//	Fragment{color, depth}                  the result of a fragment function
func Prelude() string { return prelude }

// Graph returns the passes, among which to put your own. [PassShadow] and the
// constants beside it name the places.
func (r *Renderer) Graph() *gpu.Graph { return &r.graph }

// Canvas returns the target that holds linear light, before bloom and tone
// mapping. Its depth is reversed, for [gpu.CompareGreater].
func (r *Renderer) Canvas() *gpu.Target { return r.canvas }

// ShadowMap returns the target of [PassShadow]. A pass that calls shade reads it.
func (r *Renderer) ShadowMap() *gpu.Target { return r.shadow }

// Frame returns the layout and table of the [Prelude], for the slot [gpu.PerFrame].
func (r *Renderer) Frame() (*gpu.BindLayout, *gpu.BindTable) { return r.frameLayout, r.frameTable }

// AddField adds a pass that runs for every pixel, among the solid things. It
// suits a ray-marched distance field. The source has the [Prelude], and defines
//
//	@fragment fn field(pixel: Pixel) -> Fragment
//
// which discards a pixel where it hits nothing. Meshes hide it and are hidden by
// it. The buffers, uniform or else storage, are the bindings of @group(1).
func (r *Renderer) AddField(name, source string, buffers ...*gpu.Buffer) (err error) {
	shader, err := r.device.NewShader(name, source+"\n"+prelude)
	if err != nil {
		return err
	}
	var table *gpu.BindTable
	free := func() {
		if shader.Close(); table != nil {
			table.Close()
		}
	}
	defer func() {
		if err != nil {
			free()
		}
	}()
	builder, reads := gpu.NewLayout(gpu.StageFragment), []gpu.PassResource{r.shadow}
	var bindings []gpu.Binding
	for i, buffer := range buffers {
		if buffer != nil && buffer.Usage()&gpu.UsageUniform != 0 {
			builder = builder.Uniform(i)
		} else {
			builder = builder.ReadOnlyStorage(i)
		}
		bindings, reads = append(bindings, buffer.Whole()), append(reads, buffer)
	}
	layout, err := r.device.BindLayout(builder)
	if err != nil {
		return err
	}
	if table, err = r.device.NewBindTable(layout, bindings...); err != nil {
		return err
	}
	pipeline, err := r.device.RasterPipeline(gpu.RasterConfig{
		Label: name, Shader: shader, VertexEntry: "screen_vertex", FragmentEntry: "field",
		Layouts: []*gpu.BindLayout{r.frameLayout, layout}, Target: r.canvas.Format(), Depth: gpu.DepthTest{Compare: gpu.CompareGreater},
	})
	if err != nil {
		return err
	}
	draw := func(pass *gpu.RenderPass) { r.coverScreen(pass, pipeline, table) }
	if err = r.graph.Insert(PassGlow, gpu.Render(name, r.canvas, overCanvas, draw).Reading(reads...)); err == nil {
		r.owned = append(r.owned, closer(free))
	}
	return err
}
