package render_test

import (
	"context"
	"image"
	"math"
	"testing"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/kit/render"
	"github.com/atoll/atoll/linalg"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

// stage is a world with a scene and a renderer.
type stage struct {
	t        testing.TB
	world    *ecs.World
	scene    *render.Scene
	renderer *render.Renderer
	problems []*diagnostics.Record
}

func newStage(t testing.TB, device *gpu.Device, config render.Config) *stage {
	s := new(stage)
	config.Report = func(problem *diagnostics.Record) { s.problems = append(s.problems, problem) }
	s.renderer = must(render.New(device, config))
	s.reset(t)
	return s
}

// reset gives the stage an empty world. Renderers take long to make.
func (s *stage) reset(t testing.TB) {
	world := must(ecs.NewWorld(ecs.Config{}))
	t.Cleanup(func() { check(t, world.Close(context.Background())) })
	s.t, s.world, s.scene, s.problems = t, world, must(render.NewScene(world)), nil
	t.Cleanup(s.scene.Close)
}

func spawn[T any](s *stage, place render.Transform, component T) ecs.Entity {
	e := must(ecs.Spawn(s.world, place))
	check(s.t, ecs.Set(s.world, e, component))
	return e
}

func (s *stage) step() { check(s.t, s.world.Step(context.Background(), 1)) }

func (s *stage) draw(alpha float64) *image.NRGBA {
	s.t.Helper()
	check(s.t, s.scene.Read())
	check(s.t, s.renderer.Draw(s.scene, alpha))
	return must(s.renderer.Image())
}

// displayed is the byte for an amount of light: Narkowicz's curve, then sRGB.
func displayed(x float64) float64 {
	y := min(1, x*(2.51*x+0.03)/(x*(2.43*x+0.59)+0.14))
	if y <= 0.0031308 {
		return 255 * 12.92 * y
	}
	return 255 * (1.055*math.Pow(y, 1/2.4) - 0.055)
}

type mote struct {
	Position linalg.Vec3
	Radius   float32
}

type cloth struct {
	Points    []linalg.Vec3
	Triangles []uint32
}

func (c *cloth) surface() render.Surface {
	return render.Surface{Positions: c.Points, Triangles: c.Triangles}
}

func sheet(side uint32, at func(u, v float32) linalg.Vec3) (c cloth) {
	for i := range side * side {
		c.Points = append(c.Points, at(float32(i%side)/float32(side-1), float32(i/side)/float32(side-1)))
		if i%side > 0 && i >= side {
			c.Triangles = append(c.Triangles, i-side-1, i-1, i, i-side-1, i, i-side)
		}
	}
	return c
}
