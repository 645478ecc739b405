package render

import (
	"fmt"

	"github.com/atoll/atoll/gpu"
)

// particleDrawer has the device's objects for a particleSet.
type particleDrawer struct {
	shader        *gpu.Shader
	color, shadow *gpu.RasterPipeline
	buffer        *gpu.Buffer
}

// particleDraw is a page of a column. Its shadow is nil if it glows.
type particleDraw struct {
	color, shadow *gpu.RasterPipeline
	table         *gpu.BindTable
	rows          int
}

func (p *particleDrawer) close() {
	p.shader.Close()
	if p.buffer != nil {
		p.buffer.Close()
	}
}

func (r *Renderer) newParticleDrawer(set *particleSet) (_ *particleDrawer, err error) {
	p := new(particleDrawer)
	if p.shader, err = r.device.NewShader(set.name, set.source); err != nil {
		return nil, err
	}
	config := gpu.RasterConfig{
		Label: set.name, Shader: p.shader, VertexEntry: "particle_vertex", FragmentEntry: "particle_ball",
		Layouts: []*gpu.BindLayout{r.passes.frameLayout, r.passes.columnLayout}, Target: r.passes.canvas.Format(), Depth: gpu.DepthTest{Compare: gpu.CompareGreater},
	}
	if set.glow {
		config.FragmentEntry, config.Blends, config.Depth.ReadOnly = "particle_glow", []gpu.Blend{gpu.BlendAdd}, true
	}
	if p.color, err = r.device.RasterPipeline(config); err == nil && !set.glow {
		config.VertexEntry, config.FragmentEntry = "particle_shadow_vertex", "particle_shadow"
		config.Layouts[0], config.Target, config.Depth = r.passes.casterLayout, r.passes.shadow.Format(), gpu.DepthTest{}
		p.shadow, err = r.device.RasterPipeline(config)
	}
	if err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

func (r *Renderer) prepareParticles(s *Scene) error {
	r.balls, r.glows = r.balls[:0], r.glows[:0]
	for _, set := range s.particles {
		p := r.shelves.drawers.get(set, r.frames)
		if p == nil {
			var err error
			if p, err = r.newParticleDrawer(set); err != nil {
				return err
			}
			r.shelves.drawers.put(set, p, r.frames)
		}
		if err := r.addParticles(set, p); err != nil {
			return fmt.Errorf("%s: %w", set.name, err)
		}
	}
	return nil
}

func (r *Renderer) addParticles(set *particleSet, p *particleDrawer) error {
	for i := range set.resident.Pages() {
		page, rows := set.resident.Page(i)
		if err := r.addParticleDraw(p, page, rows); err != nil {
			return err
		}
	}
	if len(set.packed) == 0 {
		return nil
	}
	if most := r.device.Limits().StorageBindingBytes; len(set.packed) > most {
		return failure(CodeLimit, "%d bytes on the host are past the %d of one binding", len(set.packed), most)
	}
	if err := r.reserve(&p.buffer, set.name, len(set.packed), gpu.UsageStorage); err != nil {
		return err
	}
	if err := p.buffer.Write(0, set.packed); err != nil {
		return err
	}
	return r.addParticleDraw(p, p.buffer.Whole(), len(set.packed)/set.stride)
}

func (r *Renderer) addParticleDraw(p *particleDrawer, column gpu.Binding, rows int) error {
	table, err := r.device.BindTable(r.passes.columnLayout, column)
	if err != nil {
		return err
	}
	r.stats.Particles += rows
	if draw := (particleDraw{p.color, p.shadow, table, rows}); p.shadow == nil {
		r.glows = append(r.glows, draw)
	} else {
		r.balls = append(r.balls, draw)
	}
	return nil
}

func (d *particleDraw) record(pass *gpu.RenderPass, pipeline *gpu.RasterPipeline) {
	pass.SetPipeline(pipeline)
	pass.SetTable(gpu.PerPhase, d.table)
	pass.Draw(6*d.rows, 1) // Instances of a few vertices would leave most lanes idle.
}
