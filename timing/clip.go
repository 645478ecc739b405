package timing

import (
	"slices"
)

// A Binding ties a track to one field of a pose, which is any struct P.
type Binding[P any] struct {
	end    float64
	sample func(pose *P, cursor Cursor, time float64) Cursor
}

// Bind ties a track to the field that a function picks from a pose.
func Bind[P, T any](track *Track[T], field func(pose *P) *T) Binding[P] {
	if track == nil || field == nil {
		return Binding[P]{}
	}
	_, end := track.Span()
	return Binding[P]{end, func(pose *P, cursor Cursor, time float64) Cursor {
		*field(pose) = track.Sample(&cursor, time)
		return cursor
	}}
}

// A Clip plays tracks of mixed types together, into the fields of a pose. It runs
// from time 0 to the last key of any track. It never changes, so any number of
// goroutines and entities may share one.
type Clip[P any] struct {
	bindings []Binding[P]
	wrap     Wrap
	seconds  float64
}

// NewClip returns a clip of the bound tracks. Its wrap applies first, and then
// each track's own.
func NewClip[P any](wrap Wrap, bindings ...Binding[P]) (*Clip[P], error) {
	if err := wrap.validate(); err != nil {
		return nil, err
	}
	c := &Clip[P]{bindings: slices.Clone(bindings), wrap: wrap}
	for i, binding := range bindings {
		if binding.sample == nil {
			return nil, badAnimation("binding %d of the clip lacks its track or its field", i)
		}
		c.seconds = max(c.seconds, binding.end)
	}
	return c, nil
}

// Seconds returns the length of the clip.
func (c *Clip[P]) Seconds() float64 { return c.seconds }

// Len returns the number of tracks.
func (c *Clip[P]) Len() int { return len(c.bindings) }

// Sample sets the bound fields of a pose to their values at a time. Track i uses
// cursors[i], or a binary search if there is no such cursor.
//
// The pose escapes to the heap: pass one that is there already, such as a
// component, and nothing is allocated.
func (c *Clip[P]) Sample(pose *P, cursors []Cursor, time float64) {
	time = c.wrap.apply(time, 0, c.seconds)
	for i, binding := range c.bindings {
		if i < len(cursors) {
			cursors[i] = binding.sample(pose, cursors[i], time)
		} else {
			binding.sample(pose, 0, time)
		}
	}
}
