// Triangle lifts an entity to a height of 5 on a spring, draws it on the GPU at
// each tick, and saves the last frame as a PNG.
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/png"
	"io"
	"os"

	"github.com/alecthomas/kong"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/timing"
)

type options struct {
	Out   string `default:"triangle.png" help:"File for the last frame."`
	Ticks int    `default:"120" help:"Ticks to run, at 60 in a simulated second."`
}

// Transform places an entity in the world.
type Transform struct{ Matrix linalg.Mat4 }

// Visible tags the entities that are drawn.
type Visible struct{}

type triangle struct {
	ecs.Bundle
	Transform
	Visible
	Lift timing.Spring
}

const codeLifted diagnostics.Code = "triangle.lifted"

func main() {
	var opts options
	kong.Parse(&opts, kong.Description("Draws a triangle that a spring lifts."))
	if err := run(context.Background(), opts, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "triangle:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, opts options, output io.Writer) error {
	if opts.Ticks < 1 {
		return fmt.Errorf("--ticks must be at least 1, not %d", opts.Ticks)
	}
	bus, err := diagnostics.NewBus(diagnostics.Config{})
	if err != nil {
		return err
	}
	defer func() {
		for _, record := range bus.Records() {
			fmt.Fprintf(output, "%s: %s\n", record.Code, record.Message())
		}
	}()
	device, err := gpu.Open(gpu.Config{OnError: bus.Publish, OnLoss: bus.Publish})
	if err != nil {
		return err
	}
	defer device.Close()
	world, err := ecs.NewWorld(ecs.Config{})
	if err != nil {
		return err
	}
	defer world.Close(ctx)

	entity, err := ecs.Spawn(world, triangle{
		Transform: Transform{linalg.Identity4[float32]()},
		Lift:      timing.Spring{Stiffness: 180, Damping: 14, Target: 5},
	})
	if err = errors.Join(err, world.Add(ecs.Each2("lift", lift))); err != nil {
		return err
	}
	view, err := newView(device, world)
	if err != nil {
		return err
	}
	for range opts.Ticks {
		if err := world.Step(ctx, 1.0/60); err != nil {
			return err
		}
		if err := view.draw(); err != nil {
			return err
		}
	}
	spring, _ := ecs.Get[timing.Spring](world, entity)
	bus.Publish(diagnostics.OK(codeLifted, "the height is $height$ after $ticks$ ticks",
		diagnostics.With("height", fmt.Sprintf("%.3f", spring.Position)), diagnostics.With("ticks", opts.Ticks)))
	return save(view.target.Color(0), opts.Out)
}

func lift(t *ecs.Tick, springs ecs.Write[timing.Spring], transforms ecs.Write[Transform]) {
	for i := range springs {
		springs[i].Advance(t.Step)
		transforms[i].Matrix = linalg.Translation(linalg.Vec3{Y: float32(springs[i].Position)})
	}
}

func save(frame *gpu.TextureView, path string) error {
	picture, err := frame.Image()
	if err != nil {
		return err
	}
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o666)
}
