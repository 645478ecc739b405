package timing

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
)

// A Clock runs steps on an actor, one at a time, from [Clock.Run].
//
// Any goroutine may call its methods, before, during or after a run. Only Run
// and Settle block; the others may also be called from within a step.
type Clock struct {
	system *actors.System
	name   string
	epoch  time.Time

	mu        sync.Mutex
	config    Config
	schedule  schedule
	actor     *clockActor // nil between runs
	paused    bool
	requested int
	steps     uint64
	dropped   uint64
	settled   chan struct{} // made by the first to wait in Settle
}

// NewClock returns a clock whose actor will run in system under the given name.
// It holds nothing outside of Run, and needs no closing.
func NewClock(system *actors.System, name string, config Config) (*Clock, error) {
	if system == nil {
		return nil, diagnostics.BadSetting("system", "a clock needs an actor system")
	}
	if err := config.Validate(); err != nil {
		return nil, err
	}
	return &Clock{system: system, name: name, epoch: time.Now(), config: config}, nil
}

// Run calls step on the clock's actor whenever a step is due, until ctx is done
// or a step fails. It returns nil in the first case, and in the second the
// step's error, or its panic as a [diagnostics.Record].
//
// A step under way always finishes before Run returns: the context it gets has
// the values of ctx, but never ends. Time between two runs is not owed.
func (c *Clock) Run(ctx context.Context, step StepFunc) error {
	actor := &clockActor{
		clock:       c,
		run:         ctx,
		stepContext: context.WithoutCancel(ctx),
		step:        step,
		failed:      make(chan struct{}),
	}
	ref, err := actors.Spawn(c.system, c.name, func() *clockActor { return actor }, actors.KeepGoroutine())
	if err != nil {
		return err
	}
	actor.link, err = actors.Connect(ref, (*clockActor).advance, actors.LinkConfig{Name: "wake", Capacity: wakeCapacity})
	if err == nil {
		err = c.attach(actor)
	}
	if err == nil {
		defer c.detach()
		select {
		case <-ctx.Done():
		case <-actor.failed:
		case <-ref.Done():
			err = diagnostics.Error(CodeStopped, `clock "$clock$" was stopped while it ran`,
				diagnostics.With("clock", c.name)).CausedBy(ref.Err())
		}
	}
	stopErr := ref.Close(actor.stepContext) // before actor.err is read
	return cmp.Or(actor.err, err, stopErr)
}

func (c *Clock) attach(actor *clockActor) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.actor != nil {
		return diagnostics.Error(CodeRunning, `clock "$clock$" is already running`, diagnostics.With("clock", c.name))
	}
	c.actor = actor
	c.replan()
	if c.config.Fake != nil {
		c.config.Fake.add(c)
	}
	return nil
}

func (c *Clock) detach() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.config.Fake != nil {
		c.config.Fake.remove(c)
	}
	c.actor.clearAlarm()
	c.actor, c.requested = nil, 0
	c.replan()
	c.settle()
}

// Pause stops simulated time. A step under way finishes, which [Clock.Settle]
// waits for, and no other starts.
func (c *Clock) Pause() { c.setPaused(true) }

// Resume lets time go on from where it was paused. A Manual clock stays still.
func (c *Clock) Resume() { c.setPaused(false) }

func (c *Clock) setPaused(paused bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.paused = paused
	c.replan()
}

// SetScale changes [Config.Scale] from now on.
func (c *Clock) SetScale(scale float64) error {
	if !within(scale, minScale, maxScale) {
		return outOfRange("scale", scale, minScale, maxScale)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.config.Scale = scale
	c.replan()
	return nil
}

// SetMode changes [Config.Mode] from now on.
func (c *Clock) SetMode(mode Mode) error {
	if err := (Config{Mode: mode}).Validate(); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.config.Mode = mode
	c.replan()
	return nil
}

// Step asks a paused or Manual clock for n more steps; [Clock.Settle] waits for
// them. Steps asked for before a run wait for it, and those left when a run
// ends are forgotten.
func (c *Clock) Step(n int) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.held() {
		return diagnostics.Error(CodeRunning, `clock "$clock$" cannot be stepped by hand; pause it first`,
			diagnostics.With("clock", c.name))
	}
	if room := stepsLimit - c.requested; n < 0 || n > room {
		return diagnostics.BadSetting("steps", fmt.Sprintf("clock %q can queue between 0 and %d more, not %d", c.name, room, n))
	}
	c.requested += n
	c.replan()
	return nil
}

// Settle waits until no step is under way, due or asked for. A Fast clock
// settles only once it is paused. A step must not call it.
func (c *Clock) Settle(ctx context.Context) error {
	c.mu.Lock()
	if c.requested == 0 && (c.actor == nil || !c.actor.awake) {
		c.mu.Unlock()
		return nil
	}
	if c.settled == nil {
		c.settled = make(chan struct{})
	}
	settled := c.settled
	c.mu.Unlock()

	select {
	case <-settled:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Status is the state of a [Clock] at one moment.
type Status struct {
	Mode    Mode
	Running bool // within Run, paused or not
	Paused  bool
	Scale   float64
	Steps   uint64  // spent so far, over all runs
	Dropped uint64  // dropped so far, over all runs
	Alpha   float64 // how far real time has got into the next step, in [0, 1)
}

// Status returns the clock's state, also while a step is stuck.
func (c *Clock) Status() Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, fraction := c.schedule.position(c.now())
	return Status{
		Mode:    c.config.Mode,
		Running: c.actor != nil,
		Paused:  c.paused,
		Scale:   c.config.scale(),
		Steps:   c.steps,
		Dropped: c.dropped,
		Alpha:   max(fraction, 0),
	}
}

// The methods below are called with mu held.

func (c *Clock) now() time.Duration {
	if c.config.Fake != nil {
		return c.config.Fake.Elapsed()
	}
	return time.Since(c.epoch)
}

// held reports whether only requested steps run.
func (c *Clock) held() bool { return c.paused || c.config.Mode == Manual }

// replan brings the schedule and the actor in line with the controls.
func (c *Clock) replan() {
	var pace float64
	if c.actor != nil && !c.paused && c.config.Mode == RealTime {
		pace = c.config.pace()
	}
	c.schedule.setPace(c.now(), pace)
	if c.actor != nil {
		c.actor.wake()
	}
}

func (c *Clock) settle() {
	if c.settled != nil {
		close(c.settled)
		c.settled = nil
	}
}
