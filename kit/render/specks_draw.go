package render

import (
	"cmp"

	"github.com/atoll/atoll/gpu"
)

// recordShadow is [PassShadow].
func (r *Renderer) recordShadow(e *gpu.Encoder) (err error) {
	s := &r.specks
	if len(s.casting) > 0 {
		s.clear(e, 0)
		pass := e.BeginCompute("shadow specks")
		for i, d := range s.casting {
			err = cmp.Or(err, r.dispatchSpecks(pass, s.cover, d, i))
		}
		pass.End()
	}
	pass := e.BeginRender(PassShadow, r.passes.shadow, gpu.Load{})
	if len(s.casting) > 0 {
		err = cmp.Or(err, r.mergeSpecks(pass, s.mergeShadow, 0))
	}
	r.drawShadow(pass)
	pass.End()
	return err
}

// recordSolid is [PassSolid]. Specks come last, to be tested against the depth of
// each sample before those of a pixel are merged.
func (r *Renderer) recordSolid(e *gpu.Encoder) error {
	s, load := &r.specks, gpu.Load{Depth: gpu.DepthClearReversed}
	if s.occluded || len(s.seen) == 0 {
		pass := e.BeginRender(PassSolid, r.passes.canvas, load)
		r.drawSolid(pass)
		pass.End()
		load = overCanvas
	}
	if len(s.seen) == 0 {
		return nil
	}
	err := r.computeSpecks(e)
	if s.mean != nil && r.passes.graph.Uses(r.passes.canvas.Depth()) == 1 {
		return cmp.Or(err, r.mergeOnMean(e))
	}
	pass := e.BeginRender("merge specks", r.passes.canvas, load)
	if !s.occluded {
		r.coverScreen(pass, r.passes.sky, nil)
	}
	err = cmp.Or(err, r.mergeSpecks(pass, s.mergeLight, len(s.casting)))
	pass.End()
	return err
}

// mergeOnMean is for when no other pass draws on the canvas or reads its depth. It
// saves writing single samples, which is several times as slow.
func (r *Renderer) mergeOnMean(e *gpu.Encoder) error {
	s := &r.specks
	samples, err := r.device.BindTable(s.samplesLayout, r.passes.canvas.Samples(0).Whole())
	if err != nil {
		return err
	}
	pass := e.BeginRender("merge specks", s.mean, gpu.Load{KeepColors: s.occluded})
	defer pass.End()
	if !s.occluded {
		r.coverScreen(pass, s.meanSky, nil)
		return r.mergeSpecks(pass, s.overSky, len(s.casting))
	}
	pass.SetTable(gpu.PerBatch, samples)
	return r.mergeSpecks(pass, s.overSolid, len(s.casting))
}

func (r *Renderer) computeSpecks(e *gpu.Encoder) (err error) {
	s := &r.specks
	first := len(s.casting)
	s.clear(e, first)
	e.Clear(s.owners, 0, s.jobs[first].sampleBytes())
	e.Clear(s.pixels, 0, r.outputPixels()*speckPixelBytes)
	pass := e.BeginCompute("specks")
	for step, pipeline := range [...]*gpu.ComputePipeline{s.cover, s.cover, s.shade} {
		for i, d := range s.seen {
			err = cmp.Or(err, r.dispatchSpecks(pass, pipeline, d, first+2*i+min(step, 1))) // Shading goes by the claim's job.
		}
	}
	pass.End()
	return err
}

func (s *specks) clear(e *gpu.Encoder, job int) {
	e.Clear(s.depths, 0, s.jobs[job].sampleBytes())
	e.Clear(s.tiles, 0, 4*s.jobs[job].tiles())
}

func (s *specks) binding(job int) gpu.Binding {
	return s.jobBuffer.Part(job*speckJobBytes, speckJobBytes)
}

func (r *Renderer) dispatchSpecks(pass *gpu.ComputePass, pipeline *gpu.ComputePipeline, d *meshDraw, job int) error {
	s := &r.specks
	table, err := r.device.BindTable(s.layout, s.binding(job), d.mesh.vertices.Whole(), d.mesh.indices.Buffer.Whole(), r.drawing.instanceBuffer.Whole(),
		s.depths.Whole(), s.owners.Whole(), s.tiles.Whole(), s.pixels.Whole(), r.passes.canvas.Depth().Whole())
	if err != nil {
		return err
	}
	pass.SetPipeline(pipeline)
	pass.SetTable(gpu.PerFrame, r.passes.frameTable)
	pass.SetTable(gpu.PerPhase, d.material)
	pass.SetTable(gpu.PerBatch, table)
	if j := &s.jobs[job]; pipeline == s.shade {
		pass.Dispatch(groupsOf(int(j.width), 8), groupsOf(int(j.height), 8), 1)
	} else {
		groups := groupsOf(int(j.count), 64)
		rows := groupsOf(groups, r.device.Limits().Workgroups)
		pass.Dispatch(groupsOf(groups, rows), rows, 1)
	}
	return nil
}

func (r *Renderer) mergeSpecks(pass *gpu.RenderPass, pipeline *gpu.RasterPipeline, job int) error {
	s := &r.specks
	table, err := r.device.BindTable(s.mergeLayout, s.binding(job), s.tiles.Whole(), s.depths.Whole(), s.pixels.Whole())
	if err != nil {
		return err
	}
	pass.SetPipeline(pipeline)
	pass.SetTable(gpu.PerInstance, table)
	pass.Draw(6*s.jobs[job].tiles(), 1)
	return nil
}
