package render_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/kit/render"
	"github.com/atoll/atoll/linalg"
)

type thing struct {
	ecs.Bundle
	render.Transform
	render.Model
}

// Components of your own.
type (
	Pose struct {
		Position linalg.Vec3
		Rotation linalg.Quat
	}
	Flag struct {
		Points    []linalg.Vec3
		Triangles []uint32
	}
	Spark struct {
		Position linalg.Vec3
		Radius   float32
	}
)

// A golden ball, a red one that is only a distance field, a flag and a spark.
func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	ctx := context.Background()
	engine, err := atoll.New(atoll.Config{})
	check(err)
	defer engine.Close(ctx)
	device, err := gpu.Open(gpu.Config{})
	check(err)
	defer device.Close()
	world := engine.World()

	_, err = ecs.Spawn(world, thing{Transform: render.At(-2, 1, 0), Model: render.Model{Mesh: render.Sphere, Material: "gold"}})
	check(err)
	check(errors.Join(
		put(world, render.At(0, 3, 8).LookingAt(0, 1, 0), render.Camera{}),
		put(world, render.At(-3, 5, 2).LookingAt(0, 0, 0), render.DirectionalLight{Intensity: 3}),
		put(world, Pose{Position: linalg.Vec3{X: 2}}, render.Model{Mesh: render.Cube}),
		put(world, Flag{[]linalg.Vec3{{Y: 2}, {X: 1, Y: 2}, {Y: 3}}, []uint32{0, 1, 2}}, render.Model{}),
		ecs.SpawnN(world, 1, Spark{linalg.Vec3{X: -1, Y: 3}, 0.2}),
	))

	scene, err := render.NewScene(world)
	check(err)
	defer scene.Close()
	renderer, err := render.New(device, render.Config{Width: 160, Height: 90, Library: &render.Library{
		Materials: map[string]render.Material{"gold": {Color: render.Hex(0xffd27a), Metallic: 1, Roughness: 0.3}},
	}})
	check(err)
	defer renderer.Close()

	err = render.Place(scene, func(p *Pose) render.Transform {
		return render.Transform{Position: p.Position, Rotation: p.Rotation}
	})
	check(err)
	err = render.Deform(scene, func(c *Flag) render.Surface {
		return render.Surface{Positions: c.Points, Triangles: c.Triangles}
	})
	check(err)
	err = render.Particles[Spark](scene, render.ParticleStyle{
		Dot: "return Dot(p.Position, p.Radius, vec3f(4.0, 1.5, 0.2));", Glow: true,
	})
	check(err)

	err = renderer.AddField("ball", `fn field(ray: Ray) -> Point {
	var p = ray.origin;
	for (var i = 0; i < 32; i++) { p += ray.direction * (length(p) - 1.0); }
	if length(p) > 1.001 { discard; }
	return Point(p, normalize(p), vec3f(0.8, 0.1, 0.1), 0.0, 0.3, vec3f()); // color, metallic, roughness, glow
}`)
	check(err)

	err = engine.View(ctx, func(*ecs.World) error { return scene.Read() }) // each frame
	check(err)
	err = renderer.Draw(scene, engine.Clock().Status().Alpha)
	check(err)
	picture, err := renderer.Image() // or give Config.Output a window's target
	check(err)
	stats, ball := renderer.Stats(), picture.NRGBAAt(80, 57)
	fmt.Println(stats.Draws, "draws,", stats.Particles, "particle, a red ball:", ball.R/2 > ball.G)
	// Output: 3 draws, 1 particle, a red ball: true
}

func put[A, B any](world *ecs.World, first A, second B) error {
	e, err := ecs.Spawn(world, first)
	return errors.Join(err, ecs.Set(world, e, second))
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
