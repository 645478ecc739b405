package render

import (
	"unsafe"

	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/linalg"
)

// instance is a model as its shader sees it.
type instance struct {
	Matrix affine
	Tint   Color
}

const instanceBytes = int(unsafe.Sizeof(instance{}))

// meshDraws is the meshes and surfaces of a frame.
type meshDraws struct {
	draws []meshDraw
	// instances has, draw by draw, those in view and then those that only cast a shadow.
	instances, casters []instance
	// surfaces has the vertices and triangles of all of them.
	surfaces Mesh

	instanceBuffer, vertexBuffer, indexBuffer *gpu.Buffer
}

type meshDraw struct {
	mesh     *meshOnDevice // nil for a surface
	material *gpu.BindTable
	twoSided bool
	indices  gpu.DrawRange
	// Of its instances, seen are in view, and casting are drawn for shadows.
	seen, casting int
}

func (r *Renderer) prepareMeshes(s *Scene) error {
	r.draws, r.instances = r.draws[:0], r.instances[:0]
	for _, b := range s.batches {
		mesh, err := r.meshFor(b.mesh)
		if err != nil {
			return err
		}
		material, err := r.materialFor(b.material)
		if err != nil {
			return err
		}
		if mesh.source == nil || mesh.damaged {
			mesh, material = r.missingMesh, r.missingMaterial
		}
		draw := meshDraw{mesh: mesh, material: material.table, twoSided: material.source.TwoSided, indices: gpu.DrawRange{Count: mesh.indices.Count}}
		r.addDraw(s, draw, mesh.bounds, b.models)
	}
	if err := r.prepareSurfaces(s); err != nil {
		return err
	}
	return r.upload(&r.instanceBuffer, "instances", gpu.Bytes(r.instances), gpu.UsageVertex)
}

func (r *Renderer) prepareSurfaces(s *Scene) error {
	all := &r.surfaces
	all.Vertices, all.Indices = all.Vertices[:0], all.Indices[:0]
	for _, surface := range s.surfaces {
		material, err := r.materialFor(surface.model.Material)
		if err != nil {
			return err
		}
		indices := gpu.DrawRange{First: len(all.Indices), Count: len(surface.Triangles), BaseVertex: int32(len(all.Vertices))}
		all.Vertices, all.Indices = surface.appendVertices(all.Vertices, s.weight), append(all.Indices, surface.Triangles...)
		r.addDraw(s, meshDraw{material: material.table, twoSided: true, indices: indices},
			boundsOf(all.Vertices[indices.BaseVertex:]), []held[Color]{{surface.entity, surface.model.Tint.orWhite()}})
	}
	if err := r.upload(&r.vertexBuffer, "surface vertices", gpu.Bytes(all.Vertices), gpu.UsageVertex); err != nil {
		return err
	}
	return r.upload(&r.indexBuffer, "surface triangles", gpu.Bytes(all.Indices), gpu.UsageIndex)
}

func (r *Renderer) upload(buffer **gpu.Buffer, label string, data []byte, usage gpu.BufferUsage) error {
	if len(data) == 0 {
		return nil
	}
	if err := r.reserve(buffer, label, len(data), usage); err != nil {
		return err
	}
	return (*buffer).Write(0, data)
}

// addDraw places and culls the models of one draw.
func (r *Renderer) addDraw(s *Scene, draw meshDraw, bounds linalg.Sphere, models []held[Color]) {
	if draw.indices.Count == 0 {
		return
	}
	first := len(r.instances)
	r.instances, r.casters = extend(r.instances, first+len(models)), r.casters[:0]
	room := r.instances[first:]
	for i := range models {
		next := &room[draw.seen]
		m := &next.Matrix
		radius := bounds.Radius * s.place(models[i].entity, m)
		center := linalg.Vec3{X: along(&m[0], bounds.Center), Y: along(&m[1], bounds.Center), Z: along(&m[2], bounds.Center)}
		casts := r.shadowRadius > 0 && r.shades(center, radius)
		if next.Tint = models[i].value; r.sees(center, radius) {
			draw.twoSided = draw.twoSided || m.mirrors()
			draw.seen++
		} else if casts {
			r.casters = append(r.casters, *next)
		}
		if casts {
			draw.casting = 1
		}
	}
	r.instances = append(r.instances[:first+draw.seen], r.casters...)
	if draw.casting > 0 {
		draw.casting = len(r.instances) - first
		r.stats.ShadowDraws++
	}
	r.stats.Draws += min(draw.seen, 1)
	r.stats.Instances += draw.seen
	r.stats.Triangles += draw.seen * draw.indices.Count / 3
	r.stats.Culled += len(models) - draw.seen
	draw.indices.Indexed, draw.indices.FirstInstance = true, first
	r.draws = append(r.draws, draw)
}

// record draws so many of the instances.
func (m *meshDraws) record(pass *gpu.RenderPass, d *meshDraw, count int) {
	vertices, indices := m.vertexBuffer.Whole(), gpu.Indices{Buffer: m.indexBuffer, Format: gpu.Index32, Count: len(m.surfaces.Indices)}
	if d.mesh != nil {
		vertices, indices = d.mesh.vertices.Whole(), d.mesh.indices
	}
	pass.SetVertices(vertices, m.instanceBuffer.Range(0, len(m.instances)*instanceBytes))
	pass.SetIndices(indices)
	d.indices.Instances = count
	pass.DrawRange(d.indices)
}
