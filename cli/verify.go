package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/atoll/atoll"
)

type verifyCommand struct {
	Flags  worldFlags `embed:""`
	Shards []int      `placeholder:"N" help:"The shard counts to compare with one shard; the default is 2,7."`
	JSON   bool       `help:"Print one JSON object."`
}

// agreement and disagreement are what verify prints as JSON.
type (
	agreement struct {
		Same bool `json:"same"`
		atoll.Verified
	}
	disagreement struct {
		Same       bool            `json:"same"`
		Tick       uint64          `json:"tick"`
		System     string          `json:"system"`
		Run        string          `json:"run"`
		Difference *jsonDifference `json:"difference,omitempty"`
	}
)

// Run is called by kong.
func (c *verifyCommand) Run(ctx context.Context, in invocation) error {
	d, err := in.define(c.Flags.sources(nil), c.Flags.Settings.Backend)
	if err != nil {
		return err
	}
	if d.ticks == 0 {
		return badInput("ticks: verify needs at least one")
	}
	job, err := c.Flags.job(d)
	if err != nil {
		return err
	}
	bar := newProgress(in.stderr, d.ticks, "ticks")
	trial, shown := d.trial(job), uint64(0)
	trial.Shards = c.Shards
	trial.Feed = func(_ *atoll.Engine, tick uint64) error {
		if tick > shown {
			shown = tick
			bar.advance()
		}
		return nil
	}
	verified, err := atoll.Verify(ctx, trial)
	bar.clear()

	switch first, diverged := errors.AsType[*atoll.Divergence](err); {
	case diverged && c.JSON:
		return errors.Join(err, json.NewEncoder(in.stdout).Encode(disagreement{false, first.Tick, first.System, first.Run, forJSON(first.Difference)}))
	case errors.Is(err, atoll.CodeUnproven):
		return inputError{err}
	case err != nil:
		return err
	case c.JSON:
		return json.NewEncoder(in.stdout).Encode(agreement{true, verified})
	}
	shards := strings.ReplaceAll(strings.Trim(fmt.Sprint(verified.Shards), "[]"), " ", ", ")
	work := "every shard worked"
	if verified.Idle != "" {
		work = verified.Idle
	}
	_, err = fmt.Fprintf(in.stdout, "one result for %d ticks on %s shards, and across %d snapshots\nranges of %d entities; %s\n",
		verified.Ticks, shards, verified.Moves, verified.RangeSize, work)
	return err
}

// trial gives each engine an instance of the model.
func (d *definition) trial(job Job) atoll.Trial {
	instances := map[*atoll.Engine]instance{}
	return atoll.Trial{
		Config: d.config,
		Ticks:  d.ticks,
		Setup: func(e *atoll.Engine) error {
			instances[e] = d.attach(e, e.Config())
			return instances[e].setUp()
		},
		Populate: func(e *atoll.Engine) error { return job.populate(instances[e]) },
		Teardown: func(ctx context.Context, e *atoll.Engine) error {
			defer delete(instances, e)
			return instances[e].release(ctx)
		},
	}
}
