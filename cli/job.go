package cli

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/internal/settings"
)

// A Job is one run as plain data. It names no file, so it can be sent to
// another process that has the same models.
type Job struct {
	// Backend is the name that --backend takes; "" is the CPU.
	Backend string
	// Settings are key=value, as for --set, and include model and ticks. A later
	// one wins.
	Settings []string
	// Input holds the bytes of an --input file, if InputName is not "".
	Input     []byte
	InputName string
}

// With returns the job with more settings.
func (j Job) With(settings ...string) Job {
	j.Settings = slices.Concat(j.Settings, settings)
	return j
}

// Run does a job in an engine of its own, with no journal. The environment has
// no say in it. A panic in the model is an error, and so is the end of ctx.
func (p Program) Run(ctx context.Context, job Job) (Summary, error) { return p.runIn(ctx, job, nil) }

func (p Program) setUp(ctx context.Context, job Job, adjust func(*actors.Config), use func(*Simulation) error) (err error) {
	defer recoverInto(&err)
	var from settings.Sources
	for _, setting := range job.Settings {
		key, value, ok := strings.Cut(setting, "=")
		if !ok || key == "" {
			return badInput("%s: must have the form key=value", setting)
		}
		// With no name, an error blames the key alone: a job does not say who set it.
		from.Flags = append(from.Flags, settings.Flag{Key: strings.TrimSpace(key), Value: value})
	}
	d, err := p.define(from, job.Backend)
	if err != nil {
		return err
	}
	d.config.Journal = atoll.JournalConfig{}
	adjust(&d.config.Actors)
	return invocation{p, io.Discard, io.Discard}.simulate(ctx, d, func(s *Simulation) error {
		if err := s.model.setUp(); err != nil {
			return err
		}
		return use(s)
	})
}

func silence(config *actors.Config) { config.Logger = new(zerolog.Nop()) }

// runIn spawns in a Proto.Actor system, unless that is nil. Making one takes
// longer than a small run does.
func (p Program) runIn(ctx context.Context, job Job, host *actor.ActorSystem) (summary Summary, err error) {
	err = p.setUp(ctx, job, func(config *actors.Config) { config.Join = host }, func(s *Simulation) error {
		if err := job.populate(s.model); err != nil {
			return err
		}
		done, elapsed, err := s.advance(ctx, s.definition.ticks)
		if err != nil {
			return err
		}
		if done < s.definition.ticks {
			return ctx.Err()
		}
		summary, err = s.summarize(context.WithoutCancel(ctx), elapsed)
		return err
	})
	return summary, err
}

func (j Job) populate(model instance) error {
	if j.InputName == "" {
		return model.populate(nil, "")
	}
	return model.populate(bytes.NewReader(j.Input), j.InputName)
}
