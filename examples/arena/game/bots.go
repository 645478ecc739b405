package game

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/atoll/atoll/examples/arena/internal/wire"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/serve/replica"
)

// dialers bounds the handshakes under way, which a listener's queue must hold.
const dialers = 64

var botNames = []string{"Manta", "Nautilus", "Wrasse", "Moray", "Urchin", "Tang", "Grouper", "Conch", "Remora", "Goby"}

// A Swarm is bots at play.
type Swarm struct {
	clients []*replica.Client
	frames  atomic.Uint64
}

// SwarmConfig sets up a [Swarm].
type SwarmConfig struct {
	URLs  []string // of the rooms
	Bots  int      // in each room
	Moves int      // of each bot in a second, up to [Rate]
}

// Dial lets bots loose, and returns when all have joined. The caller must Close
// the swarm.
func Dial(ctx context.Context, config SwarmConfig) (*Swarm, error) {
	each := config.Bots
	s := &Swarm{clients: make([]*replica.Client, len(config.URLs)*each)}
	group, dialing := errgroup.WithContext(ctx)
	group.SetLimit(dialers)
	for i := range s.clients {
		group.Go(func() (err error) {
			b := bot{swarm: s, moves: config.Moves, urge: i % Rate}
			if s.clients[i], err = replica.Dial(dialing, config.URLs[i/each], replica.ClientConfig{OnFrame: b.play}); err != nil {
				return err
			}
			return replica.Send(s.clients[i], wire.Profile{Name: botNames[i%each%len(botNames)], Hue: uint16(i % each * 137 % 360)})
		})
	}
	if err := group.Wait(); err != nil {
		return nil, errors.Join(err, s.Close(ctx))
	}
	return s, nil
}

// Frames returns how many messages the bots have received.
func (s *Swarm) Frames() uint64 { return s.frames.Load() }

// Probe has a random bot stand still, and returns how long the acknowledgement took.
func (s *Swarm) Probe(ctx context.Context) (time.Duration, error) {
	start := time.Now()
	_, err := replica.Submit(ctx, s.clients[rand.N(len(s.clients))], wire.Move{})
	return time.Since(start), err
}

// Close has all bots leave.
func (s *Swarm) Close(ctx context.Context) error {
	var group errgroup.Group
	for _, c := range s.clients {
		if c != nil {
			group.Go(func() error { return c.Close(ctx) })
		}
	}
	return group.Wait()
}

type bot struct {
	swarm       *Swarm
	moves, urge int // it moves when urge has grown to Rate
	goal        linalg.Vec2
	patience    int // moves until it looks for another goal
}

func (b *bot) play(c *replica.Client) {
	b.swarm.frames.Add(1)
	if b.urge += b.moves; b.urge < Rate {
		return
	}
	b.urge %= Rate
	position, ok := replica.Predict(c, wire.Position.After)
	if !ok {
		return
	}
	if b.patience--; b.patience < 0 || near(position.Vec2, b.goal, wire.Stride) {
		b.goal, b.patience = choose(c, position.Vec2), 2*Rate
	}
	way := b.goal.Minus(position.Vec2)
	way = way.Times(70 / max(way.Length(), 1)) // A little slower than a person.
	// A move that the client refuses, as when it is closing, is not missed.
	_ = replica.Send(c, wire.Move{X: int8(way.X), Y: int8(way.Y)})
}

// choose returns a gem in sight, or else one of the nearer pellets.
func choose(c *replica.Client, from linalg.Vec2) (goal linalg.Vec2) {
	for _, gem := range replica.All[wire.Gem](c) {
		return gem.Vec2
	}
	best := float32(0)
	for _, pellet := range replica.All[wire.Pellet](c) {
		if appeal := rand.Float32() / (100 + pellet.Minus(from).Length()); appeal > best {
			goal, best = pellet.Vec2, appeal
		}
	}
	return goal
}
