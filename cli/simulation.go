package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/cli/internal/remote"
	"github.com/atoll/atoll/ecs"
)

// A Simulation is a run as an [Extension] sees it, whatever its model. Its
// methods are for the extension's Start and hooks, which are all called from one
// goroutine while no tick runs. Other goroutines may use Engine and Metrics.
type Simulation struct {
	Engine *atoll.Engine

	definition *definition
	model      instance
	in         invocation
	ticks      uint64
	// taken says which flag uses each file, so that no result overwrites one.
	taken []takenFile

	// nodes is set while the world is spread, and shares once it has been.
	nodes  remote.Nodes
	shares []NodeShare

	afterTick, atEnd, cleanups []func(context.Context) error
}

// Model returns the name of the model.
func (s *Simulation) Model() string { return s.definition.model }

// Ticks returns how many ticks the run is to have, from its start.
func (s *Simulation) Ticks() uint64 { return s.ticks }

// Metrics computes the model's figures, between two ticks. The map has every
// name, also with an error, which is that of the first to fail: those are NaN.
func (s *Simulation) Metrics(ctx context.Context) (map[string]float64, error) {
	figures := map[string]float64{}
	for _, name := range s.definition.metrics {
		figures[name] = math.NaN()
	}
	err := s.Engine.View(ctx, func(*ecs.World) (first error) {
		for _, name := range s.definition.metrics {
			if figure, err := s.model.metric(name); err == nil {
				figures[name] = figure
			} else if first == nil {
				first = fmt.Errorf("metric %s: %w", name, err)
			}
		}
		return first
	})
	return figures, err
}

// AfterTick has hook called after each tick; the next one waits for it. Its
// context ends at Ctrl-C, and an error other than that fails the run.
func (s *Simulation) AfterTick(hook func(context.Context) error) {
	s.afterTick = append(s.afterTick, hook)
}

// AtEnd has hook called after the last tick, also of an interrupted run, but not
// of a failed one. Its error costs no other result.
func (s *Simulation) AtEnd(hook func(context.Context) error) { s.atEnd = append(s.atEnd, hook) }

// Output is AtEnd for a file. The path is checked now, and the file is replaced
// only once write has succeeded. Errors name the flag, such as "--png".
func (s *Simulation) Output(flag, path string, write func(context.Context, io.Writer) error) error {
	out, err := s.claim(flag, path)
	if err == nil {
		s.AtEnd(func(ctx context.Context) error {
			return out.write(func(w io.Writer) error { return write(ctx, w) })
		})
	}
	return err
}

// Cleanup has release called when the run has ended in any way, before its
// engine closes. The last one added is called first.
func (s *Simulation) Cleanup(release func(context.Context) error) {
	s.cleanups = append(s.cleanups, release)
}

// Notify prints a line on standard error, after the program's name.
func (s *Simulation) Notify(format string, arguments ...any) { s.in.notify(format, arguments...) }

// simulate calls use with an engine that the model has yet to set up, and closes it.
func (in invocation) simulate(ctx context.Context, d *definition, use func(*Simulation) error) (err error) {
	engine, err := atoll.New(d.config)
	if err != nil {
		return err
	}
	s := &Simulation{Engine: engine, definition: d, model: d.attach(engine, d.config), in: in}
	defer func() {
		closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), engine.Config().StopTimeout)
		defer cancel()
		err = errors.Join(err, unwind(closing, s.cleanups), engine.Close(closing), s.model.release(closing))
	}()
	return use(s)
}

// advance runs ticks, and stops between two of them when ctx ends.
func (s *Simulation) advance(ctx context.Context, ticks uint64) (done uint64, elapsed time.Duration, err error) {
	whole := context.WithoutCancel(ctx) // A tick cut short would halt the world.
	start := time.Now()
	for ; done < ticks && ctx.Err() == nil; done++ {
		if err := s.Engine.Step(whole); err != nil {
			return done, 0, err
		}
		for _, hook := range s.afterTick {
			if err := hook(ctx); err != nil && !errors.Is(err, ctx.Err()) {
				return done, 0, err
			}
		}
	}
	err = s.model.await(whole)
	return done, time.Since(start), err
}
