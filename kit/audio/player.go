package audio

import (
	"context"
	"io"
	"sync"
	"sync/atomic"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/ecs"
)

// Player is a [Mixer] and a [Writer] on an actor. It hears one world: see
// [Player.Attach].
type Player struct {
	config Config
	actor  *actors.Ref[*desk]
	link   *actors.Link[*cue]

	// Only the attached world uses these. cues[next] is being filled. There is one
	// more than the link holds, so the mixer is done with each by its next turn.
	attached atomic.Bool
	timeline timeline
	cues     []cue
	next     int

	mu    sync.Mutex
	stats Stats
	err   error
}

// cue is all that the mixer learns of one tick.
type cue struct {
	frames   int
	cut      bool // the world has jumped
	listener Pose
	sounds   []Sound
	sources  []placedSource
}

type placedSource struct {
	entity ecs.Entity
	Source
}

// Start spawns a player that writes to out, from its own goroutine, until it or
// the actor system is closed. If a write fails, that is reported, and the world
// goes on in silence.
func Start(system *actors.System, out io.Writer, config Config) (*Player, error) {
	if config.Report == nil {
		config.Report = system.Report
	}
	mixer, err := NewMixer(config)
	if err != nil {
		return nil, err
	}
	writer, err := NewWriter(out, config)
	if err != nil {
		return nil, err
	}
	p := &Player{config: mixer.config}
	d := &desk{player: p, mixer: mixer, writer: writer, tracks: map[ecs.Entity]track{}}
	p.actor, err = actors.Spawn(system, "mixer", func() *desk { return d }, actors.Supervise(actors.Supervision{OnPanic: actors.Resume}))
	if err != nil {
		return nil, err
	}
	link := actors.LinkConfig{Name: "ticks", Capacity: p.config.BacklogTicks, Fork: true}
	if config.Drop {
		link.WhenFull = actors.Reject
	}
	if p.link, err = actors.Connect(p.actor, (*desk).play, link); err != nil {
		return nil, err
	}
	p.cues = make([]cue, p.link.Stats().Capacity+1)
	return p, nil
}

// SetBus is [Mixer.SetBus], as for a volume slider. It acts between two ticks
// of the output, and is no part of the world.
func (p *Player) SetBus(ctx context.Context, name string, decibels float32) error {
	_, err := actors.Ask(ctx, p.actor, func(d *desk, _ *actors.Context, name string) (struct{}, error) {
		return struct{}{}, d.mixer.SetBus(name, decibels)
	}, name)
	return err
}

// Stats returns the counts as of the latest tick that has been mixed.
func (p *Player) Stats() Stats {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stats
}

// Close writes the ticks that are waiting and finishes the output, which it
// leaves open. It returns the first failure to write. The world may go on.
func (p *Player) Close(ctx context.Context) error {
	if err := p.actor.Close(ctx); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.err
}
