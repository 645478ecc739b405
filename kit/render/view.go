package render

import (
	"cmp"
	"math"
	"slices"

	"github.com/atoll/atoll/linalg"
)

// The most lights of a frame. Point lights count if they reach into its view.
const (
	maxDirectionalLights = 4
	maxPointLights       = 256
)

// frameUniform is Frame of prelude.wgsl.
type frameUniform struct {
	viewProjection, shadowProjection linalg.Mat4

	eye         linalg.Vec3
	alpha       float32
	right       linalg.Vec3
	exposure    float32
	up          linalg.Vec3
	bloom       float32
	forward     linalg.Vec3
	parallel    uint32
	zenith      Color
	haze        float32
	horizon     Color
	shadowTexel float32
	ground      Color
	srgbOutput  uint32
	lens        linalg.Vec2

	sunCount, lampCount uint32
	suns                [maxDirectionalLights]lightUniform
	lamps               [maxPointLights]lightUniform
}

type lightUniform struct {
	place linalg.Vec3 // the direction to a sun, or the position of a lamp
	reach float32
	color Color
	_     float32
}

// view is what the camera and the sun see in a frame.
type view struct {
	uniform frameUniform
	far     float32
	// planes have normals of length 1, which point into the camera's view.
	planes [6]linalg.Vec4
	// speckRadius gives, along a place, the radius below which a model is a speck.
	speckRadius linalg.Vec4

	// sunSpace has the middle of the shadow map at 0, and Z towards the sun.
	sunSpace affine
	// shadowRadius is half the map's side, or 0. Casters reach up to shadowTop.
	shadowRadius, shadowTop float32
}

func (r *Renderer) prepareCamera(s *Scene) error {
	at := slices.IndexFunc(s.cameras, func(c held[Camera]) bool { return c.value.Name == r.camera })
	if at < 0 {
		return failure(CodeCamera, "the scene has no Camera named %q; spawn one, and call Read before Draw", r.camera)
	}
	var m affine
	s.tree.place(s.cameras[at].entity, &m)
	_, up, back := m.axes()
	u, c := &r.view.uniform, s.cameras[at].value
	u.eye, u.forward = m.origin(), back.Negated().Normalized()
	u.right = u.forward.Cross(up).Normalized()
	u.up = u.right.Cross(u.forward)

	width, height := r.passes.output.Size()
	aspect, near, far := float32(width)/float32(max(height, 1)), cmp.Or(c.Near, 0.1), cmp.Or(c.Far, 1000)
	projection := linalg.Perspective(cmp.Or(c.FieldOfView, 0.8), aspect, far, near)
	if u.parallel = 0; c.Height != 0 {
		half := c.Height / 2
		u.parallel, projection = 1, linalg.Orthographic(-half*aspect, half*aspect, -half, half, far, near)
	}
	if !(projection[1].Y > 0 && near < far && projection[3].Finite() && u.eye.Finite() && u.right.LengthSquared() > 0.5) {
		return failure(CodeCamera, "the camera of entity %v sees no volume: it is %+v, at %v", s.cameras[at].entity, c, u.eye)
	}
	u.lens, r.view.far = linalg.Vec2{X: 1 / projection[0].X, Y: 1 / projection[1].Y}, far
	u.viewProjection = projection.Times(rowsToMatrix(looking(u.eye, u.right, u.up)))
	for i, plane := range u.viewProjection.Frustum() {
		r.view.planes[i] = plane.Normal.WithW(plane.Distance(linalg.Vec3{}))
	}
	r.view.fitSpecks(height)
	u.exposure, u.bloom = linalg.Pow(2, c.Exposure), max(c.Bloom, 0)
	u.zenith, u.horizon, u.ground, u.haze = s.sky.Zenith, s.sky.Horizon, s.sky.Ground, max(s.sky.Haze, 0)
	return nil
}

func (v *view) fitSpecks(height int) {
	u := &v.uniform
	radius := speckPixels * 2 * u.lens.Y / float32(height)
	if v.speckRadius = (linalg.Vec4{W: radius}); u.parallel == 0 {
		radius /= 1 + u.lens.LengthSquared() // Perspective stretches what is in the corners.
		v.speckRadius = u.forward.WithW(-u.forward.Dot(u.eye)).Times(radius / (1 + radius))
	}
}

// looking returns the matrix into the space of one who is at eye.
func looking(eye, right, up linalg.Vec3) affine {
	back := right.Cross(up)
	return affine{right.WithW(-right.Dot(eye)), up.WithW(-up.Dot(eye)), back.WithW(-back.Dot(eye))}
}

func rowsToMatrix(m affine) linalg.Mat4 { return linalg.Mat4{m[0], m[1], m[2], {W: 1}}.Transposed() }

// sees reports whether a sphere may be in the camera's view. One with a NaN is not.
func (v *view) sees(center linalg.Vec3, radius float32) bool {
	for i := range v.planes {
		if !(along(&v.planes[i], center) >= -radius) {
			return false
		}
	}
	return true
}

func (r *Renderer) prepareLights(s *Scene) error {
	if len(s.suns) > maxDirectionalLights {
		return failure(CodeLimit, "%d directional lights are past the limit of %d", len(s.suns), maxDirectionalLights)
	}
	var m affine
	u := &r.view.uniform
	u.sunCount, u.lampCount, u.shadowTexel, r.view.shadowRadius = uint32(len(s.suns)), 0, 0, 0
	for i, sun := range s.suns {
		s.tree.place(sun.entity, &m)
		_, _, back := m.axes()
		u.suns[i] = lightUniform{place: back.Normalized(), color: sun.value.Color.orWhite().Times(sun.value.Intensity)}
		if sun.value.Shadow > 0 && r.view.shadowRadius == 0 {
			u.suns[0], u.suns[i] = u.suns[i], u.suns[0]
			r.view.fitShadow(min(sun.value.Shadow, r.view.far), r.config.ShadowSize)
		}
	}
	for _, lamp := range s.lamps {
		s.tree.place(lamp.entity, &m)
		color := lamp.value.Color.orWhite().Times(lamp.value.Intensity)
		reach := cmp.Or(lamp.value.Range, sqrt(max(color.R, color.G, color.B)/0.01))
		if !(reach > 0) || !r.view.sees(m.origin(), reach) {
			continue
		}
		if u.lampCount == maxPointLights {
			return failure(CodeLimit, "more than %d point lights reach into the view; give them a shorter Range", maxPointLights)
		}
		u.lamps[u.lampCount] = lightUniform{place: m.origin(), reach: reach, color: color}
		u.lampCount++
	}
	r.stats.PointLights = int(u.lampCount)
	return nil
}

// fitShadow lays the map over a sphere around what is in view within a distance.
// The sphere keeps its size as the camera turns, and moves by whole texels, so
// that the edges of shadows do not crawl.
func (v *view) fitShadow(distance float32, texels int) {
	u := &v.uniform
	corner := u.lens.LengthSquared()
	ahead, radius := distance/2, sqrt(distance*distance/4+corner)
	if u.parallel == 0 {
		ahead = distance / 2 * sqrt(1+corner) // The sphere passes through the eye and the cone's rim.
		if radius = ahead; corner > 1 {
			ahead, radius = distance/sqrt(1+corner), distance*sqrt(corner/(1+corner))
		}
	}
	v.shadowRadius = radius * 1.06 // Shadows fade in the margin.
	v.shadowTop, u.shadowTexel = v.shadowRadius, 2*v.shadowRadius/float32(texels)
	right := u.suns[0].place.Perpendicular().Normalized()
	v.sunSpace = looking(u.eye.PlusScaled(u.forward, ahead), right, u.suns[0].place.Cross(right))
	for i := range 2 {
		v.sunSpace[i].W = float32(math.Round(float64(v.sunSpace[i].W/u.shadowTexel))) * u.shadowTexel
	}
}

// shades reports whether a sphere may cast a shadow on the map, and how far it
// reaches towards the sun.
func (v *view) shades(center linalg.Vec3, radius float32) (top float32, casts bool) {
	reach := v.shadowRadius + radius
	x, y, z := along(&v.sunSpace[0], center), along(&v.sunSpace[1], center), along(&v.sunSpace[2], center)
	return z + radius, x*x < reach*reach && y*y < reach*reach && z > -reach && z+radius <= math.MaxFloat32
}

// finishShadow is for when all casters are known.
func (v *view) finishShadow() {
	r := v.shadowRadius
	v.uniform.shadowProjection = linalg.Orthographic(-r, r, -r, r, -v.shadowTop, r).Times(rowsToMatrix(v.sunSpace))
}
