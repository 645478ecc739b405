package render_test

import (
	"testing"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/gpu/gputest"
	"github.com/atoll/atoll/kit/render"
)

// newCrowd returns a stage of cubes whose frames are only the host's part: no
// output needs a pass.
func newCrowd(t testing.TB, device *gpu.Device, count int) *stage {
	s := newStage(t, device, render.Config{Width: 16, Height: 9, ShadowSize: 16})
	t.Cleanup(s.renderer.Close)
	const nothing gpu.NamedResource = "nothing"
	check(t, s.renderer.Graph().SetOutputs(nothing))
	check(t, s.renderer.Graph().Add(gpu.Pass{Name: "nothing", Record: func(*gpu.Encoder) error { return nil }}.Writing(nothing)))
	spawn(s, render.At(0, 500, 500).LookingAt(0, 0, 0), render.Camera{Far: 2000})
	spawn(s, render.At(1, 1, 1).LookingAt(0, 0, 0), render.DirectionalLight{Shadow: 1000})
	type cube struct {
		ecs.Bundle
		render.Transform
		render.Model
	}
	cubes := make([]cube, count)
	for i := range cubes {
		cubes[i] = cube{Transform: render.At(float32(i%400-200), 0, float32(i/400-125)), Model: render.Model{Mesh: render.Cube}}
	}
	must(ecs.SpawnAll(s.world, cubes))
	return s
}

func BenchmarkHostSide(b *testing.B) {
	s := newCrowd(b, gputest.Open(b), 100_000)
	b.Run("read", func(b *testing.B) {
		for b.Loop() {
			s.step()
			check(b, s.scene.Read())
		}
	})
	b.Run("draw", func(b *testing.B) {
		check(b, s.scene.Read())
		for b.Loop() {
			check(b, s.renderer.Draw(s.scene, 0.5))
		}
	})
}
