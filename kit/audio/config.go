package audio

import (
	"cmp"
	"fmt"
	"io/fs"
	"log/slog"
	"slices"
	"time"

	"github.com/atoll/atoll/diagnostics"
)

// The codes of this package's errors and records, for [errors.Is].
const (
	// CodeBadClip is samples or a WAV file that are damaged, of a kind that is
	// not supported, or past a limit.
	CodeBadClip diagnostics.Code = "audio.bad_clip"
	// CodeBadSound is a [Sound] with an unknown clip or bus, or a number out of range.
	CodeBadSound diagnostics.Code = "audio.bad_sound"
	// CodeOutput is output that could not be written.
	CodeOutput diagnostics.Code = "audio.output"
)

// The limits of clips and mixers.
const (
	minRate   = 1_000
	maxRate   = 768_000
	maxVoices = 1 << 12
	maxBuses  = 1 << 8
	// maxFrames is the length of a clip: 46 minutes at 48 kHz.
	maxFrames = 1 << 27
	// maxFileBytes is the size of a WAV file that is read.
	maxFileBytes = 1 << 28
)

// Config sets up a [Mixer] or a [Player]. The zero value works.
type Config struct {
	// Rate is the frames of output in a second. Default 48,000.
	Rate int `toml:"rate"`
	// Voices is how many sounds play at once. Default 256.
	Voices int `toml:"voices"`
	// Buses names groups of sounds that share a level. "effects/steps" is within
	// "effects", which need not be listed. All are within the master bus, "".
	Buses []string `toml:"buses"`
	// Clips returns the clip with a name, or nil. The mixer calls it as each sound
	// starts, and in each tick for a looping [Source] whose clip is missing, so
	// it should not wait. See [FromLibrary].
	Clips func(name string) *Clip `toml:"-"`
	// Report takes the mixer's diagnostics. Default: the actor system of a
	// Player, or else package slog's logger.
	Report func(*diagnostics.Record) `toml:"-"`

	// The rest is for a Player alone.

	// Format is what it writes. Default [WAV16].
	Format Format `toml:"format"`
	// BacklogTicks is how many ticks may wait to be mixed and written. Default 8.
	BacklogTicks int `toml:"backlog_ticks"`
	// Drop leaves out the ticks that find the backlog full. Otherwise they wait.
	Drop bool `toml:"drop"`
	// Rollback is how far, in simulated time, a world may go back and be taken
	// to repeat ticks that have been heard. Default 1 s; if negative, never.
	Rollback time.Duration `toml:"rollback"`
	// Replays makes the ticks of a replay or a recovery heard.
	Replays bool `toml:"replays"`
}

// Validate returns a [diagnostics.BadSetting] for the first setting out of range.
func (c Config) Validate() error {
	badBus := slices.IndexFunc(c.Buses, func(name string) bool { return name == "." || !fs.ValidPath(name) })
	switch {
	case c.Rate != 0 && (c.Rate < minRate || c.Rate > maxRate):
		return diagnostics.BadSetting("rate", fmt.Sprintf("must be from %d to %d", minRate, maxRate))
	case c.Voices < 0 || c.Voices > maxVoices:
		return diagnostics.BadSetting("voices", fmt.Sprintf("must be from 0 to %d", maxVoices))
	case len(c.Buses) > maxBuses:
		return diagnostics.BadSetting("buses", fmt.Sprintf("must be at most %d", maxBuses))
	case badBus >= 0:
		return diagnostics.BadSetting("buses", fmt.Sprintf(`%q is not a name like "effects/steps"`, c.Buses[badBus]))
	case !slices.Contains([]Format{"", WAV16, WAVFloat, PCM16, PCMFloat}, c.Format):
		return diagnostics.BadSetting("format", "must be wav16, wav_float, pcm16 or pcm_float")
	case c.BacklogTicks < 0 || c.BacklogTicks > 1<<12:
		return diagnostics.BadSetting("backlog_ticks", "must be from 0 to 4096")
	default:
		return nil
	}
}

func (c Config) withDefaults() Config {
	c.Rate = cmp.Or(c.Rate, 48_000)
	c.Voices = cmp.Or(c.Voices, 256)
	c.Format = cmp.Or(c.Format, WAV16)
	c.BacklogTicks = cmp.Or(c.BacklogTicks, 8)
	c.Rollback = cmp.Or(c.Rollback, time.Second)
	if c.Clips == nil {
		c.Clips = func(string) *Clip { return nil }
	}
	if c.Report == nil {
		c.Report = func(r *diagnostics.Record) { slog.Warn(r.Error(), "code", string(r.Code)) }
	}
	return c
}

func failure(code diagnostics.Code, format string, values ...any) *diagnostics.Record {
	return diagnostics.Error(code, "$problem$", diagnostics.With("problem", fmt.Sprintf(format, values...)))
}
