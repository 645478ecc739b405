package actors

import (
	"cmp"
	"time"

	"github.com/atoll/atoll/diagnostics"
)

// Directive is what becomes of an actor whose handler panicked.
type Directive uint8

const (
	// Restart stops the failed value and, after a backoff, creates and starts
	// a new one. The actor keeps its links, its queued messages and its PID.
	Restart Directive = iota
	// Resume goes on with the same value and the next message, without limit.
	Resume
	// End ends the actor, and reports the messages that it leaves behind.
	End
)

const (
	maxRestarts = 1 << 20
	maxPeriod   = 24 * time.Hour
)

// Supervision says how an actor recovers. The zero value works.
type Supervision struct {
	// OnPanic is Restart by default. The other fields apply to Restart alone.
	OnPanic Directive `toml:"-"`
	// MaxRestarts is the most restarts within Window. One more failure ends
	// the actor. Default 10.
	MaxRestarts int `toml:"max_restarts"`
	// Window is how long a restart counts. Default 10 s.
	Window time.Duration `toml:"window"`
	// Backoff is the wait before a restart. It doubles with each earlier
	// restart within Window. Default 1 ms.
	Backoff time.Duration `toml:"backoff"`
	// MaxBackoff is where the doubling stops. Default 1 s, or Backoff if longer.
	MaxBackoff time.Duration `toml:"max_backoff"`
}

// Validate returns a [diagnostics.BadSetting] for the first setting out of range.
func (s Supervision) Validate() error {
	if s.OnPanic > End {
		return diagnostics.BadSetting("OnPanic", "must be Restart, Resume or End")
	}
	return cmp.Or(
		within("max_restarts", s.MaxRestarts, maxRestarts),
		within("window", s.Window, maxPeriod),
		within("backoff", s.Backoff, maxPeriod),
		within("max_backoff", s.MaxBackoff, maxPeriod),
	)
}

// supervisor keeps one actor's recent restarts.
type supervisor struct {
	Supervision
	recent []time.Time
}

func newSupervisor(s Supervision) supervisor {
	s.MaxRestarts = cmp.Or(s.MaxRestarts, 10)
	s.Window = cmp.Or(s.Window, 10*time.Second)
	s.Backoff = cmp.Or(s.Backoff, time.Millisecond)
	s.MaxBackoff = cmp.Or(s.MaxBackoff, max(s.Backoff, time.Second))
	return supervisor{Supervision: s}
}

// allowRestart counts a restart and returns its backoff, or false at the limit.
func (s *supervisor) allowRestart(now time.Time) (time.Duration, bool) {
	for len(s.recent) > 0 && now.Sub(s.recent[0]) >= s.Window {
		s.recent = s.recent[1:]
	}
	if len(s.recent) >= s.MaxRestarts {
		return 0, false
	}
	backoff := s.Backoff
	for i := 0; i < len(s.recent) && backoff < s.MaxBackoff; i++ {
		backoff *= 2
	}
	s.recent = append(s.recent, now)
	return min(backoff, s.MaxBackoff), true
}
