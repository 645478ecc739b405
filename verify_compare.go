package atoll

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/atoll/atoll/ecs"
)

// A Divergence is the first place at which two runs of a [Trial] differ. As an
// error it has the code [CodeDiverged].
type Divergence struct {
	// Tick counts from 1. It is 0 if the runs differ before their first.
	Tick uint64
	// System is the first after which they differ. It is "" if that is only
	// after the last: in the sync, a hook or an observer.
	System string
	// Run describes the one that differs from the run on one shard.
	Run string
	// Suspect is the usual cause of a difference in such a run.
	Suspect string
	// Difference is the first at the end of that tick, with the run on one shard
	// as A. It is nil if none is left by then.
	Difference *ecs.Difference
}

func (d *Divergence) Error() string {
	where := fmt.Sprintf("in tick %d, at system %q", d.Tick, d.System)
	if d.Tick == 0 {
		where = "before the first tick"
	} else if d.System == "" {
		where = fmt.Sprintf("in tick %d, after its last system", d.Tick)
	}
	what := "the tick's end hides the difference"
	if d.Difference != nil {
		what = d.Difference.String()
	}
	return fmt.Sprintf("%s differs from the run on 1 shard %s: %s; look for %s", d.Run, where, what, d.Suspect)
}

// Unwrap returns [CodeDiverged].
func (d *Divergence) Unwrap() error { return CodeDiverged }

// A runKind is how a run differs from the reference.
type runKind int

const (
	repeated runKind = iota + 1
	sharded
	moved
)

// An auditedRun is an engine and the checksums of its last tick.
type auditedRun struct {
	engine   *Engine
	shards   int
	kind     runKind
	hasMoved bool
	marks    []auditMark // the last is that of the tick's end
}

type auditMark struct {
	system string
	sum    ecs.Checksum
}

func (r *auditedRun) String() string {
	switch {
	case r.hasMoved:
		return "the run that was moved through a snapshot"
	case r.kind == sharded:
		return fmt.Sprintf("the run on %d shards", r.shards)
	case r.kind != 0:
		return "a second run on 1 shard"
	default:
		return "the run on 1 shard"
	}
}

// suspect names chance for every run, since two runs may agree by luck.
func (r *auditedRun) suspect(tick uint64) string {
	const chance = "a loop over a Go map, the time, or random numbers that do not come from the seed"
	switch {
	case r.hasMoved:
		return "state that a closure or a guest keeps outside the world, or else " + chance
	case r.kind == sharded && tick > 0:
		return "state that shards or workers share or keep, or else " + chance
	default:
		return "a package variable, " + chance
	}
}

func (r *auditedRun) audit(ctx context.Context) error {
	r.marks = r.marks[:0]
	err := r.engine.View(ctx, func(*ecs.World) error {
		return r.engine.control.Audit(ctx, r.engine.seconds, func(system string, sum [16]byte) {
			r.marks = append(r.marks, auditMark{system, sum})
		})
	})
	if err != nil {
		return err
	}
	return r.conclude(ctx)
}

func (r *auditedRun) conclude(ctx context.Context) error {
	return r.engine.View(ctx, func(w *ecs.World) error {
		sum, err := w.Checksum()
		r.marks = append(r.marks, auditMark{sum: sum})
		return err
	})
}

func (r *auditedRun) save(ctx context.Context) (*bytes.Buffer, error) {
	var saved bytes.Buffer
	return &saved, r.engine.Save(ctx, &saved)
}

func (r *auditedRun) snapshot(ctx context.Context) (*ecs.Snapshot, error) {
	saved, err := r.save(ctx)
	if err != nil {
		return nil, err
	}
	return ecs.ReadSnapshot(saved)
}

// agreement counts the marks that two runs have in common from the start.
func (r *auditedRun) agreement(other *auditedRun) (n int) {
	for n < min(len(r.marks), len(other.marks)) && r.marks[n] == other.marks[n] {
		n++
	}
	return n
}

// compare returns the earliest divergence of a tick, if there is one.
func (v *verifier) compare(ctx context.Context, tick uint64) error {
	reference := v.runs[0]
	other := slices.MinFunc(v.runs[1:], func(a, b *auditedRun) int {
		return cmp.Compare(reference.agreement(a), reference.agreement(b))
	})
	n := reference.agreement(other)
	if n == len(reference.marks) {
		return nil
	}
	d := &Divergence{Tick: tick, System: other.marks[n].system, Run: other.String(), Suspect: other.suspect(tick)}
	// If a system was due in one run only, that is the one.
	if slices.ContainsFunc(reference.marks[n:], func(m auditMark) bool { return m.system == d.System }) {
		d.System = reference.marks[n].system
	}
	a, errA := reference.snapshot(ctx)
	b, errB := other.snapshot(ctx)
	err := cmp.Or(errA, errB)
	if err == nil {
		d.Difference, err = ecs.Diff(a, b)
	}
	return errors.Join(d, err)
}
