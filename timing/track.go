package timing

import (
	"math"
	"slices"
)

// maxKeys is the most keys in a track.
const maxKeys = 1 << 24

// A Key is a track's value at one time, in seconds.
type Key[T any] struct {
	Time  float64
	Value T
	Curve Curve // shapes the way to the next key; nil leaves it as it is
}

// Interpolation is how a track gets from one key to the next.
type Interpolation uint8

// The interpolations.
const (
	Linear Interpolation = iota // a straight line
	Hold                        // each value holds until the next key
	Cubic                       // a spline with no corner at a key; it may overshoot
)

// Wrap is what a track or clip does with a time outside its span.
type Wrap uint8

// The wraps.
const (
	Clamp    Wrap = iota // the nearer end holds
	Loop                 // it starts again; the end is the next start
	PingPong             // it runs back, and then forth again
)

func (w Wrap) validate() error {
	if w > PingPong {
		return badAnimation("wrap %d is none of Clamp, Loop and PingPong", w)
	}
	return nil
}

// apply brings a time into a span. A time with no place in it gives the start.
func (w Wrap) apply(time, start, end float64) float64 {
	if time >= start && time < end {
		return time
	}
	switch span := end - start; w {
	case Loop:
		time = start + remainder(time-start, span)
	case PingPong:
		time = end - math.Abs(remainder(time-start, span+span)-span)
	}
	if time > start {
		return min(time, end)
	}
	return start
}

func remainder(x, period float64) float64 { return x - float64(math.Floor(x/period)*period) }

// TrackConfig says how a track fills the time between and around its keys. The
// zero value is [Linear] and [Clamp].
type TrackConfig struct {
	Interpolation Interpolation
	Wrap          Wrap
}

// A Track gives a value for any time, from keys. It never changes, so any number
// of goroutines and entities may share one.
type Track[T any] struct {
	config  TrackConfig
	form    form[T]
	times   []float64
	values  []T
	handles []handles[T] // nil unless cubic
	curves  []Curve      // nil if no key has one
}

// A Cursor remembers where a track was last sampled. It is only a hint: any
// value gives the same result, and zero is a fine start.
type Cursor uint32

// NewTrack returns a track of any type. Mix returns the value a fraction t of the
// way from a to b; [Cubic] and curves that overshoot also give it a t outside
// [0, 1]. It may be nil for [Hold].
//
// The keys are copied. There is at least one, and their times are finite and
// strictly rising.
func NewTrack[T any](keys []Key[T], config TrackConfig, mix func(a, b T, t float64) T) (*Track[T], error) {
	return newTrack(keys, config, form[T]{mix: mix})
}

func newTrack[T any](keys []Key[T], config TrackConfig, f form[T]) (*Track[T], error) {
	if err := f.validate(keys, config); err != nil {
		return nil, err
	}
	t := &Track[T]{config: config, form: f, times: make([]float64, len(keys)), values: make([]T, len(keys))}
	for i, key := range keys {
		t.times[i], t.values[i] = key.Time, key.Value
		if f.align != nil {
			t.values[i] = f.align(f.settle(key.Value), t.values[max(i-1, 0)])
		}
		if key.Curve != nil {
			if t.curves == nil {
				t.curves = make([]Curve, len(keys))
			}
			t.curves[i] = key.Curve
		}
	}
	if config.Interpolation == Cubic && len(keys) > 1 {
		t.handles = make([]handles[T], len(keys))
		for i := range keys {
			h := t.handlesAt(i)
			if f.finite != nil && (!f.finite(h.in) || !f.finite(h.out)) {
				return nil, badAnimation("key %d, at %v s: the spline is too steep here for its type of float", i, keys[i].Time)
			}
			t.handles[i] = h
		}
	}
	return t, nil
}

// Span returns the times of the first key and the last.
func (t *Track[T]) Span() (start, end float64) { return t.times[0], t.times[len(t.times)-1] }

// At returns the value at a time, by a binary search. NaN gives the first key.
func (t *Track[T]) At(time float64) T {
	var cursor Cursor
	return t.Sample(&cursor, time)
}

// Sample returns what [Track.At] does, in constant time if the cursor was last
// used at most one key away. Each reader keeps a cursor of its own.
func (t *Track[T]) Sample(cursor *Cursor, time float64) T {
	start, end := t.Span()
	if time = t.config.Wrap.apply(time, start, end); time == end {
		return t.values[len(t.values)-1]
	}
	i := interval(t.times, *cursor, time)
	*cursor = Cursor(i)
	if t.config.Interpolation == Hold {
		return t.values[i]
	}
	progress := (time - t.times[i]) / (t.times[i+1] - t.times[i])
	if t.curves != nil && t.curves[i] != nil {
		progress = t.curves[i].At(progress)
	}
	switch {
	case progress == 0:
		return t.values[i]
	case t.handles == nil:
		return t.form.mix(t.values[i], t.values[i+1], progress)
	default:
		return t.spline(i, progress)
	}
}

// interval returns the last key at or before a time, which is before the final key.
func interval(times []float64, hint Cursor, time float64) int {
	i := int(min(hint, Cursor(len(times)-2)))
	switch {
	case time < times[i]:
		if time >= times[i-1] {
			return i - 1
		}
	case time < times[i+1]:
		return i
	case time < times[i+2]:
		return i + 1
	}
	i, found := slices.BinarySearch(times, time)
	if found {
		return i
	}
	return i - 1
}
