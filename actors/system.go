package actors

import (
	"cmp"
	"container/list"
	"context"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"

	"github.com/atoll/atoll/diagnostics"
)

// System is a group of actors with one diagnostics bus and one log. Any
// goroutine may use it.
type System struct {
	config   Config
	proto    *actor.ActorSystem
	bus      *diagnostics.Bus
	logger   *logger
	logActor *cell

	mu      sync.Mutex
	cells   list.List // of *cell, in spawn order; the first is logActor
	closing bool
}

// NewSystem starts a system. It has no goroutine while its actors are idle.
func NewSystem(config Config) (*System, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	config.LinkCapacity = cmp.Or(config.LinkCapacity, 1024)
	config.ControlCapacity = cmp.Or(config.ControlCapacity, 4096)
	if config.Logger == nil {
		config.Logger = new(zerolog.New(os.Stderr).With().Timestamp().Logger())
	}
	bus, err := diagnostics.NewBus(config.Diagnostics)
	if err != nil {
		return nil, err
	}
	s := &System{config: config, bus: bus, proto: config.Join}
	if s.proto == nil {
		s.proto = s.newProtoSystem()
	}
	if err := s.startLog(); err != nil {
		return nil, err
	}
	return s, nil
}

// Diagnostics returns the bus that holds the system's latest records.
func (s *System) Diagnostics() *diagnostics.Bus { return s.bus }

// Proto returns the Proto.Actor system that the actors live in.
func (s *System) Proto() *actor.ActorSystem { return s.proto }

// Close stops the actors one by one, the last spawned first. Each drains before
// the next is stopped, so spawn an actor before those that send to it.
//
// If ctx ends first, Close aborts all that are left and returns an error that
// names the one it was waiting for, and the others that still had work. A later
// Close waits for them again.
func (s *System) Close(ctx context.Context) error {
	s.mu.Lock()
	s.closing = true
	s.mu.Unlock()

	cells := s.snapshot()
	for i, c := range slices.Backward(cells) {
		if c.drain(); c.endsWithin(ctx) {
			continue
		}
		if err := s.abortAll(ctx, c, cells[:i]); err != nil {
			return err
		}
	}
	return nil
}

// namedAtMost is how many actors with work left an error of Close lists.
const namedAtMost = 16

// abortAll ends a Close that ran out of time. The actor it was waiting for may
// only be blocked by one further on, so those with work left are named too.
// It returns nil if the late actor has ended after all.
func (s *System) abortAll(ctx context.Context, late *cell, rest []*cell) error {
	rest = slices.DeleteFunc(slices.Clone(rest), func(c *cell) bool { return c == s.logActor })
	var busy []string
	for _, c := range slices.Backward(rest) {
		if len(busy) < namedAtMost && c.hasMessages() {
			busy = append(busy, c.name)
		}
	}
	err := late.abortAsLate(ctx)
	if err == nil {
		return nil
	}
	if len(busy) > 0 {
		err = diagnostics.Error(CodeAborted, "the system did not close in time, with work left in $actors$",
			diagnostics.With("actors", fmt.Sprintf("%q", busy))).CausedBy(err)
	}
	for _, c := range slices.Backward(rest) {
		c.abort(c.record(CodeAborted, `actor "$actor$" was aborted`).CausedBy(err))
	}
	return err
}

func (s *System) snapshot() []*cell {
	s.mu.Lock()
	defer s.mu.Unlock()
	cells := make([]*cell, 0, s.cells.Len())
	for e := s.cells.Front(); e != nil; e = e.Next() {
		cells = append(cells, e.Value.(*cell))
	}
	return cells
}

func (s *System) add(c *cell) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closing {
		return c.record(CodeClosed, `cannot spawn actor "$actor$": the system is closed`)
	}
	if s.cells.Len() >= maxActors {
		return overLimit("actors in a system", maxActors)
	}
	if err := c.register(); err != nil {
		return err
	}
	c.listed = s.cells.PushBack(c)
	return nil
}

// remove forgets an actor that has ended. The log outlives the others, even
// after a Close that ran out of time, so that it has their last records.
func (s *System) remove(c *cell) {
	s.mu.Lock()
	s.cells.Remove(c.listed)
	closing, left := s.closing, s.cells.Len()
	s.mu.Unlock()
	switch {
	case closing && left == 1:
		s.logActor.drain()
	case closing && left == 0 && s.config.Join == nil:
		s.proto.Shutdown()
	}
}
