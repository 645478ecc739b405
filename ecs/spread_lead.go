package ecs

// The leader of a spread world keeps a checkpoint, and what each tick since has
// taken from outside. When a node is lost it goes back to the one and repeats the
// other, up to the place where it was. So the tick or the gather under way just
// takes longer, and neither the engine nor its journal knows of the loss.

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"
)

// maxSpreadLog is the size from which a leader's log brings on a checkpoint.
const maxSpreadLog = 64 << 20

// Followers is the way from the node that leads a spread world to the others.
// After an error with [CodeNodeLost], Enlist is called next; any other halts the world.
type Followers interface {
	Peers
	// Enlist dismisses the followers and finds new ones, each of which calls
	// [World.Follow] with what state returns. The count includes the leader.
	Enlist(ctx context.Context, state func() ([]byte, error)) (nodes int, err error)
	// Changed reports whether Enlist would find other nodes. It is called in each tick.
	Changed() bool
	// Tell sends an order to every follower, and does not keep it. One that does
	// not begin a tick begins a gather.
	Tell(ctx context.Context, order []byte, tick bool) error
}

type lead struct {
	world     *World
	followers Followers
	period    time.Duration

	checkpoint State
	taken      time.Time
	log        []byte // the arrivals of the ticks since
	arrivals   []byte // of the tick under way
	kind       byte   // of its order
	order      []byte

	systems    int  // how many the followers have
	stale      bool // they have another state
	recovering bool
}

// A Spread is a world that leads others, from [World.Lead]. Package serve/cluster
// spreads an engine over a network, and needs none of its methods from the user.
// They are for the goroutine that uses the world.
type Spread struct{ world *World }

// LeadConfig sets up [World.Lead]. The zero value works.
type LeadConfig struct {
	// CheckpointInterval is the time between the copies of the world that it starts
	// again from if a node is lost. The default is 10 s.
	CheckpointInterval time.Duration
}

// Lead makes the world the leader of others that tick with it, and give the
// result of one. Each node runs the systems on every so-manyth range. The leader
// is stepped and sent inputs as any world is.
//
// Reading values between ticks takes a [Spread.Gather] first, and changing the world
// a [Spread.Reshare]. A checksum, a capture and [WatchEntity] gather by themselves.
//
// What needs all values at once, or lives outside the world, is refused now or
// when it is added: serial systems, systems on an actor or a device, and
// components with a finalizer.
func (w *World) Lead(ctx context.Context, followers Followers, config LeadConfig) (*Spread, error) {
	if err := w.spreadable("Lead"); err != nil {
		return nil, err
	}
	l := &lead{world: w, followers: followers, period: cmp.Or(config.CheckpointInterval, 10*time.Second)}
	w.spread = &spread{peers: followers, nodes: 1, lead: l}
	if err := l.deal(ctx); err != nil {
		w.spread = nil
		return nil, err
	}
	l.stale = w.loads.adrift // The next tick will fail the loads of a snapshot, on this node alone.
	return &Spread{w}, nil
}

// Close gathers the world for the last time, and has it go on alone.
func (s *Spread) Close(ctx context.Context) error {
	w := s.world
	if err := w.idle("Close"); err != nil || w.spread == nil {
		return err
	}
	defer func() { w.spread = nil }()
	if w.failure != nil {
		return nil
	}
	return w.spread.lead.gatherOrHalt(ctx)
}

// Gather brings the world's values up to date, until the next tick. If it fails,
// as when ctx ends, the world halts.
func (s *Spread) Gather(ctx context.Context) error { return s.world.gather(ctx) }

func (w *World) gather(ctx context.Context) error {
	if w.failure != nil || w.spread == nil || len(w.spread.ungathered) == 0 {
		return w.failure
	}
	if err := w.idle("Gather"); err != nil {
		return err
	}
	if w.spread.lead == nil {
		return problem(CodeMisuse, "only the leader of a spread world can gather it")
	}
	return w.spread.lead.gatherOrHalt(ctx)
}

func (w *World) gathered() error { return w.gather(context.Background()) }

// Reshare is [Spread.Gather] before a change between ticks: the next tick begins
// by sending the whole world to the other nodes.
func (s *Spread) Reshare(ctx context.Context) error { return s.world.reshare(ctx) }

func (w *World) reshare(ctx context.Context) error {
	err := w.gather(ctx)
	if err == nil {
		w.spread.caughtUp()
	}
	return err
}

// gatherWatched ends a tick with a gather, if a subscriber would see old values.
func (w *World) gatherWatched(ctx context.Context) error {
	behind := false
	w.observers.each(func(o *observer) {
		behind = behind || o.reads != nil && slices.Contains(w.spread.ungathered, o.reads())
	})
	if !behind {
		return nil
	}
	w.tick++ // The followers have ended the tick.
	defer func() { w.tick, w.ticking = w.tick-1, true }()
	w.ticking = false
	return w.gather(ctx)
}

func (l *lead) gatherOrHalt(ctx context.Context) (err error) {
	w := l.world
	defer func() {
		if cause := recover(); cause != nil {
			err = recovered(cause)
		}
		if w.ticking = false; err != nil {
			w.busy &^= sealed
			err = w.crew.caller().blame(err)
			w.halt(problem(CodeHalted, "the world could not be gathered, and has halted").CausedBy(err).At(w.tick).From(w.config.Name))
			err = w.failure
		}
	}()
	drains := crossing{sending: true}
	drains.drains(w)
	return l.persist(ctx, l.gather(ctx), func() error {
		(&crossing{data: drains.data}).drains(w)
		return l.gather(ctx)
	})
}

func (l *lead) gather(ctx context.Context) error {
	if l.world.spread.nodes == 1 || l.stale {
		return nil
	}
	if err := l.tell(ctx, orderGather, nil); err != nil {
		return err
	}
	return l.world.crossAll(ctx)
}

func (l *lead) tell(ctx context.Context, kind byte, arrivals []byte) error {
	l.order = append(append(l.order[:0], kind), arrivals...)
	return l.followers.Tell(ctx, l.order, kind != orderGather)
}

func (l *lead) beforeStage(ctx context.Context, st *stage) (err error) {
	w := l.world
	done := slices.Index(w.schedule.stages, st)
	if done == 0 {
		err = l.beginTick(ctx)
	}
	if err == nil {
		err = w.crossLookups(ctx, st)
	}
	return l.persist(ctx, err, func() error {
		if err := l.repeat(ctx, l.kind, &crossing{data: l.arrivals}, done); err != nil {
			return err
		}
		return w.crossLookups(ctx, st)
	})
}

func (l *lead) afterStage(ctx context.Context, st *stage) error {
	w := l.world
	err := l.persist(ctx, w.crossEffects(ctx, st), func() error {
		err := l.repeat(ctx, l.kind, &crossing{data: l.arrivals}, slices.Index(w.schedule.stages, st)+1)
		for _, s := range st.systems {
			s.due = false // That included the sync, so the one to come has nothing to do.
		}
		return err
	})
	if err == nil && w.isLast(st) && w.spread.nodes > 1 {
		l.log = append(l.log, l.arrivals...)
	}
	return err
}

// beginTick is called before any system has run, so the state is still that of
// the tick before.
func (l *lead) beginTick(ctx context.Context) (err error) {
	w := l.world
	out := crossing{data: l.arrivals[:0], sending: true}
	if out.arrivals(w); out.err != nil {
		return problem(CodeComponent, "an input cannot be sent to the other nodes").CausedBy(out.err)
	}
	if l.arrivals, l.kind = out.data, orderTick; w.Replaying() {
		l.kind = orderReplay
	}

	redeal := l.stale || l.systems != len(w.schedule.systems) || l.followers.Changed()
	if redeal || w.spread.nodes > 1 && (len(l.log) > maxSpreadLog || time.Since(l.taken) > l.period) {
		w.ticking = false
		switch err = l.gather(ctx); {
		case err != nil:
		case redeal:
			err = l.deal(ctx)
		default:
			err = l.capture(ctx)
		}
		if w.ticking = true; err != nil {
			return err
		}
	}
	return l.tell(ctx, l.kind, l.arrivals)
}

func (l *lead) capture(ctx context.Context) error {
	l.log, l.taken = l.log[:0], time.Now()
	return l.world.Capture(ctx, &l.checkpoint)
}

// deal gives a gathered world to new followers. Alone, it needs no checkpoint.
func (l *lead) deal(ctx context.Context) error {
	return l.enlist(ctx, func() error { return l.capture(ctx) })
}

func (l *lead) enlist(ctx context.Context, prepare func() error) error {
	w := l.world
	nodes, err := l.followers.Enlist(ctx, func() ([]byte, error) {
		if err := prepare(); err != nil {
			return nil, err
		}
		state := bytes.NewBuffer(w.systemNames())
		err := l.checkpoint.Write(state, Label{})
		return state.Bytes(), err
	})
	w.spread.nodes, l.systems, l.stale = max(nodes, 1), len(w.schedule.systems), err != nil
	return err
}

// systemNames is a line that is the same on nodes with the same systems.
func (w *World) systemNames() (line []byte) {
	for _, s := range w.schedule.systems {
		line = strconv.AppendQuote(append(line, ' '), s.name)
	}
	return append(line, '\n')
}

// persist returns err, unless that is a loss. Then it brings the world back to
// the end of the last tick on the nodes that are left, and has resume do the rest.
func (l *lead) persist(ctx context.Context, err error, resume func() error) error {
	if !errors.Is(err, CodeNodeLost) {
		return err
	}
	in := &l.world.inputs
	defer in.replaying.Store(in.replaying.Swap(true))
	defer func() { l.recovering = false }()
	for l.recovering = true; errors.Is(err, CodeNodeLost); {
		if err = l.rewind(ctx); err == nil {
			err = resume()
		}
	}
	return err
}

// rewind leaves out the observers, who have seen these ticks.
func (l *lead) rewind(ctx context.Context) error {
	w := l.world
	tick := w.tick
	defer func() { w.tick = tick }() // A failure names the tick that was under way.
	w.ticking = false
	w.forgetFailure()
	err := cmp.Or(ctx.Err(), w.Restore(ctx, &l.checkpoint))
	if w.ticking = true; err == nil {
		err = l.enlist(ctx, func() error { return nil })
	}
	for log := (crossing{data: l.log}); err == nil && len(log.data) > 0; w.tick++ {
		err = l.repeat(ctx, orderReplay, &log, len(w.schedule.stages))
		for _, c := range w.watched {
			c.removals.trim()
		}
	}
	if err == nil && w.tick != tick {
		return problem(CodeMisuse, "a node was reported lost when the leader had no followers")
	}
	return err
}

// repeat runs the first stages of a tick whose arrivals are next in a log.
func (l *lead) repeat(ctx context.Context, kind byte, log *crossing, stages int) error {
	w, start := l.world, log.data
	if log.arrivals(w); log.err != nil {
		return problem(CodeComponent, "an input cannot be read back").CausedBy(log.err)
	}
	err := l.tell(ctx, kind, start[:len(start)-len(log.data)])
	for i := 0; i < stages && err == nil; i++ {
		err = w.runStage(ctx, w.schedule.stages[i])
	}
	return cmp.Or(err, w.failure)
}
