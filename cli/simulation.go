package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/atoll/atoll"
)

// A simulation is a model with its settings. It hides the type of the
// parameters from the commands.
type simulation interface {
	config() atoll.Config
	ticks() uint64
	writes() bool

	// start fills the engine's world, from the input file unless that is "".
	start(engine *atoll.Engine, input string) error
	// await returns when the work of all ticks is done.
	await(ctx context.Context) error
	write(out io.Writer) error
	metrics() (map[string]metric, error)
	// release runs the model's cleanups, once the engine has closed.
	release(ctx context.Context) error
}

type boundModel[P any] struct {
	model Model[P]
	file  worldFile[P]
	run   *Run[P]
}

func (m Model[P]) name() string { return m.Name }

func (b *boundModel[P]) config() atoll.Config { return b.file.Config }
func (b *boundModel[P]) ticks() uint64        { return *b.file.Ticks }
func (b *boundModel[P]) writes() bool         { return b.model.Write != nil }

// write fails if the world halts on the way, as when a device loses its columns.
func (b *boundModel[P]) write(out io.Writer) error {
	return cmp.Or(b.model.Write(b.run, out), b.run.World.Err())
}

func (b *boundModel[P]) await(ctx context.Context) (err error) {
	for _, wait := range b.run.awaited {
		err = errors.Join(err, wait(ctx))
	}
	return err
}

func (b *boundModel[P]) start(engine *atoll.Engine, input string) error {
	b.run = &Run[P]{Engine: engine, World: engine.World(), Config: b.file.Config, Params: b.file.Params}
	if err := b.model.Setup(b.run); err != nil {
		return fmt.Errorf("set up %s: %w", b.model.Name, err)
	}
	switch {
	case input != "":
		return b.read(input)
	case b.model.Generate != nil:
		if err := b.model.Generate(b.run); err != nil {
			return fmt.Errorf("generate %s: %w", b.model.Name, err)
		}
	case b.model.Read != nil:
		return badInput("the model %s needs --input", b.model.Name)
	}
	return nil
}

func (b *boundModel[P]) release(ctx context.Context) (err error) {
	for _, cleanup := range slices.Backward(b.run.cleanups) {
		err = errors.Join(err, cleanup(ctx))
	}
	return err
}

func (b *boundModel[P]) read(path string) error {
	if b.model.Read == nil {
		return badInput("--input: the model %s reads no input", b.model.Name)
	}
	file, err := os.Open(path)
	if err != nil {
		return badInput("--input: %w", err)
	}
	defer file.Close()
	if err := b.model.Read(b.run, file); err != nil {
		return badInput("%s: %w", path, err)
	}
	return nil
}

func (b *boundModel[P]) metrics() (map[string]metric, error) {
	values := map[string]metric{}
	for _, name := range slices.Sorted(maps.Keys(b.model.Metrics)) {
		value, err := b.model.Metrics[name](b.run)
		if err != nil {
			return nil, fmt.Errorf("metric %s: %w", name, err)
		}
		values[name] = metric(value)
	}
	return values, nil
}
