package audio

import (
	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/ecs"
)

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
