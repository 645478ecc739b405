package render_test

import (
	"bytes"
	"context"
	"math"
	"testing"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/gpu/gputest"
	"github.com/atoll/atoll/kit/render"
	"github.com/atoll/atoll/linalg"
)

// turned is about Y, so that a quarter turn takes +X to −Z.
func turned(radians float32) linalg.Quat { return linalg.AxisAngle(linalg.Vec3{Y: 1}, radians) }

func testHierarchy(s *table) {
	child := s.marker(render.At(1, 0, 0))
	group := must(ecs.Spawn(s.world, struct{}{})) // It has no transform.
	arm := spawn(s.stage, render.Transform{Position: linalg.Vec3{X: 1}, Rotation: turned(math.Pi / 2)}, struct{}{})
	root := spawn(s.stage, render.At(-1, 0, 1).Scaled(2, 1, 3), struct{}{})
	for e, parent := range map[ecs.Entity]ecs.Entity{child: group, group: arm, arm: root} {
		check(s.t, ecs.Set(s.world, e, ecs.Parent(parent)))
	}
	picture := s.draw(1)
	s.wantMarker(picture, 1, -2)
	s.want(picture, 1.4, -2.65, markerLight) // The root stretches it along its own axes.
	s.want(picture, 1.65, -2, black)

	check(s.t, ecs.Set(s.world, s.camera, ecs.Parent(spawn(s.stage, render.At(2, 0, 0), struct{}{}))))
	s.wantMarker(s.draw(1), -1, -2)
}

func testAlpha(s *table) {
	e := s.marker(render.At(-3, 0, 0))
	moveTo := func(x float32) { check(s.t, ecs.Set(s.world, e, render.At(x, 0, 0).Scaled(0.25, 0.25, 0.25))) }
	var start ecs.State
	check(s.t, s.world.Capture(context.Background(), &start))
	s.wantMarker(s.draw(0), -3, 0)
	s.step()
	moveTo(-1)
	for alpha, x := range map[float64]float64{0: -3, 0.25: -2.5, 1: -1, 7: -1, -1: -3, math.NaN(): -1} {
		s.wantMarker(s.draw(alpha), x, 0)
	}

	// A frame that holds four ticks shows a time within the last.
	for range 4 {
		s.step()
	}
	moveTo(3)
	s.wantMarker(s.draw(0.5), 2.5, 0)

	// Neither a slot's last owner nor an undone future is blended in.
	s.step()
	s.world.Despawn(e)
	if again := s.marker(render.At(0, 0, 2)); again.Index() != e.Index() {
		s.t.Fatalf("%v does not reuse the slot of %v", again, e)
	}
	s.wantMarker(s.draw(0), 0, 2)
	check(s.t, s.world.Restore(context.Background(), &start))
	s.wantMarker(s.draw(0), -3, 0)
}

// A child stays on its circle between ticks, and goes the short way.
func testOrbit(s *table) {
	hub := spawn(s.stage, render.At(0, 0, 0), struct{}{})
	check(s.t, ecs.Set(s.world, s.marker(render.At(3, 0, 0)), ecs.Parent(hub)))
	s.draw(1)
	s.step()
	check(s.t, ecs.Set(s.world, hub, render.Transform{Rotation: turned(-1.5 * math.Pi)}))
	s.wantMarker(s.draw(0.5), 3/math.Sqrt2, -3/math.Sqrt2)
}

func testPlace(s *table) {
	type pose struct{ X, Turn float32 }
	check(s.t, render.Place(s.scene, func(p *pose) render.Transform {
		return render.Transform{Position: linalg.Vec3{X: p.X}, Rotation: turned(p.Turn)}
	}))
	e := must(ecs.Spawn(s.world, markerModel))
	check(s.t, ecs.Set(s.world, e, pose{X: -2}))
	s.wantMarker(s.draw(1), -2, 0)
	s.step()
	check(s.t, ecs.Set(s.world, e, pose{X: 2}))
	s.wantMarker(s.draw(0.75), 1, 0)
	check(s.t, ecs.Set(s.world, e, pose{X: 2, Turn: math.Pi / 2}))
	check(s.t, ecs.Set(s.world, e, render.At(3, 0, 0).Scaled(0.25, 1, 0.25)))
	s.wantMarker(s.draw(1), 2, -3)
}

func testSurface(s *table) {
	check(s.t, render.Deform(s.scene, (*cloth).surface))
	sloped := func(slope float32) cloth {
		return sheet(3, func(u, v float32) linalg.Vec3 { return linalg.Vec3{X: 2 * u, Y: 2 * u * slope, Z: 2 * v} })
	}
	from := linalg.DVec3{X: 1, Y: 2}
	s.sun(from, render.DirectionalLight{Intensity: 2})
	light := func(slope float64) linalg.DVec3 {
		return gltf(grey(1), 0, 0.7, linalg.DVec3{X: -slope, Y: 1}.Normalized(), from).Times(2)
	}
	still, moving := spawn(s.stage, render.At(-3, 0, -3), render.Model{}), spawn(s.stage, render.At(0, 0, 0), render.Model{})
	check(s.t, ecs.Set(s.world, still, sloped(-1)))
	check(s.t, ecs.Set(s.world, moving, sloped(0)))
	s.want(s.draw(1), 1, 1, light(0))
	s.step()
	check(s.t, ecs.Set(s.world, moving, sloped(1)))
	picture := s.draw(0.5)
	s.want(picture, 1, 1, light(0.5))
	s.want(picture, -2, -2, light(-1))

	torn := sloped(0)
	torn.Triangles[4] = 9
	check(s.t, ecs.Set(s.world, moving, torn))
	wantError(s.t, s.scene.Read(), render.CodeBadMesh, moving.String(), "triangle 1 has the index 9")
	check(s.t, s.renderer.Draw(s.scene, 1))
	s.want(must(s.renderer.Image()), -2, -2, light(-1))
}

var redSpots = render.ParticleStyle{Glow: true, Dot: "return Dot(p.Position, p.Radius, vec3f(0.25, 0.0, 0.0));"}

func testParticles(s *table) {
	type ball struct{ X, Y, Z float64 }
	check(s.t, render.Particles[mote](s.scene, redSpots))
	check(s.t, render.Particles[ball](s.scene, render.ParticleStyle{Roughness: 1, Dot: "return Dot(p, 1.0, vec3f(0.5));"}))
	const half = 1.0 / 16 // of a pixel
	check(s.t, ecs.SpawnN(s.world, 2, mote{linalg.Vec3{X: half, Y: 1, Z: -2 + half}, 1}))
	must(ecs.Spawn(s.world, mote{linalg.Vec3{X: 3}, 0}))
	must(ecs.Spawn(s.world, mote{linalg.Vec3{X: -2, Y: 1, Z: 2}, 0.5})) // Under the ball.
	must(ecs.Spawn(s.world, ball{-2 + half, 3, 2 + half}))
	picture := s.draw(1)
	s.want(picture, 0, -2, linalg.DVec3{X: 0.5})
	s.want(picture, 0.5, -2, linalg.DVec3{X: 0.5 * 0.75 * 0.75})
	s.want(picture, 3, 0, black)
	s.want(picture, -2, 2, black)

	s.floor(render.Material{Roughness: 1})
	from := linalg.DVec3{X: -1, Y: 1}
	s.sun(from, render.DirectionalLight{Intensity: 2, Shadow: 12})
	picture = s.draw(1)
	s.want(picture, -2.5, 2, gltf(grey(0.5), 0, 1, linalg.DVec3{X: -0.5, Y: math.Sqrt(0.75)}, from).Times(2))
	s.want(picture, 1, 2, black)
	s.want(picture, 3, 2, gltf(grey(1), 0, 1, up, from).Times(2))
}

func testSnapshot(s *table) {
	ctx := context.Background()
	s.floor(render.Material{Roughness: 0.5})
	s.sun(linalg.DVec3{X: 1, Y: 1}, render.DirectionalLight{Intensity: 2, Shadow: 12})
	check(s.t, ecs.Set(s.world, s.marker(render.At(1, 1, 0)), ecs.Parent(spawn(s.stage, render.At(1, 1, 1), render.PointLight{Intensity: 1}))))
	var state ecs.State
	var file bytes.Buffer
	check(s.t, s.world.Capture(ctx, &state))
	check(s.t, state.Write(&file, ecs.Label{}))
	before := s.draw(1)
	s.reset(s.t)
	check(s.t, s.world.Load(ctx, must(ecs.ReadSnapshot(&file)), ecs.Migration{}))
	if after := s.draw(1); !bytes.Equal(before.Pix, after.Pix) {
		s.t.Error("the loaded world looks different")
	}
}

func TestAWorldWithASceneHasTheSameChecksum(t *testing.T) {
	run := func(watched bool) ecs.Checksum {
		world := must(ecs.NewWorld(ecs.Config{}))
		defer world.Close(t.Context())
		read := func() error { return nil }
		if watched {
			scene := must(render.NewScene(world))
			check(t, render.Deform(scene, (*cloth).surface))
			check(t, render.Particles[mote](scene, redSpots))
			read = scene.Read
		}
		for range 3 {
			must(ecs.Spawn(world, render.Transform{}))
			check(t, read())
			check(t, world.Step(t.Context(), 1))
		}
		return must(world.Checksum())
	}
	if watched, alone := run(true), run(false); watched != alone {
		t.Errorf("the checksum is %v with a scene, and %v without", watched, alone)
	}
}

func TestParticlesComeStraightFromTheDevice(t *testing.T) {
	gputest.Require(t)
	ctx := t.Context()
	system := must(actors.NewSystem(actors.Config{}))
	defer system.Close(ctx)
	actor := must(gpu.Spawn(ctx, system, gpu.Config{}))
	client, systems := must(actor.Connect(ctx, gpu.ClientConfig{})), must(gpu.NewSystems(ctx, actor, gpu.ClientConfig{}))
	defer systems.Close(ctx)
	var s *table
	check(t, client.Do(ctx, func(d *gpu.Device) error {
		s = newTable(t, d)
		return nil
	}))
	drift := must(systems.Compile(ctx, gpu.Program{
		Name: "drift", Ports: []gpu.Port{gpu.Write[mote]("m")},
		Source: "fn update(row: u32) { var v = m(row); v.Position.x += 1.0; set_m(row, v); }",
	}))
	check(t, s.world.Add(ecs.OnKernel("drift", drift)))
	style := redSpots
	style.Systems = systems
	check(t, render.Particles[mote](s.scene, style))
	must(ecs.Spawn(s.world, mote{linalg.Vec3{X: -2}, 1}))

	var stats gpu.Stats
	draw := func(*gpu.Device) error { return s.renderer.Draw(s.scene, 1) }
	for tick := range 4 { // Before the first, the host has the column.
		check(t, s.scene.Read())
		check(t, client.Do(ctx, draw))
		check(t, client.Do(ctx, func(d *gpu.Device) error {
			if read := d.Stats().ReadBytes - stats.ReadBytes; read != 0 {
				t.Errorf("%d bytes were read back at tick %d", read, tick)
			}
			s.wantMarker(must(s.renderer.Image()), float64(tick-2), 0)
			stats = d.Stats()
			return nil
		}))
		s.step()
	}
	frame := func() {
		s.step()
		check(t, s.scene.Read())
		check(t, client.Do(ctx, draw))
	}
	if n := testing.AllocsPerRun(10, frame); n != 0 && !raceDetector {
		t.Errorf("a tick and a frame made %v allocations", n)
	}
}
