package render

import (
	"cmp"
	"slices"

	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/linalg"
)

// materialUniform is Material of solid.wgsl.
type materialUniform struct {
	color     Color
	metallic  float32
	glow      Color
	roughness float32
	repeat    linalg.Vec2
	bumpy     uint32
	_         uint32
}

type materialOnDevice struct {
	source  Material
	maps    [3]*gpu.Texture // nil where one is missing
	checked int
	missing bool

	uniform [1]materialUniform
	buffer  *gpu.Buffer
	table   *gpu.BindTable
}

func (m *materialOnDevice) close() {
	if m.buffer != nil {
		m.buffer.Close() // And with it the table.
	}
}

// load shows checks if any of the maps is missing. They glow, to show in the dark.
func (m *materialOnDevice) load(r *Renderer, source Material, maps [3]*gpu.Texture) (err error) {
	m.source, m.maps = source, maps
	if slices.Contains(maps[:], nil) {
		source, maps = Material{Roughness: 1, Glow: Color{R: 0.05, B: 0.05}}, [3]*gpu.Texture{r.shelves.checks, r.shelves.blank, r.shelves.blank}
	}
	u := &m.uniform[0]
	*u = materialUniform{
		color: source.Color.orWhite(), metallic: min(max(source.Metallic, 0), 1), glow: source.Glow, roughness: source.Roughness,
		repeat: linalg.Vec2{X: cmp.Or(source.Repeat.X, 1), Y: cmp.Or(source.Repeat.Y, 1)},
	}
	if source.NormalMap != "" {
		u.bumpy = 1
	}
	if err := r.upload(&m.buffer, "material", gpu.Bytes(m.uniform[:]), gpu.UsageUniform); err != nil || m.table != nil {
		return err
	}
	m.table, err = r.device.NewBindTable(r.passes.materialLayout, m.buffer.Whole(), r.passes.tiled.Whole(), maps[0].Whole(), maps[1].Whole(), maps[2].Whole())
	return err
}

func (r *Renderer) materialFor(key string) (_ *materialOnDevice, err error) {
	source, found := r.config.Library.Materials[key]
	if !found && key == "" {
		return r.shelves.defaultMaterial, nil
	}
	m := r.shelves.materials.get(key, r.frames)
	if m == nil {
		m = new(materialOnDevice)
		r.shelves.materials.put(key, m, r.frames)
	}
	if m.checked != r.frames {
		if !found {
			if r.stats.Placeholders++; !m.missing {
				r.reportMissing("material", key)
			}
		} else if err := r.updateMaterial(m, source); err != nil {
			return nil, err
		}
		m.checked, m.missing = r.frames, !found
	}
	if m.missing {
		return r.shelves.missingMaterial, nil
	}
	return m, nil
}

func (r *Renderer) updateMaterial(m *materialOnDevice, source Material) (err error) {
	var maps [3]*gpu.Texture
	format := gpu.FormatRGBA8SRGB
	for i, key := range [...]string{source.ColorMap, source.MetalRoughnessMap, source.NormalMap} {
		if maps[i], err = r.textureFor(key, format); err != nil {
			return err
		}
		format = gpu.FormatRGBA8
	}
	if m.table != nil && source == m.source && maps == m.maps {
		return nil
	}
	if m.table != nil && maps != m.maps {
		m.table.Close()
		m.table = nil
	}
	return m.load(r, source, maps)
}
