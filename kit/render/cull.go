package render

import (
	"slices"

	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/linalg"
)

const blockModels = 2048

// block is models of one draw that one goroutine places and culls.
type block struct {
	tree   *tree
	models []held[Color]
	bounds linalg.Sphere
	first  int // of its room in meshDraws.instances

	culled
}

// culled is what became of a block. Its room begins with the seen, and ends with
// the unseen that cast a shadow.
type culled struct {
	seen, unseen   int
	casts, mirrors bool
	shadowTop      float32
	// large says that not all of the seen are specks, and castsLarge the same of all
	// in the shadow map.
	large, castsLarge bool
}

func (r *Renderer) addDraw(s *Scene, draw meshDraw, bounds linalg.Sphere, models []held[Color]) {
	if draw.indices.Count == 0 {
		return
	}
	for part := range slices.Chunk(models, blockModels) {
		r.drawing.blocks = append(r.drawing.blocks, block{tree: &s.tree, models: part, bounds: bounds, first: len(r.drawing.instances)})
		r.drawing.instances = extend(r.drawing.instances, len(r.drawing.instances)+len(part))
		draw.blocks++
	}
	r.drawing.draws = append(r.drawing.draws, draw)
}

func (r *Renderer) cull(index int) {
	b := &r.drawing.blocks[index]
	room, c := r.drawing.instances[b.first:][:len(b.models)], culled{}
	for i := range b.models {
		next := &room[c.seen]
		m := &next.Matrix
		radius := b.bounds.Radius * b.tree.place(b.models[i].entity, m)
		center := linalg.Vec3{X: along(&m[0], b.bounds.Center), Y: along(&m[1], b.bounds.Center), Z: along(&m[2], b.bounds.Center)}
		var top float32
		var casts bool
		if r.view.shadowRadius > 0 {
			top, casts = r.view.shades(center, radius)
		}
		if c.casts = c.casts || casts; casts && top > c.shadowTop {
			c.shadowTop = top
		}
		if next.Tint = b.models[i].value; r.view.sees(center, radius) {
			c.mirrors = c.mirrors || m.mirrors()
			c.large = c.large || !(radius < along(&r.view.speckRadius, center))
			c.seen++
		} else if casts {
			c.unseen++
			room[len(room)-c.unseen] = *next
		} else {
			continue
		}
		c.castsLarge = c.castsLarge || !(radius < speckPixels*r.view.uniform.shadowTexel)
	}
	b.culled = c
}

// uploadInstances completes the draws from their blocks.
func (r *Renderer) uploadInstances() error {
	r.drawing.spans, r.drawing.uploaded, r.specks.triangles = r.drawing.spans[:0], 0, 0
	rest := r.drawing.blocks
	for i := range r.drawing.draws {
		d := &r.drawing.draws[i]
		blocks, first, casts, castsLarge := rest[:d.blocks], r.drawing.uploaded, false, false
		rest = rest[d.blocks:]
		r.addSeen(d, blocks)
		for j := range blocks {
			b := &blocks[j]
			castsLarge = castsLarge || b.castsLarge
			d.twoSided, casts, r.view.shadowTop = d.twoSided || b.mirrors, casts || b.casts, max(r.view.shadowTop, b.shadowTop)
			r.stats.Culled += len(b.models) - b.seen
		}
		d.seen, d.indices.Indexed, d.indices.FirstInstance = r.drawing.uploaded-first, true, first
		for j := range blocks {
			b := &blocks[j]
			r.drawing.addSpan(b.first+len(b.models)-b.unseen, b.unseen)
		}
		if casts {
			d.casting = r.drawing.uploaded - first
			d.castsSpecks = !castsLarge && r.worthSpecks(d, d.casting, r.shadowBytes())
		}
		r.stats.ShadowDraws += min(d.casting, 1)
		r.stats.Draws += min(d.seen, 1)
		r.stats.Instances += d.seen
		r.stats.Triangles += d.seen * d.indices.Count / 3
	}
	if err := r.reserve(&r.drawing.instanceBuffer, "instances", len(r.drawing.instances)*instanceBytes, gpu.UsageVertex|gpu.UsageStorage); err != nil {
		return err
	}
	return r.drawing.instanceBuffer.Upload(r.drawing.spans)
}

// addSeen puts the blocks of specks first, if there are enough of those.
func (r *Renderer) addSeen(d *meshDraw, blocks []block) {
	count := 0
	for j := range blocks {
		if !blocks[j].large {
			count += blocks[j].seen
		}
	}
	if d.plain && r.worthSpecks(d, count, r.outputPixels()*speckPixelBytes) {
		d.specks = count
		r.specks.triangles += count * (d.indices.Count / 3)
	}
	for _, asSpecks := range [...]bool{true, false} {
		for j := range blocks {
			if b := &blocks[j]; asSpecks == (d.specks > 0 && !b.large) {
				r.drawing.addSpan(b.first, b.seen)
			}
		}
	}
}

func (m *meshDraws) addSpan(first, count int) {
	if count > 0 {
		m.spans = append(m.spans, gpu.Segment{Offset: m.uploaded * instanceBytes, Data: gpu.Bytes(m.instances[first:][:count])})
		m.uploaded += count
	}
}
