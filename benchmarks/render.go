package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/atoll/atoll/benchmarks/internal/measure"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/kit/render"
	"github.com/atoll/atoll/linalg"
)

const (
	renderColumns, renderRows = 400, 250
	renderDraws               = "draws"
	// As the graph's only output, this leaves out all of the renderer's passes.
	renderNothing gpu.NamedResource = "nothing"
)

func init() {
	measure.Register("render", measure.Benchmark{
		Name: "100,000 moving cubes at 1080p, from reading the world to the last pixel", Item: "frame", Rounds: 3,
		Ours:   renderFrames(true),
		Limits: []measure.Limit{measure.TimeAtMost(8 * time.Millisecond), measure.AtMost(renderDraws, 1), measure.AllocationsAtMost(0)},
	}, measure.Benchmark{
		Name: "the same without its passes: read, blend, cull and upload", Item: "frame", Rounds: 3,
		Ours:   renderFrames(false),
		Limits: []measure.Limit{measure.TimeAtMost(8 * time.Millisecond), measure.AllocationsAtMost(0)},
	})
}

// renderRig has all cubes in view and casting shadows, with four samples a pixel
// and bloom.
type renderRig struct {
	device   *gpu.Device
	world    *ecs.World
	scene    *render.Scene
	renderer *render.Renderer
}

type renderEntity[T any] struct {
	ecs.Bundle
	render.Transform
	Component T
}

func newRenderRig(r *measure.Round) (rig *renderRig, release func()) {
	device, err := gpu.Open(gpu.Config{})
	if errors.Is(err, gpu.CodeNoLibrary) || errors.Is(err, gpu.CodeNoAdapter) {
		r.Skip(err.Error())
	}
	r.Check(err)
	world, err := ecs.NewWorld(ecs.Config{})
	r.Check(err)
	cubes := make([]renderEntity[render.Model], renderColumns*renderRows)
	for i := range cubes {
		x, z := float32(i%renderColumns-renderColumns/2), float32(i/renderColumns-renderRows/2)
		cubes[i].Transform = render.At(x, 6*linalg.Sin(x/15)*linalg.Cos(z/15), z).Scaled(0.4, 0.4, 0.4).LookingAt(0, 50, 0)
		cubes[i].Component = render.Model{Mesh: render.Cube, Tint: render.Color{R: 0.5 + x/renderColumns, G: 0.4, B: 0.5 + z/renderRows}}
	}
	_, err = ecs.SpawnAll(world, cubes)
	r.Check(err)
	_, err = ecs.Spawn(world, renderEntity[render.Camera]{Transform: render.At(0, 350, 120).LookingAt(0, 0, 10), Component: render.Camera{Bloom: 0.3}})
	r.Check(err)
	_, err = ecs.Spawn(world, renderEntity[render.DirectionalLight]{
		Transform: render.At(-2, 2, 1).LookingAt(0, 0, 0), Component: render.DirectionalLight{Intensity: 3, Shadow: 500},
	})
	r.Check(err)
	r.Check(world.Add(ecs.Each1("spin", func(t *ecs.Tick, places ecs.Write[render.Transform]) {
		for i := range places {
			places[i].Rotation.Integrate(linalg.Vec3{Y: 1}, float32(t.Step))
		}
	}, ecs.With[render.Model]{})))

	rig = &renderRig{device: device, world: world}
	rig.scene, err = render.NewScene(world)
	r.Check(err)
	rig.renderer, err = render.New(device, render.Config{Width: 1920, Height: 1080})
	r.Check(err)
	r.Check(rig.renderer.Graph().Add(gpu.Pass{Name: "nothing", Record: func(*gpu.Encoder) error { return nil }}.Writing(renderNothing)))
	return rig, func() {
		rig.renderer.Close()
		rig.scene.Close()
		device.Close()
		_ = world.Close(context.Background()) // It holds nothing to lose.
	}
}

// renderFrames times each frame until the GPU is idle, so the host and the GPU
// never overlap. The tick before each is not timed.
func renderFrames(passes bool) measure.Work {
	return func(r *measure.Round) {
		rig := measure.Keep(r, func() (*renderRig, func()) { return newRenderRig(r) })
		warmUp, frames := 10, 100
		if !passes {
			r.Check(rig.renderer.Graph().SetOutputs(renderNothing))
		} else if rig.device.Adapter().Kind == gpu.AdapterSoftware {
			if warmUp, frames = 1, 1; r.Quick() {
				r.Skip("a frame takes seconds on a software adapter")
			}
		}
		frame := func() {
			r.Check(rig.scene.Read())
			r.Check(rig.renderer.Draw(rig.scene, 0.5))
			r.Check(rig.device.Wait())
		}
		for i := range warmUp + frames {
			if r.Check(rig.world.Step(context.Background(), 1.0/60)); i < warmUp {
				frame()
			} else {
				r.Time(1, frame)
			}
		}
		stats := rig.renderer.Stats()
		if stats.Instances != renderColumns*renderRows || stats.ShadowDraws != 1 {
			r.Check(fmt.Errorf("not all cubes were drawn with shadows: %+v", stats))
		}
		r.Report(renderDraws, float64(stats.Draws))
	}
}
