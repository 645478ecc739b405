package atoll

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
)

const (
	// maxShardCounts bounds the engines that a trial keeps at once.
	maxShardCounts = 16
	// smallestRange leaves a span a few rows, whose order a system may get wrong.
	smallestRange = 4
	largestRange  = 1024
)

// A Trial is a model for [Verify] to check. Its functions are called once for
// each of several engines, all from the goroutine that called Verify. Only Setup
// is required.
type Trial struct {
	// Config is that of every engine, but for the shards, running in line, the
	// journal, and the range size, which is lowered until every shard has work.
	Config Config

	// Setup adds systems and declares components. It may spawn entities too.
	Setup func(*Engine) error
	// Populate spawns the first entities. It is not called for an engine that is
	// about to load a snapshot.
	Populate func(*Engine) error
	// Feed is called before each tick, the first of which is 1, to [Send] inputs.
	Feed func(e *Engine, tick uint64) error
	// Teardown frees what Setup made, once that engine has closed.
	Teardown func(context.Context, *Engine) error

	// Ticks is how many to run. Default 100.
	Ticks uint64
	// Shards are the counts to compare with one shard. Default 2 and 7.
	Shards []int
}

// Verified describes a trial in which all runs agreed.
type Verified struct {
	Ticks     uint64 `json:"ticks"`
	RangeSize int    `json:"range_size"`
	// Shards are the counts that were compared, with 1.
	Shards []int `json:"shards"`
	// Moves is how often a run was moved through a snapshot into a new engine.
	Moves int `json:"moves"`
	// Idle says why some shard did no work, and is "" if all did.
	Idle string `json:"idle,omitempty"`
}

// Verify checks that a model has one result. It runs it in lockstep on one
// shard, on the trial's counts, and on one shard again, and compares a checksum
// after every system. One more run is moved through a snapshot into a new engine
// after ticks 1, 2, 3, 5, 8 and so on, which loses what closures and guests keep.
//
// The error for runs that differ is a [*Divergence]. Verify gives up between two
// ticks when ctx ends, and closes every engine that it made.
func Verify(ctx context.Context, trial Trial) (verified Verified, err error) {
	if trial, err = trial.withDefaults(); err != nil {
		return Verified{}, err
	}
	v := &verifier{Trial: trial}
	defer func() {
		for _, r := range v.runs {
			err = errors.Join(err, v.close(ctx, r.engine))
		}
	}()
	if err := v.start(ctx); err != nil {
		return Verified{}, err
	}
	verified = Verified{Ticks: v.Ticks, RangeSize: v.Config.ECS.RangeSize, Shards: append([]int{1}, v.Shards...)}
	for tick, move, next := uint64(1), uint64(1), uint64(2); tick <= v.Ticks; tick++ {
		if err := ctx.Err(); err != nil {
			return Verified{}, err
		}
		if err := v.step(context.WithoutCancel(ctx), tick); err != nil {
			return Verified{}, err
		}
		if tick == move && tick < v.Ticks {
			if err := v.move(ctx); err != nil {
				return Verified{}, fmt.Errorf("move the world through a snapshot after tick %d: %w", tick, err)
			}
			move, next = next, move+next
			verified.Moves++
		}
	}
	verified.Idle, err = v.idleness()
	return verified, err
}

func (t Trial) withDefaults() (Trial, error) {
	if len(t.Shards) == 0 {
		t.Shards = []int{2, 7}
	}
	t.Shards = slices.Compact(slices.Sorted(slices.Values(t.Shards)))
	least, most := t.Shards[0], t.Shards[len(t.Shards)-1]
	switch {
	case t.Setup == nil:
		return t, diagnostics.BadSetting("setup", "is missing")
	case least < 1 || most < 2 || len(t.Shards) > maxShardCounts:
		return t, diagnostics.BadSetting("shards",
			fmt.Sprintf("must be at most %d counts from 1 up, and not only 1", maxShardCounts))
	case least == 1:
		t.Shards = t.Shards[1:]
	}
	t.Ticks = cmp.Or(t.Ticks, 100)
	t.Config.ECS.Inline, t.Config.Journal = -1, JournalConfig{}
	return t, ecs.Config{Shards: most}.Validate()
}

// A verifier holds the runs of a trial: the reference first, the moved one last.
type verifier struct {
	Trial
	runs []*auditedRun
}

func (v *verifier) start(ctx context.Context) error {
	if err := v.chooseRangeSize(ctx); err != nil {
		return err
	}
	plan := []*auditedRun{{shards: 1}, {shards: 1, kind: repeated}}
	for _, shards := range v.Shards {
		plan = append(plan, &auditedRun{shards: shards, kind: sharded})
	}
	for _, r := range append(plan, &auditedRun{shards: 1, kind: moved}) {
		var err error
		if r.engine, err = v.open(ctx, r.shards, v.Populate); err != nil {
			return err
		}
		v.runs = append(v.runs, r)
		if err := r.conclude(ctx); err != nil {
			return err
		}
	}
	return v.compare(ctx, 0)
}

// chooseRangeSize builds the world once, to give every shard two ranges of it.
func (v *verifier) chooseRangeSize(ctx context.Context) error {
	e, err := v.open(ctx, 1, v.Populate)
	if err != nil {
		return err
	}
	share := max(e.world.Len()/(2*slices.Max(v.Shards)), smallestRange)
	v.Config.ECS.RangeSize = min(cmp.Or(v.Config.ECS.RangeSize, largestRange), largestRange, 1<<(bits.Len(uint(share))-1))
	return v.close(ctx, e)
}

// open returns an engine that is set up, and then filled unless fill is nil.
func (v *verifier) open(ctx context.Context, shards int, fill func(*Engine) error) (_ *Engine, err error) {
	config := v.Config
	config.ECS.Shards = shards
	e, err := New(config)
	if err != nil {
		return nil, err
	}
	ready := false
	defer func() {
		if !ready { // also at a panic, or a test's Fatal
			err = errors.Join(err, v.close(ctx, e))
		}
	}()
	if err = v.Setup(e); err == nil && fill != nil {
		err = fill(e)
	}
	if ready = err == nil; !ready {
		return nil, err
	}
	return e, nil
}

func (v *verifier) close(ctx context.Context, e *Engine) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), e.config.StopTimeout)
	defer cancel()
	err := e.Close(ctx)
	if v.Teardown != nil {
		err = errors.Join(err, v.Teardown(ctx, e))
	}
	return err
}

func (v *verifier) step(ctx context.Context, tick uint64) error {
	for _, r := range v.runs {
		if v.Feed != nil {
			if err := v.Feed(r.engine, tick); err != nil {
				return fmt.Errorf("feed tick %d: %w", tick, err)
			}
		}
		if err := r.audit(ctx); err != nil {
			return fmt.Errorf("%v: %w", r, err)
		}
	}
	return v.compare(ctx, tick)
}

// move replaces the last run's engine with one that knows only its snapshot.
func (v *verifier) move(ctx context.Context) error {
	r := v.runs[len(v.runs)-1]
	saved, err := r.save(ctx)
	if err != nil {
		return err
	}
	e, err := v.open(ctx, r.shards, func(e *Engine) error { return e.Load(ctx, saved) })
	if err != nil {
		return err
	}
	old := r.engine
	r.engine, r.hasMoved = e, true
	return v.close(ctx, old)
}

// idleness explains the shards that took no part.
func (v *verifier) idleness() (string, error) {
	widest := v.runs[len(v.runs)-2]
	stats := widest.engine.world.Shards()
	switch size := v.Config.ECS.RangeSize; {
	case len(stats) == 1:
		return "", diagnostics.Error(CodeUnproven,
			"the runs agree, which proves nothing: the world never outgrew one range of $size$ entities; give it more",
			diagnostics.With("size", size))
	case slices.ContainsFunc(stats, func(s ecs.ShardStats) bool { return s.Tasks == 0 }):
		return "no system of this model runs on the shards", nil
	case len(stats) < widest.shards:
		return fmt.Sprintf("only %d of %d shards worked, as the world has no more ranges of %d entities", len(stats), widest.shards, size), nil
	default:
		return "", nil
	}
}
