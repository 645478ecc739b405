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
	"path/filepath"

	"github.com/alecthomas/kong"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/examples/playground"
	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/kit/assets"
)

const tickRate = 60 // an engine's default

type options struct {
	Picture string  `placeholder:"FILE" help:"PNG file for the last tick."`
	Frames  string  `placeholder:"FOLDER" type:"existingdir" help:"Folder for a PNG file of every second tick."`
	WAV     string  `placeholder:"FILE" help:"WAV file for the sound of the run."`
	Ticks   int     `default:"165" help:"Ticks to run, at 60 in a second."`
	Width   int     `default:"1280" help:"Width of the pictures, which are half as high."`
	Spacing float32 `default:"0.075" help:"Metres between drops of water."`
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
	params := playground.Model().Defaults
	params.Spacing = o.Spacing
	return params
}

func main() {
	var opts options
	command := kong.Parse(&opts, kong.Description("Saves pictures and the sound of the playground."))
	command.FatalIfErrorf(run(context.Background(), opts, os.Stdout))
}

func run(ctx context.Context, opts options, out io.Writer) (err error) {
	engine, err := atoll.New(atoll.Config{Seed: "42", ECS: ecs.Config{RangeSize: 256}}) // as in world.toml
	if err != nil {
		return err
	}
	defer engine.Close(ctx)
	files, err := assets.New(playground.Assets, assets.Config{Report: engine.Actors().Report})
	if err != nil {
		return err
	}
	defer files.Close(ctx)
	player, finish, err := record(ctx, engine, files, opts.WAV)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, finish()) }()

	world := engine.World()
	if err := errors.Join(playground.Setup(world, opts.params(), player), playground.Generate(world, opts.params(), engine.Seed())); err != nil {
		return err
	}
	var camera *camera
	if opts.Picture != "" || opts.Frames != "" {
		device, err := gpu.Open(gpu.Config{OnError: engine.Actors().Report, OnLoss: engine.Actors().Report})
		if err != nil {
			return err
		}
		defer device.Close()
		if camera, err = newCamera(ctx, engine, device, files, opts); err != nil {
			return err
		}
	}
	if err := play(ctx, engine, camera, opts); err != nil {
		return err
	}
	diary, _ := ecs.GetResource[playground.Diary](world)
	for _, line := range diary.Lines {
		fmt.Fprintf(out, "%5.2f s  %s\n", float64(line.Tick)/tickRate, line.Text)
	}
	return nil
}

// play runs the ticks, and takes the pictures that are asked for.
func play(ctx context.Context, engine *atoll.Engine, camera *camera, opts options) error {
	for tick := 1; tick <= opts.Ticks; tick++ {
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
