package render

import (
	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/linalg"
)

type meshOnDevice struct {
	asset[*Mesh]
	source   *Mesh
	vertices *gpu.Buffer
	indices  gpu.Indices
	bounds   linalg.Sphere
}

func (m *meshOnDevice) close() {
	m.unload()
	m.release()
}

func (m *meshOnDevice) unload() {
	if m.vertices != nil {
		m.vertices.Close()
	}
	if m.indices.Buffer != nil {
		m.indices.Buffer.Close()
	}
	m.source, m.vertices, m.indices, m.damaged = nil, nil, gpu.Indices{}, false
}

func (m *meshOnDevice) load(d *gpu.Device, source *Mesh) (err error) {
	if m.vertices, err = m.newBuffer(d, gpu.Bytes(source.Vertices), gpu.UsageVertex); err != nil {
		return err
	}
	m.indices = gpu.Indices{Format: gpu.Index32, Count: len(source.Indices)}
	if m.indices.Buffer, err = m.newBuffer(d, gpu.Bytes(source.Indices), gpu.UsageIndex); err != nil {
		return err
	}
	m.source, m.bounds = source, boundsOf(source.Vertices)
	return nil
}

// newBuffer makes one that compute shaders can read too. It may return both that and an error.
func (m *meshOnDevice) newBuffer(d *gpu.Device, data []byte, usage gpu.BufferUsage) (*gpu.Buffer, error) {
	buffer, err := d.NewBuffer(gpu.BufferConfig{Label: m.key, Size: max(4, len(data)), Usage: usage | gpu.UsageStorage})
	if err != nil {
		return nil, err
	}
	return buffer, buffer.Write(0, data)
}

func (r *Renderer) meshFor(key string) (*meshOnDevice, error) {
	m := r.shelves.meshes.get(key, r.frames)
	if m == nil {
		m = &meshOnDevice{asset: asset[*Mesh]{key: key}}
		r.shelves.meshes.put(key, m, r.frames)
	}
	if m.checked == r.frames {
		return m, nil
	}
	library := r.config.Library
	source := library.Meshes[key]
	switch {
	case source != nil:
	case primitives[key] != nil:
		source = primitives[key]()
	case library.MeshFiles != nil:
		source = m.from(library.MeshFiles)
	case m.checked == 0 || m.source != nil:
		r.reportMissing("mesh", key)
	}
	if m.checked = r.frames; source != m.source {
		if m.unload(); source != nil {
			if err := source.Validate(); err != nil {
				m.source, m.damaged = source, true
				r.report(failure(CodeBadMesh, "mesh %q cannot be drawn", key).CausedBy(err))
			} else if err := m.load(r.device, source); err != nil {
				m.unload()
				return nil, err
			}
		}
	}
	if m.source == nil || m.damaged {
		r.stats.Placeholders++
	}
	return m, nil
}
