package render_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/kit/render"
)

// A golden ball, and beside it a ring that is only a distance field.
func Example() { //nolint:testableexamples // It needs a device, which a machine may lack.
	world, err := ecs.NewWorld(ecs.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer world.Close(context.Background())
	scene, err := render.NewScene(world)
	if err = errors.Join(err,
		put(world, render.At(0, 3, 8).LookingAt(0, 1, 0), render.Camera{Bloom: 0.3}),
		put(world, render.At(-3, 5, 2).LookingAt(0, 0, 0), render.DirectionalLight{Intensity: 3, Shadow: 20}),
		put(world, render.At(0, 0, 0).Scaled(100, 1, 100), render.Model{Mesh: render.Plane}),
		put(world, render.At(-2, 1, 0), render.Model{Mesh: render.Sphere, Material: "gold"}),
	); err != nil {
		log.Fatal(err)
	}

	device, err := gpu.Open(gpu.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer device.Close()
	renderer, err := render.New(device, render.Config{Library: &render.Library{
		Materials: map[string]render.Material{"gold": {Color: render.Hex(0xffd27a), Metallic: 1, Roughness: 0.3}},
	}})
	if err != nil {
		log.Fatal(err)
	}
	defer renderer.Close()
	err = renderer.AddField("ring", `
		fn from_ring(p: vec3f) -> vec3f {
			let q = p - vec3f(2.0, 1.3, 0.0);
			return q - vec3f(normalize(q.xy), 0.0);
		}
		fn field(ray: Ray) -> Point {
			var p = ray.origin;
			for (var i = 0; i < 40; i++) { p += ray.direction * min(length(from_ring(p)) - 0.3, 10.0); }
			if length(from_ring(p)) > 0.31 { discard; }
			return Point(p, normalize(from_ring(p)), vec3f(0.7, 0.05, 0.05), 0.0, 0.3, vec3f());
		}`)
	if err = errors.Join(err, scene.Read(), renderer.Draw(scene, 1)); err != nil {
		log.Fatal(err)
	}
	picture, err := renderer.Image()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(picture.Bounds(), renderer.Stats().Draws)
}

func put[T any](world *ecs.World, place render.Transform, component T) error {
	e, err := ecs.Spawn(world, place)
	return errors.Join(err, ecs.Set(world, e, component))
}

func ExampleReadOBJ() {
	const corners = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
	mesh, _ := render.ReadOBJ(strings.NewReader(corners + "f 1 2 3 4"))
	fmt.Println(mesh.Indices)
	_, err := render.ReadOBJ(strings.NewReader(corners + "f 1 2 7"))
	fmt.Println(err)
	// Output:
	// [0 1 2 0 2 3]
	// line 5: the corner "7" names v 7, but 4 come before it, counted from 1
}
