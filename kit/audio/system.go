package audio

import (
	"context"
	"errors"
	"math"

	"github.com/atoll/atoll/actors"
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

// Add gives a world the system "audio". It drains the [Sound] events, so add it
// after the systems that make sounds. Once a [Player] is attached, it sends them
// there, along with each [Source] and the [Listener]. The world's state is the
// same with and without one.
//
// pose reads the component P that says where an entity is; one without it is at
// the origin.
func Add[P any](w *ecs.World, pose func(P) Pose) (err error) {
	f := &feed[P]{pose: pose}
	if f.sources, err = ecs.NewQuery[sourceRows[P]](w); err != nil {
		return err
	}
	if f.listeners, err = ecs.NewQuery[listenerRows[P]](w); err != nil {
		return err
	}
	if err := ecs.DeclareEvent[Sound](w); err != nil {
		return err
	}
	if err := w.Add(ecs.Serial("audio", f.run)); err != nil {
		return err
	}
	f.outlet.register(w)
	return nil
}

type feed[P any] struct {
	outlet    outlet
	pose      func(P) Pose
	sources   *ecs.Query[sourceRows[P]]
	listeners *ecs.Query[listenerRows[P]]
	unheard   []Sound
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
	p := f.outlet.Load()
	if p == nil || w.Replaying() && !p.config.Replays {
		f.unheard = ecs.Drain(w, f.unheard[:0])
		return
	}
	c := &p.cues[p.next]
	c.sounds = ecs.Drain(w, c.sounds[:0])
	frames, cut, heard := p.timeline.advance(t.Number, t.Step, &p.config)
	if !heard {
		return
	}
	c.frames, c.cut = frames, c.cut || cut
	f.gather(c)
	// No failure of the player may fail the tick. Closing it frees a Send that waits.
	switch err := p.link.Send(context.Background(), c); {
	case err == nil:
		p.next = (p.next + 1) % len(p.cues)
		p.cues[p.next].cut = false
	case errors.Is(err, actors.CodeLinkFull):
		p.mu.Lock()
		p.stats.Dropped++
		p.mu.Unlock()
	default:
		f.outlet.CompareAndSwap(p, nil)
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
