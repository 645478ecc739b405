package main

import (
	_ "embed"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/linalg"
)

//go:embed triangle.wgsl
var shaderSource string

// The picture shows x from -5 to 5 and y from -2 to 8, at 50 pixels a unit.
const pictureSize = 500

var camera = linalg.Orthographic[float32](-5, 5, -2, 8, -1, 1)

type corner struct {
	Position linalg.Vec2
	Color    linalg.Vec3
}

var corners = []corner{
	{linalg.Vec2{X: 0, Y: 2}, linalg.Vec3{X: 1}},
	{linalg.Vec2{X: -2, Y: -1}, linalg.Vec3{Y: 1}},
	{linalg.Vec2{X: 2, Y: -1}, linalg.Vec3{Z: 1}},
}

type drawn struct {
	Transforms ecs.Read[Transform]
	_          ecs.With[Visible]
}

// A view draws a triangle for each visible entity. Its device frees it.
type view struct {
	query     *ecs.Query[drawn]
	matrices  []linalg.Mat4
	target    *gpu.Target
	mesh      *gpu.Stream[corner]
	instances *gpu.Stream[linalg.Mat4]
	pipeline  *gpu.RasterPipeline
	encoder   *gpu.Encoder
}

func newView(device *gpu.Device, world *ecs.World) (*view, error) {
	shader, err := device.NewShader("triangle.wgsl", shaderSource)
	if err != nil {
		return nil, err
	}
	v := new(view)
	if v.query, err = ecs.NewQuery[drawn](world); err != nil {
		return nil, err
	}
	if v.mesh, err = gpu.NewStream(device, "corners", corners); err != nil {
		return nil, err
	}
	if v.instances, err = gpu.NewStream(device, "matrices", v.matrices); err != nil {
		return nil, err
	}
	if v.encoder, err = device.NewEncoder("frame"); err != nil {
		return nil, err
	}
	v.target, err = device.NewTarget(gpu.TargetConfig{
		Label: "picture", Width: pictureSize, Height: pictureSize, Colors: []gpu.TextureFormat{gpu.FormatRGBA8SRGB}, Samples: 4,
	})
	if err != nil {
		return nil, err
	}
	v.pipeline, err = device.RasterPipeline(gpu.RasterConfig{
		Label: "triangle", Shader: shader, Target: v.target.Format(),
		Streams: []gpu.VertexLayout{v.mesh.Layout(), v.instances.Layout().PerInstance()},
	})
	return v, err
}

func (v *view) draw() error {
	v.matrices = v.matrices[:0]
	for _, columns := range v.query.Spans() {
		for _, transform := range columns.Transforms {
			v.matrices = append(v.matrices, camera.Times(transform.Matrix))
		}
	}
	if err := v.instances.Set(v.matrices); err != nil {
		return err
	}
	pass := v.encoder.BeginRender("triangle", v.target, gpu.Load{Clear: gpu.Color{R: 0.01, G: 0.01, B: 0.02, A: 1}})
	pass.SetPipeline(v.pipeline)
	pass.SetVertices(v.mesh.Whole(), v.instances.Whole())
	pass.Draw(v.mesh.Len(), v.instances.Len())
	pass.End()
	return v.encoder.Submit()
}
