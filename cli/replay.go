package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/settings"
)

type replayCommand struct {
	Log      fileName     `arg:"" help:"A file that --record wrote."`
	Shards   *string      `placeholder:"N" help:"How many shards; 0 is one for each CPU."`
	Settings settingFlags `embed:""`
	JSON     bool         `help:"Print the summary as one JSON object."`
}

// Run is called by kong.
func (c *replayCommand) Run(ctx context.Context, in invocation) error {
	file, err := os.Open(string(c.Log))
	if err != nil {
		return inputError{err}
	}
	defer file.Close()
	log, err := atoll.OpenRecording(file)
	if err != nil {
		return badInput("%s: %w", c.Log, err)
	}
	d, err := c.define(in, log.Label())
	if err != nil {
		return err
	}
	return in.simulate(ctx, d, func(s *Simulation) error {
		if err := s.model.setUp(); err != nil {
			return err
		}
		start := time.Now()
		replayed, err := s.Engine.Replay(ctx, log)
		if err == nil {
			err = s.model.await(ctx)
		}
		if err != nil {
			return blameFile(string(c.Log), err)
		}
		elapsed := time.Since(start)
		if replayed.Torn {
			in.notify("%s stops short after tick %d, as it does when its writer is killed", c.Log, replayed.Tick)
		}
		if replayed.Checksums == 0 {
			return fmt.Errorf("%s: %d ticks ran, but none is verified: the log ends before its first checksum", c.Log, replayed.Ticks)
		}
		in.notify("replayed %d ticks with %d inputs; checksums that match: %d", replayed.Ticks, replayed.Inputs, replayed.Checksums)
		return s.printSummary(ctx, elapsed, c.JSON)
	})
}

// define takes the log's label for a world file.
func (c *replayCommand) define(in invocation, label ecs.Label) (*definition, error) {
	path, from := string(c.Log), c.Settings.sources(c.Shards)
	from.Flags = append(from.Flags, settings.Flag{Name: path, Key: "model", Value: label.Model}, settings.Flag{Name: path, Key: "ticks", Value: "0"})
	saved := carried(label)
	d, err := in.define(withSaved(from, saved, path), cmp.Or(c.Settings.Backend, saved["backend"]))
	if err == nil {
		d.config.Journal = atoll.JournalConfig{}
	}
	return d, err
}

// blameFile names a snapshot, log or journal in an error, which is bad input if
// that is at fault rather than the run.
func blameFile(path string, err error) error {
	err = fmt.Errorf("%s: %w", path, err)
	if errors.Is(err, ecs.CodeSnapshot) || errors.Is(err, atoll.CodeLog) || errors.Is(err, atoll.CodeLocked) {
		return inputError{err}
	}
	return err
}
