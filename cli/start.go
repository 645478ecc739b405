package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/settings"
	"github.com/atoll/atoll/internal/ticklog"
)

// An origin is where a run's first state comes from: a journal that holds a
// world, or else --load, or else --input or the model.
type origin struct {
	journal  bool
	snapshot *bytes.Buffer
}

// define returns the settings of the world that the run starts with.
func (c *runCommand) define(in invocation) (*definition, origin, error) {
	if c.Load != "" && c.Flags.Input != "" {
		return nil, origin{}, badInput("--input and --load both give the first entities; leave one out")
	}
	from, backend := c.Flags.sources(c.Shards), c.Flags.Settings.Backend
	if c.Seed != nil {
		from.Flags = append(from.Flags, settings.Flag{Name: "--seed", Key: "seed", Value: settings.Verbatim(*c.Seed)})
	}
	d, err := in.define(from, backend)
	if err != nil {
		return nil, origin{}, err
	}
	dir := d.config.Journal.Dir
	switch newest, err := newestSnapshot(dir); {
	case err != nil:
		return nil, origin{}, badInput("journal.dir: %w", err)
	case newest != nil:
		// Its log holds ticks that ran under its settings.
		d, err = in.redefine(d, from, backend, savedWorld{dir, newest.Label(), func(key string) bool { return key != "backend" }})
		return d, origin{journal: true}, err
	case c.Load == "":
		return d, origin{}, nil
	}
	kept := new(bytes.Buffer)
	snapshot, err := readSnapshotFile(string(c.Load), kept)
	if err != nil {
		return nil, origin{}, err
	}
	d, err = in.redefine(d, from, backend, savedWorld{string(c.Load), snapshot.Label(), func(key string) bool {
		return key == "clock.step" || key == "ecs.range_size"
	}})
	return d, origin{snapshot: kept}, err
}

// newestSnapshot returns the one that a journal would recover from, or nil. Its
// settings are needed before there is an engine. Recovery reports damaged ones.
func newestSnapshot(dir string) (*ecs.Snapshot, error) {
	if dir == "" {
		return nil, nil
	}
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range slices.Backward(entries) {
		if name := entry.Name(); ticklog.IsSnapshotName(name) {
			if snapshot, err := readSnapshotFile(filepath.Join(dir, name), nil); err == nil {
				return snapshot, nil
			}
		}
	}
	return nil, err
}

// build gives the engine its systems and its first state.
func (c *runCommand) build(ctx context.Context, s *Simulation, from origin) error {
	var err error
	if from.snapshot != nil {
		err = s.setUpAndLoad(ctx, string(c.Load), from.snapshot)
		*from.snapshot = bytes.Buffer{} // The run may be long, and the snapshot large.
	} else if err = s.model.setUp(); err == nil && !from.journal {
		err = c.Flags.populate(s.model)
	}
	if err != nil {
		return err
	}
	dir := s.definition.config.Journal.Dir
	recovery, err := s.Engine.Recover(ctx)
	switch {
	case err != nil:
		return blameFile(dir, err)
	case from.journal && !recovery.Found:
		return badInput("%s: holds a snapshot, but no journal; set journal.dir to a folder of its own", dir)
	case recovery.Found && (c.Load != "" || c.Flags.Input != ""):
		s.Notify("%s: resumes at tick %d, so %s is not read", dir, recovery.Tick, cmp.Or(c.Load, c.Flags.Input))
	case recovery.Found:
		s.Notify("%s: resumes at tick %d", dir, recovery.Tick)
	}
	return nil
}

// ticksToRun lets the same command finish a run that has a journal: there, ticks
// is the tick to stop at. --ticks always counts from now.
func (c *runCommand) ticksToRun(s *Simulation) uint64 {
	ticks := s.definition.ticks
	if s.definition.config.Journal.Dir == "" || c.Flags.Ticks != nil {
		return ticks
	}
	return ticks - min(ticks, s.Engine.World().Tick())
}
