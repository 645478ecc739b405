package timing

import (
	"math"
	"time"
)

// longestSleep keeps the deadline of a very slow clock within a Duration.
const longestSleep = 24 * time.Hour

// A schedule says when steps fall due in real time. Every deadline comes from
// one origin and a count of steps, so lateness and rounding never add up.
type schedule struct {
	pace   float64 // steps a second; 0 while time stands still
	origin time.Duration
	lead   float64 // steps in hand at the origin
	taken  float64 // steps begun since the origin
}

// position returns the steps in hand: those due, and part of the next.
func (s *schedule) position(now time.Duration) (whole, fraction float64) {
	return split(float64((now-s.origin).Seconds()*s.pace) - s.taken + s.lead)
}

// setPace changes the pace from now on, and keeps the steps in hand.
func (s *schedule) setPace(now time.Duration, pace float64) {
	if pace != s.pace {
		whole, fraction := s.position(now)
		*s = schedule{pace: pace, origin: now, lead: whole + fraction}
	}
}

// take begins a step if one is due, after dropping those beyond maxSteps.
func (s *schedule) take(now time.Duration, maxSteps int) (due bool, dropped float64) {
	whole, fraction := s.position(now)
	owed, dropped := limit(whole, maxSteps)
	if dropped > 0 {
		*s = schedule{pace: s.pace, origin: now, lead: float64(owed) + fraction}
	}
	if owed <= 0 {
		return false, 0
	}
	s.taken++
	return true, dropped
}

// deadline returns when the next step falls due, which is always after now.
func (s *schedule) deadline(now time.Duration) time.Duration {
	sinceOrigin := math.Ceil((s.taken + 1 - s.lead) * float64(time.Second) / s.pace)
	sinceOrigin = min(sinceOrigin, float64(now-s.origin+longestSleep))
	return max(s.origin+time.Duration(sinceOrigin), now+1)
}
