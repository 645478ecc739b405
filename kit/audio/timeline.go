package audio

import "math"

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
