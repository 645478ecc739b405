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
	mipmapper     *gpu.Mipmapper

	// Casters have the frame's uniform without the shadow map, which they draw to.
	frameLayout, casterLayout, materialLayout, columnLayout, postLayout *gpu.BindLayout
	frameTable, casterTable                                             *gpu.BindTable

	oneSided, twoSided, caster, sky *gpu.RasterPipeline
	postShader                      *gpu.Shader
}

func (r *Renderer) makeTargets() {
	d, c := r.device, r.config
	if r.output = c.Output; r.output == nil {
		r.output = keep(d.NewTarget(gpu.TargetConfig{Label: "picture", Width: c.Width, Height: c.Height, Colors: []gpu.TextureFormat{gpu.FormatRGBA8}}))(r)
	}
	light := []gpu.TextureFormat{gpu.FormatRGBA16Float}
	r.canvas = keep(d.NewTarget(gpu.TargetConfig{Label: "canvas", Width: 1, Height: 1, Colors: light, Depth: gpu.FormatDepth32Float, Samples: c.Samples}))(r)
	r.shadow = keep(d.NewTarget(gpu.TargetConfig{Label: "shadow map", Width: c.ShadowSize, Height: c.ShadowSize, Depth: gpu.FormatDepth32Float}))(r)
	for i := range r.bloom {
		r.bloom[i] = keep(d.NewTarget(gpu.TargetConfig{Label: fmt.Sprint("bloom ", i), Width: 1, Height: 1, Colors: light}))(r)
	}
	r.encoder = keep(d.NewEncoder("render"))(r)
}

func (r *Renderer) layout(builder gpu.LayoutBuilder) *gpu.BindLayout {
	layout, err := r.device.BindLayout(builder)
	r.err = cmp.Or(r.err, err)
	return layout
}

func (r *Renderer) makeBindings() {
	d, all := r.device, gpu.NewLayout(gpu.StageVertex|gpu.StageFragment|gpu.StageCompute)
	r.frameLayout = r.layout(all.Uniform(0).DepthTexture(1).ComparisonSampler(2))
	r.casterLayout = r.layout(all.Uniform(0))
	r.materialLayout = r.layout(all.Uniform(0).For(gpu.StageFragment).Sampler(1).Texture(2).Texture(3).Texture(4))
	r.columnLayout = r.layout(gpu.NewLayout(gpu.StageVertex).ReadOnlyStorage(0))
	r.postLayout = r.layout(gpu.NewLayout(gpu.StageFragment).Sampler(0).Texture(1).Texture(2))

	r.mipmapper = keep(d.NewMipmapper())(r)
	r.smooth = keep(d.NewSampler(gpu.SamplerConfig{Label: "smooth"}))(r)
	anisotropy := 8
	if d.Adapter().Kind == gpu.AdapterSoftware {
		anisotropy = 1 // Lavapipe's can take many seconds over the pixels at a horizon.
	}
	r.tiled = keep(d.NewSampler(gpu.SamplerConfig{Label: "tiled", WrapU: gpu.WrapRepeat, WrapV: gpu.WrapRepeat, Anisotropy: anisotropy}))(r)
	compare := keep(d.NewSampler(gpu.SamplerConfig{Label: "shadow", Compare: gpu.CompareLessEqual}))(r)
	r.frameBuffer = keep(d.NewBuffer(gpu.BufferConfig{Label: "frame", Size: int(unsafe.Sizeof(r.uniform)), Usage: gpu.UsageUniform}))(r)
	r.frameTable = keep(d.NewBindTable(r.frameLayout, r.frameBuffer.Whole(), r.shadow.Depth().Whole(), compare.Whole()))(r)
	r.casterTable = keep(d.NewBindTable(r.casterLayout, r.frameBuffer.Whole()))(r)
}

func (r *Renderer) makePipelines() {
	d := r.device
	shader := keep(d.NewShader("solid.wgsl", solidSource+prelude))(r)
	r.postShader = keep(d.NewShader("post.wgsl", postSource+prelude))(r)
	vertices, vertexErr := gpu.VertexLayoutOf[Vertex]()
	instances, instanceErr := gpu.VertexLayoutOf[instance]()
	r.err = cmp.Or(r.err, vertexErr, instanceErr)

	c := gpu.RasterConfig{
		Label: "meshes", Shader: shader, VertexEntry: "mesh_vertex", FragmentEntry: "mesh_fragment",
		Layouts: []*gpu.BindLayout{r.frameLayout, r.materialLayout}, Streams: []gpu.VertexLayout{vertices, instances.PerInstance()},
		Target: r.canvas.Format(), Depth: gpu.DepthTest{Compare: gpu.CompareGreater},
	}
	r.twoSided = keep(d.RasterPipeline(c))(r)
	c.Cull = gpu.CullBack
	r.oneSided = keep(d.RasterPipeline(c))(r)
	r.caster = keep(d.RasterPipeline(gpu.RasterConfig{
		Label: "casters", Shader: shader, VertexEntry: "shadow_vertex", Layouts: []*gpu.BindLayout{r.casterLayout},
		Streams: c.Streams, Target: r.shadow.Format(), Depth: gpu.DepthTest{Bias: shadowBias, SlopeBias: shadowSlopeBias},
	}))(r)
	r.sky = keep(d.RasterPipeline(gpu.RasterConfig{
		Label: "sky", Shader: shader, VertexEntry: "screen_vertex", FragmentEntry: "sky_fragment", Layouts: []*gpu.BindLayout{r.frameLayout},
		Target: c.Target, Depth: gpu.DepthTest{Compare: gpu.CompareGreaterEqual, ReadOnly: true},
	}))(r)
}

// overCanvas is the load of a pass that adds to the canvas.
var overCanvas = gpu.Load{KeepColors: true, Depth: gpu.DepthKeep}

func (r *Renderer) makeGraph() {
	bloom := []gpu.Pass{r.post(PassBloom, "bloom_first", r.bloom[0], gpu.BlendReplace, r.canvas, r.canvas)}
	for i := 1; i < bloomLevels; i++ {
		bloom = append(bloom, r.post(fmt.Sprint("bloom down ", i), "bloom_down", r.bloom[i], gpu.BlendReplace, r.bloom[i-1], r.bloom[i-1]))
	}
	for i := bloomLevels - 1; i > 0; i-- {
		bloom = append(bloom, r.post(fmt.Sprint("bloom up ", i), "bloom_up", r.bloom[i-1], gpu.BlendAlpha, r.bloom[i], r.bloom[i]))
	}
	for _, pass := range bloom {
		r.bloomPasses = append(r.bloomPasses, pass.Name)
	}
	if format := r.output.Format().Colors[0]; format == gpu.FormatRGBA8SRGB || format == gpu.FormatBGRA8SRGB {
		r.uniform.srgbOutput = 1
	}
	toneMap := r.post(PassToneMap, "tone_map", r.output, gpu.BlendReplace, r.canvas, r.bloom[0])
	r.err = cmp.Or(r.err,
		r.graph.Add(
			gpu.Pass{Name: PassShadow, Record: r.recordShadow, Replaces: []gpu.PassResource{r.shadow}},
			gpu.Pass{Name: PassSolid, Record: r.recordSolid, Replaces: []gpu.PassResource{r.canvas}}.Reading(r.shadow),
			gpu.Render(PassGlow, r.canvas, overCanvas, r.drawGlow),
		),
		r.graph.Add(bloom...), r.graph.Add(toneMap), r.graph.SetOutputs(r.output),
	)
}

// post makes a pass of post.wgsl. It asks for its table in each frame, as a
// change of size closes that.
func (r *Renderer) post(name, entry string, to *gpu.Target, blend gpu.Blend, source, bloom *gpu.Target) gpu.Pass {
	pipeline := keep(r.device.RasterPipeline(gpu.RasterConfig{
		Label: entry, Shader: r.postShader, VertexEntry: "screen_vertex", FragmentEntry: entry,
		Layouts: []*gpu.BindLayout{r.frameLayout, r.postLayout}, Target: to.Format(),
		Blends: []gpu.Blend{blend}, Depth: gpu.DepthTest{Compare: gpu.CompareAlways, ReadOnly: true},
	}))(r)
	var table *gpu.BindTable
	pass := gpu.Render(name, to, gpu.Load{KeepColors: blend != gpu.BlendReplace}, func(pass *gpu.RenderPass) {
		r.coverScreen(pass, pipeline, table)
	}).Reading(source.Color(0), bloom.Color(0))
	record := pass.Record
	pass.Record = func(e *gpu.Encoder) (err error) {
		if table, err = r.device.BindTable(r.postLayout, r.smooth.Whole(), source.Color(0).Whole(), bloom.Color(0).Whole()); err != nil {
			return err
		}
		return record(e)
	}
	return pass
}

func (r *Renderer) coverScreen(pass *gpu.RenderPass, pipeline *gpu.RasterPipeline, table *gpu.BindTable) {
	pass.SetPipeline(pipeline)
	pass.SetTable(gpu.PerFrame, r.frameTable)
	if table != nil {
		pass.SetTable(gpu.PerPhase, table)
	}
	pass.Draw(3, 1)
}

// preparePasses follows the output's size, leaves out the passes that would do
// nothing, and uploads the frame's uniform.
func (r *Renderer) preparePasses() error {
	width, height := r.output.Size()
	err := r.canvas.Resize(width, height)
	for i, level := range r.bloom {
		err = cmp.Or(err, level.Resize(max(1, width>>(i+1)), max(1, height>>(i+1))))
	}
	// The only error is for a pass that the user has removed.
	_, _ = r.graph.Enable(PassShadow, r.shadowRadius > 0), r.graph.Enable(PassGlow, len(r.glows) > 0)
	for _, name := range r.bloomPasses {
		_ = r.graph.Enable(name, r.uniform.bloom > 0)
	}
	r.finishShadow()
	return cmp.Or(err, r.prepareSpecks(), r.frameBuffer.Write(0, gpu.Bytes(unsafe.Slice(&r.uniform, 1))))
}

func (r *Renderer) drawShadow(pass *gpu.RenderPass) {
	pass.SetPipeline(r.caster)
	pass.SetTable(gpu.PerFrame, r.casterTable)
	for i := range r.draws {
		if d := &r.draws[i]; d.casting > 0 && !d.castsSpecks {
			r.record(pass, d, 0, d.casting)
		}
	}
	for _, d := range r.balls {
		d.record(pass, d.shadow)
	}
}

func (r *Renderer) drawSolid(pass *gpu.RenderPass) {
	pass.SetTable(gpu.PerFrame, r.frameTable)
	for i := range r.draws {
		if d := &r.draws[i]; d.seen > d.specks {
			if d.twoSided {
				pass.SetPipeline(r.twoSided)
			} else {
				pass.SetPipeline(r.oneSided)
			}
			pass.SetTable(gpu.PerPhase, d.material)
			r.record(pass, d, d.specks, d.seen)
		}
	}
	for _, d := range r.balls {
		d.record(pass, d.color)
	}
	r.coverScreen(pass, r.sky, nil)
}

func (r *Renderer) drawGlow(pass *gpu.RenderPass) {
	pass.SetTable(gpu.PerFrame, r.frameTable)
	for _, d := range r.glows {
		d.record(pass, d.color)
	}
}
