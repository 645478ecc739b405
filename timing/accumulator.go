package timing

import (
	"context"
	"math"
)

// rounding is the part of a step that may be missing for the step to count as
// whole. Without it, 432 frames of 1/144 s could fall short of 180 steps of
// 1/60 s.
const rounding = 1e-9

// StepFunc runs one step. An error means that the step ran and failed, unless
// it comes from [Refuse].
type StepFunc func(ctx context.Context) error

// Refuse marks err as the reason why a step never started, so that the step
// stays owed. The result reads as err does, and unwraps to it.
func Refuse(err error) error { return refusal{err} }

type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// refused looks at err alone, not at its causes: a step that failed because
// something within it was refused has still run.
func refused(err error) bool {
	_, ok := err.(refusal) //nolint:errorlint // see above
	return ok
}

// An Accumulator turns frames of any length into steps of one length, for a
// program that has a frame loop of its own. One goroutine uses it at a time.
type Accumulator struct {
	pace     float64
	maxSteps int
	owed     int
	fraction float64 // of a step, in [-rounding, 1-rounding)
	steps    uint64
	dropped  uint64
}

// NewAccumulator returns an accumulator that owes nothing.
func NewAccumulator(config Config) (*Accumulator, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	return &Accumulator{pace: config.pace(), maxSteps: config.maxSteps()}, nil
}

// Advance adds a frame of the given length, calls step for each whole step
// owed, and returns how many it spent. Whole steps beyond [Config.MaxSteps]
// are dropped; the fraction of a step is kept for the next frame.
//
// A frame that is zero, negative, NaN or infinite is a pause: nothing runs,
// not even steps owed.
//
// Advance stops at the first error. A step that fails is spent, and the rest
// stay owed. A step that is refused, by [Refuse] or because ctx is done, stays
// owed too.
func (a *Accumulator) Advance(ctx context.Context, seconds float64, step StepFunc) (spent int, err error) {
	if !(seconds > 0) || math.IsInf(seconds, 1) {
		return 0, nil
	}
	var whole float64
	whole, a.fraction = split(a.fraction + float64(seconds*a.pace))
	var dropped float64
	a.owed, dropped = limit(float64(a.owed)+whole, a.maxSteps)
	a.dropped = saturatingAdd(a.dropped, dropped)

	for a.owed > 0 {
		if err := ctx.Err(); err != nil {
			return spent, err
		}
		a.owed--
		err := step(ctx)
		if refused(err) {
			a.owed++
			return spent, err
		}
		a.steps++
		spent++
		if err != nil {
			return spent, err
		}
	}
	return spent, nil
}

// Alpha returns how far time has got into the next step, in [0, 1). A renderer
// blends the last two states by it.
func (a *Accumulator) Alpha() float64 { return max(a.fraction, 0) }

// Owed returns the number of whole steps that an error left for the next frame.
func (a *Accumulator) Owed() int { return a.owed }

// Steps returns the number of steps spent so far.
func (a *Accumulator) Steps() uint64 { return a.steps }

// Dropped returns the number of steps dropped so far.
func (a *Accumulator) Dropped() uint64 { return a.dropped }

// split parts a count of steps into whole ones and the rest. What rounding
// lends to the last whole step comes out of the rest, so no time is invented.
func split(steps float64) (whole, fraction float64) {
	steps = min(steps, math.MaxFloat64)
	whole = math.Floor(steps + rounding)
	return whole, steps - whole
}

// limit parts the steps that are due into those to run and those to drop.
func limit(due float64, maxSteps int) (owed int, dropped float64) {
	kept := min(due, float64(maxSteps))
	return int(kept), due - kept
}

func saturatingAdd(count uint64, more float64) uint64 {
	if more >= float64(math.MaxUint64-count) {
		return math.MaxUint64
	}
	return count + uint64(more)
}
