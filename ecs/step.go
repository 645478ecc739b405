package ecs

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/atoll/atoll/diagnostics"
)

// Step runs one tick of step seconds. The caller's goroutine takes part.
//
// A tick is refused, and nothing changes, if ctx is done or the systems cannot
// be planned. Once begun it runs to its end; ctx then only bounds the wait for
// a system actor or a kernel. A tick that fails halts the world: this and every
// later Step return a [CodeHalted] that names the system, range and tick, until
// a [World.Restore] or a [World.Load].
func (w *World) Step(ctx context.Context, step float64) error {
	if w.failure != nil {
		return w.failure
	}
	if err := w.idle("Step"); err != nil {
		return err
	}
	if !(step >= 0) || math.IsInf(step, 1) {
		return problem(CodeMisuse, "a step must be a finite number of seconds, not $step$", step)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := w.plan(); err != nil {
		return err
	}
	w.step = step
	w.guardTick(ctx)
	return w.failure
}

// guardTick turns whatever cuts a tick short on this goroutine into a halt.
func (w *World) guardTick(ctx context.Context) {
	if w.crew.beginProbes(ctx) {
		defer w.crew.endProbes()
	}
	err := errExited
	w.ticking = true
	defer func() {
		if cause := recover(); cause != nil {
			err = recovered(cause)
		} else if blamed := w.crew.failure; errors.Is(blamed, errExited) {
			err = blamed
		}
		if err != nil {
			w.fail(w.crew.caller().blame(err))
		}
		w.ticking = false
		if w.crew.straggler == nil {
			w.busy &= lent
		}
	}()
	err = w.runTick(ctx)
}

var errExited = errors.New("runtime.Goexit was called")

func (w *World) fail(cause error) {
	w.halt(problem(CodeHalted, "tick $tick$ failed, and the world has halted", w.tick+1).CausedBy(cause).At(w.tick + 1).From(w.config.Name))
}

func (w *World) runTick(ctx context.Context) error {
	w.inputs.advance()
	if err := w.loads.land(w); err != nil {
		return err
	}
	for _, st := range w.schedule.stages {
		if err := w.runStage(ctx, st); err != nil {
			return err
		}
		if w.failure != nil {
			return w.failure
		}
	}
	for _, c := range w.watched {
		c.removals.trim()
	}
	if w.spread != nil {
		if err := w.gatherWatched(ctx); err != nil {
			return err
		}
	}
	w.observers.publish()
	w.tick++
	w.crew.rebalance()
	if w.tick%shrinkTicks == 0 {
		w.shrink(false)
	}
	return nil
}

func (w *World) runStage(ctx context.Context, st *stage) error {
	caller := w.crew.caller()
	if s := st.systems[0]; s.mode == serial {
		caller.enter(s, nil)
		if s.begin(); s.due {
			s.runner(0).run(w.ranges[0])
		}
		caller.enter(nil, nil)
		return w.audited(s)
	}
	if w.spread != nil {
		if err := w.shareLookups(ctx, st); err != nil {
			return err
		}
	}
	w.busy |= sealed
	for _, s := range st.systems {
		// Conditions and indexes are the user's code, and may fail.
		if len(s.prepare)+len(s.conditions) > 0 {
			caller.enter(s, nil)
		}
		s.begin()
	}
	if err := w.runPasses(ctx, st); err != nil {
		return err
	}
	w.busy &^= sealed
	if w.spread != nil {
		if err := w.shareEffects(ctx, st); err != nil {
			return err
		}
	}
	return w.sync(st)
}

func (w *World) runPasses(ctx context.Context, st *stage) error {
	if w.auditor != nil {
		return w.runAudited(ctx, st)
	}
	for _, p := range st.passes {
		if err := w.runPass(ctx, p); err != nil {
			return err
		}
	}
	return nil
}

func (w *World) runPass(ctx context.Context, p *pass) (err error) {
	if len(w.residency.stocked) > 0 {
		if w.acquireFor(p); w.failure != nil {
			return w.failure
		}
	}
	first := p.systems[0]
	switch {
	case !slices.ContainsFunc(p.systems, func(s *system) bool { return s.due }):
	case first.delegate != nil:
		w.crew.caller().enter(first, nil)
		err = first.delegate(ctx)
	default:
		p.cost, err = w.crew.run(p, p.cost)
	}
	if err == nil {
		w.crew.caller().enter(nil, nil)
	}
	return err
}

func (p *pass) runOn(sh *shard, r *entityRange) error {
	for _, s := range p.systems {
		if s.due && (s.mode == eachSpan || r.index == 0) {
			sh.enter(s, r)
			s.runner(sh.index).run(r)
		}
	}
	return nil
}

// systemFailed names a system and, unless r is nil, the range that it was in.
func systemFailed(s *system, r *entityRange) *diagnostics.Record {
	if r == nil {
		return problem(CodeHalted, `system "$system$"`, s.name)
	}
	return problem(CodeHalted, `system "$system$" in range $range$`, s.name, r.index)
}
