package timing

import (
	"math"

	"github.com/atoll/atoll/linalg"
)

// maxCycles is the most cycles or beats that one Advance reports.
const maxCycles = math.MaxInt32

// A Phase is a place in a cycle. It holds no more than one turn, so it is as
// precise after a year as at the start, and a change of frequency makes no jump.
// It is a plain value, fit to be a component.
type Phase struct {
	Frequency float64 // cycles a second; negative runs backwards
	Turn      float64 // in [0, 1)
}

// Advance moves the phase on, and returns how often it passed the start of a
// cycle, negative if backwards. A time that is negative, NaN or infinite is a
// pause, and so is a frequency that is not finite.
func (p *Phase) Advance(seconds float64) (cycles int) {
	turns := p.Turn + float64(p.Frequency*elapsed(seconds))
	if !finite(turns) {
		return 0
	}
	whole := math.Floor(turns)
	p.Turn = min(turns-whole, 1-0x1p-53) // A hair below zero would round up to 1.
	return int(max(-maxCycles, min(whole, maxCycles)))
}

// Radians returns the phase as an angle.
func (p Phase) Radians() float64 { return float64(p.Turn * (2 * math.Pi)) }

// Sine returns a wave from -1 to 1, which rises through 0 at the start of a cycle.
func (p Phase) Sine() float64 { return linalg.Sin(p.Radians()) }

// Triangle returns a wave of straight lines between the peaks of [Phase.Sine].
func (p Phase) Triangle() float64 { return 1 - math.Abs(float64(4*remainder(p.Turn+0.25, 1))-2) }

// Square returns 1 in the first half of a cycle, and -1 in the second.
func (p Phase) Square() float64 {
	if p.Turn < 0.5 {
		return 1
	}
	return -1
}

// A Metronome counts beats in simulated time. What is left of a step carries over,
// so it does not drift when its period is no whole number of steps. It is a plain
// value, fit to be a component.
type Metronome struct {
	Period   float64 // seconds from beat to beat; unless positive, it is stopped
	Fraction float64 // of the way to the next beat; rounding may leave it 1e-9 below 0
	Beats    uint64  // so far
}

// BPM returns a metronome with so many beats a minute.
func BPM(beatsPerMinute float64) Metronome { return Metronome{Period: 60 / beatsPerMinute} }

// Advance returns the number of beats in so many more seconds. The first beat
// comes after one period. A time that is negative, NaN or infinite is a pause.
func (m *Metronome) Advance(seconds float64) (beats int) {
	if !(m.Period > 0) || !finite(m.Fraction) {
		return 0
	}
	var whole float64
	whole, m.Fraction = split(m.Fraction + elapsed(seconds)/m.Period)
	whole = max(whole, 0)
	m.Beats = saturatingAdd(m.Beats, whole)
	return int(min(whole, maxCycles))
}
