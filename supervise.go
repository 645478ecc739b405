package atoll

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/control"
	"github.com/atoll/atoll/internal/ticklog"
	"github.com/atoll/atoll/layout"
)

// maxTrials bounds the search for the inputs that fail one tick. One among n
// takes about 2·log2(n) trials.
const maxTrials = 1000

// restart follows a tick that has failed. It rebuilds the world from the store
// and runs the tick again, if need be without the inputs that fail it. It
// returns the arrivals with which the tick succeeded.
func (j *journal) restart(ctx context.Context, arrivals []control.Arrival) ([]control.Arrival, error) {
	e := j.engine
	failure, tick := e.world.Err(), e.logged+1
	before, err := j.takeIdle(ctx)
	if err != nil {
		return nil, failure
	}
	defer func() { j.idle <- before }()
	if err := j.rewind(ctx, before); err != nil {
		return nil, errors.Join(failure, err)
	}

	for attempt := 1; attempt <= j.config.MaxRestarts; attempt++ {
		e.system.Report(e.warning(CodeRestarted, `engine "$engine$" tries tick $tick$ again ($attempt$ of $restarts$)`,
			diagnostics.With("tick", tick), diagnostics.With("attempt", attempt), diagnostics.With("restarts", j.config.MaxRestarts),
		).CausedBy(failure).At(tick))
		s := search{engine: e, before: before, arrivals: arrivals, faults: make([]error, len(arrivals))}
		kept, err := s.run(ctx)
		if err == nil {
			j.restarted = true
			return kept, j.setAside(ctx, &s)
		}
		if failure = err; !errors.Is(err, ecs.CodeHalted) || ctx.Err() != nil {
			break
		}
	}
	return nil, failure
}

// rewind brings the world to the last tick that was logged, and copies it.
func (j *journal) rewind(ctx context.Context, into *ecs.State) error {
	e := j.engine
	if err := errors.Join(finish(j.cut(e.logged)), j.err()); err != nil {
		return err
	}
	if _, err := j.rebuild(ctx); err != nil {
		return err
	}
	if e.world.Err() != nil || e.world.Tick() != e.logged {
		return e.failure(CodeLog, `the journal of engine "$engine$" no longer leads to tick $tick$`, diagnostics.With("tick", e.logged))
	}
	return e.world.Capture(ctx, into)
}

// A search finds a way through one tick.
type search struct {
	engine   *Engine
	before   *ecs.State
	arrivals []control.Arrival
	faults   []error // for each arrival, why it is set aside
	trials   int
}

// run leaves the world after the tick, and returns the arrivals that it took.
func (s *search) run(ctx context.Context) ([]control.Arrival, error) {
	e := s.engine
	failure := s.try(ctx, s.arrivals, e.tape.Retry)
	if failure == nil {
		return s.arrivals, nil
	}
	if !errors.Is(failure, ecs.CodeHalted) || !slices.ContainsFunc(s.arrivals, blamable) {
		return nil, failure
	}
	if err := s.try(ctx, s.upTo(0), e.control.Replay); err != nil {
		return nil, err // No input is to blame.
	}
	if err := s.sift(ctx, 0, len(s.arrivals)); err != nil {
		return nil, err
	}
	kept := s.upTo(len(s.arrivals))
	return kept, s.try(ctx, kept, e.tape.Retry)
}

func (s *search) try(ctx context.Context, arrivals []control.Arrival, step func(context.Context, float64, []control.Arrival) error) error {
	if err := s.engine.world.Restore(ctx, s.before); err != nil {
		return err
	}
	return step(ctx, s.engine.seconds, arrivals)
}

// sift finds the faults among arrivals[from:to]. Each is tried together with the
// sound ones before it, so of two that clash, the later is set aside.
func (s *search) sift(ctx context.Context, from, to int) error {
	if !slices.ContainsFunc(s.arrivals[from:to], blamable) {
		return nil
	}
	s.trials++
	failure := s.try(ctx, s.upTo(to), s.engine.control.Replay)
	if !errors.Is(failure, ecs.CodeHalted) || ctx.Err() != nil {
		return failure
	}
	if to-from > 1 && s.trials < maxTrials {
		middle := (from + to) / 2
		if err := s.sift(ctx, from, middle); err != nil {
			return err
		}
		return s.sift(ctx, middle, to)
	}
	for i := from; i < to; i++ {
		if blamable(s.arrivals[i]) {
			s.faults[i] = failure
		}
	}
	return nil
}

func blamable(a control.Arrival) bool { return a.Kind == control.Sent || a.Kind == control.Loaded }

// upTo returns the arrivals without the faults, and without any input from n on.
// A load must end somehow, so a result that is left out becomes a failure.
func (s *search) upTo(n int) (kept []control.Arrival) {
	for i, a := range s.arrivals {
		switch {
		case !blamable(a), i < n && s.faults[i] == nil:
			kept = append(kept, a)
		case a.Kind == control.Loaded:
			a.Kind, a.Schema, a.Data = control.NotLoaded, nil, []byte("the result failed a tick, and was set aside")
			kept = append(kept, a)
		}
	}
	return kept
}

// asideInput is an input as the store keeps it for people and tools.
type asideInput struct {
	Tick     uint64            `json:"tick"`
	Sequence int               `json:"sequence"`
	Type     string            `json:"type"`
	Cause    string            `json:"cause"`
	Fields   map[string]string `json:"fields"`
	Schema   *layout.Schema    `json:"schema"`
	Data     []byte            `json:"data"`
}

// setAside stores the faults that a search found, reports them, and fails their receipts.
func (j *journal) setAside(ctx context.Context, s *search) error {
	if errors.Join(s.faults...) == nil {
		return nil
	}
	e, tick := j.engine, j.engine.world.Tick()
	name := j.newName(tick, ticklog.AsideFile)
	var inputs []asideInput
	failures := map[uint64]error{}
	for i, fault := range s.faults {
		if fault == nil {
			continue
		}
		a := s.arrivals[i]
		input := asideInput{tick, i + 1, a.Name, fault.Error(), map[string]string{}, a.Schema, a.Data}
		if _, err := a.Schema.Leaves(a.Data, func(path, text string) { input.Fields[path] = text }); err != nil {
			return err
		}
		inputs = append(inputs, input)
		failure := e.failure(CodeSetAside, `input $sequence$ of tick $tick$, a "$type$", failed the tick and is set aside in "$file$"`,
			diagnostics.With("sequence", i+1), diagnostics.With("tick", tick), diagnostics.With("type", a.Name), diagnostics.With("file", name),
		).CausedBy(fault).At(tick)
		if e.system.Report(failure); a.Kind == control.Sent {
			failures[a.Number] = failure
		}
	}
	err := j.store.Put(ctx, name, func(out io.Writer) error {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(inputs)
	})
	if err != nil {
		return j.fail(name, err)
	}
	e.acks.reject(failures)
	return nil
}
