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
	spans     []gpu.Span
	uploaded  int
	crew      crew
	cullBlock func(int)
	// surfaces has the vertices and triangles of all of them.
	surfaces Mesh

	instanceBuffer, vertexBuffer, indexBuffer *gpu.Buffer
}

type meshDraw struct {
	mesh     *meshOnDevice // nil for a surface
	material *gpu.BindTable
	twoSided bool
	indices  gpu.DrawRange
	blocks   int
	// Of its instances, seen are in view, and casting are drawn for shadows.
	seen, casting int
	// So many of the seen, from the first, are drawn as specks, if its material is
	// plain: without maps.
	specks             int
	plain, castsSpecks bool
}

func (r *Renderer) prepareMeshes(s *Scene) error {
	r.draws, r.blocks, r.instances = r.draws[:0], r.blocks[:0], r.instances[:0]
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
			mesh, material = r.missingMesh, r.missingMaterial
		}
		draw := meshDraw{mesh: mesh, material: material.table, twoSided: material.source.TwoSided, indices: gpu.DrawRange{Count: mesh.indices.Count}}
		draw.plain = material.maps == [3]*gpu.Texture{r.blank, r.blank, r.blank}
		r.addDraw(s, draw, mesh.bounds, b.models)
	}
	if err := r.prepareSurfaces(s); err != nil {
		return err
	}
	r.crew.run(len(r.blocks), len(r.instances)/(2*blockModels), r.cullBlock)
	return r.uploadInstances()
}

func (r *Renderer) prepareSurfaces(s *Scene) error {
	all := &r.surfaces
	all.Vertices, all.Indices = all.Vertices[:0], all.Indices[:0]
	for _, surface := range s.surfaces {
		material, err := r.materialFor(surface.material)
		if err != nil {
			return err
		}
		indices := gpu.DrawRange{First: len(all.Indices), Count: len(surface.Triangles), BaseVertex: int32(len(all.Vertices))}
		all.Vertices, all.Indices = surface.appendVertices(all.Vertices, s.weight), append(all.Indices, surface.Triangles...)
		r.addDraw(s, meshDraw{material: material.table, twoSided: true, indices: indices},
			boundsOf(all.Vertices[indices.BaseVertex:]), surface.model[:])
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

// record draws the instances from one up to another.
func (m *meshDraws) record(pass *gpu.RenderPass, d *meshDraw, from, to int) {
	vertices, indices := m.vertexBuffer.Whole(), gpu.Indices{Buffer: m.indexBuffer, Format: gpu.Index32, Count: len(m.surfaces.Indices)}
	if d.mesh != nil {
		vertices, indices = d.mesh.vertices.Whole(), d.mesh.indices
	}
	pass.SetVertices(vertices, m.instanceBuffer.Range(0, m.uploaded*instanceBytes))
	pass.SetIndices(indices)
	part := d.indices
	part.FirstInstance, part.Instances = part.FirstInstance+from, to-from
	pass.DrawRange(part)
}
