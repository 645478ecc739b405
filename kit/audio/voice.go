package audio

import "github.com/atoll/atoll/kit/audio/internal/resample"

// voice is a sound that is playing, or a free slot if it has no clip.
type voice struct {
	sound     Sound
	clip      *Clip
	bus       *bus
	serial    uint64
	amplitude float32
	stopping  bool

	wait             int    // frames before it starts
	position, stride uint64 // in the clip
	started, looped  bool

	// The gains go along ramp to target, and stay there once gliding is 0.
	ramp    resample.Ramp
	target  [2]float32
	gliding int
}

func (v *voice) loudness() float32 { return max(v.target[0], v.target[1]) }

// aim sets the gains. They glide there, unless nothing has been heard yet.
func (v *voice) aim(target [2]float32, frames int) {
	if target == v.target {
		return
	}
	v.target = target
	if !v.started {
		v.ramp = resample.Ramp{From: target}
		return
	}
	for side, gain := range target {
		v.ramp.From[side] += float32(v.ramp.Slope[side] * float32(v.ramp.At))
		v.ramp.Slope[side] = (gain - v.ramp.From[side]) / float32(frames)
	}
	v.ramp.At, v.gliding = 0, frames
}

// mix adds the voice to a block, and reports whether it goes on.
func (v *voice) mix(left, right []float32) bool {
	done := min(v.wait, len(left))
	v.wait -= done
	end := uint64(v.clip.Frames()) * resample.One
	for done < len(left) && (!v.stopping || v.gliding > 0) {
		n := len(left) - done
		if v.gliding > 0 {
			n = min(n, v.gliding)
		}
		if v.gliding > 0 || v.loudness() > 0 {
			n = v.add(left[done:done+n], right[done:done+n])
		}
		done += n
		v.started = true
		v.position += uint64(n) * v.stride
		if v.gliding > 0 {
			v.ramp.At += int32(n)
			if v.gliding -= n; v.gliding == 0 {
				v.ramp = resample.Ramp{From: v.target}
			}
		}
		if v.position >= end {
			if !v.sound.Loop {
				return false
			}
			v.position, v.looped = v.position%end, true
		}
	}
	return !v.stopping || v.gliding > 0
}

// add mixes as many frames as it can in one go, and returns their number. At
// either end of the clip, where the spline reaches past it, that is one.
func (v *voice) add(left, right []float32) int {
	frames, at := v.clip.Frames(), int(v.position/resample.One)
	inside, n := at >= 1 && at+2 < frames, 1
	if inside {
		n = int(min((uint64(frames-2)*resample.One-v.position-1)/v.stride+1, uint64(len(left))))
	}
	for channel, samples := range v.clip.channels {
		ramp := v.ramp
		if len(v.clip.channels) == 2 && v.sound.Near == 0 {
			ramp.From[1-channel], ramp.Slope[1-channel] = 0, 0
		}
		if inside {
			resample.Add(left[:n], right[:n], samples, v.position, v.stride, ramp)
			continue
		}
		var near [4]float32
		for i := range near {
			if j := at - 1 + i; (j >= 0 || v.looped) && (j < frames || v.sound.Loop) {
				near[i] = samples[(j+frames)%frames]
			}
		}
		resample.Add(left[:1], right[:1], near[:], resample.One+v.position%resample.One, v.stride, ramp)
	}
	return n
}
