package render

import (
	"cmp"
	"image"
	"slices"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/gpu"
)

// Renderer draws scenes on a device, and is used as that is. After the device is
// lost, make a new one: the scene and the library hold all that it needs.
type Renderer struct {
	device *gpu.Device
	config Config
	camera string
	frames int
	stats  Stats

	owned []interface{ Close() }
	err   error // the first in making what is owned

	passes       passes
	shelves      shelves
	view         view
	drawing      meshDraws
	specks       specks
	balls, glows []particleDraw
}

// Stats counts what was in a frame.
type Stats struct {
	// Draws are those of meshes and surfaces for the camera, and ShadowDraws
	// those for the shadow map.
	Draws, ShadowDraws int
	// Instances were drawn for the camera, with so many Triangles. Culled ones
	// were out of its sight.
	Instances, Triangles, Culled int
	// PointLights reached into its sight.
	PointLights int
	Particles   int
	// Placeholders counts the keys in use that stood for nothing, or for
	// something damaged.
	Placeholders int
}

// New makes a renderer. The caller must Close it.
func New(device *gpu.Device, config Config) (*Renderer, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	r := &Renderer{device: device, config: config.withDefaults()}
	r.drawing.cullBlock, r.specks.least = r.cull, leastSpeckTriangles(device.Adapter().Kind)
	for _, step := range []func(){r.makeTargets, r.makeBindings, r.makeDefaults, r.makePipelines, r.makeGraph} {
		if step(); r.err != nil {
			r.Close()
			return nil, r.err
		}
	}
	return r, nil
}

// keep returns a function that takes what a constructor returns, and notes the
// error, or the object for Close.
func keep[T interface{ Close() }](object T, err error) func(*Renderer) T {
	return func(r *Renderer) T {
		if r.err = cmp.Or(r.err, err); err == nil {
			r.owned = append(r.owned, object)
		}
		return object
	}
}

// SetCamera chooses the [Camera] of the next frames by its name, at first "".
func (r *Renderer) SetCamera(name string) { r.camera = name }

// Draw submits a frame, and does not wait for the GPU. Alpha is the clock's: 0
// shows the tick before the last, and 1 the last. A steady frame allocates nothing.
func (r *Renderer) Draw(s *Scene, alpha float64) error {
	r.frames++
	r.stats = Stats{}
	if !(alpha < 1) {
		alpha = 1
	}
	r.view.uniform.alpha = float32(max(alpha, 0))
	s.tree.beginFrame(r.view.uniform.alpha)
	err := r.prepare(s)
	r.shelves.sweep(r.frames - r.config.KeepFrames)
	if err != nil {
		return err
	}
	r.passes.graph.Record(r.passes.encoder)
	return r.passes.encoder.Submit()
}

func (r *Renderer) prepare(s *Scene) error {
	for _, step := range [...]func(*Renderer, *Scene) error{
		(*Renderer).prepareCamera, (*Renderer).prepareLights, (*Renderer).prepareMeshes, (*Renderer).prepareParticles,
	} {
		if err := step(r, s); err != nil {
			return err
		}
	}
	if e := ecs.Entity(s.tree.cycle.Load()); e != 0 {
		return failure(CodeCycle, "entity %v is its own ancestor by ChildOf, and so has no place", e)
	}
	return r.preparePasses()
}

// reserve makes sure of a buffer of at least a size. A new one has room to grow.
func (r *Renderer) reserve(buffer **gpu.Buffer, label string, size int, usage gpu.BufferUsage) error {
	if *buffer != nil && (*buffer).Size() >= size {
		return nil
	}
	limits := r.device.Limits()
	size = max(size, min(size+size/4+256, limits.BufferBytes&^3, limits.StorageBindingBytes&^3))
	grown, err := r.device.NewBuffer(gpu.BufferConfig{Label: label, Size: size, Usage: usage})
	if err != nil {
		return err
	}
	if *buffer != nil {
		(*buffer).Close()
	}
	*buffer = grown
	return nil
}

// Stats returns the counts of the last frame.
func (r *Renderer) Stats() Stats { return r.stats }

// Output returns the target of the frames. Resize it between frames.
func (r *Renderer) Output() *gpu.Target { return r.passes.output }

// Image waits for the last frame and returns it. A window's cannot be read.
func (r *Renderer) Image() (*image.NRGBA, error) { return r.passes.output.Color(0).Image() }

// Close frees all that the renderer made on the device.
func (r *Renderer) Close() {
	r.shelves.sweep(r.frames + 1)
	s := &r.specks
	for _, buffer := range []*gpu.Buffer{r.drawing.instanceBuffer, r.drawing.vertexBuffer, r.drawing.indexBuffer, s.jobBuffer, s.depths, s.owners, s.tiles, s.pixels} {
		if buffer != nil {
			buffer.Close()
		}
	}
	for _, object := range slices.Backward(r.owned) {
		object.Close()
	}
	r.owned = nil
}
