package render_test

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/color"
	"image/png"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/gpu/gputest"
	"github.com/atoll/atoll/kit/assets"
	"github.com/atoll/atoll/kit/render"
	"github.com/atoll/atoll/linalg"
)

func wantError(t testing.TB, err error, code diagnostics.Code, texts ...string) {
	t.Helper()
	if !errors.Is(err, code) {
		t.Fatalf("got the error %v, want the code %s", err, code)
	}
	for _, text := range texts {
		if !strings.Contains(err.Error(), text) {
			t.Errorf("the error %q lacks %q", err, text)
		}
	}
}

// wantPlaceholder checks for checks, on a square that reaches 1 from a place.
func (s *table) wantPlaceholder(picture *image.NRGBA, x, z float64) {
	s.t.Helper()
	dark, bright := pixelAt(picture, x-0.75, z-0.75), pixelAt(picture, x-0.25, z-0.75)
	if bright.R < 200 || bright.B < 200 || bright.G > 40 || dark.R > 120 {
		s.t.Errorf("at (%v, %v) are %v and %v, not magenta checks", x, z, dark, bright)
	}
}

func testPlaceholders(s *table) {
	s.sun(up, render.DirectionalLight{Intensity: 3})
	s.library.Meshes = map[string]*render.Mesh{"torn": {Indices: []uint32{0, 1, 2}}, "empty": {}}
	s.library.Materials["bare"] = render.Material{ColorMap: "no texture"}
	s.library.Materials["void"] = render.Material{NormalMap: "no pixels"}
	s.library.Textures = map[string]image.Image{"no pixels": new(image.Gray)}
	models := []render.Model{
		{Mesh: "no mesh"}, {Mesh: "torn"}, {Mesh: render.Plane, Material: "no material"},
		{Mesh: render.Plane, Material: "bare"}, {Mesh: render.Plane, Material: "void"},
	}
	for i, model := range models {
		spawn(s.stage, render.At(float32(i%3*3-3), 0, float32(i/3*3)), model)
	}
	spawn(s.stage, render.At(0, 0, 0), render.Model{Mesh: "empty"})
	s.draw(1)
	picture := s.draw(1)
	for i := range models {
		s.wantPlaceholder(picture, float64(i%3*3-3), float64(i/3*3))
	}
	if got := s.renderer.Stats().Placeholders; got != 5 || len(s.problems) != 5 {
		s.t.Fatalf("%d placeholders gave the reports %v", got, s.problems)
	}
	wantError(s.t, s.problems[0], render.CodeMissing, `mesh "no mesh"`)
	wantError(s.t, s.problems[1], render.CodeBadMesh, `"torn"`, "triangle 0")
	wantError(s.t, s.problems[4], render.CodeLimit, `"no pixels"`)

	s.library.Materials["no material"] = s.library.Materials["lamp"]
	s.library.Textures["no texture"] = uniformImage(color.White)
	s.library.Materials["bare"] = render.Material{ColorMap: "no texture", Roughness: 1}
	s.want(s.draw(1), -3, 3, gltf(grey(1), 0, 1, up, up).Times(3))
	if got := s.renderer.Stats().Placeholders; got != 3 {
		s.t.Errorf("%d placeholders are left, want 3", got)
	}
}

func testFiles(s *table) {
	ctx := context.Background()
	var green, huge bytes.Buffer
	check(s.t, png.Encode(&green, uniformImage(color.NRGBA{G: 255, A: 255})))
	check(s.t, png.Encode(&huge, image.NewGray(image.Rect(0, 0, 8193, 1))))
	folder := fstest.MapFS{
		"tile.obj":  {Data: []byte("v -1 0 -1\nv -1 0 1\nv 1 0 1\nv 1 0 -1\nf 1 2 3 4\n")},
		"green.png": {Data: green.Bytes()}, "huge.png": {Data: huge.Bytes()},
	}
	files := must(assets.New(folder, assets.Config{Report: func(*diagnostics.Record) {}}))
	defer files.Close(ctx)
	s.library.LoadFrom(files)
	s.library.Materials["grass"] = render.Material{ColorMap: "green.png", Roughness: 1}
	s.sun(up, render.DirectionalLight{Intensity: 3})
	tile := spawn(s.stage, render.At(-2, 0, 0), render.Model{Mesh: "tile.obj", Material: "grass"})
	lost := spawn(s.stage, render.At(2, 0, 0), render.Model{Mesh: "lost.obj"})
	s.draw(1)
	settle := func(paths ...string) {
		for _, path := range paths {
			handle := s.library.MeshFiles.Get(path)
			_, _ = handle.Wait(ctx) // The picture shows how it went.
			handle.Close()
		}
	}
	settle("tile.obj", "lost.obj")
	texture, tooLarge := s.library.TextureFiles.Get("green.png"), s.library.TextureFiles.Get("huge.png")
	must(texture.Wait(ctx))
	_, err := tooLarge.Wait(ctx)
	wantError(s.t, err, render.CodeLimit, "8193")
	texture.Close()
	tooLarge.Close()
	grass := gltf(linalg.DVec3{Y: 1}, 0, 1, up, up).Times(3)
	picture := s.draw(1)
	s.want(picture, -2, 0, grass)
	s.want(picture, -2, 2, black)
	s.wantPlaceholder(picture, 2, 0)

	folder["tile.obj"] = &fstest.MapFile{Data: []byte("v -1 0 -1\nv -1 0 3.0\nv 1 0 3.0\nv 1 0 -1\nf 1 2 3 4\n")}
	files.Refresh()
	settle("tile.obj")
	s.want(s.draw(1), -2, 2, grass)

	objects := s.device.Stats().Objects
	s.world.Despawn(tile)
	s.world.Despawn(lost)
	for range 3 {
		s.draw(1)
	}
	if held, left := files.Stats().Assets, s.device.Stats().Objects; held != 0 || left >= objects {
		s.t.Errorf("%d unused assets are held, and %d of %d objects", held, left, objects)
	}
}

func testRefusals(s *table) {
	refused := func(code diagnostics.Code, text string, mend func()) {
		s.t.Helper()
		check(s.t, s.scene.Read())
		wantError(s.t, s.renderer.Draw(s.scene, 1), code, text)
		mend()
		s.wantMarker(s.draw(1), 1, 2)
	}
	marker := s.marker(render.At(1, 0, 2))
	s.renderer.SetCamera("rear")
	refused(render.CodeCamera, `"rear"`, func() { s.renderer.SetCamera("") })
	for _, camera := range []render.Camera{{FieldOfView: 60}, {Near: 5, Far: 1}, {Near: -1}, {Height: -1}} {
		check(s.t, ecs.Set(s.world, s.camera, camera))
		refused(render.CodeCamera, s.camera.String(), func() { check(s.t, ecs.Set(s.world, s.camera, render.Camera{Height: 8})) })
	}
	check(s.t, ecs.Set(s.world, marker, ecs.Parent(spawn(s.stage, render.At(0, 0, 0), ecs.Parent(marker)))))
	refused(render.CodeCycle, "its own ancestor", func() { ecs.Remove[ecs.ChildOf](s.world, marker) })
	check(s.t, ecs.SpawnN(s.world, render.MaxDirectionalLights+1, render.DirectionalLight{}))
	refused(render.CodeLimit, "5 directional", func() { check(s.t, s.world.DespawnAll(ecs.With[render.DirectionalLight]{})) })
	check(s.t, ecs.SpawnN(s.world, render.MaxPointLights, render.PointLight{Range: 1}))
	last := must(ecs.Spawn(s.world, render.PointLight{Range: 1}))
	refused(render.CodeLimit, "256 point", func() { s.world.Despawn(last) })

	if err := render.Particles[render.Model](s.scene, redSpots); err == nil || !strings.Contains(err.Error(), "Mesh") {
		s.t.Errorf("particles with a string gave %v", err)
	}
	check(s.t, render.Particles[mote](s.scene, render.ParticleStyle{Dot: "let a = 1;\nreturn Dot(p.Place, 1.0, vec3f());"}))
	wantError(s.t, s.renderer.Draw(s.scene, 1), gpu.CodeShader, "Place", "line 2")
	_, err := render.New(s.device, render.Config{Samples: 2})
	wantError(s.t, err, diagnostics.CodeBadSetting, "samples")
	_, err = render.New(s.device, render.Config{ShadowSize: 1 << 20})
	wantError(s.t, err, gpu.CodeLimit, "shadow map")
}

// The pass halves the canvas's light, before that is tone mapped.
func testOwnPass(s *table) {
	shader := must(s.device.NewShader("dim", "@fragment fn dim() -> @location(0) vec4f { return vec4f(frame.alpha); }"+render.Prelude()))
	layout, frame := s.renderer.Frame()
	canvas := s.renderer.Canvas()
	pipeline := must(s.device.RasterPipeline(gpu.RasterConfig{
		Shader: shader, Layouts: []*gpu.BindLayout{layout}, Target: canvas.Format(),
		Blends: []gpu.Blend{gpu.BlendMultiply}, Depth: gpu.DepthTest{Compare: gpu.CompareAlways, ReadOnly: true},
	}))
	check(s.t, s.renderer.Graph().Insert(render.PassBloom, gpu.Render("dim", canvas, gpu.Load{KeepColors: true, Depth: gpu.DepthKeep}, func(pass *gpu.RenderPass) {
		pass.SetPipeline(pipeline)
		pass.SetTable(gpu.PerFrame, frame)
		pass.Draw(3, 1)
	}).Reading(s.renderer.ShadowMap())))
	s.marker(render.At(0, 0, 0))
	s.want(s.draw(0.5), 0, 0, markerLight.Over(2))
	check(s.t, s.renderer.Graph().Remove("dim"))
}

const marchedBall = `
@group(1) @binding(0) var<uniform> ball: vec4f;

fn field(ray: Ray) -> Point {
	var p = ray.origin;
	for (var i = 0; i < 24; i++) { p += ray.direction * (distance(p, ball.xyz) - ball.w); }
	if distance(p, ball.xyz) > ball.w + 0.001 { discard; }
	return Point(p, normalize(p - ball.xyz), vec3f(0.5), 0.0, 1.0, vec3f());
}`

func testField(s *table) {
	const half = 1.0 / 16 // of a pixel
	ball := must(s.device.NewBuffer(gpu.BufferConfig{Size: 16, Usage: gpu.UsageUniform}))
	check(s.t, ball.Write(0, gpu.Bytes([]float32{-2 + half, 3, half, 1})))
	wantError(s.t, s.renderer.AddField("ball", "\nfn field() { oops }"), gpu.CodeShader, "line 2")
	check(s.t, s.renderer.AddField("ball", marchedBall, ball))
	s.floor(render.Material{Roughness: 1})
	from := linalg.DVec3{X: -1, Y: 1}
	s.sun(from, render.DirectionalLight{Intensity: 2, Shadow: 12})
	s.marker(render.At(-2, 5, 0.7))
	spawn(s.stage, render.At(0, -1, 0).Scaled(900, 1, 900), render.Model{Mesh: render.Plane}) // It deepens the shadow map.
	picture := s.draw(1)
	s.want(picture, -2, 0, gltf(grey(0.5), 0, 1, up, from).Times(2))
	s.want(picture, -2.5, 0, gltf(grey(0.5), 0, 1, linalg.DVec3{X: -0.5, Y: 0.866}, from).Times(2))
	s.want(picture, -2, 0.7, markerLight)
	s.want(picture, 1, 0, black)
	s.want(picture, 1, 2, gltf(grey(1), 0, 1, up, from).Times(2))
}

func TestAnOutputOfOnesOwn(t *testing.T) {
	device := gputest.Open(t)
	output := must(device.NewTarget(gpu.TargetConfig{Width: 5, Height: 3, Colors: []gpu.TextureFormat{gpu.FormatBGRA8SRGB}, Depth: gpu.FormatDepth16}))
	var bytesLeft []int
	for range 2 {
		s := &table{library: new(render.Library)}
		s.stage = newStage(t, device, render.Config{Output: output, ShadowSize: 1, Library: s.library})
		s.clear(t)
		s.marker(render.At(2+1.0/16, 0, 0))
		check(t, output.Resize(5, 3))
		s.draw(1)
		check(t, output.Resize(tablePixels, tablePixels))
		picture := s.draw(1)
		s.want(picture, 2, 0, markerLight)
		s.want(picture, 2.25, 0, markerLight.Over(2)) // The edge covers two samples of four.
		for range 3 {
			s.draw(1) // Fills the device's rings of staging buffers.
		}
		s.renderer.Close()
		bytesLeft = append(bytesLeft, device.Stats().Bytes, device.Stats().Objects)
	}
	if want := tablePixels * tablePixels * 6; bytesLeft[0] != want || bytesLeft[2] != want || bytesLeft[1] != bytesLeft[3] {
		t.Errorf("closed renderers left bytes and objects of %v; the output has %d bytes", bytesLeft, want)
	}
}
