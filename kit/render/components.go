package render

import (
	"errors"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/linalg"
)

// Declare makes this package's components and [Sky] known to a world, so that it
// can load a snapshot with them. [NewScene] does so too: this is for a world that
// nobody draws, as on a server.
func Declare(w *ecs.World) error {
	return errors.Join(
		declare[Transform](w), declare[Model](w), declare[ecs.ChildOf](w),
		declare[Camera](w), declare[DirectionalLight](w), declare[PointLight](w), ecs.DeclareResource[Sky](w),
	)
}

func declare[T any](w *ecs.World) error { return ecs.Declare(w, ecs.Component[T]{}) }

// Transform places an entity: within its parent if it has an ecs.ChildOf, and
// otherwise in the world. The zero Rotation turns nothing, and the zero Scale is
// 1 on each axis.
type Transform struct {
	Position linalg.Vec3
	Rotation linalg.Quat
	Scale    linalg.Vec3
}

var identity = Transform{Rotation: linalg.Quat{W: 1}, Scale: linalg.Vec3{X: 1, Y: 1, Z: 1}}

// At returns the transform to a point.
func At(x, y, z float32) Transform {
	return Transform{linalg.Vec3{X: x, Y: y, Z: z}, identity.Rotation, identity.Scale}
}

// Scaled returns the transform with another scale.
func (t Transform) Scaled(x, y, z float32) Transform {
	t.Scale = linalg.Vec3{X: x, Y: y, Z: z}
	return t
}

// LookingAt returns the transform turned so that −Z, along which cameras look
// and directional lights shine, points at a place. Y stays up.
func (t Transform) LookingAt(x, y, z float32) Transform {
	t.Rotation = linalg.LookRotation(linalg.Vec3{X: x, Y: y, Z: z}.Minus(t.Position), linalg.Vec3{Y: 1})
	return t
}

func (t *Transform) fillDefaults() {
	if t.Rotation == (linalg.Quat{}) {
		t.Rotation = identity.Rotation
	}
	if t.Scale == (linalg.Vec3{}) {
		t.Scale = identity.Scale
	}
}

// Color is in linear light. Lights, skies and glows may be brighter than 1.
type Color struct{ R, G, B float32 }

var white = Color{1, 1, 1}

// Hex returns the color that 0xRRGGBB is in sRGB, as in a paint program.
func Hex(rgb uint32) Color {
	linear := func(shift int) float32 {
		c := float32(rgb>>shift&0xff) / 255
		if c <= 0.04045 {
			return c / 12.92
		}
		return linalg.Pow((c+0.055)/1.055, 2.4)
	}
	return Color{linear(16), linear(8), linear(0)}
}

// Times returns the color so many times as bright.
func (c Color) Times(k float32) Color { return Color{c.R * k, c.G * k, c.B * k} }

func (c Color) orWhite() Color {
	if c == (Color{}) {
		return white
	}
	return c
}

// Model makes an entity visible. All models with the same mesh and material are
// one draw.
type Model struct {
	// Mesh is a key of the [Library], or a primitive such as [Cube]. With none,
	// only a surface from [Deform] is drawn.
	Mesh string
	// Material is a key of the Library. With none, it is matte and white.
	Material string
	// Tint multiplies the material's color and glow. Zero is white.
	Tint Color
}

// Camera looks along its entity's −Z. The zero value works.
type Camera struct {
	// Name is what [Renderer.SetCamera] chooses by. Of several with one name,
	// that of the lowest entity index counts.
	Name string
	// FieldOfView is in radians, from bottom to top. Default 0.8.
	FieldOfView float32
	// Height, if set, makes a parallel projection that shows so much.
	Height float32
	// Near and Far bound the distances shown. Default 0.1 and 1,000.
	Near, Far float32
	// Exposure is in stops: 1 is twice as bright.
	Exposure float32
	// Bloom is the share of light above 1 that spreads around it, such as 0.3.
	Bloom float32
}

// DirectionalLight shines along its entity's −Z from far away, as the sun does.
type DirectionalLight struct {
	// Color is white if zero.
	Color Color
	// Intensity is the light on a surface that faces it. At π, a matte one
	// shows its own color.
	Intensity float32
	// Shadow is how far from the camera there are shadows; the less, the sharper.
	// Only one light casts them: that of the lowest entity index that asks.
	Shadow float32
}

// PointLight shines in all directions, and casts no shadow.
type PointLight struct {
	// Color is white if zero.
	Color Color
	// Intensity is as a directional light's at a distance of 1, and falls with
	// the square of the distance.
	Intensity float32
	// Range is where it has faded to nothing. Default: where 0.01 would be left.
	Range float32
}

// Sky is the resource for what lies behind everything, and lights it from all
// sides. A world without one has [Daylight]; the zero value is black.
type Sky struct {
	Zenith, Horizon, Ground Color
	// Haze is the share of light that is traded for the sky's in each unit of
	// distance, such as 0.005.
	Haze float32
}

// Daylight returns a clear sky, for a sun with an intensity of about 3.
func Daylight() Sky {
	return Sky{Zenith: Color{0.06, 0.17, 0.48}, Horizon: Color{0.5, 0.56, 0.64}, Ground: Color{0.19, 0.16, 0.13}, Haze: 0.004}
}
