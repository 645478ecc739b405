package diagnostics

import (
	"fmt"
	"time"
)

// maxCapacity is the most records that a ring or a subscription holds.
const maxCapacity = 1 << 20

// Config sets up a [Bus], and the log that an actor system keeps of it.
// The zero value works.
type Config struct {
	// Capacity is how many records the bus remembers. Default 1,000.
	Capacity int `toml:"capacity"`
	// Verbose logs ok and info records too, not only warnings and errors.
	Verbose bool `toml:"verbose"`
	// MaxRepeats is how many records of one code and source are logged in a
	// RepeatWindow. Default 5.
	MaxRepeats int `toml:"max_repeats"`
	// RepeatWindow is the period of MaxRepeats. Default 10 s.
	RepeatWindow time.Duration `toml:"repeat_window"`
}

// Validate returns a [BadSetting] for the first setting out of range.
func (c Config) Validate() error {
	switch {
	case c.Capacity < 0 || c.Capacity > maxCapacity:
		return BadSetting("capacity", fmt.Sprintf("must be between 0 and %d, not %d", maxCapacity, c.Capacity))
	case c.MaxRepeats < 0:
		return BadSetting("max_repeats", fmt.Sprintf("must not be negative, but is %d", c.MaxRepeats))
	case c.RepeatWindow < 0:
		return BadSetting("repeat_window", fmt.Sprintf("must not be negative, but is %v", c.RepeatWindow))
	}
	return nil
}
