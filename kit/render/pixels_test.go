package render_test

import (
	"image"
	"image/color"
	"math"
	"testing"

	"go.uber.org/goleak"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/gpu/gputest"
	"github.com/atoll/atoll/kit/render"
	"github.com/atoll/atoll/linalg"
)

// table is a stage seen from straight above, in parallel: x to the right and z
// down, each from −4 to 4. Its sky is black.
type table struct {
	*stage
	device  *gpu.Device
	library *render.Library
	camera  ecs.Entity
}

const tablePixels = 64

var (
	fromAbove = render.Transform{Position: linalg.Vec3{Y: 10}, Rotation: linalg.AxisAngle(linalg.Vec3{X: 1}, -math.Pi/2)}
	up        = linalg.DVec3{Y: 1}
	black     = linalg.DVec3{}
)

func newTable(t testing.TB, device *gpu.Device) *table {
	s := &table{device: device, library: new(render.Library)}
	s.stage = newStage(t, device, render.Config{Width: tablePixels, Height: tablePixels, Samples: 1, ShadowSize: 256, KeepFrames: 2, Library: s.library})
	s.clear(t)
	return s
}

func (s *table) clear(t testing.TB) {
	s.reset(t)
	*s.library = render.Library{Materials: map[string]render.Material{
		"lamp": {Color: render.Color{R: 1e-9}, Metallic: 1, Glow: render.Color{R: 1, G: 1, B: 1}}, // Shows its tint.
	}}
	check(t, ecs.SetResource(s.world, render.Sky{}))
	s.camera = spawn(s.stage, fromAbove, render.Camera{Height: 8})
}

func (s *table) floor(material render.Material) {
	s.library.Materials["floor"] = material
	spawn(s.stage, render.At(0, 0, 0).Scaled(4, 1, 4), render.Model{Mesh: render.Plane, Material: "floor"})
}

func (s *table) sun(from linalg.DVec3, light render.DirectionalLight) ecs.Entity {
	return spawn(s.stage, render.Transform{Position: linalg.Convert3[float32](from)}.LookingAt(0, 0, 0), light)
}

// marker is a square of a quarter unit's reach that gives off 0.5 of red.
func (s *table) marker(place render.Transform) ecs.Entity {
	return spawn(s.stage, place.Scaled(0.25, 0.25, 0.25), markerModel)
}

var (
	markerModel = render.Model{Mesh: render.Plane, Material: "lamp", Tint: render.Color{R: 0.5}}
	markerLight = linalg.DVec3{X: 0.5}
)

func pixelAt(picture *image.NRGBA, x, z float64) color.NRGBA {
	return picture.NRGBAAt(int((x+4)*tablePixels/8), int((z+4)*tablePixels/8))
}

// want checks that so much light comes from a place.
func (s *table) want(picture *image.NRGBA, x, z float64, light linalg.DVec3) {
	s.t.Helper()
	got := pixelAt(picture, x, z)
	want := linalg.DVec3{X: displayed(light.X), Y: displayed(light.Y), Z: displayed(light.Z)}
	if miss := want.Minus(linalg.DVec3{X: float64(got.R), Y: float64(got.G), Z: float64(got.B)}).Abs(); max(miss.X, miss.Y, miss.Z) > 1.5 {
		s.t.Errorf("at (%v, %v) the pixel is %v, want %.1f", x, z, got, want)
	}
}

// wantMarker checks the middle of the red pixels.
func (s *table) wantMarker(picture *image.NRGBA, x, z float64) {
	s.t.Helper()
	var sum linalg.DVec2
	count := 0.0
	for i := range tablePixels * tablePixels {
		if picture.Pix[4*i] > 100 {
			sum.Add(linalg.DVec2{X: (float64(i%tablePixels)+0.5)/8 - 4, Y: (float64(i/tablePixels)+0.5)/8 - 4})
			count++
		}
	}
	if got := sum.Over(count); !(got.Distance(linalg.DVec2{X: x, Y: z}) < 0.1) {
		s.t.Errorf("the marker is at %.2f, want (%.2f, %.2f)", got, x, z)
	}
}

func grey(x float64) linalg.DVec3 { return linalg.DVec3{X: x, Y: x, Z: x} }

// gltf is the BRDF of appendix B of the glTF 2.0 specification, times the cosine
// of the light, for an eye straight above.
func gltf(base linalg.DVec3, metallic, roughness float64, n, l linalg.DVec3) linalg.DVec3 {
	l.Normalize()
	h := l.Plus(up).Normalized()
	a2, nl, nv, nh := math.Pow(roughness, 4), n.Dot(l), n.Dot(up), n.Dot(h)
	spread := nh*nh*(a2-1) + 1
	distribution := a2 / (math.Pi * spread * spread)
	lambda := func(cos float64) float64 { return (math.Sqrt(1+a2*(1/(cos*cos)-1)) - 1) / 2 }
	specular := distribution / (1 + lambda(nl) + lambda(nv)) / (4 * nl * nv)
	fresnel := func(f0 float64) float64 { return f0 + (1-f0)*math.Pow(1-h.Dot(up), 5) }
	channel := func(c float64) float64 {
		dielectric := (1-fresnel(0.04))*c/math.Pi + fresnel(0.04)*specular
		return nl * ((1-metallic)*dielectric + metallic*fresnel(c)*specular)
	}
	return linalg.DVec3{X: channel(base.X), Y: channel(base.Y), Z: channel(base.Z)}
}

func uniformImage(c color.Color) image.Image {
	picture := image.NewNRGBA(image.Rect(0, 0, 1, 1))
	picture.Set(0, 0, c)
	return picture
}

// The cases share a renderer, which takes long to make on a software adapter.
func TestPixels(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	s := newTable(t, gputest.Open(t))
	defer s.device.Close()
	defer s.renderer.Close()
	defer s.world.Close(t.Context()) // The first one; each case closes its own.
	for _, c := range []struct {
		name string
		run  func(*table)
	}{
		{"materials", testMaterials}, {"point light", testPointLight}, {"shadow", testShadow}, {"sky", testSky},
		{"color map", testColorMap}, {"mips", testMips}, {"other maps", testOtherMaps}, {"normals", testNormals},
		{"bloom", testBloom}, {"culling", testCulling}, {"perspective", testPerspective}, {"one draw", testOneDraw},
		{"hierarchy", testHierarchy}, {"alpha", testAlpha}, {"orbit", testOrbit}, {"own components", testPlace},
		{"surface", testSurface}, {"particles", testParticles}, {"snapshot", testSnapshot},
		{"placeholders", testPlaceholders}, {"files", testFiles}, {"refusals", testRefusals},
		{"own pass", testOwnPass}, {"field", testField},
	} {
		t.Run(c.name, func(t *testing.T) {
			s.clear(t)
			c.run(s)
		})
	}
}

func testMaterials(s *table) {
	s.floor(render.Material{})
	base, warm := linalg.DVec3{X: 0.8, Y: 0.4, Z: 0.1}, linalg.DVec3{X: 1.5, Y: 1.5, Z: 0.75}
	for _, from := range []linalg.DVec3{up, {X: 1, Y: 2}, {Y: 1, Z: -3}} {
		sun := s.sun(from, render.DirectionalLight{Color: render.Color{R: 1, G: 1, B: 0.5}, Intensity: 1.5})
		for _, finish := range [][2]float32{{0, 1}, {0, 0.4}, {1, 0.7}, {1, 0.35}, {0.5, 0.6}} {
			s.library.Materials["floor"] = render.Material{Color: render.Color{R: 0.8, G: 0.4, B: 0.1}, Metallic: finish[0], Roughness: finish[1]}
			s.want(s.draw(1), 1, 1, gltf(base, float64(finish[0]), float64(finish[1]), up, from).TimesEach(warm))
		}
		s.world.Despawn(sun)
	}
	s.sun(up.Negated(), render.DirectionalLight{Intensity: 3})
	s.want(s.draw(1), 1, 1, black)
}

func testPointLight(s *table) {
	s.floor(render.Material{Roughness: 1})
	spawn(s.stage, render.At(-1, 1, 0), render.PointLight{Intensity: 2, Range: 4})
	spawn(s.stage, render.At(20, 1, 0), render.PointLight{Intensity: 2, Range: 4})
	picture := s.draw(1)
	const half = 1.0 / 16 // of a pixel
	for _, x := range []float64{-1 + half, half, 1 + half, 2 + half, 3 + half} {
		l := linalg.DVec3{X: -1 - x, Y: 1, Z: -half}
		s.want(picture, x, half, gltf(grey(1), 0, 1, up, l).Times(2/l.LengthSquared()*max(0, 1-math.Pow(l.Length()/4, 4))))
	}
	if n := s.renderer.Stats().PointLights; n != 1 {
		s.t.Errorf("%d lights were in view, want 1", n)
	}
}

// At 45°, a square at a height of h casts its shadow h to the side.
func testShadow(s *table) {
	s.floor(render.Material{Roughness: 1})
	from := linalg.DVec3{X: -1, Y: 1}
	s.sun(up, render.DirectionalLight{Intensity: 0.1}) // It comes first, but casts none.
	sun := s.sun(from, render.DirectionalLight{Intensity: 2, Shadow: 12})
	shaded := gltf(grey(1), 0, 1, up, up).Times(0.1)
	lit := shaded.PlusScaled(gltf(grey(1), 0, 1, up, from), 2)
	spawn(s.stage, render.At(-2, 3, -2), render.Model{Mesh: render.Plane, Material: "floor"})
	spawn(s.stage, render.At(-99, 100, 2), render.Model{Mesh: render.Plane}) // Far out of sight.
	picture := s.draw(1)
	for x := -3.9; x < 4; x += 0.125 {
		for z := -3.9; z < 4; z += 0.125 {
			switch outside := max(math.Abs(x-1), math.Abs(math.Abs(z)-2)) - 1; {
			case outside < -0.3:
				s.want(picture, x, z, shaded)
			case outside > 0.3:
				s.want(picture, x, z, lit)
			}
		}
	}
	if got := s.renderer.Stats(); got.Culled != 1 || got.Draws != 1 || got.ShadowDraws != 2 {
		s.t.Errorf("the frame had %+v", got)
	}
	check(s.t, ecs.Set(s.world, sun, render.DirectionalLight{Intensity: 2}))
	s.want(s.draw(1), 1, 2, lit)
}

func testSky(s *table) {
	sky := render.Sky{Zenith: render.Color{B: 0.5}, Horizon: render.Color{G: 0.5}, Ground: render.Color{R: 0.5}}
	check(s.t, ecs.SetResource(s.world, sky))
	for look, want := range map[linalg.Vec3]linalg.DVec3{{Y: 1}: {Z: 0.5}, {X: 1}: {Y: 0.5}, {Y: -1}: {X: 0.5}} {
		check(s.t, ecs.Set(s.world, s.camera, render.At(0, 0, 0).LookingAt(look.X, look.Y, look.Z)))
		s.want(s.draw(1), 0, 0, want)
	}

	// A white thing under an even sky cannot be told from it, whatever its finish.
	s.clear(s.t)
	even := render.Color{R: 0.3, G: 0.3, B: 0.3}
	check(s.t, ecs.SetResource(s.world, render.Sky{Zenith: even, Horizon: even, Ground: even}))
	s.library.Materials["metal"] = render.Material{Metallic: 1, Roughness: 0.3}
	spawn(s.stage, render.At(-2, 0, 0), render.Model{Mesh: render.Sphere})
	spawn(s.stage, render.At(2, 0, 0), render.Model{Mesh: render.Sphere, Material: "metal"})
	picture := s.draw(1)
	for x := -3.9; x < 4; x += 0.125 {
		s.want(picture, x, 0.3, grey(0.3))
	}

	s.marker(render.At(0, 0, 3))
	check(s.t, ecs.SetResource(s.world, render.Sky{Haze: 0.1}))
	s.want(s.draw(1), 0, 3, markerLight.Times(math.Exp(-0.1*math.Hypot(10, 3))))
}

func testColorMap(s *table) {
	quarters := image.NewNRGBA(image.Rect(0, 0, 16, 16))
	for i := range 256 {
		quarters.SetNRGBA(i%16, i/16, color.NRGBA{R: uint8(188 * (i % 16 / 8)), G: uint8(255 * (i / 128)), A: 255})
	}
	s.library.Textures = map[string]image.Image{"quarters": quarters}
	s.floor(render.Material{ColorMap: "quarters", Roughness: 1})
	s.sun(up, render.DirectionalLight{Intensity: 1})
	picture := s.draw(1)
	const half = 0.5029 // 188 in sRGB
	s.want(picture, -2, -2, gltf(black, 0, 1, up, up))
	s.want(picture, 2, -2, gltf(linalg.DVec3{X: half}, 0, 1, up, up))
	s.want(picture, -2, 2, gltf(linalg.DVec3{Y: 1}, 0, 1, up, up))
	s.library.Materials["floor"] = render.Material{ColorMap: "quarters", Roughness: 1, Repeat: linalg.Vec2{X: 2}}
	s.want(s.draw(1), -1, 2, gltf(linalg.DVec3{X: half, Y: 1}, 0, 1, up, up))
	if got := render.Hex(0xbc00ff); math.Abs(float64(got.R)-half) > 1e-4 || got.G != 0 || got.B != 1 {
		s.t.Errorf("Hex gave %v", got)
	}
}

// One white pixel in four, far too fine to see, is a quarter of the light.
func testMips(s *table) {
	dots := image.NewGray(image.Rect(0, 0, 64, 64))
	for i := range dots.Pix {
		dots.Pix[i] = uint8(255 * (i % 2) * (i / 64 % 2))
	}
	s.library.Textures = map[string]image.Image{"dots": dots}
	s.floor(render.Material{ColorMap: "dots", Roughness: 1, Repeat: linalg.Vec2{X: 7.3, Y: 7.3}})
	s.sun(up, render.DirectionalLight{Intensity: 2})
	picture := s.draw(1)
	for x := -1.0; x < 1; x += 0.125 {
		s.want(picture, x, x, gltf(grey(0.25), 0, 1, up, up).Times(2))
	}
}

func testOtherMaps(s *table) {
	s.library.Textures = map[string]image.Image{
		"finish": uniformImage(color.NRGBA{G: 153, B: 204, A: 255}),
		"tilt":   uniformImage(color.NRGBA{R: 170, G: 204, B: 221, A: 255}),
	}
	s.floor(render.Material{Metallic: 1, Roughness: 1, MetalRoughnessMap: "finish"})
	from := linalg.DVec3{X: 2, Y: 1, Z: -1}
	s.sun(from, render.DirectionalLight{Intensity: 1})
	s.want(s.draw(1), 0, 0, gltf(grey(1), 0.8, 0.6, up, from))
	s.library.Materials["floor"] = render.Material{Roughness: 1, NormalMap: "tilt"}
	tilted := linalg.DVec3{X: 1.0 / 3, Y: 11.0 / 15, Z: -0.6}.Normalized() // The top of the texture is towards −Z.
	s.want(s.draw(1), 0, 0, gltf(grey(1), 0, 1, tilted, from))
}

func testNormals(s *table) {
	corners := []render.Vertex{{Position: linalg.Vec3{X: -1, Y: -1, Z: -1}}, {Position: linalg.Vec3{X: 0, Z: 2}}, {Position: linalg.Vec3{X: 1, Y: 1, Z: -1}}}
	flat, smooth := &render.Mesh{Vertices: corners, Indices: []uint32{0, 1, 2}}, &render.Mesh{Indices: []uint32{0, 1, 2}}
	for _, v := range corners {
		smooth.Vertices = append(smooth.Vertices, render.Vertex{Position: v.Position, Normal: linalg.Vec3{X: -1, Y: 1}.Normalized()})
	}
	s.library.Meshes = map[string]*render.Mesh{"flat": flat, "smooth": smooth}
	from := linalg.DVec3{X: -1, Y: 2}
	s.sun(from, render.DirectionalLight{Intensity: 1})
	for _, mesh := range []string{"flat", "smooth"} {
		// Stretching a slope along x flattens it, and a mirror turns it round.
		for _, stretch := range []float32{1, 3, -2} {
			e := spawn(s.stage, render.At(0, 0, 0).Scaled(stretch, 1, 1), render.Model{Mesh: mesh})
			s.want(s.draw(1), 0, 0, gltf(grey(1), 0, 0.7, linalg.DVec3{X: -1 / float64(stretch), Y: 1}.Normalized(), from))
			s.world.Despawn(e)
		}
	}
	upsideDown := render.Transform{Rotation: linalg.AxisAngle(linalg.Vec3{X: 1}, math.Pi)}
	spawn(s.stage, upsideDown, render.Model{Mesh: render.Plane, Material: "back"})
	s.library.Materials["back"] = render.Material{Roughness: 1}
	s.want(s.draw(1), 0, 0, black)
	s.library.Materials["back"] = render.Material{Roughness: 1, TwoSided: true}
	s.want(s.draw(1), 0, 0, gltf(grey(1), 0, 1, up, from))
}

func testBloom(s *table) {
	e := s.marker(render.At(0, 0, 0))
	check(s.t, ecs.Set(s.world, s.camera, render.Camera{Height: 8, Exposure: -2, Bloom: 1}))
	picture := s.draw(1)
	s.want(picture, 0, 0, markerLight.Over(4))
	s.want(picture, 0.5, 0, black) // Nothing is above 1.

	check(s.t, ecs.Set(s.world, e, render.Model{Mesh: render.Plane, Material: "lamp", Tint: render.Color{R: 80}}))
	picture = s.draw(1)
	near, far, mirrored := pixelAt(picture, 0.55, 0), pixelAt(picture, 2, 0), pixelAt(picture, -0.55, 0)
	if near.R < far.R+20 || far.R < 10 || near.G > 1 || math.Abs(float64(near.R)-float64(mirrored.R)) > 2 {
		s.t.Errorf("the halo is %v and %v beside the lamp, and %v further off", near, mirrored, far)
	}
	check(s.t, ecs.Set(s.world, s.camera, render.Camera{Height: 8}))
	s.want(s.draw(1), 0.55, 0, black)
}

func testCulling(s *table) {
	for _, outside := range []linalg.Vec3{{X: 5}, {X: -5}, {Z: 5}, {Z: -5}, {Y: 11}, {Y: -1000}, {X: float32(math.NaN())}} {
		s.marker(render.Transform{Position: outside})
	}
	s.marker(render.At(4.1, 0, 0)) // Its middle is out of sight, but not its edge.
	spawn(s.stage, render.At(-13, 0, 2).Scaled(10, 1, 0.25), markerModel)
	offCenter := &render.Mesh{Indices: []uint32{0, 1, 2}, Vertices: []render.Vertex{
		{Position: linalg.Vec3{X: 49, Z: -3}}, {Position: linalg.Vec3{X: 50, Z: -1}}, {Position: linalg.Vec3{X: 51, Z: -3}},
	}}
	s.library.Meshes = map[string]*render.Mesh{"off center": offCenter}
	spawn(s.stage, render.At(-50, 0, 0), render.Model{Mesh: "off center", Material: "lamp", Tint: markerModel.Tint})
	spawn(s.stage, render.At(0, 0, 0), render.Model{Mesh: "off center", Material: "lamp"})
	picture := s.draw(1)
	s.want(picture, 3.95, 0, markerLight)
	s.want(picture, -3.5, 2, markerLight)
	s.want(picture, 0, -2.5, markerLight)
	s.want(picture, 0, 0, black)
	if got := s.renderer.Stats(); got.Instances != 3 || got.Culled != 8 || got.Draws != 2 || got.Triangles != 5 {
		s.t.Errorf("the frame had %+v", got)
	}
}

// With a right angle of view, x at a distance d is at x/d of the half width.
func testPerspective(s *table) {
	spawn(s.stage, fromAbove, render.Camera{Name: "wide", FieldOfView: math.Pi / 2, Far: float32(math.Inf(1))})
	s.renderer.SetCamera("wide")
	defer s.renderer.SetCamera("")
	s.marker(render.At(1, 8, -0.5))
	s.marker(render.At(3, 8, 0))
	spawn(s.stage, render.At(0, -4990, 0).Scaled(5000, 1, 5000), render.Model{Mesh: render.Plane, Material: "lamp", Tint: render.Color{B: 0.25}})
	picture := s.draw(1)
	s.wantMarker(picture, 2, -1)
	s.want(picture, -2, 2, linalg.DVec3{Z: 0.25})
	if got := s.renderer.Stats(); got.Culled != 1 {
		s.t.Errorf("the frame had %+v", got)
	}
}

func testOneDraw(s *table) {
	type tile struct {
		ecs.Bundle
		render.Transform
		render.Model
	}
	tiles := make([]tile, 100_000)
	for i := range tiles {
		place := render.At(float32(i%400)/50-3.99, 0, float32(i/400)/50-2.49).Scaled(0.011, 0.011, 0.011)
		tiles[i] = tile{Transform: place, Model: render.Model{Mesh: render.Plane, Material: "lamp", Tint: render.Color{G: 0.2 + 0.4*float32(i/50_000)}}}
	}
	entities := must(ecs.SpawnAll(s.world, tiles))
	picture := s.draw(1)
	s.want(picture, -3.9, -2.4, linalg.DVec3{Y: 0.2})
	s.want(picture, 3.9, 2.4, linalg.DVec3{Y: 0.6})
	s.want(picture, 0, 2.6, black)
	if got := s.renderer.Stats(); got.Draws != 1 || got.Instances != len(tiles) {
		s.t.Errorf("the frame had %+v", got)
	}

	// Every other band gets another material, and the left half leaves the view.
	s.library.Materials["blue"] = render.Material{Color: render.Color{R: 1e-9}, Metallic: 1, Glow: render.Color{B: 1}}
	for i, e := range entities {
		if i/400%50 >= 25 {
			check(s.t, ecs.Set(s.world, e, render.Model{Mesh: render.Plane, Material: "blue"}))
		}
	}
	s.step()
	check(s.t, ecs.Set(s.world, s.camera, render.Transform{Position: linalg.Vec3{X: 4.01, Y: 10}, Rotation: fromAbove.Rotation}))
	picture = s.draw(1)
	s.want(picture, -1, -2.25, linalg.DVec3{Y: 0.2})
	s.want(picture, -1, 2.25, linalg.DVec3{Z: 1})
	if got := s.renderer.Stats(); got.Draws != 2 || got.Instances != len(tiles)/2 {
		s.t.Errorf("the frame had %+v", got)
	}
}
