package timing

import "math"

// A Timer counts ticks, so it fires on the same tick in every run. It is a plain
// value, fit to be a component. The zero value is stopped.
type Timer struct {
	Length    uint64 // ticks from start to firing
	Remaining uint64 // ticks until it fires; 0 if it is stopped
	Repeat    bool
}

// After returns a timer that fires once, on the last of so many ticks. Zero counts as one.
func After(ticks uint64) Timer { return Timer{Length: max(ticks, 1), Remaining: max(ticks, 1)} }

// Every returns a timer that fires once in so many ticks. Zero counts as one.
func Every(ticks uint64) Timer {
	t := After(ticks)
	t.Repeat = true
	return t
}

// Ticks returns the fewest steps of the given length that last so many seconds,
// allowing 1e-9 of a step for rounding. It is 0 unless both are positive.
func Ticks(seconds, step float64) uint64 {
	if steps := seconds / step; step > 0 && steps > 0 {
		return saturatingAdd(0, math.Ceil(steps-rounding))
	}
	return 0
}

// Tick counts one tick, and reports whether the timer fired.
func (t *Timer) Tick() bool { return t.Advance(1) > 0 }

// Advance counts so many ticks, and returns how often the timer fired.
func (t *Timer) Advance(ticks uint64) (fired uint64) {
	switch {
	case t.Remaining == 0:
		return 0
	case ticks < t.Remaining:
		t.Remaining -= ticks
		return 0
	case !t.Repeat || t.Length == 0:
		t.Remaining = 0
		return 1
	}
	over := ticks - t.Remaining
	t.Remaining = t.Length - over%t.Length
	return 1 + over/t.Length
}

// Running reports whether the timer has yet to fire, or to fire again.
func (t Timer) Running() bool { return t.Remaining > 0 }

// Progress returns how much of its length has passed, from 0 to 1. It is 1 for a
// stopped timer.
func (t Timer) Progress() float64 {
	if t.Remaining == 0 {
		return 1
	}
	return 1 - float64(t.Remaining)/float64(max(t.Length, t.Remaining))
}

// Restart sets the timer back to its full length.
func (t *Timer) Restart() { t.Remaining = t.Length }

// Stop keeps the timer from firing until it is restarted.
func (t *Timer) Stop() { t.Remaining = 0 }
