package audio

import (
	"math"

	"github.com/atoll/atoll/linalg"
)

// Sound says what to play and how. With a Clip alone, it plays as recorded.
// Pushed as an event, it is played once.
type Sound struct {
	// Clip is a name for [Config.Clips], and Bus one of [Config.Buses] or "".
	Clip, Bus string
	// Decibels changes the level: -6 about halves it. The most is 60.
	Decibels float32
	// Semitones changes pitch and speed: 12 doubles them. From -48 to 48.
	Semitones float32
	// Delay puts off the start, by seconds that are rounded to a sample. At most 3,600.
	Delay float64
	// Loop repeats the clip until it is stopped. An event, which nothing stops, ignores it.
	Loop bool
	// Pan is from -1, left, to 1, right, for a sound without a place.
	Pan float32

	// Near, if above 0, gives the sound a place. It has its full level within
	// that distance, and half of it at twice the distance.
	Near float32
	// Far, if above Near, also fades it out evenly on the way to that distance.
	Far float32
	// Position is the place. That of a [Source] is relative to its entity.
	Position linalg.Vec3
}

// problem says what is out of range, if anything.
func (s *Sound) problem() string {
	switch {
	case !(s.Decibels <= maxDecibels):
		return "Decibels must be at most 60"
	case !within(s.Semitones, -48, 48):
		return "Semitones must be from -48 to 48"
	case !within(s.Delay, 0, 3600):
		return "Delay must be from 0 to 3600"
	case !within(s.Pan, -1, 1):
		return "Pan must be from -1 to 1"
	case !within(s.Near, 0, math.MaxFloat32) || !within(s.Far, 0, math.MaxFloat32):
		return "Near and Far must be finite, and not negative"
	case !s.Position.Finite():
		return "Position must be finite"
	default:
		return ""
	}
}

const maxDecibels = 60

func amplitude(decibels float32) float32 {
	if decibels < -160 { // Lower gains would lead to subnormal floats, which are slow.
		return 0
	}
	return float32(linalg.Exp(float64(decibels) * (math.Ln10 / 20)))
}

// Pose is where an entity is, and how it is turned. Unturned, a listener looks
// along -Z and has +X on its right. The zero Rotation is no turn.
type Pose struct {
	Position linalg.Vec3
	Rotation linalg.Quat
}

// ears is a listener's position, and the direction to its right.
type ears struct{ position, right linalg.Vec3 }

// gains returns the part of a sound's level that reaches each side.
func (e ears) gains(s *Sound, stereo bool) (left, right float32) {
	if s.Near == 0 && stereo {
		return min(1-s.Pan, 1), min(1+s.Pan, 1)
	}
	level, pan := float32(1), s.Pan
	if s.Near > 0 {
		offset := s.Position.Minus(e.position)
		// Within Near the pan narrows, so that a sound does not flip as it passes through.
		distance := max(offset.Length(), s.Near)
		level, pan = s.Near/distance, min(max(offset.Dot(e.right)/distance, -1), 1)
		if s.Far > s.Near {
			level *= max(s.Far-distance, 0) / (s.Far - s.Near)
		}
		if !(level > 1e-8) {
			return 0, 0
		}
		if stereo {
			level /= 2
		}
	}
	// The power is the same at any pan.
	return level * float32(math.Sqrt(float64(1-pan)/2)), level * float32(math.Sqrt(float64(1+pan)/2))
}
