// Film runs the playground, prints how its quest went, and saves what was to be
// seen and heard. Only pictures need a GPU, and one in software will do.
//
//	go run ./examples/playground/film --picture playground.png --wav playground.wav
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"

	"github.com/alecthomas/kong"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/examples/playground/internal/playground"
	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/kit/assets"
)

const tickRate = 60 // an engine's default

type options struct {
	Picture string  `placeholder:"FILE" help:"PNG file for the last tick."`
	Frames  string  `placeholder:"FOLDER" help:"Folder for a PNG file of every second tick."`
	WAV     string  `placeholder:"FILE" help:"WAV file for the sound of the run."`
	Ticks   int     `default:"165" help:"Ticks to run, at 60 in a second."`
	Width   int     `default:"1280" help:"Width of the pictures, which are half as high."`
	Spacing float32 `default:"0.075" help:"Metres between drops of water."`
	Throw   float32 `default:"11" help:"Speed of the golden ball; at 3 it falls short."`
}

// Validate is called by kong.
func (o options) Validate() error {
	switch {
	case o.Ticks < 0:
		return fmt.Errorf("--ticks must not be negative, as %d is", o.Ticks)
	case o.Width < 16 || o.Width > 4096:
		return fmt.Errorf("--width must be from 16 to 4096, not %d", o.Width)
	default:
		return o.params().Validate()
	}
}

func (o options) params() playground.Params {
	return playground.Params{Spacing: o.Spacing, Throw: o.Throw}
}

func main() {
	var opts options
	command := kong.Parse(&opts, kong.Description("Saves pictures and the sound of the playground."))
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(interrupted, opts, os.Stdout)
	stop()
	command.FatalIfErrorf(err)
}

// run saves what there is so far if it is interrupted.
func run(interrupted context.Context, opts options, out io.Writer) (err error) {
	ctx := context.WithoutCancel(interrupted)
	// Folders come first, so that a bad path does not cost the whole run.
	for _, folder := range []string{filepath.Dir(opts.Picture), filepath.Dir(opts.WAV), filepath.Clean(opts.Frames)} {
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return err
		}
	}
	engine, err := atoll.New(atoll.Config{Seed: "42", ECS: ecs.Config{RangeSize: 256}}) // as in world.toml
	if err != nil {
		return err
	}
	defer engine.Close(ctx)
	files, err := assets.New(playground.Assets(), assets.Config{Report: engine.Actors().Report})
	if err != nil {
		return err
	}
	defer files.Close(ctx)

	world := engine.World()
	if err := errors.Join(playground.Setup(world, opts.params()), playground.Generate(world, opts.params(), engine.Seed())); err != nil {
		return err
	}
	if opts.WAV != "" {
		finish, problem := record(ctx, engine, files, opts.WAV)
		if problem != nil {
			return problem
		}
		defer func() { err = errors.Join(err, finish()) }()
	}
	var camera *camera
	if opts.Picture != "" || opts.Frames != "" {
		device, err := gpu.Open(gpu.Config{OnError: engine.Actors().Report, OnLoss: engine.Actors().Report})
		if err != nil {
			return err
		}
		defer device.Close()
		if camera, err = newCamera(engine, device, files, opts); err != nil {
			return err
		}
		defer camera.scene.Close()
	}
	if err := play(interrupted, engine, camera, opts); err != nil {
		return err
	}
	diary, _ := ecs.GetResource[playground.Diary](world)
	for _, line := range diary.Lines {
		fmt.Fprintf(out, "%5.2f s  %s\n", float64(line.Tick)/tickRate, line.Text)
	}
	return nil
}

// play runs the ticks, and takes the pictures that are asked for.
func play(interrupted context.Context, engine *atoll.Engine, camera *camera, opts options) error {
	ctx := context.WithoutCancel(interrupted)
	for tick := 1; tick <= opts.Ticks && interrupted.Err() == nil; tick++ {
		if err := engine.Step(ctx); err != nil {
			return err
		}
		if opts.Frames != "" && tick%2 == 0 {
			if err := camera.shoot(ctx, filepath.Join(opts.Frames, fmt.Sprintf("%05d.png", tick/2))); err != nil {
				return err
			}
		}
	}
	if opts.Picture == "" {
		return nil
	}
	return camera.shoot(ctx, opts.Picture)
}
