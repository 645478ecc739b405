package atoll

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/control"
	"github.com/atoll/atoll/internal/ticklog"
	"github.com/atoll/atoll/random"
	"github.com/atoll/atoll/timing"
)

// An Engine owns one world and runs its ticks. Any goroutine may call its
// methods.
type Engine struct {
	// config has no Journal, so that an engine made from it never shares the store.
	config  Config
	logging JournalConfig
	seconds float64
	system  *actors.System
	world   *ecs.World
	control control.World[ecs.Migration]
	clock   *timing.Clock

	// driver is held by the one Step or Run under way.
	driver sync.Mutex
	// turn is held by whoever uses the world.
	turn turn
	// timers keeps a wait for the turn from allocating.
	timers sync.Pool
	// These count starts and ends, so they are odd during a tick or a View.
	tickEdges, viewEdges atomic.Uint64

	// inputs keeps Send apart from the start of Close.
	inputs sync.RWMutex
	acks   acks

	journal atomic.Pointer[journal] // set by Recover
	// These belong to whoever holds the turn.
	recording *ticklog.Writer
	tape      control.Tape        // set while there is a journal or a recording
	logged    uint64              // the last tick that they have
	verdict   *diagnostics.Record // why the world has halted, if it does not know all

	closing      context.Context // done once Close has been called
	startClosing context.CancelFunc
	overdue      context.Context // done once a Close has passed its deadline
	giveUp       context.CancelFunc
	closed       chan struct{}
	closeErr     error // set before closed is closed
}

// New returns an engine with an empty world. The caller must Close it.
func New(config Config) (*Engine, error) {
	config = config.withDefaults()
	if err := cmp.Or(config.Validate(), config.Clock.Validate(), config.ECS.Validate(), config.Journal.Validate()); err != nil {
		return nil, err
	}
	e := &Engine{
		config:  config,
		seconds: config.Clock.Seconds(),
		system:  config.ActorSystem,
		turn:    turn{granted: make(chan struct{}, 1)},
		closed:  make(chan struct{}),
	}
	e.logging, e.config.Journal = config.Journal, JournalConfig{}
	e.closing, e.startClosing = context.WithCancel(context.Background())
	e.overdue, e.giveUp = context.WithCancel(context.Background())

	var err error
	if e.system == nil {
		if e.system, err = actors.NewSystem(config.Actors); err != nil {
			return nil, err
		}
	}
	if e.clock, err = timing.NewClock(e.system, config.Name+"/clock", config.Clock); err == nil {
		config.ECS.Actors, config.ECS.Name = e.system, config.Name
		e.world, err = ecs.NewWorld(config.ECS)
	}
	if err != nil {
		return nil, errors.Join(err, e.closeOwnSystem(context.Background()))
	}
	e.control = control.Of[ecs.Migration](e.world)
	return e, nil
}

// Config returns what the engine was made from, with defaults filled in and
// without the journal. In a [Trial], it has the shard count of its run, by which
// Setup may size a pool of workers.
func (e *Engine) Config() Config { return e.config }

// World returns the world itself, for setting it up and for reading it between
// calls of Step. While another goroutine may run a tick, use [Engine.View].
func (e *Engine) World() *ecs.World { return e.world }

// Actors returns the actor system, in which to spawn custom actors and from
// which to read diagnostics.
func (e *Engine) Actors() *actors.System { return e.system }

// Clock returns the clock that paces [Engine.Run], to pause, resume, step or
// scale it. Its Run is the engine's to call.
func (e *Engine) Clock() *timing.Clock { return e.clock }

// Seed returns the seed made from [Config.Seed], from which a model draws all
// its random numbers.
func (e *Engine) Seed() random.Seed { return random.NewSeed(e.config.Seed) }

// Add appends systems to the schedule, as [ecs.World.Add] does. It waits for a
// tick under way to end. With a journal it is an [Engine.Edit].
func (e *Engine) Add(systems ...ecs.System) error {
	return e.Edit(context.Background(), func(w *ecs.World) error { return w.Add(systems...) })
}

// View calls read with the world between two ticks, and returns its error.
// Views and ticks take turns in order of arrival, so neither starves the other;
// a slow read delays the next tick. ctx bounds the wait for a turn.
//
// The world must not be kept after read returns. A halted world is not shown:
// View returns the error that halted it. No log holds what read changes, except
// that it may [ecs.Drain] events; see [Engine.Edit].
//
// A world that is spread over nodes is first gathered from them.
func (e *Engine) View(ctx context.Context, read func(*ecs.World) error) error {
	return e.Glance(ctx, func(w *ecs.World) error {
		if err := e.control.Gather(context.Background()); err != nil { // To give up halfway would halt the world.
			return err
		}
		return read(w)
	})
}

// Glance is [Engine.View] without a gather. In a world that is spread over nodes,
// resources, events and which entities have which components are current, and
// the values of components may be old. In any other it is the same as View.
func (e *Engine) Glance(ctx context.Context, read func(*ecs.World) error) error {
	if err := e.acquire(ctx); err != nil {
		return err
	}
	defer e.turn.release()
	return e.show(read)
}

// Edit is [Engine.View] for a change that is not an input. If there is a
// journal, ticks then wait until a checkpoint with the change is safe. That is
// so even if change fails, since it may have done a part. A world that is spread
// over nodes is sent to them whole again.
func (e *Engine) Edit(ctx context.Context, change func(*ecs.World) error) error {
	if err := e.acquire(ctx); err != nil {
		return err
	}
	defer e.turn.release()
	err := e.show(func(w *ecs.World) error {
		if err := e.control.Reshare(context.Background()); err != nil {
			return err
		}
		return change(w)
	})
	if j := e.journal.Load(); j != nil && e.world.Err() == nil {
		if unsaved := j.saveEdit(); unsaved != nil {
			e.halt(unsaved)
			return errors.Join(err, e.halted())
		}
	}
	return err
}

func (e *Engine) show(read func(*ecs.World) error) error {
	e.viewEdges.Add(1)
	defer e.viewEdges.Add(1)
	err := lend(e.world, read)
	e.followWorld()
	return err
}

// Step runs one tick on the caller's goroutine, whatever the clock's mode.
//
// A ctx that ends before the tick starts refuses it. One that ends while the
// tick waits for an actor halts the world; use [context.WithoutCancel] to let
// the tick finish instead.
//
// Step is a [timing.StepFunc], so a frame loop can give it to a
// [timing.Accumulator].
func (e *Engine) Step(ctx context.Context) error {
	if !e.driver.TryLock() {
		return timing.Refuse(e.errBusy())
	}
	defer e.driver.Unlock()
	if err := e.acquire(ctx); err != nil {
		return timing.Refuse(err)
	}
	defer e.turn.release()
	return e.tick(ctx)
}

// Send queues an input for the systems made by [ecs.OnInput]. Any goroutine may
// call it, and it never waits for a tick. An input that it accepts reaches
// exactly one tick, at the latest during [Engine.Close].
//
// It fails if no system takes a T, if [ecs.Config.MaxInputs] inputs are
// waiting, or if the world has halted or the engine is closed.
func Send[T any](e *Engine, input T) error {
	e.inputs.RLock()
	defer e.inputs.RUnlock()
	if err := e.takesInputs(); err != nil {
		return err
	}
	return ecs.Send(e.world, input)
}

func (e *Engine) takesInputs() error {
	if e.closing.Err() != nil {
		return e.errClosed()
	}
	return e.journal.Load().err()
}
