package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/atoll/atoll"
)

// An instance is a model's functions at work on one engine.
type instance interface {
	setUp() error
	// populate spawns the first entities, from the input unless that is nil.
	populate(input io.Reader, name string) error
	// await returns when the work of all ticks is done.
	await(ctx context.Context) error
	write(out io.Writer) error
	metric(name string) (float64, error)
	// release runs the model's cleanups, once the engine has closed.
	release(ctx context.Context) error
}

type modelInstance[P any] struct {
	model Model[P]
	run   *Run[P]
}

func (m Model[P]) attacher(params P) func(*atoll.Engine, atoll.Config) instance {
	return func(engine *atoll.Engine, config atoll.Config) instance {
		return modelInstance[P]{m, &Run[P]{Engine: engine, World: engine.World(), Config: config, Params: params}}
	}
}

func (m modelInstance[P]) setUp() (err error) {
	if m.model.Declare != nil {
		err = m.model.Declare(m.run.World)
	}
	if err == nil {
		err = m.model.Setup(m.run)
	}
	if err != nil {
		return fmt.Errorf("set up %s: %w", m.model.Name, err)
	}
	return nil
}

func (m modelInstance[P]) populate(input io.Reader, name string) error {
	switch {
	case input != nil && m.model.Read == nil:
		return badInput("--input: the model %s reads no input", m.model.Name)
	case input != nil:
		if err := m.model.Read(m.run, input); err != nil {
			return badInput("%s: %w", name, err)
		}
	case m.model.Generate != nil:
		if err := m.model.Generate(m.run); err != nil {
			return fmt.Errorf("generate %s: %w", m.model.Name, err)
		}
	case m.model.Read != nil:
		return badInput("the model %s needs --input", m.model.Name)
	}
	return nil
}

func (m modelInstance[P]) await(ctx context.Context) error { return callAll(ctx, m.run.awaited) }

// write fails if the world halts on the way, as when a device loses its columns.
func (m modelInstance[P]) write(out io.Writer) error {
	if m.model.Write == nil {
		return cmp.Or(writeEntities(out, m.run.World), m.run.World.Err())
	}
	return cmp.Or(m.model.Write(m.run, out), m.run.World.Err())
}

func (m modelInstance[P]) metric(name string) (float64, error) { return m.model.Metrics[name](m.run) }

func (m modelInstance[P]) release(ctx context.Context) error { return unwind(ctx, m.run.cleanups) }

// callAll withholds no call because another has failed.
func callAll(ctx context.Context, hooks []func(context.Context) error) (err error) {
	for _, hook := range hooks {
		err = errors.Join(err, hook(ctx))
	}
	return err
}

// unwind is callAll from the last to the first.
func unwind(ctx context.Context, cleanups []func(context.Context) error) error {
	cleanups = slices.Clone(cleanups)
	slices.Reverse(cleanups)
	return callAll(ctx, cleanups)
}
