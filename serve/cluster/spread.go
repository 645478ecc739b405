package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
)

// SpreadConfig sets up a [Spread].
type SpreadConfig struct {
	// Name chooses the followers: all members that have called [Follow] with it.
	Name string `toml:"name"`

	// Plan is handed to each follower, to build its engine from.
	Plan []byte `toml:"-"`

	// CheckpointInterval is the time between the copies of the world that the leader
	// keeps in memory, and so the most work that a lost node costs. Default 10 s.
	CheckpointInterval time.Duration `toml:"checkpoint_interval"`
}

// Validate reports the first setting that is out of range.
func (c SpreadConfig) Validate() error {
	if c.CheckpointInterval < 0 {
		return diagnostics.BadSetting("checkpoint_interval", fmt.Sprintf("must not be negative, as %v is", c.CheckpointInterval))
	}
	return nil
}

// A Spread is one world that several nodes tick together, seen from the node
// that leads it. Any goroutine may use it.
type Spread struct {
	engine *atoll.Engine
	// These belong to whoever has the engine's turn.
	crew  *spreadCrew
	world *ecs.Spread
}

// Lead spreads the work of an engine's ticks over this node and the members that
// [Follow], with the result of one machine. The engine is stepped, run, sent
// inputs, viewed, edited, saved and journalled as before. Members that come, go or
// are lost only delay a tick.
//
// It fails if the world has what [ecs.World.Lead] refuses, or a member cannot
// follow it. Close the Spread before the engine and the node.
func Lead(ctx context.Context, node *Node, engine *atoll.Engine, config SpreadConfig) (*Spread, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	s := &Spread{engine: engine, crew: newSpreadCrew(node, engine, config)}
	err := engine.View(ctx, func(w *ecs.World) (err error) {
		s.world, err = w.Lead(ctx, s.crew, ecs.LeadConfig{CheckpointInterval: config.CheckpointInterval})
		s.crew.started = true
		return err
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// A Share is what one node has done for a spread world.
type Share struct {
	Address string
	// Entities is how many it runs the systems on now; none if it has gone.
	Entities int
	// Ticks counts those that it has taken part in, and Busy is its time in them,
	// less that of waiting for other nodes.
	Ticks uint64
	Busy  time.Duration
	// SentBytes is the bytes that it has sent in those ticks and in gathers.
	SentBytes uint64
}

// Shares returns a Share for each node that has taken part, the leader's first.
func (s *Spread) Shares(ctx context.Context) (shares []Share, err error) {
	err = s.engine.Glance(ctx, func(*ecs.World) error {
		shares = s.crew.tally(s.world.EntitiesByNode())
		return nil
	})
	return shares, err
}

// Close fetches the world from the followers and dismisses them, even if it has
// halted. The engine can go on alone.
func (s *Spread) Close(ctx context.Context) error {
	defer s.crew.close()
	err := s.engine.Glance(ctx, func(*ecs.World) error { return s.world.Close(ctx) })
	if errors.Is(err, ecs.CodeHalted) || errors.Is(err, atoll.CodeClosed) {
		return nil // The engine tells of that itself.
	}
	return err
}

// AwaitFollowers waits until at least count other members [Follow] a name.
func AwaitFollowers(ctx context.Context, node *Node, name string, count int) error {
	for node.Err() == nil {
		members, changed := node.view()
		found := 0
		for _, m := range members {
			if m.ID != node.id && m.Meta[spreadTopic(name)] != "" {
				found++
			}
		}
		if found >= count {
			return nil
		}
		select {
		case <-changed:
		case <-node.Done():
		case <-ctx.Done():
			return failure(CodeUnreachable, "only %d of %d other nodes have come", found, count).CausedBy(ctx.Err())
		}
	}
	return node.Err()
}
