package timing

import (
	"context"
	"math"
	"time"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
)

const (
	// wakeCapacity has room for the wake being handled and the one after it.
	wakeCapacity = 4

	warnInterval = time.Second
	never        = time.Duration(math.MaxInt64)
)

// clockActor is one run of a Clock. Each wake on its link runs at most one
// step, so that a clock running flat out still sees its control messages.
//
// The controls, the timer and the actor itself all wake it. They are one
// sender, since each holds the clock's mutex.
type clockActor struct {
	clock       *Clock
	run         context.Context
	stepContext context.Context
	step        StepFunc
	link        *actors.Link[struct{}]

	failed chan struct{}
	err    error // why failed is closed

	// The clock's mutex guards the rest.
	awake      bool // a wake is queued or being handled
	alarm      time.Duration
	timer      *time.Timer
	unreported uint64 // dropped steps
	nextWarn   time.Duration
}

// advance handles a wake.
func (a *clockActor) advance(*actors.Context, struct{}) {
	if a.run.Err() != nil || !a.begin() {
		return
	}
	returned := false
	defer func() {
		if !returned {
			record := diagnostics.Recovered(recover()).From(a.clock.name)
			a.clock.system.Report(record)
			a.finish(record)
		}
	}()
	err := a.step(a.stepContext)
	returned = true
	a.finish(err)
}

// begin claims a step, or else puts the actor to sleep.
func (a *clockActor) begin() bool {
	c := a.clock
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.requested > 0:
		c.requested--
		return true
	case c.held():
		a.clearAlarm()
	case c.config.Mode == Fast:
		return true
	default:
		now := c.now()
		due, dropped := c.schedule.take(now, c.config.maxSteps())
		a.countDropped(now, dropped)
		if due {
			return true
		}
		a.setAlarm(now, c.schedule.deadline(now))
	}
	a.awake = false
	c.settle()
	return false
}

// finish counts a step, and goes on to the next unless it failed. After a
// failure the actor stays awake with no wake queued, so nothing more runs.
func (a *clockActor) finish(err error) {
	c := a.clock
	c.mu.Lock()
	defer c.mu.Unlock()
	if !refused(err) {
		c.steps++
	}
	if err != nil {
		a.err = err
		close(a.failed)
		return
	}
	a.awake = false
	a.wake()
}

// ring is the alarm going off. One that comes late does no harm.
func (a *clockActor) ring() {
	a.clock.mu.Lock()
	defer a.clock.mu.Unlock()
	a.wake()
}

// The methods below are called with the clock's mutex held.

func (a *clockActor) wake() {
	if !a.awake {
		a.awake = true
		// This fails only if the actor is stopping, which ends the run.
		_ = a.link.Send(a.stepContext, struct{}{})
	}
}

func (a *clockActor) setAlarm(now, deadline time.Duration) {
	a.alarm = deadline
	switch {
	case a.clock.config.Fake != nil: // it reads the alarm itself
	case a.timer == nil:
		a.timer = time.AfterFunc(deadline-now, a.ring)
	default:
		a.timer.Reset(deadline - now)
	}
}

func (a *clockActor) clearAlarm() {
	a.alarm = never
	if a.timer != nil {
		a.timer.Stop()
	}
}

// countDropped warns at most once in warnInterval, since a clock that cannot
// keep up drops steps all the time.
func (a *clockActor) countDropped(now time.Duration, dropped float64) {
	c := a.clock
	c.dropped = saturatingAdd(c.dropped, dropped)
	a.unreported = saturatingAdd(a.unreported, dropped)
	if a.unreported == 0 || now < a.nextWarn {
		return
	}
	c.system.Report(diagnostics.Warn(CodeDropped, "fell behind real time and dropped $steps$ steps",
		diagnostics.With("steps", a.unreported)).From(c.name))
	a.unreported, a.nextWarn = 0, now+warnInterval
}
