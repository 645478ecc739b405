package chart

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/cli/internal/pngflag"
)

type flags struct {
	Plot *string `placeholder:"FILE.png" help:"Plot the model's metrics over time into this file."`
}

// Flag returns the extension that gives "run" the flag --plot.
func Flag() cli.AnyExtension { return cli.Extension[flags]{Start: start} }

func start(ctx context.Context, given flags, sim *cli.Simulation) error {
	if given.Plot == nil {
		return nil
	}
	if err := pngflag.Check("--plot", *given.Plot); err != nil {
		return err
	}
	// A metric that fails in passing costs its line a sample, and not the run its results.
	whole, told := context.WithoutCancel(ctx), false
	h := newHistory(sim.Engine.World().Tick(), time.Now, func() map[string]float64 {
		figures, err := sim.Metrics(whole)
		if err != nil && !told {
			told = true
			sim.Notify("--plot has a gap at tick %d: %v", sim.Engine.World().Tick(), err)
		}
		return figures
	})
	switch first := h.samples[0].figures; {
	case len(first) == 0:
		return cli.BadInput(fmt.Errorf("--plot: the model %s has no metrics", sim.Model()))
	case len(first) > maxPanels:
		return cli.BadInput(fmt.Errorf("--plot: the model %s has %d metrics, and a plot holds %d", sim.Model(), len(first), maxPanels))
	}
	sim.AfterTick(func(context.Context) error {
		h.afterTick()
		return nil
	})
	return sim.Output("--plot", *given.Plot, func(_ context.Context, out io.Writer) error {
		return Chart{Title: sim.Model(), X: "tick", Panels: h.finish()}.WritePNG(out)
	})
}
