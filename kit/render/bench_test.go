package render_test

import (
	"testing"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/gpu/gputest"
	"github.com/atoll/atoll/kit/render"
)

// The host's part of a frame of 100,000 cubes: no output needs a pass.
func BenchmarkHostSide(b *testing.B) {
	s := newStage(b, gputest.Open(b), render.Config{Width: 16, Height: 9})
	check(b, s.renderer.Graph().SetOutputs(gpu.NamedResource("nothing")))
	check(b, s.renderer.Graph().Add(gpu.Pass{Name: "nothing", Record: func(*gpu.Encoder) error { return nil }}.Writing(gpu.NamedResource("nothing"))))
	defer s.renderer.Close()
	spawn(s, render.At(0, 500, 500).LookingAt(0, 0, 0), render.Camera{Far: 2000})
	spawn(s, render.At(1, 1, 1).LookingAt(0, 0, 0), render.DirectionalLight{Shadow: 1000})
	type cube struct {
		ecs.Bundle
		render.Transform
		render.Model
	}
	cubes := make([]cube, 100_000)
	for i := range cubes {
		cubes[i] = cube{Transform: render.At(float32(i%400-200), 0, float32(i/400-125)), Model: render.Model{Mesh: render.Cube}}
	}
	must(ecs.SpawnAll(s.world, cubes))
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
