package render

import (
	"unsafe"

	"github.com/atoll/atoll/gpu"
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
	// Each block has its own room in instances. The spans put what is left of
	// them in the buffer: draw by draw, those in view, then the other casters.
	blocks    []block
	instances []instance
	spans     []gpu.Segment
	uploaded  int
	cullBlock func(int)
	// surfaces has the vertices and triangles of all of them.
	surfaces Mesh

	instanceBuffer, vertexBuffer, indexBuffer *gpu.Buffer
}

type meshDraw struct {
	mesh     *meshOnDevice // nil for a surface
	material *gpu.BindTable
	twoSided bool
	indices  gpu.DrawPart
	blocks   int
	// Of its instances, seen are in view, and casting are drawn for shadows.
	seen, casting int
	// So many of the seen, from the first, are drawn as specks, if its material is
	// plain: without maps.
	specks             int
	plain, castsSpecks bool
}

func (r *Renderer) prepareMeshes(s *Scene) error {
	r.drawing.draws, r.drawing.blocks, r.drawing.instances = r.drawing.draws[:0], r.drawing.blocks[:0], r.drawing.instances[:0]
	for _, b := range s.batches {
		if b.mesh == "" {
			continue
		}
		mesh, err := r.meshFor(b.mesh)
		if err != nil {
			return err
		}
		material, err := r.materialFor(b.material)
		if err != nil {
			return err
		}
		if mesh.source == nil || mesh.damaged {
			mesh, material = r.shelves.missingMesh, r.shelves.missingMaterial
		}
		draw := meshDraw{mesh: mesh, material: material.table, twoSided: material.source.TwoSided, indices: gpu.DrawPart{Count: mesh.indices.Count}}
		draw.plain = material.maps == [3]*gpu.Texture{r.shelves.blank, r.shelves.blank, r.shelves.blank}
		r.addDraw(s, draw, mesh.bounds, b.models)
	}
	if err := r.prepareSurfaces(s); err != nil {
		return err
	}
	s.crew.run(len(r.drawing.blocks), len(r.drawing.instances)/(2*blockModels), r.drawing.cullBlock)
	return r.uploadInstances()
}

func (r *Renderer) prepareSurfaces(s *Scene) error {
	all := &r.drawing.surfaces
	all.Vertices, all.Indices = all.Vertices[:0], all.Indices[:0]
	for _, surface := range s.surfaces {
		material, err := r.materialFor(surface.material)
		if err != nil {
			return err
		}
		indices := gpu.DrawPart{First: len(all.Indices), Count: len(surface.Triangles), BaseVertex: int32(len(all.Vertices))}
		all.Vertices, all.Indices = surface.appendVertices(all.Vertices, s.tree.weight), append(all.Indices, surface.Triangles...)
		r.addDraw(s, meshDraw{material: material.table, twoSided: true, indices: indices},
			boundsOf(all.Vertices[indices.BaseVertex:]), surface.model[:])
	}
	if err := r.upload(&r.drawing.vertexBuffer, "surface vertices", gpu.Bytes(all.Vertices), gpu.UsageVertex); err != nil {
		return err
	}
	return r.upload(&r.drawing.indexBuffer, "surface triangles", gpu.Bytes(all.Indices), gpu.UsageIndex)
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

// record draws the instances from one up to another.
func (m *meshDraws) record(pass *gpu.RenderPass, d *meshDraw, from, to int) {
	vertices, indices := m.vertexBuffer.Whole(), gpu.Indices{Buffer: m.indexBuffer, Format: gpu.Index32, Count: len(m.surfaces.Indices)}
	if d.mesh != nil {
		vertices, indices = d.mesh.vertices.Whole(), d.mesh.indices
	}
	pass.SetVertices(vertices, m.instanceBuffer.Part(0, m.uploaded*instanceBytes))
	pass.SetIndices(indices)
	part := d.indices
	part.FirstInstance, part.Instances = part.FirstInstance+from, to-from
	pass.DrawPart(part)
}
