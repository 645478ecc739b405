package render_test

import (
	"image"
	"math/rand/v2"
	"testing"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/gpu/gputest"
	"github.com/atoll/atoll/kit/render"
	"github.com/atoll/atoll/linalg"
)

// differing counts the pixels that are more than a few steps apart.
func differing(a, b *image.NRGBA) (count int) {
	for i := 0; i < len(a.Pix); i += 4 {
		for j := i; j < i+3; j++ {
			if max(a.Pix[j], b.Pix[j])-min(a.Pix[j], b.Pix[j]) > 3 {
				count++
				break
			}
		}
	}
	return count
}

// spawnCrowd has models that overlap, mirror, lack normals, and reach past the view.
func spawnCrowd(s *stage) {
	random := rand.New(rand.NewPCG(1, 2))
	models := []render.Model{{Mesh: render.Cube}, {Mesh: render.Plane, Material: "leaf"}, {Mesh: "shard", Material: "brass"}}
	for i := range 900 {
		model := models[i%3]
		model.Tint = render.Color{R: random.Float32(), G: random.Float32(), B: 0.5}
		place := render.At(24*random.Float32()-12, 2*random.Float32()-1, 16*random.Float32()-8).LookingAt(1, 3, 2).Scaled(0.3, 0.2, 0.25)
		if i%6 == 2 {
			place.Scale.X *= -1
		}
		spawn(s, place, model)
	}
}

// The device's own rasterizer is the reference.
func TestSpecksLookLikeAnyMesh(t *testing.T) {
	const width, height = 100, 70
	device := gputest.Open(t)
	library := &render.Library{
		Materials: map[string]render.Material{"leaf": {Roughness: 1, TwoSided: true, Glow: render.Color{G: 0.1}}, "brass": {Metallic: 1, Roughness: 0.5}},
		Meshes: map[string]*render.Mesh{"shard": {
			Vertices: []render.Vertex{{Position: linalg.Vec3{X: 1}}, {Position: linalg.Vec3{Y: 1}}, {Position: linalg.Vec3{Z: 1}}}, Indices: []uint32{0, 1, 2},
		}},
	}
	for samples, camera := range map[int]render.Camera{1: {Height: 12}, 4: {}} {
		s := newStage(t, device, render.Config{Width: width, Height: height, Samples: samples, ShadowSize: 200, Library: library})
		spawn(s, render.At(0, 14, 9).LookingAt(0, 0, 0), camera)
		spawn(s, render.At(-2, 2, 1).LookingAt(0, 0, 0), render.DirectionalLight{Intensity: 3, Shadow: 30})
		empty := s.draw(1)
		spawnCrowd(s)
		compare := func(scene string, casters int) {
			s.renderer.SetSpecks(false)
			want := s.draw(1)
			s.renderer.SetSpecks(true)
			got := s.draw(1)
			if seen, casting := s.renderer.Specks(); seen != 3 || casting != casters {
				t.Fatalf("%d draws had specks in view and %d in the shadow map, want 3 and %d", seen, casting, casters)
			}
			wrong, drawn := differing(got, want), differing(empty, want)
			if t.Logf("%d samples, %s: %d of %d pixels differ", samples, scene, wrong, drawn); drawn < 1000 || wrong > drawn/200 {
				t.Fail()
			}
		}
		compare("alone", 3)
		floor := spawn(s, render.At(0, 0, 0).Scaled(7, 1, 7), render.Model{Mesh: render.Plane})
		compare("half sunk in a floor", 3)
		check(t, s.renderer.Output().Resize(height, width)) // As many pixels, in new textures.
		compare("upright", 3)
		check(t, render.Particles[mote](s.scene, render.ParticleStyle{Dot: "return Dot(p.Position, p.Radius, vec3f(1.0));", Glow: true}))
		must(ecs.Spawn(s.world, mote{Position: linalg.Vec3{Y: -4}, Radius: 8}))
		compare("with a later pass", 3)
		s.world.Despawn(floor)
		compare("hiding a glow", 3)
		spawn(s, render.At(1, 0, 1).Scaled(2, 2, 2), render.Model{Mesh: render.Cube})
		for i := range 2100 {
			spawn(s, render.At(float32(i%50)/8-3, 1, float32(i/50)/8-3).Scaled(0.04, 0.04, 0.04), render.Model{Mesh: render.Cube})
		}
		compare("in one draw with a large model", 2)
		if allocations := testing.AllocsPerRun(3, func() { check(t, s.renderer.Draw(s.scene, 1)) }); allocations > 0 && !raceDetector {
			t.Errorf("a frame with specks allocates %v times", allocations)
		}
		s.renderer.Close()
	}
}
