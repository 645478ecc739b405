package picture

import (
	"context"
	"fmt"
	"image"
	"image/png"
	"io"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/cli/internal/pngflag"
	"github.com/atoll/atoll/ecs"
)

// Views holds the view of each model that has one, by the model's name.
type Views map[string]View

type flags struct {
	PNG  *string `name:"png" placeholder:"FILE.png" help:"Draw the world into this PNG file after the last tick."`
	Size *int    `name:"png-size" placeholder:"N" help:"The longer side of that drawing in pixels; the default is 1024."`
}

// Flag returns the extension that gives "run" the flags --png and --png-size.
func Flag(views Views) cli.AnyExtension { return cli.Extension[flags]{Start: views.start} }

func (views Views) start(_ context.Context, given flags, sim *cli.Simulation) error {
	refuse := func(format string, arguments ...any) error { return cli.BadInput(fmt.Errorf(format, arguments...)) }
	view, size := views[sim.Model()], 1024
	if given.Size != nil {
		size = *given.Size
	}
	switch {
	case given.PNG == nil && given.Size == nil:
		return nil
	case given.PNG == nil:
		return refuse("--png needs the name of a file")
	case view.collect == nil:
		return refuse("--png: the model %s has no picture; give it a view in the program's picture.Flag", sim.Model())
	}
	if err := pngflag.Check("--png", *given.PNG); err != nil {
		return err
	}
	if err := checkSize(size); err != nil {
		return refuse("--png-size: %w", err)
	}
	return sim.Output("--png", *given.PNG, func(ctx context.Context, out io.Writer) error {
		var drawn image.Image
		err := sim.Engine.View(ctx, func(w *ecs.World) (err error) {
			drawn, err = view.Draw(w, sim.Model(), size)
			return err
		})
		if err != nil {
			return err
		}
		return png.Encode(out, drawn)
	})
}
