package gpu_test

import (
	"fmt"
	"image/color"
	"log"

	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/linalg"
)

// Passes may be added in any order, and one that no output needs is left out.
func ExampleGraph() {
	const shadows, scene, screen gpu.NamedResource = "shadows", "scene", "screen"
	pass := func(name string) gpu.Pass {
		return gpu.Pass{Name: name, Record: func(*gpu.Encoder) error { return nil }}
	}
	var graph gpu.Graph
	err := graph.Add(
		pass("tone map").Reading(scene).Writing(screen),
		pass("histogram").Reading(scene).Writing(gpu.NamedResource("counts")),
		pass("light").Reading(shadows).Writing(scene),
		pass("cast shadows").Writing(shadows),
	)
	if err != nil {
		log.Fatal(err)
	}
	if err := graph.SetOutputs(screen); err != nil {
		log.Fatal(err)
	}
	plan, err := graph.Plan()
	if err != nil {
		log.Fatal(err)
	}
	for _, pass := range plan {
		fmt.Println(pass.Name)
	}
	// Output:
	// cast shadows
	// light
	// tone map
}

type vertex struct {
	Position linalg.Vec3 // @location(0)
	Color    color.NRGBA `vertex:"normalized"` // @location(1)
}

func Example_drawing() {
	device, err := gpu.Open(gpu.Config{})
	check(err)
	defer device.Close()
	encoder, err := device.NewEncoder("frame")
	check(err)
	shader, err := device.NewShader("paint", `
		struct Corner { @builtin(position) position: vec4f, @location(0) color: vec4f }
		@vertex fn place(@location(0) position: vec3f, @location(1) color: vec4f) -> Corner {
			return Corner(vec4f(position, 1), color);
		}
		@fragment fn paint(corner: Corner) -> @location(0) vec4f { return corner.color; }`)
	check(err)
	red := color.NRGBA{R: 255, A: 255}
	vertices := []vertex{{linalg.Vec3{X: -1, Y: -1}, red}, {linalg.Vec3{X: 1, Y: -1}, red}, {linalg.Vec3{Y: 1}, red}}

	mesh, err := gpu.NewStream(device, "mesh", vertices)
	check(err)
	target, err := device.NewTarget(gpu.TargetConfig{
		Width: 80, Height: 60, Colors: []gpu.TextureFormat{gpu.FormatRGBA8SRGB}, Depth: gpu.FormatDepth32Float, Samples: 4,
	})
	check(err)
	pipeline, err := device.RasterPipeline(gpu.RasterConfig{
		Shader: shader, Streams: []gpu.VertexLayout{mesh.Layout()}, Target: target.Format(), Cull: gpu.CullBack,
	})
	check(err)

	pass := encoder.BeginRender("scene", target, gpu.Load{Clear: gpu.Color{A: 1}})
	pass.SetPipeline(pipeline)
	pass.SetVertices(mesh.Whole())
	pass.Draw(mesh.Len(), 1)
	pass.End()
	err = encoder.Submit() // the first error of the frame; if there is one, nothing runs
	check(err)

	picture, err := target.Color(0).Image()
	check(err)
	fmt.Println(picture.At(40, 30), picture.At(0, 0))
	// Output: {255 0 0 255} {0 0 0 255}
}

func ExampleRender() {
	device, err := gpu.Open(gpu.Config{})
	check(err)
	defer device.Close()
	encoder, err := device.NewEncoder("frame")
	check(err)
	particles, err := device.NewBuffer(gpu.BufferConfig{Size: 1024, Usage: gpu.UsageStorage})
	check(err)
	newTarget := func() *gpu.Target {
		target, err := device.NewTarget(gpu.TargetConfig{Width: 8, Height: 8, Colors: []gpu.TextureFormat{gpu.FormatRGBA8}})
		check(err)
		return target
	}
	shadows, scene, screen := newTarget(), newTarget(), newTarget()
	moveParticles := func(*gpu.ComputePass) { fmt.Println("move") }
	drawCasters := func(*gpu.RenderPass) { fmt.Println("shadows") }
	drawScene := func(*gpu.RenderPass) { fmt.Println("scene") }
	toneMap := func(*gpu.RenderPass) { fmt.Println("tone map") }

	var graph gpu.Graph
	err = graph.Add(
		gpu.Render("tone map", screen, gpu.Load{}, toneMap).Reading(scene.Color(0)),
		gpu.Render("scene", scene, gpu.Load{}, drawScene).Reading(shadows, particles),
		gpu.Render("shadows", shadows, gpu.Load{}, drawCasters),
		gpu.Compute("move", moveParticles).Writing(particles),
	)
	check(err)
	err = graph.SetOutputs(screen)
	check(err)

	graph.Record(encoder) // each frame
	err = encoder.Submit()
	check(err)
	// Output:
	// shadows
	// move
	// scene
	// tone map
}
