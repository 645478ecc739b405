package main

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"image/png"
	"os"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/examples/playground/internal/playground"
	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/kit/assets"
	"github.com/atoll/atoll/kit/physics"
	"github.com/atoll/atoll/kit/physics/fluid"
	"github.com/atoll/atoll/kit/render"
)

//go:embed sea.wgsl
var seaSource string

// dropSource draws a drop of some radius, the whiter the faster and higher it goes.
const dropSource = `
let foam = smoothstep(0.3, 4.5, length(p.Velocity) + 1.2 * max(p.Position.y - 0.5, 0.0));
return Dot(p.Position, %f * (1.0 - 0.15 * foam), mix(vec3f(0.02, 0.42, 0.7), vec3f(0.3, 0.85, 1.2), foam));`

// A camera takes lit pictures of a world, between its ticks.
type camera struct {
	engine   *atoll.Engine
	files    *assets.Library
	scene    *render.Scene
	renderer *render.Renderer
	seconds  *gpu.Buffer // for the waves
}

// newCamera returns a camera that lasts as long as the device and the files do.
func newCamera(engine *atoll.Engine, device *gpu.Device, files *assets.Library, opts options) (c *camera, err error) {
	c = &camera{engine: engine, files: files}
	if c.scene, err = newScene(engine.World(), opts.Spacing); err != nil {
		return nil, err
	}
	library := &render.Library{Materials: playground.Materials()}
	library.LoadFrom(files)
	c.renderer, err = render.New(device, render.Config{
		Width: opts.Width, Height: opts.Width / 2, ShadowSize: min(3*opts.Width, 8192),
		Library: library, Report: engine.Actors().Report,
	})
	if err != nil {
		return nil, err
	}
	if c.seconds, err = device.NewBuffer(gpu.BufferConfig{Label: "seconds", Size: 4, Usage: gpu.UsageUniform}); err != nil {
		return nil, err
	}
	return c, c.renderer.AddField("sea", seaSource, c.seconds)
}

// newScene says how the components of the physics are drawn.
func newScene(w *ecs.World, spacing float32) (*render.Scene, error) {
	scene, err := render.NewScene(w)
	if err != nil {
		return nil, err
	}
	return scene, errors.Join(
		render.Place(scene, func(p *physics.Pose) render.Transform {
			return render.Transform{Position: p.Position, Rotation: p.Rotation}
		}),
		render.Deform(scene, playground.FlagSurface),
		render.Particles[fluid.Drop](scene, render.ParticleStyle{Dot: fmt.Sprintf(dropSource, 0.85*spacing), Roughness: 0.25}),
	)
}

// shoot saves the world as it is now in a PNG file.
func (c *camera) shoot(ctx context.Context, path string) error {
	err := c.engine.View(ctx, func(w *ecs.World) error {
		return errors.Join(c.scene.Read(), c.seconds.Write(0, gpu.Bytes([]float32{float32(w.Tick()) / tickRate})))
	})
	if err != nil {
		return err
	}
	if err := c.renderer.Draw(c.scene, 1); err != nil {
		return err
	}
	// The first frame has started the loads. A game would show its placeholders.
	if c.renderer.Stats().Placeholders > 0 {
		if err := errors.Join(c.files.Wait(ctx), c.renderer.Draw(c.scene, 1)); err != nil {
			return err
		}
	}
	picture, err := c.renderer.Image()
	if err != nil {
		return err
	}
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o666)
}
