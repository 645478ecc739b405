package audio

import (
	"context"
	"io"
	"sync"
	"sync/atomic"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/ecs"
)

// Player is a [Mixer] and a [Writer] on an actor. It serves one world, through [Add].
type Player struct {
	config Config
	actor  *actors.Ref[*desk]
	link   *actors.Link[*cue]
	fed    atomic.Bool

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
	link := actors.LinkConfig{Name: "ticks", Capacity: p.config.Backlog, Fork: true}
	if config.Drop {
		link.WhenFull = actors.Reject
	}
	if p.link, err = actors.Connect(p.actor, (*desk).play, link); err != nil {
		return nil, err
	}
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
	if err := p.actor.Stop(ctx); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.err
}

// desk is the state of a player's actor.
type desk struct {
	player   *Player
	mixer    *Mixer
	writer   *Writer
	tracks   map[ecs.Entity]track
	cues     uint64
	starting []int // among the sources of a cue
	samples  [2 * blockFrames]float32
}

// track is what has become of a Source.
type track struct {
	voice Voice
	clip  string
	take  uint32
	cue   uint64 // the latest that had it
}

func (d *desk) play(c *actors.Context, next *cue) {
	if next.cut {
		d.mixer.StopAll()
		clear(d.tracks)
	}
	d.mixer.Listen(next.listener)
	d.follow(next.sources)
	for _, sound := range next.sounds {
		sound.Loop = false
		d.mixer.Play(sound)
	}
	for left := next.frames; left > 0 && c.Err() == nil; left -= blockFrames {
		samples := d.samples[:2*min(left, blockFrames)]
		d.mixer.Mix(samples)
		d.publish(d.writer.Write(samples))
	}
}

// follow starts sounds last, so that they can have the voices of those that stop.
func (d *desk) follow(sources []placedSource) {
	d.cues++
	d.starting = d.starting[:0]
	for i, s := range sources {
		t, known := d.tracks[s.entity]
		switch {
		case !known || t.clip != s.Clip || t.take != s.Take || s.Loop && d.mixer.hasArrived(t.voice):
			d.mixer.Stop(t.voice)
			d.starting = append(d.starting, i)
		case !d.mixer.Change(t.voice, s.Sound) && s.Loop: // It was crowded out.
			d.starting = append(d.starting, i)
		}
		d.tracks[s.entity] = track{t.voice, s.Clip, s.Take, d.cues}
	}
	if len(d.tracks) > len(sources) {
		for entity, t := range d.tracks {
			if t.cue != d.cues {
				d.mixer.Stop(t.voice)
				delete(d.tracks, entity)
			}
		}
	}
	for _, i := range d.starting {
		s := &sources[i]
		d.tracks[s.entity] = track{d.mixer.Play(s.Sound), s.Clip, s.Take, d.cues}
	}
}

// Stop implements [actors.Stopper].
func (d *desk) Stop(*actors.Context) { d.publish(d.writer.Close()) }

func (d *desk) publish(err error) {
	p, stats := d.player, d.mixer.Stats()
	p.mu.Lock()
	first := err != nil && p.err == nil
	stats.Dropped = p.stats.Dropped
	p.stats, p.err = stats, err
	p.mu.Unlock()
	if first {
		p.config.Report(failure(CodeOutput, "the player has fallen silent").CausedBy(err))
	}
}
