package render

import (
	"cmp"
	_ "embed"
	"fmt"
	"math"
	"unsafe"

	"github.com/atoll/atoll/gpu"
)

// A speck is a model of a few pixels. Raster hardware sets up triangles one by
// one and shades at least four pixels for each, so crowds of specks are drawn by
// compute shaders, and then laid over the target.
const (
	// speckPixels is a speck's largest radius. It bounds an invocation's loop, and
	// keeps the areas of specks.wgsl within 32 bits.
	speckPixels = 8
	// minSpeckTriangles in one draw are worth the work on each pixel of the target.
	minSpeckTriangles = 1 << 16
	speckTileSide     = 32
	speckPixelBytes   = 16
)

// The stages of a speckJob.
const (
	speckShadow = iota
	speckDepth  // finds the nearest depth of each sample
	speckClaim  // finds the first triangle at that depth
)

var (
	//go:embed specks.wgsl
	speckSource string
	//go:embed specks_merge.wgsl
	speckMergeSource string
)

// speckJob is Job of specks.wgsl, padded to the alignment of any device.
type speckJob struct {
	stage, twoSided, width, height uint32
	firstInstance, meshTriangles   uint32
	first, count                   uint32
	samples, occluded              uint32
	_                              [54]uint32
}

const speckJobBytes = int(unsafe.Sizeof(speckJob{}))

// specks has the jobs of a frame. Its objects are made when first needed.
type specks struct {
	least int // triangles of a draw
	// The jobs are those for the shadow map, and then two for each of seen.
	jobs          []speckJob
	casting, seen []*meshDraw
	triangles     int // of seen
	// occluded says that raster hardware draws solid things too.
	occluded bool

	jobBuffer, depths, owners, tiles, pixels *gpu.Buffer
	layout, mergeLayout                      *gpu.BindLayout
	cover, shade                             *gpu.ComputePipeline
	mergeShadow, mergeLight                  *gpu.RasterPipeline

	// mean is the canvas without its samples and depth, or nil if it has one sample.
	mean                        *gpu.Target
	samplesLayout               *gpu.BindLayout
	meanSky, overSky, overSolid *gpu.RasterPipeline
}

func leastSpeckTriangles(kind gpu.AdapterKind) int {
	if kind == gpu.AdapterSoftware {
		return math.MaxInt // Its own rasterizer has the same cores, and is quicker.
	}
	return minSpeckTriangles
}

// worthSpecks reports whether so many instances are to be drawn as specks, on a
// target that takes so many bytes.
func (r *Renderer) worthSpecks(d *meshDraw, instances, bytes int) bool {
	triangles := instances * (d.indices.Count / 3)
	return d.mesh != nil && triangles >= r.specks.least && triangles <= math.MaxInt32-r.specks.triangles &&
		max(bytes, len(r.drawing.instances)*instanceBytes, d.mesh.vertices.Size(), 4*d.indices.Count) <= r.device.Limits().StorageBindingBytes
}

func (r *Renderer) shadowBytes() int {
	width, height := r.passes.shadow.Size()
	return 4 * width * height
}

func (r *Renderer) outputPixels() int {
	width, height := r.passes.output.Size()
	return width * height
}

func newSpeckJob(stage uint32, target *gpu.Target, d *meshDraw, instances int) speckJob {
	width, height := target.Size()
	job := speckJob{
		stage: stage, width: uint32(width), height: uint32(height), samples: uint32(target.Format().Samples),
		firstInstance: uint32(d.indices.FirstInstance), meshTriangles: uint32(d.indices.Count / 3),
	}
	if job.count = uint32(instances) * job.meshTriangles; d.twoSided || stage == speckShadow {
		job.twoSided = 1
	}
	return job
}

func (r *Renderer) prepareSpecks() error {
	s := &r.specks
	s.jobs, s.casting, s.seen, s.occluded = s.jobs[:0], s.casting[:0], s.seen[:0], len(r.balls) > 0
	for i := range r.drawing.draws {
		d := &r.drawing.draws[i]
		if d.castsSpecks {
			s.casting, s.jobs = append(s.casting, d), append(s.jobs, newSpeckJob(speckShadow, r.passes.shadow, d, d.casting))
		}
		if s.occluded = s.occluded || d.seen > d.specks; d.specks > 0 {
			s.seen = append(s.seen, d)
		}
	}
	first := uint32(0)
	for _, d := range s.seen {
		depth := newSpeckJob(speckDepth, r.passes.canvas, d, d.specks)
		claim := depth
		if claim.stage, claim.first = speckClaim, first; s.occluded {
			claim.occluded = 1
		}
		s.jobs, first = append(s.jobs, depth, claim), first+claim.count
	}
	if len(s.jobs) == 0 {
		return nil
	}
	if s.layout == nil {
		r.makeSpeckPipelines()
	}
	return cmp.Or(r.err, r.reserveSpecks(), r.upload(&s.jobBuffer, "speck jobs", gpu.Bytes(s.jobs), gpu.UsageUniform))
}

func (j *speckJob) sampleBytes() int { return 4 * int(j.width) * int(j.height) * int(j.samples) }

func (j *speckJob) tiles() int {
	return groupsOf(int(j.width), speckTileSide) * groupsOf(int(j.height), speckTileSide)
}

func groupsOf(count, size int) int { return (count + size - 1) / size }

// reserveSpecks makes room for both targets, which take turns in the buffers.
func (r *Renderer) reserveSpecks() error {
	s := &r.specks
	first, last := &s.jobs[0], &s.jobs[len(s.jobs)-1]
	owners, pixels := 0, 0
	if len(s.seen) > 0 {
		owners, pixels = last.sampleBytes(), r.outputPixels()*speckPixelBytes
	}
	return cmp.Or(
		r.reserve(&s.depths, "speck depths", max(first.sampleBytes(), last.sampleBytes()), gpu.UsageStorage),
		r.reserve(&s.tiles, "speck tiles", 4*max(first.tiles(), last.tiles()), gpu.UsageStorage),
		r.reserve(&s.owners, "speck owners", owners, gpu.UsageStorage),
		r.reserve(&s.pixels, "speck pixels", pixels, gpu.UsageStorage),
	)
}

func (r *Renderer) makeSpeckPipelines() {
	d, s, depthType := r.device, &r.specks, "texture_depth_2d"
	builder := gpu.NewLayout(gpu.StageCompute).Uniform(0).ReadOnlyStorage(1).ReadOnlyStorage(2).ReadOnlyStorage(3).
		Storage(4).Storage(5).Storage(6).Storage(7).DepthTexture(8)
	if r.config.Samples > 1 {
		builder, depthType = builder.Multisampled(), "texture_depth_multisampled_2d"
	}
	s.layout = r.layout(builder)
	s.mergeLayout = r.layout(gpu.NewLayout(gpu.StageVertex | gpu.StageFragment).Uniform(0).ReadOnlyStorage(1).ReadOnlyStorage(2).ReadOnlyStorage(3))
	settings := fmt.Sprintf("alias CanvasDepth = %s;\nconst shadow_bias = %du;\nconst shadow_slope_bias = %f;\n", depthType, shadowBias, shadowSlopeBias)
	shader := keep(d.NewShader("specks.wgsl", speckSource+speckMergeSource+settings+solidSource+prelude))(r)

	layouts := []*gpu.BindLayout{r.passes.frameLayout, r.passes.materialLayout, s.layout}
	s.cover = keep(d.ComputePipeline(gpu.ComputeConfig{Label: "specks", Shader: shader, Entry: "speck_cover", Layouts: layouts}))(r)
	s.shade = keep(d.ComputePipeline(gpu.ComputeConfig{Label: "specks", Shader: shader, Entry: "speck_shade", Layouts: layouts}))(r)
	c := gpu.RasterConfig{
		Label: "specks", Shader: shader, VertexEntry: "tile_vertex", FragmentEntry: "merge_shadow",
		Layouts: []*gpu.BindLayout{gpu.PerInstance: s.mergeLayout}, Target: r.passes.shadow.Format(), Depth: gpu.DepthTest{Compare: gpu.CompareAlways},
	}
	s.mergeShadow = keep(d.RasterPipeline(c))(r)
	c.FragmentEntry, c.Target = "merge_light", r.passes.canvas.Format()
	s.mergeLight = keep(d.RasterPipeline(c))(r)
	if r.config.Samples > 1 {
		r.makeMeanPipelines(c)
	}
}

func (r *Renderer) makeMeanPipelines(c gpu.RasterConfig) {
	d, s := r.device, &r.specks
	s.mean = keep(d.NewTargetOn("canvas mean", nil, r.passes.canvas.Color(0)))(r)
	s.samplesLayout = r.layout(gpu.NewLayout(gpu.StageFragment).Texture(9).Multisampled())
	c.Target.Depth, c.Target.Samples = 0, 1
	s.meanSky = keep(d.RasterPipeline(gpu.RasterConfig{
		Label: "sky", Shader: c.Shader, VertexEntry: "screen_vertex", FragmentEntry: "sky_fragment",
		Layouts: []*gpu.BindLayout{r.passes.frameLayout}, Target: c.Target,
	}))(r)
	c.FragmentEntry, c.Blends = "merge_over_sky", []gpu.Blend{gpu.BlendPremultiplied}
	s.overSky = keep(d.RasterPipeline(c))(r)
	c.FragmentEntry, c.Blends, c.Layouts[gpu.PerBatch] = "merge_over_solid", nil, s.samplesLayout
	s.overSolid = keep(d.RasterPipeline(c))(r)
}
