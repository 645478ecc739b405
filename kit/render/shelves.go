package render

import (
	"cmp"
	"image"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/kit/assets"
)

// shelves has the device's copies of what the library's keys stand for.
type shelves struct {
	meshes    shelf[string, *meshOnDevice]
	textures  shelf[string, *textureOnDevice]
	materials shelf[string, *materialOnDevice]
	drawers   shelf[*particleSet, *particleDrawer]

	blank, checks                    *gpu.Texture
	missingMesh                      *meshOnDevice
	defaultMaterial, missingMaterial *materialOnDevice
}

// shelf keeps objects while frames use them. The zero value is empty.
type shelf[K comparable, V interface{ close() }] map[K]*shelved[V]

type shelved[V any] struct {
	value V
	frame int
}

func (s shelf[K, V]) get(key K, frame int) (value V) {
	if entry := s[key]; entry != nil {
		entry.frame, value = frame, entry.value
	}
	return value
}

func (s *shelf[K, V]) put(key K, value V, frame int) {
	if *s == nil {
		*s = shelf[K, V]{}
	}
	(*s)[key] = &shelved[V]{value, frame}
}

func (s shelf[K, V]) sweep(before int) {
	for key, entry := range s {
		if entry.frame < before {
			entry.value.close()
			delete(s, key)
		}
	}
}

// sweep frees what was last used before a frame.
func (s *shelves) sweep(before int) {
	s.materials.sweep(before)
	s.meshes.sweep(before)
	s.textures.sweep(before)
	s.drawers.sweep(before)
}

// asset is what meshes and textures have in common.
type asset[T any] struct {
	key     string
	checked int // the frame in which the library was last asked
	damaged bool
	handle  *assets.Handle[T]
}

func (a *asset[T]) from(files *assets.Kind[T]) T {
	if a.handle == nil {
		a.handle = files.Get(a.key)
	}
	return a.handle.Value()
}

func (a *asset[T]) release() {
	if a.handle != nil {
		a.handle.Close()
	}
}

func (r *Renderer) report(problem *diagnostics.Record) {
	if r.config.Report != nil {
		r.config.Report(problem)
	}
}

func (r *Renderer) reportMissing(kind, key string) {
	r.report(failure(CodeMissing, "the library has no %s %q", kind, key))
}

// makeDefaults makes what stands in for keys that are empty or missing.
func (r *Renderer) makeDefaults() {
	blank := image.NewGray(image.Rect(0, 0, 1, 1))
	blank.Pix[0] = 255
	r.shelves.blank = keep(r.newTexture("blank", blank, gpu.FormatRGBA8))(r)
	r.shelves.checks = keep(r.device.NewTextureFrom(checkers(), gpu.TextureConfig{Label: "placeholder"}))(r)
	r.shelves.missingMesh, r.shelves.defaultMaterial, r.shelves.missingMaterial = &meshOnDevice{asset: asset[*Mesh]{key: "placeholder"}}, new(materialOnDevice), new(materialOnDevice)
	r.owned = append(r.owned, closer(r.shelves.missingMesh.close), closer(r.shelves.defaultMaterial.close), closer(r.shelves.missingMaterial.close))
	if r.err == nil {
		r.err = cmp.Or(
			r.shelves.missingMesh.load(r.device, primitives[Cube]()),
			r.shelves.defaultMaterial.load(r, Material{Roughness: 0.7}, [3]*gpu.Texture{r.shelves.blank, r.shelves.blank, r.shelves.blank}),
			r.shelves.missingMaterial.load(r, Material{}, [3]*gpu.Texture{}),
		)
	}
}

type closer func()

func (c closer) Close() { c() }
