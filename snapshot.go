package atoll

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/atomicfile"
)

// Capture copies the world into a State between two ticks, as [ecs.World.Capture]
// does.
func (e *Engine) Capture(ctx context.Context, into *ecs.State) error {
	return e.View(ctx, func(w *ecs.World) error { return w.Capture(ctx, into) })
}

// Restore rolls the world back to a State between two ticks, as
// [ecs.World.Restore] does. A world that has halted can run again afterwards.
func (e *Engine) Restore(ctx context.Context, state *ecs.State) error {
	return e.rewind(ctx, func(w *ecs.World) error { return w.Restore(ctx, state) })
}

// Fork returns a new engine with a copy of the world, for a run that leaves this
// one alone. setup adds the same systems to it, or others for a what-if. It has
// the same configuration, but no journal. The caller must Close it.
func (e *Engine) Fork(ctx context.Context, setup func(*Engine) error) (*Engine, error) {
	config := e.config
	config.Name += "/fork"
	fork, err := New(config)
	if err != nil {
		return nil, err
	}
	if err = setup(fork); err == nil {
		err = withState(ctx, e.Capture, func(state *ecs.State) error { return fork.Restore(ctx, state) })
	}
	if err != nil {
		return nil, errors.Join(err, fork.Close(ctx))
	}
	return fork, nil
}

// Save writes a snapshot of the world. Ticks wait only while the world is
// copied; the copy is encoded and written while they go on.
func (e *Engine) Save(ctx context.Context, out io.Writer) error {
	return withState(ctx, e.captureToSave, func(state *ecs.State) error { return state.Write(out, e.label()) })
}

// SaveFile is [Engine.Save] to a file, which is replaced whole or not at all.
func (e *Engine) SaveFile(ctx context.Context, path string) error {
	return withState(ctx, e.captureToSave, func(state *ecs.State) error {
		if err := atomicfile.Write(path, func(out io.Writer) error { return state.Write(out, e.label()) }); err != nil {
			return fmt.Errorf("saving %s: %w", path, err)
		}
		return nil
	})
}

// spareStates lets one save use the memory of the one before, unless the garbage
// collector wants it back first.
var spareStates = sync.Pool{New: func() any { return new(ecs.State) }}

func (e *Engine) captureToSave(ctx context.Context, into *ecs.State) error {
	return e.View(ctx, func(w *ecs.World) error {
		e.control.WarnOfUndeclared()
		return w.Capture(ctx, into)
	})
}

func withState(ctx context.Context, capture func(context.Context, *ecs.State) error, use func(*ecs.State) error) error {
	state, _ := spareStates.Get().(*ecs.State)
	defer spareStates.Put(state)
	if err := capture(ctx, state); err != nil {
		return err
	}
	return use(state)
}

// Load replaces the world with a snapshot, through [Config.Migration], as
// [ecs.World.Load] does. A snapshot that is damaged, or has another model, seed,
// step or range size, is an error with [ecs.CodeSnapshot]. After any error the
// world is as it was.
func (e *Engine) Load(ctx context.Context, in io.Reader) error {
	snapshot, err := ecs.ReadSnapshot(in)
	if err != nil {
		return err
	}
	return e.rewind(ctx, func(*ecs.World) error { return e.load(ctx, snapshot, e.config.Migration) })
}

// LoadFile is [Engine.Load] from a file.
func (e *Engine) LoadFile(ctx context.Context, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := e.Load(ctx, bufio.NewReader(file)); err != nil {
		return fmt.Errorf("loading %s: %w", path, err)
	}
	return nil
}

// rewind is View for a change that also revives a halted world.
func (e *Engine) rewind(ctx context.Context, change func(*ecs.World) error) error {
	if err := e.acquireHalted(ctx); err != nil {
		return err
	}
	defer e.turn.release()
	if err := e.mayRewind(); err != nil {
		return err
	}
	return e.show(change)
}

func (e *Engine) label() ecs.Label {
	c := &e.config
	return ecs.Label{Model: c.Model, Version: c.Migration.Version, Seed: c.Seed, Step: e.seconds, Notes: c.Notes}
}

// load is for one who holds the turn.
func (e *Engine) load(ctx context.Context, snapshot *ecs.Snapshot, m ecs.Migration) error {
	another := func(what string, saved, own any, advice string) error {
		return e.failure(ecs.CodeSnapshot, `the snapshot has the $what$ "$saved$", and the engine "$own$"`+advice,
			diagnostics.With("what", what), diagnostics.With("saved", saved), diagnostics.With("own", own))
	}
	switch saved, own := snapshot.Label(), e.label(); {
	case saved.Model != own.Model:
		return another("model", saved.Model, own.Model, "")
	case saved.Step != own.Step && saved.Step != 0:
		return another("step", saved.Step, own.Step, "; set the clock's rate or step as it was")
	case saved.Seed != own.Seed && !m.Reseed:
		return another("seed", saved.Seed, own.Seed, "; use the former, or set Migration.Reseed to branch off")
	}
	return e.world.Load(ctx, snapshot, m)
}
