package render

import (
	"cmp"
	_ "embed"
	"fmt"
	"unsafe"

	"github.com/atoll/atoll/gpu"
)

// The names of passes in a renderer's graph, in their order. Insert yours before one.
const (
	// PassShadow draws the shadow map.
	PassShadow = "shadow"
	// PassSolid clears the canvas, and draws meshes, balls and the sky on it.
	PassSolid = "solid"
	// PassGlow adds glowing particles. More solid things go before it.
	PassGlow = "glow"
	// PassBloom is the first to read the finished canvas.
	PassBloom = "bloom"
	// PassToneMap draws the output. An overlay is added after it.
	PassToneMap = "tone map"
)

const (
	bloomLevels = 6
	// These keep a surface out of its own shadow; see [gpu.DepthTest].
	shadowBias, shadowSlopeBias = 4, 1.5
)

var (
	//go:embed prelude.wgsl
	prelude string
	//go:embed solid.wgsl
	solidSource string
	//go:embed post.wgsl
	postSource string
)

// passes is the graph, and the device's objects that last as long.
type passes struct {
	graph   gpu.Graph
	encoder *gpu.Encoder

	shadow, canvas, output *gpu.Target
	bloom                  [bloomLevels]*gpu.Target
	bloomPasses            []string

	frameBuffer   *gpu.Buffer
	smooth, tiled *gpu.Sampler

	// Casters have the frame's uniform without the shadow map, which they draw to.
	frameLayout, casterLayout, materialLayout, columnLayout, postLayout *gpu.BindLayout
	frameTable, casterTable                                             *gpu.BindTable

	oneSided, twoSided, caster, sky *gpu.RasterPipeline
	postShader                      *gpu.Shader
}

func (r *Renderer) makeTargets() {
	d, c := r.device, r.config
	if r.passes.output = c.Output; r.passes.output == nil {
		r.passes.output = keep(d.NewTarget(gpu.TargetConfig{Label: "picture", Width: c.Width, Height: c.Height, Colors: []gpu.TextureFormat{gpu.FormatRGBA8}}))(r)
	}
	light := []gpu.TextureFormat{gpu.FormatRGBA16Float}
	r.passes.canvas = keep(d.NewTarget(gpu.TargetConfig{Label: "canvas", Width: 1, Height: 1, Colors: light, Depth: gpu.FormatDepth32Float, Samples: c.Samples}))(r)
	r.passes.shadow = keep(d.NewTarget(gpu.TargetConfig{Label: "shadow map", Width: c.ShadowSize, Height: c.ShadowSize, Depth: gpu.FormatDepth32Float}))(r)
	for i := range r.passes.bloom {
		r.passes.bloom[i] = keep(d.NewTarget(gpu.TargetConfig{Label: fmt.Sprint("bloom ", i), Width: 1, Height: 1, Colors: light}))(r)
	}
	r.passes.encoder = keep(d.NewEncoder("render"))(r)
}

func (r *Renderer) layout(builder gpu.LayoutBuilder) *gpu.BindLayout {
	layout, err := r.device.BindLayout(builder)
	r.err = cmp.Or(r.err, err)
	return layout
}

func (r *Renderer) makeBindings() {
	d, all := r.device, gpu.NewLayout(gpu.StageVertex|gpu.StageFragment|gpu.StageCompute)
	r.passes.frameLayout = r.layout(all.Uniform(0).DepthTexture(1).ComparisonSampler(2))
	r.passes.casterLayout = r.layout(all.Uniform(0))
	r.passes.materialLayout = r.layout(all.Uniform(0).For(gpu.StageFragment).Sampler(1).Texture(2).Texture(3).Texture(4))
	r.passes.columnLayout = r.layout(gpu.NewLayout(gpu.StageVertex).ReadOnlyStorage(0))
	r.passes.postLayout = r.layout(gpu.NewLayout(gpu.StageFragment).Sampler(0).Texture(1).Texture(2))

	r.passes.smooth = keep(d.NewSampler(gpu.SamplerConfig{Label: "smooth"}))(r)
	anisotropy := 8
	if d.Adapter().Kind == gpu.AdapterSoftware {
		anisotropy = 1 // Lavapipe's can take many seconds over the pixels at a horizon.
	}
	r.passes.tiled = keep(d.NewSampler(gpu.SamplerConfig{Label: "tiled", WrapU: gpu.WrapRepeat, WrapV: gpu.WrapRepeat, Anisotropy: anisotropy}))(r)
	compare := keep(d.NewSampler(gpu.SamplerConfig{Label: "shadow", Compare: gpu.CompareLessEqual}))(r)
	r.passes.frameBuffer = keep(d.NewBuffer(gpu.BufferConfig{Label: "frame", Size: int(unsafe.Sizeof(r.view.uniform)), Usage: gpu.UsageUniform}))(r)
	r.passes.frameTable = keep(d.NewBindTable(r.passes.frameLayout, r.passes.frameBuffer.Whole(), r.passes.shadow.Depth().Whole(), compare.Whole()))(r)
	r.passes.casterTable = keep(d.NewBindTable(r.passes.casterLayout, r.passes.frameBuffer.Whole()))(r)
}

func (r *Renderer) makePipelines() {
	d := r.device
	shader := keep(d.NewShader("solid.wgsl", solidSource+prelude))(r)
	r.passes.postShader = keep(d.NewShader("post.wgsl", postSource+prelude))(r)
	vertices, vertexErr := gpu.VertexLayoutOf[Vertex]()
	instances, instanceErr := gpu.VertexLayoutOf[instance]()
	r.err = cmp.Or(r.err, vertexErr, instanceErr)

	c := gpu.RasterConfig{
		Label: "meshes", Shader: shader, VertexEntry: "mesh_vertex", FragmentEntry: "mesh_fragment",
		Layouts: []*gpu.BindLayout{r.passes.frameLayout, r.passes.materialLayout}, Streams: []gpu.VertexLayout{vertices, instances.PerInstance()},
		Target: r.passes.canvas.Format(), Depth: gpu.DepthTest{Compare: gpu.CompareGreater},
	}
	r.passes.twoSided = keep(d.RasterPipeline(c))(r)
	c.Cull = gpu.CullBack
	r.passes.oneSided = keep(d.RasterPipeline(c))(r)
	r.passes.caster = keep(d.RasterPipeline(gpu.RasterConfig{
		Label: "casters", Shader: shader, VertexEntry: "shadow_vertex", Layouts: []*gpu.BindLayout{r.passes.casterLayout},
		Streams: c.Streams, Target: r.passes.shadow.Format(), Depth: gpu.DepthTest{Bias: shadowBias, SlopeBias: shadowSlopeBias},
	}))(r)
	r.passes.sky = keep(d.RasterPipeline(gpu.RasterConfig{
		Label: "sky", Shader: shader, VertexEntry: "screen_vertex", FragmentEntry: "sky_fragment", Layouts: []*gpu.BindLayout{r.passes.frameLayout},
		Target: c.Target, Depth: gpu.DepthTest{Compare: gpu.CompareGreaterEqual, ReadOnly: true},
	}))(r)
}

// overCanvas is the load of a pass that adds to the canvas.
var overCanvas = gpu.Load{KeepColors: true, Depth: gpu.DepthKeep}

func (r *Renderer) makeGraph() {
	bloom := []gpu.Pass{r.post(PassBloom, "bloom_first", r.passes.bloom[0], gpu.BlendReplace, r.passes.canvas, r.passes.canvas)}
	for i := 1; i < bloomLevels; i++ {
		bloom = append(bloom, r.post(fmt.Sprint("bloom down ", i), "bloom_down", r.passes.bloom[i], gpu.BlendReplace, r.passes.bloom[i-1], r.passes.bloom[i-1]))
	}
	for i := bloomLevels - 1; i > 0; i-- {
		bloom = append(bloom, r.post(fmt.Sprint("bloom up ", i), "bloom_up", r.passes.bloom[i-1], gpu.BlendAlpha, r.passes.bloom[i], r.passes.bloom[i]))
	}
	for _, pass := range bloom {
		r.passes.bloomPasses = append(r.passes.bloomPasses, pass.Name)
	}
	if format := r.passes.output.Format().Colors[0]; format == gpu.FormatRGBA8SRGB || format == gpu.FormatBGRA8SRGB {
		r.view.uniform.srgbOutput = 1
	}
	toneMap := r.post(PassToneMap, "tone_map", r.passes.output, gpu.BlendReplace, r.passes.canvas, r.passes.bloom[0])
	r.err = cmp.Or(r.err,
		r.passes.graph.Add(
			gpu.Pass{Name: PassShadow, Record: r.recordShadow, Replaces: []gpu.PassResource{r.passes.shadow}},
			gpu.Pass{Name: PassSolid, Record: r.recordSolid, Replaces: []gpu.PassResource{r.passes.canvas}}.Reading(r.passes.shadow),
			gpu.Render(PassGlow, r.passes.canvas, overCanvas, r.drawGlow),
		),
		r.passes.graph.Add(bloom...), r.passes.graph.Add(toneMap), r.passes.graph.SetOutputs(r.passes.output),
	)
}

// post makes a pass of post.wgsl. It asks for its table in each frame, as a
// change of size closes that.
func (r *Renderer) post(name, entry string, to *gpu.Target, blend gpu.Blend, source, bloom *gpu.Target) gpu.Pass {
	pipeline := keep(r.device.RasterPipeline(gpu.RasterConfig{
		Label: entry, Shader: r.passes.postShader, VertexEntry: "screen_vertex", FragmentEntry: entry,
		Layouts: []*gpu.BindLayout{r.passes.frameLayout, r.passes.postLayout}, Target: to.Format(),
		Blends: []gpu.Blend{blend}, Depth: gpu.DepthTest{Compare: gpu.CompareAlways, ReadOnly: true},
	}))(r)
	var table *gpu.BindTable
	pass := gpu.Render(name, to, gpu.Load{KeepColors: blend != gpu.BlendReplace}, func(pass *gpu.RenderPass) {
		r.coverScreen(pass, pipeline, table)
	}).Reading(source.Color(0), bloom.Color(0))
	record := pass.Record
	pass.Record = func(e *gpu.Encoder) (err error) {
		if table, err = r.device.BindTable(r.passes.postLayout, r.passes.smooth.Whole(), source.Color(0).Whole(), bloom.Color(0).Whole()); err != nil {
			return err
		}
		return record(e)
	}
	return pass
}

func (r *Renderer) coverScreen(pass *gpu.RenderPass, pipeline *gpu.RasterPipeline, table *gpu.BindTable) {
	pass.SetPipeline(pipeline)
	pass.SetTable(gpu.PerFrame, r.passes.frameTable)
	if table != nil {
		pass.SetTable(gpu.PerPhase, table)
	}
	pass.Draw(3, 1)
}

// preparePasses follows the output's size, leaves out the passes that would do
// nothing, and uploads the frame's uniform.
func (r *Renderer) preparePasses() error {
	width, height := r.passes.output.Size()
	err := r.passes.canvas.Resize(width, height)
	for i, level := range r.passes.bloom {
		err = cmp.Or(err, level.Resize(max(1, width>>(i+1)), max(1, height>>(i+1))))
	}
	// The only error is for a pass that the user has removed.
	_, _ = r.passes.graph.Enable(PassShadow, r.view.shadowRadius > 0), r.passes.graph.Enable(PassGlow, len(r.glows) > 0)
	for _, name := range r.passes.bloomPasses {
		_ = r.passes.graph.Enable(name, r.view.uniform.bloom > 0)
	}
	r.view.finishShadow()
	return cmp.Or(err, r.prepareSpecks(), r.passes.frameBuffer.Write(0, gpu.Bytes(unsafe.Slice(&r.view.uniform, 1))))
}

func (r *Renderer) drawShadow(pass *gpu.RenderPass) {
	pass.SetPipeline(r.passes.caster)
	pass.SetTable(gpu.PerFrame, r.passes.casterTable)
	for i := range r.drawing.draws {
		if d := &r.drawing.draws[i]; d.casting > 0 && !d.castsSpecks {
			r.drawing.record(pass, d, 0, d.casting)
		}
	}
	for _, d := range r.balls {
		d.record(pass, d.shadow)
	}
}

func (r *Renderer) drawSolid(pass *gpu.RenderPass) {
	pass.SetTable(gpu.PerFrame, r.passes.frameTable)
	for i := range r.drawing.draws {
		if d := &r.drawing.draws[i]; d.seen > d.specks {
			if d.twoSided {
				pass.SetPipeline(r.passes.twoSided)
			} else {
				pass.SetPipeline(r.passes.oneSided)
			}
			pass.SetTable(gpu.PerPhase, d.material)
			r.drawing.record(pass, d, d.specks, d.seen)
		}
	}
	for _, d := range r.balls {
		d.record(pass, d.color)
	}
	r.coverScreen(pass, r.passes.sky, nil)
}

func (r *Renderer) drawGlow(pass *gpu.RenderPass) {
	pass.SetTable(gpu.PerFrame, r.passes.frameTable)
	for _, d := range r.glows {
		d.record(pass, d.color)
	}
}
