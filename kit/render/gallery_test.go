package render_test

import (
	"flag"
	"image"
	"image/color"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/gpu/gputest"
	"github.com/atoll/atoll/kit/render"
	"github.com/atoll/atoll/linalg"
)

var galleryPath = flag.String("gallery", "", "file for a picture of all that the package draws")

const blobs = `
fn blob(p: vec3f) -> f32 {
	let q = p - vec3f(-4.2, 0.9, 1.2);
	let a = length(q) - 0.75;
	let b = length(q - vec3f(0.65, 0.85, 0.0)) - 0.42;
	let c = length(q - vec3f(-0.5, -0.75, 0.7)) - 0.5;
	return -log(exp(-6.0 * min(a, 9.0)) + exp(-6.0 * min(b, 9.0)) + exp(-6.0 * min(c, 9.0))) / 6.0;
}

fn field(ray: Ray) -> Point {
	var p = ray.origin;
	for (var i = 0; i < 48 && blob(p) > 0.001 && distance(p, ray.origin) < 80.0; i++) { p += ray.direction * blob(p); }
	if blob(p) > 0.01 { discard; }
	let e = vec2f(0.005, 0.0);
	let normal = normalize(vec3f(blob(p + e.xyy), blob(p + e.yxy), blob(p + e.yyx)) - blob(p));
	return Point(p, normal, vec3f(0.06, 0.4, 0.12), 0.0, 0.25, vec3f());
}`

type ember struct {
	Position linalg.Vec3
	Heat     float32
}

func galleryLibrary() *render.Library {
	tiles, bumps := image.NewGray(image.Rect(0, 0, 256, 256)), image.NewNRGBA(image.Rect(0, 0, 256, 256))
	for y := range 256 {
		for x := range 256 {
			tiles.SetGray(x, y, color.Gray{uint8(150 + 30*((x/128+y/128)%2))})
			wave := func(i int) uint8 { return uint8(128 + 45*math.Sin(float64(i)*math.Pi/32)) }
			bumps.SetNRGBA(x, y, color.NRGBA{wave(x), wave(y), 240, 255})
		}
	}
	return &render.Library{
		Textures: map[string]image.Image{"tiles": tiles, "bumps": bumps},
		Materials: map[string]render.Material{
			"floor":   {Color: render.Hex(0xf0e4d0), ColorMap: "tiles", Roughness: 0.7, Repeat: linalg.Vec2{X: 250, Y: 250}},
			"gold":    {Color: render.Hex(0xffd27a), Metallic: 1, Roughness: 0.28},
			"chrome":  {Color: render.Hex(0xf0f0f0), Metallic: 1, Roughness: 0.08},
			"plastic": {Roughness: 0.3},
			"bumpy":   {Color: render.Hex(0x2a6fb0), Roughness: 0.35, NormalMap: "bumps"},
			"bulb":    {Glow: render.Hex(0xffa040).Times(25)},
		},
	}
}

// With -gallery this saves its picture, for the eye and for the manual.
func TestEverythingInOneFrame(t *testing.T) {
	config := render.Config{Width: 96, Height: 54, Samples: 1, ShadowSize: 64, Library: galleryLibrary()}
	if *galleryPath != "" {
		config.Width, config.Height, config.Samples, config.ShadowSize = 1120, 630, 4, 2048
	}
	s := newStage(t, gputest.Open(t), config)
	spawn(s, render.At(1.5, 3.9, 10).LookingAt(0, 1.1, 0), render.Camera{FieldOfView: 0.7, Bloom: 0.4, Exposure: -0.5})
	spawn(s, render.At(-6, 5, 3).LookingAt(0, 0, 0), render.DirectionalLight{Color: render.Hex(0xfff0dc), Intensity: 4, Shadow: 20})
	spawn(s, render.At(0, 0, 0).Scaled(500, 1, 500), render.Model{Mesh: render.Plane, Material: "floor"})
	spawn(s, render.At(-1.6, 1, 0), render.Model{Mesh: render.Sphere, Material: "gold"})
	spawn(s, render.At(0.4, 0.6, 2).Scaled(0.6, 0.6, 0.6), render.Model{Mesh: render.Sphere, Material: "chrome"})
	spawn(s, render.At(-1.6, 0.27, 3).Scaled(0.9, 0.9, 0.9), render.Model{Mesh: render.Torus, Material: "plastic", Tint: render.Hex(0xd03020)})
	spawn(s, render.At(1.6, 0.8, -0.6).LookingAt(4, 0.8, 3).Scaled(0.8, 0.8, 0.8), render.Model{Mesh: render.Cube, Material: "bumpy"})
	for i := range 7 {
		spawn(s, render.At(2.6*float32(i)-9, 1.5, -5).Scaled(0.35, 1.5, 0.35), render.Model{Mesh: render.Cylinder})
	}
	bulb := spawn(s, render.At(3.3, 0.45, 0.6).Scaled(0.12, 0.12, 0.12), render.Model{Mesh: render.Sphere, Material: "bulb"})
	check(t, ecs.Set(s.world, bulb, render.PointLight{Color: render.Hex(0xffa040), Intensity: 2}))

	banner := sheet(24, func(u, v float32) linalg.Vec3 {
		return linalg.Vec3{X: 2.5 * u, Y: -1.8 * v, Z: 0.25 * v * linalg.Sin(14*u+2*v)}
	})
	check(t, ecs.Set(s.world, spawn(s, render.At(1.5, 3, -4.5), render.Model{Tint: render.Hex(0xb02858)}), banner))
	check(t, render.Deform(s.scene, (*cloth).surface))

	noise := rand.New(rand.NewPCG(1, 2))
	scatter := func(width float32) float32 { return float32(noise.NormFloat64()) * width }
	for range 300 {
		height := noise.Float32()
		must(ecs.Spawn(s.world, ember{linalg.Vec3{X: 3.3 + scatter(0.4*height), Y: 0.5 + 2.2*height, Z: 0.6 + scatter(0.4*height)}, 1 - height}))
		x, z := scatter(0.35), scatter(0.35)
		must(ecs.Spawn(s.world, mote{linalg.Vec3{X: 2.6 + x, Y: 0.06 + 0.5*height*linalg.Exp(-5*(x*x+z*z)), Z: 3.2 + z}, 0.06}))
	}
	check(t, render.Particles[ember](s.scene, render.ParticleStyle{Glow: true, Dot: "return Dot(p.Position, 0.03, vec3f(5.0, 1.2, 0.2) * (0.3 + 2.0 * p.Heat));"}))
	check(t, render.Particles[mote](s.scene, render.ParticleStyle{Roughness: 0.2, Dot: "return Dot(p.Position, p.Radius, vec3f(0.05, 0.4, 0.7));"}))
	check(t, s.renderer.AddField("blobs", blobs))

	picture := s.draw(1)
	if got := s.renderer.Stats(); got.Draws != 8 || got.Particles != 600 || got.PointLights != 1 || got.Placeholders != 0 {
		t.Errorf("the frame had %+v", got)
	}
	if *galleryPath != "" {
		file := must(os.Create(*galleryPath))
		check(t, png.Encode(file, picture))
		check(t, file.Close())
		return
	}

	t.Run("leaves the checksum alone", func(t *testing.T) {
		before := must(s.world.Checksum())
		s.draw(0.5)
		if after := must(s.world.Checksum()); after != before {
			t.Errorf("the checksum went from %v to %v", before, after)
		}
	})
	t.Run("allocates nothing", func(t *testing.T) {
		if raceDetector {
			t.Skip("sync.Pool drops values under the race detector")
		}
		check(t, ecs.Set(s.world, bulb, ecs.Parent(spawn(s, render.At(0, 0, 0), render.Model{Mesh: "missing"}))))
		frame := func() {
			s.step()
			check(t, s.scene.Read())
			check(t, s.renderer.Draw(s.scene, 0.5))
		}
		frame()
		frame()
		if n := testing.AllocsPerRun(10, frame); n != 0 {
			t.Errorf("a steady frame made %v allocations", n)
		}
	})
}
