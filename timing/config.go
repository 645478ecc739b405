package timing

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/atoll/atoll/diagnostics"
)

const (
	defaultRate = 60

	// defaultBacklogSeconds sets MaxSteps when the user does not. It is a
	// time because no one count suits both 10 Hz and 10 kHz.
	defaultBacklogSeconds = 0.25
	minDefaultSteps       = 4

	stepsLimit         = 1 << 20
	minStep, maxStep   = 1e-18, 1e18
	minScale, maxScale = 1e-6, 1e6
)

// Config sets the step of an [Accumulator] or a [Clock]. The zero value is
// 60 Hz in real time.
type Config struct {
	// Step is the simulated length of a step, in seconds. Set Step or Rate,
	// not both.
	Step float64 `toml:"step"`

	// Rate is the number of steps in a simulated second.
	Rate float64 `toml:"rate"`

	// Mode says what paces a Clock. An Accumulator ignores it.
	Mode Mode `toml:"mode"`

	// MaxSteps is the most steps that run to catch up after a long frame or
	// a stall; whole steps beyond it are dropped. Zero means as many as fall
	// due in a quarter of a second, and at least 4.
	MaxSteps int `toml:"max_steps"`

	// Scale is the number of simulated seconds in a real one; zero means 1.
	// It changes how often steps run, never their length.
	Scale float64 `toml:"scale"`

	// Fake, if set, replaces real time for a Clock.
	Fake *Fake `toml:"-"`
}

// Seconds returns the simulated length of a step.
func (c Config) Seconds() float64 {
	if c.Step != 0 {
		return c.Step
	}
	return 1 / cmp.Or(c.Rate, defaultRate)
}

// Validate reports the first setting that is out of range.
func (c Config) Validate() error {
	switch {
	case c.Step != 0 && c.Rate != 0:
		return diagnostics.BadSetting("rate", "step is set too; keep one and remove the other, or set it to 0")
	case c.Step != 0 && !within(c.Step, minStep, maxStep):
		return outOfRange("step", c.Step, minStep, maxStep)
	case c.Rate != 0 && !within(c.Rate, minStep, maxStep):
		return outOfRange("rate", c.Rate, minStep, maxStep)
	case c.Scale != 0 && !within(c.Scale, minScale, maxScale):
		return outOfRange("scale", c.Scale, minScale, maxScale)
	case c.MaxSteps < 0 || c.MaxSteps > stepsLimit:
		return outOfRange("max_steps", c.MaxSteps, 0, stepsLimit)
	case c.Mode > Manual:
		return diagnostics.BadSetting("mode", fmt.Sprintf("must be %s, not %d", modeChoices, c.Mode))
	}
	return nil
}

func (c Config) scale() float64 { return cmp.Or(c.Scale, 1) }

// pace returns the number of steps that fall due in a real second.
func (c Config) pace() float64 {
	if c.Step != 0 {
		return c.scale() / c.Step
	}
	return c.scale() * cmp.Or(c.Rate, defaultRate)
}

func (c Config) maxSteps() int {
	if c.MaxSteps != 0 {
		return c.MaxSteps
	}
	return int(min(max(math.Ceil(c.pace()*defaultBacklogSeconds), minDefaultSteps), stepsLimit))
}

// within is false for NaN.
func within(value, low, high float64) bool { return value >= low && value <= high }

func outOfRange[N int | float64](key string, value, low, high N) error {
	return diagnostics.BadSetting(key, fmt.Sprintf("must be between %v and %v, not %v", low, high, value))
}

// Mode says what paces a [Clock].
type Mode uint8

// The modes, written in a file as "real_time", "fast" and "manual".
const (
	RealTime Mode = iota // a step whenever one falls due
	Fast                 // one step after another, without waiting
	Manual               // only the steps asked for with [Clock.Step]
)

const modeChoices = `"real_time", "fast" or "manual"`

var modeNames = []string{RealTime: "real_time", Fast: "fast", Manual: "manual"}

// String returns the mode as a file spells it.
func (m Mode) String() string {
	if m > Manual {
		return fmt.Sprintf("Mode(%d)", uint8(m))
	}
	return modeNames[m]
}

// MarshalText implements [encoding.TextMarshaler].
func (m Mode) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler]. It ignores letter case.
func (m *Mode) UnmarshalText(text []byte) error {
	i := slices.Index(modeNames, strings.ToLower(string(text)))
	if i < 0 {
		return fmt.Errorf("must be %s, not %q", modeChoices, text)
	}
	*m = Mode(i)
	return nil
}
