package playground

import (
	"errors"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/audio"
	"github.com/atoll/atoll/kit/physics"
	"github.com/atoll/atoll/kit/render"
	"github.com/atoll/atoll/linalg"
)

// Materials returns what the materials of the world's models stand for.
func Materials() map[string]render.Material {
	return map[string]render.Material{
		"painted": {ColorMap: "palette.png", Roughness: 0.85, TwoSided: true},
		"striped": {ColorMap: "palette.png", Roughness: 0.3, Repeat: linalg.Vec2{X: 1.0 / 3, Y: 1}}, // its first four paints
		"flag":    {ColorMap: "palette.png", Roughness: 0.8, Repeat: linalg.Vec2{X: 1.0 / 3, Y: 1}},
		"plain":   {Roughness: 0.45},
		"gold":    {Color: render.Hex(0xffcf66), Metallic: 0.9, Roughness: 0.3},
		"glass":   {Color: render.Hex(0x405060), Roughness: 0.1},
		"flame":   {Glow: lampLight.Times(24)},
	}
}

var (
	coral, cream, teal, amber = render.Hex(0xd8402f), render.Hex(0xf4ecdc), render.Hex(0x14808c), render.Hex(0xf0a82a)

	lampLight = render.Hex(0xffc070)
)

// A look is what a renderer needs. On an entity with a physics.Pose, the
// transform lies within that.
type look struct {
	ecs.Bundle
	render.Transform
	render.Model
}

type viewer struct {
	ecs.Bundle
	physics.Pose
	render.Camera
	audio.Listener
}

type sun struct {
	ecs.Bundle
	render.Transform
	render.DirectionalLight
}

// spawnStage sets up the camera, which also listens, and an evening's light.
func spawnStage(w *ecs.World) error {
	eye := render.At(0, 4.9, 17.6).LookingAt(0, 2.45, 0)
	return errors.Join(
		spawn(w, viewer{
			Pose:   physics.Pose{Position: eye.Position, Rotation: eye.Rotation},
			Camera: render.Camera{FieldOfView: 0.58, Exposure: -0.35, Bloom: 0.6},
		}),
		spawn(w, sun{
			Transform:        render.At(-10, 4.6, 3.6).LookingAt(0, 0, 0),
			DirectionalLight: render.DirectionalLight{Color: render.Hex(0xffd6a8), Intensity: 5.4, Shadow: 28},
		}),
		ecs.SetResource(w, render.Sky{Zenith: render.Hex(0x2860b4), Horizon: render.Hex(0xffbc90), Ground: render.Hex(0x907860), Haze: 0.001}),
	)
}
