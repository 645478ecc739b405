package audio

import (
	"math"
	"strings"

	"github.com/atoll/atoll/kit/audio/internal/resample"
	"github.com/atoll/atoll/linalg"
)

const (
	// blockFrames keeps both sides of a block in the first-level cache, and not
	// 4 KiB apart, where a CPU takes a load of one for that of a store to the other.
	blockFrames = 896
	// glideSeconds is how long a change of level or a stop takes, so that it does not click.
	glideSeconds = 0.005
	// maxComplaints bounds the different faults of sounds that a mixer reports.
	maxComplaints = 1024
)

// Mixer adds up voices. What its methods change takes effect with the first
// frame of the next [Mixer.Mix]. They allocate only to report a fault.
type Mixer struct {
	config     Config
	voices     []voice
	weakest    int // the slot that the next sound would take, or -1 if unknown
	serials    uint64
	buses      map[string]*bus
	ears       ears
	lost       bool // a bad pose has been reported
	complaints map[[2]string]bool
	stats      Stats
	block      [2][blockFrames]float32
}

type bus struct {
	parent    *bus
	amplitude float32
}

// Voice names a sound that a [Mixer] has started. The zero Voice names none.
type Voice struct {
	slot   int
	serial uint64
}

// Stats is the counts of a [Mixer] or a [Player].
type Stats struct {
	// Frames is how many have been mixed, and Voices how many went on after the last.
	Frames uint64
	Voices int
	// Crowded counts the sounds that lost their voice to a louder one, or got none.
	Crowded uint64
	// Dropped counts the ticks that a Player has left out, for [Config.Drop].
	Dropped uint64
}

// NewMixer returns a silent mixer, whose listener is at the origin.
func NewMixer(config Config) (*Mixer, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	config = config.withDefaults()
	m := &Mixer{
		config: config, voices: make([]voice, config.Voices),
		buses: map[string]*bus{"": {amplitude: 1}}, complaints: map[[2]string]bool{},
	}
	for _, name := range config.Buses {
		m.addBus(name)
	}
	m.Listen(Pose{})
	return m, nil
}

func (m *Mixer) addBus(name string) *bus {
	if m.buses[name] == nil {
		m.buses[name] = &bus{m.addBus(name[:max(strings.LastIndex(name, "/"), 0)]), 1}
	}
	return m.buses[name]
}

// SetBus sets the level of a bus, and so of all within it. Minus infinity mutes it.
func (m *Mixer) SetBus(name string, decibels float32) error {
	switch b := m.buses[name]; {
	case b == nil:
		return failure(CodeBadSound, "bus %q is not among those of the mixer, %q", name, m.config.Buses)
	case !(decibels <= maxDecibels):
		return failure(CodeBadSound, "bus %q: the level must be at most %d dB", name, maxDecibels)
	default:
		b.amplitude = amplitude(decibels)
		return nil
	}
}

// Listen moves the listener. A pose that is not finite is reported once, and ignored.
func (m *Mixer) Listen(pose Pose) {
	if right := pose.Rotation.Normalized().Rotated(linalg.Vec3{X: 1}); pose.Position.Finite() && right.Finite() {
		m.ears = ears{pose.Position, right}
	} else if !m.lost {
		m.lost = true
		m.config.Report(failure(CodeBadSound, "the listener's pose must be finite, and is %v", pose))
	}
}

// Play starts a sound. If all voices are in use it takes that of the quietest
// sound, unless that is at least as loud; then it returns the zero Voice.
//
// A fault is reported once. An unknown clip is a beep, an unknown bus is the
// master, and a sound with a number out of range is not played.
func (m *Mixer) Play(sound Sound) Voice {
	v := voice{clip: m.config.Clips(sound.Clip), serial: m.serials + 1}
	if v.clip == nil {
		m.complain(sound.Clip, "there is no such clip")
		v.clip = beep()
	}
	if !m.adopt(&v, &sound) {
		return Voice{}
	}
	v.wait = int(math.Round(sound.Delay * float64(m.config.Rate)))
	m.aim(&v)
	slot := m.weakestSlot()
	if old := &m.voices[slot]; old.clip != nil {
		m.stats.Crowded++
		if !old.stopping && old.loudness() >= v.loudness() {
			return Voice{}
		}
	}
	m.voices[slot], m.serials, m.weakest = v, v.serial, -1
	return Voice{slot, v.serial}
}

func (m *Mixer) weakestSlot() int {
	if m.weakest < 0 {
		m.weakest = 0
		for slot := range m.voices {
			if m.voices[slot].clip == nil {
				m.weakest = slot
				break
			}
			if m.voices[slot].loudness() < m.voices[m.weakest].loudness() {
				m.weakest = slot
			}
		}
	}
	return m.weakest
}

// Change gives a voice all of a sound but its Clip and Delay, and reports
// whether it is still playing.
func (m *Mixer) Change(id Voice, sound Sound) bool {
	v := m.find(id)
	if v != nil {
		m.adopt(v, &sound)
	}
	return v != nil
}

// hasArrived reports whether a voice beeps for a clip that is now there.
func (m *Mixer) hasArrived(id Voice) bool {
	v := m.find(id)
	if v == nil || v.clip != beep() {
		return false
	}
	clip := m.config.Clips(v.sound.Clip)
	return clip != nil && clip != beep()
}

// Stop fades a voice out, if it is still playing.
func (m *Mixer) Stop(id Voice) {
	if v := m.find(id); v != nil {
		m.stop(v)
	}
}

// StopAll fades every voice out.
func (m *Mixer) StopAll() {
	for slot := range m.voices {
		if v := &m.voices[slot]; v.clip != nil {
			m.stop(v)
		}
	}
}

func (m *Mixer) stop(v *voice) {
	v.stopping, m.weakest = true, -1
	m.aim(v)
}

func (m *Mixer) find(id Voice) *voice {
	if id.slot < len(m.voices) {
		if v := &m.voices[id.slot]; v.serial == id.serial && v.clip != nil && !v.stopping {
			return v
		}
	}
	return nil
}

func (m *Mixer) adopt(v *voice, sound *Sound) bool {
	if problem := sound.problem(); problem != "" {
		m.complain(sound.Clip, problem)
		return false
	}
	if v.bus = m.buses[sound.Bus]; v.bus == nil {
		m.complain(sound.Clip, "its bus is not among those of the mixer")
		v.bus = m.buses[""]
	}
	speed := linalg.Exp(float64(sound.Semitones)*(math.Ln2/12)) * float64(v.clip.rate) / float64(m.config.Rate)
	v.sound, v.amplitude, v.stride = *sound, amplitude(sound.Decibels), uint64(math.Round(speed*resample.One))
	return true
}

func (m *Mixer) complain(clip, problem string) {
	if key := [2]string{clip, problem}; !m.complaints[key] && len(m.complaints) < maxComplaints {
		m.complaints[key] = true
		m.config.Report(failure(CodeBadSound, "sound %q: %s", clip, problem))
	}
}

func (m *Mixer) aim(v *voice) {
	level := v.amplitude
	for b := v.bus; b != nil; b = b.parent {
		level *= b.amplitude
	}
	if v.stopping {
		level = 0
	}
	left, right := m.ears.gains(&v.sound, len(v.clip.channels) == 2)
	v.aim([2]float32{level * left, level * right}, int(glideSeconds*float64(m.config.Rate)))
}

// Mix fills out with the next frames, each a left and a right sample. They are
// not clipped, and do not depend on how they are split over calls. It panics if
// the length is odd.
func (m *Mixer) Mix(out []float32) {
	if len(out)%2 != 0 {
		panic(failure(CodeOutput, "%d samples are no whole number of stereo frames", len(out)))
	}
	m.weakest = -1
	for len(out) > 0 {
		n := min(len(out)/2, blockFrames)
		left, right := m.block[0][:n], m.block[1][:n]
		clear(left)
		clear(right)
		m.stats.Voices = 0
		for slot := range m.voices {
			v := &m.voices[slot]
			if v.clip == nil {
				continue
			}
			if m.aim(v); v.mix(left, right) {
				m.stats.Voices++
			} else {
				*v = voice{}
			}
		}
		for i := range left {
			out[2*i], out[2*i+1] = left[i], right[i]
		}
		m.stats.Frames += uint64(n)
		out = out[2*n:]
	}
}

// Stats returns the mixer's counts.
func (m *Mixer) Stats() Stats { return m.stats }
