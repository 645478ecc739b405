package audio

import (
	"context"
	"errors"
	"math"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
)

// Source is a component that plays a sound at its entity, and moves with it. The
// sound starts in the first tick that has it, and fades out in the first that
// does not. Its other fields may change meanwhile.
type Source struct {
	Sound
	// Take starts the sound again whenever it changes, as a new Clip does.
	Take uint32
}

// Listener marks the entity that hears. Of several, the lowest handle counts;
// with none, sounds are heard from the origin.
type Listener struct{}

// Add adds the serial system "audio" to a world. It drains the [Sound] events and
// sends them to a player, along with each [Source] and the [Listener], so add it
// after the systems that make sounds. pose reads the component P that says where
// an entity is; one without it is at the origin.
//
// With a nil player, as on a server, it only drains the events. The world's
// state is the same either way.
func Add[P any](w *ecs.World, player *Player, pose func(P) Pose) (err error) {
	f := &feed[P]{player: player, pose: pose, cues: make([]cue, 1)}
	if player != nil {
		if player.fed.Swap(true) {
			return diagnostics.Error(ecs.CodeMisuse, "the player already serves a world; give a fork its own, or nil")
		}
		f.cues = make([]cue, player.link.Stats().Capacity+1)
	}
	if f.sources, err = ecs.NewQuery[sourceRows[P]](w); err != nil {
		return err
	}
	if f.listeners, err = ecs.NewQuery[listenerRows[P]](w); err != nil {
		return err
	}
	if err := ecs.DeclareEvent[Sound](w); err != nil {
		return err
	}
	return w.Add(ecs.Serial("audio", f.run))
}

type feed[P any] struct {
	player    *Player
	pose      func(P) Pose
	sources   *ecs.Query[sourceRows[P]]
	listeners *ecs.Query[listenerRows[P]]
	timeline  timeline

	// cues[next] is being filled. There is one more than the link holds,
	// so the mixer is done with each by the time that its turn comes again.
	cues []cue
	next int
}

type sourceRows[P any] struct {
	Sources ecs.Read[Source]
	Places  ecs.ReadOptional[P]
}

type listenerRows[P any] struct {
	Places ecs.Read[P]
	_      ecs.With[Listener]
}

func (f *feed[P]) run(t *ecs.Tick, w *ecs.World) {
	c, p := &f.cues[f.next], f.player
	c.sounds = ecs.Drain(w, c.sounds[:0])
	if p == nil || w.Replaying() && !p.config.Replays {
		return
	}
	frames, cut, heard := f.timeline.advance(t.Number, t.Step, &p.config)
	if !heard {
		return
	}
	c.frames, c.cut = frames, c.cut || cut
	f.gather(c)
	// No failure of the player may fail the tick. Closing it frees a Send that waits.
	switch err := p.link.Send(context.Background(), c); {
	case err == nil:
		f.next = (f.next + 1) % len(f.cues)
		f.cues[f.next].cut = false
	case errors.Is(err, actors.CodeLinkFull):
		p.mu.Lock()
		p.stats.Dropped++
		p.mu.Unlock()
	default:
		f.player = nil
	}
}

func (f *feed[P]) gather(c *cue) {
	c.listener, c.sources = Pose{}, c.sources[:0]
	lowest := ecs.Entity(math.MaxUint64)
	for span, q := range f.listeners.Spans() {
		for i, place := range q.Places {
			if span.Entity(i) < lowest {
				lowest, c.listener = span.Entity(i), f.pose(place)
			}
		}
	}
	for span, q := range f.sources.Spans() {
		for i, source := range q.Sources {
			if q.Places != nil && source.Near > 0 {
				pose := f.pose(q.Places[i])
				source.Position = pose.Position.Plus(pose.Rotation.Normalized().Rotated(source.Position))
			}
			c.sources = append(c.sources, placedSource{span.Entity(i), source})
		}
	}
}

// timeline maps the ticks of a world, which can jump, to output, which cannot.
type timeline struct {
	latest uint64  // the tick that was last heard
	step   float64 // of the ticks that count counts
	count  float64
}

// advance returns the frames of a tick, whether the world has jumped to it, and
// whether it is heard at all.
func (l *timeline) advance(tick uint64, step float64, config *Config) (frames int, cut, heard bool) {
	if tick <= l.latest && float64(l.latest-tick)*step < config.Rollback.Seconds() {
		return 0, false, false
	}
	if step != l.step {
		l.step, l.count = step, 0
	}
	cut, l.latest = tick != l.latest+1, tick
	l.count++
	rate := float64(config.Rate)
	return int(math.Round(l.count*step*rate) - math.Round((l.count-1)*step*rate)), cut, true
}
