package render

import (
	"cmp"
	"image"
	"image/color"
	"reflect"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/linalg"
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
type asset struct {
	key     string
	checked int // the frame in which the library was last asked
	damaged bool
	unused  func(key string) // set once a loader has been asked
}

func (a *asset) release() {
	if a.unused != nil {
		a.unused(a.key)
	}
}

func (r *Renderer) report(problem *diagnostics.Record) {
	if r.config.OnProblem != nil {
		r.config.OnProblem(problem)
	}
}

func (r *Renderer) reportMissing(kind, key string) {
	r.report(failure(CodeMissing, "the library has no %s %q", kind, key))
}

type meshOnDevice struct {
	asset
	source   *Mesh
	vertices *gpu.Stream[Vertex]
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
	if m.vertices, err = gpu.NewStream(d, m.key, source.Vertices); err != nil {
		return err
	}
	if m.indices, err = gpu.NewIndices(d, m.key, source.Indices); err != nil {
		return err
	}
	m.source, m.bounds = source, boundsOf(source.Vertices)
	return nil
}

func (r *Renderer) meshFor(key string) (*meshOnDevice, error) {
	m := r.meshes.get(key, r.frames)
	if m == nil {
		m = &meshOnDevice{asset: asset{key: key}}
		r.meshes.put(key, m, r.frames)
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
	case library.LoadMesh != nil:
		source, m.unused = library.LoadMesh(key), library.Unused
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

type textureOnDevice struct {
	asset
	source image.Image
	// A picture is uploaded once for each way in which it is used.
	linear, srgb *gpu.Texture
}

func (t *textureOnDevice) close() {
	t.unload()
	t.release()
}

func (t *textureOnDevice) unload() {
	for _, texture := range []*gpu.Texture{t.linear, t.srgb} {
		if texture != nil {
			texture.Close()
		}
	}
	t.source, t.linear, t.srgb, t.damaged = nil, nil, nil, false
}

// sameImage takes two images of a type that Go cannot compare to be the same.
func sameImage(a, b image.Image) bool {
	typ := reflect.TypeOf(a)
	return typ == reflect.TypeOf(b) && (typ == nil || !typ.Comparable() || a == b)
}

func (r *Renderer) checkTexture(t *textureOnDevice) {
	library := r.config.Library
	source := library.Textures[t.key]
	switch {
	case source != nil:
	case library.LoadTexture != nil:
		source, t.unused = library.LoadTexture(t.key), library.Unused
	case t.checked == 0 || t.source != nil:
		r.reportMissing("texture", t.key)
	}
	if t.checked = r.frames; !sameImage(source, t.source) {
		t.unload()
		if t.source = source; source != nil {
			size, most := source.Bounds().Size(), r.device.Limits().TextureSize
			if t.damaged = min(size.X, size.Y) < 1 || max(size.X, size.Y) > most; t.damaged {
				r.report(failure(CodeLimit, "texture %q has %d by %d pixels, but each side must be from 1 to %d", t.key, size.X, size.Y, most))
			}
		}
	}
	if t.source == nil || t.damaged {
		r.stats.Placeholders++
	}
}

// textureFor returns blank for no key, and nil for a key that stands for nothing.
func (r *Renderer) textureFor(key string, format gpu.TextureFormat) (_ *gpu.Texture, err error) {
	if key == "" {
		return r.blank, nil
	}
	t := r.textures.get(key, r.frames)
	if t == nil {
		t = &textureOnDevice{asset: asset{key: key}}
		r.textures.put(key, t, r.frames)
	}
	if t.checked != r.frames {
		r.checkTexture(t)
	}
	texture := &t.linear
	if format == gpu.FormatRGBA8SRGB {
		texture = &t.srgb
	}
	if *texture == nil && t.source != nil && !t.damaged {
		*texture, err = r.newTexture(key, t.source, format)
	}
	return *texture, err
}

func (r *Renderer) newTexture(label string, source image.Image, format gpu.TextureFormat) (*gpu.Texture, error) {
	size := source.Bounds().Size()
	texture, err := r.device.NewTextureFrom(source, gpu.TextureConfig{
		Label: label, Format: format, Usage: gpu.TextureSampled | gpu.TextureTarget, Mips: gpu.FullMips(size.X, size.Y),
	})
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(r.mipmapper.Fill(r.encoder, texture), r.encoder.Submit()); err != nil {
		texture.Close()
		return nil, err
	}
	return texture, nil
}

func checkers() image.Image {
	picture := image.NewNRGBA(image.Rect(0, 0, 64, 64))
	for i := range 64 * 64 {
		bright := uint8(255 * ((i%64/16 + i/64/16) % 2))
		picture.SetNRGBA(i%64, i/64, color.NRGBA{R: bright, B: bright, A: 255})
	}
	return picture
}

// makeDefaults makes what stands in for keys that are empty or missing.
func (r *Renderer) makeDefaults() {
	blank := image.NewGray(image.Rect(0, 0, 1, 1))
	blank.Pix[0] = 255
	r.blank = keep(r.newTexture("blank", blank, gpu.FormatRGBA8))(r)
	r.checks = keep(r.device.NewTextureFrom(checkers(), gpu.TextureConfig{Label: "placeholder"}))(r)
	r.missingMesh, r.defaultMaterial, r.missingMaterial = &meshOnDevice{asset: asset{key: "placeholder"}}, new(materialOnDevice), new(materialOnDevice)
	r.owned = append(r.owned, closer(r.missingMesh.close), closer(r.defaultMaterial.close), closer(r.missingMaterial.close))
	if r.err == nil {
		r.err = cmp.Or(
			r.missingMesh.load(r.device, primitives[Cube]()),
			r.defaultMaterial.load(r, Material{Roughness: 0.7}, [3]*gpu.Texture{r.blank, r.blank, r.blank}),
			r.missingMaterial.load(r, Material{}, [3]*gpu.Texture{}),
		)
	}
}

type closer func()

func (c closer) Close() { c() }
