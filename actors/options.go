package actors

import "time"

// Option changes how [Spawn] runs one actor.
type Option struct{ apply func(*options) }

type options struct {
	supervision Supervision
	spin        time.Duration
	pinned      bool
	resident    bool
}

// Supervise sets what happens when one of the actor's handlers panics.
func Supervise(supervision Supervision) Option {
	return Option{func(o *options) { o.supervision = supervision }}
}

// Spin overrides [Config.Spin] for the actor.
func Spin(spin time.Duration) Option {
	return Option{func(o *options) { o.spin = spin }}
}

// Pinned runs the actor, from its creation to its Stop and across restarts, on
// one OS thread of its own. Waking it costs a thread switch. Only
// runtime.Goexit, which destroys the thread, moves it to another.
func Pinned() Option {
	return Option{func(o *options) { o.pinned, o.resident = true, true }}
}

// KeepGoroutine parks the actor's goroutine while it has no work. It suits an
// actor that wakes often and calls deep: a new goroutine would grow its
// stack again on each wake.
func KeepGoroutine() Option {
	return Option{func(o *options) { o.resident = true }}
}

func (s *System) choose(list []Option) options {
	chosen := options{supervision: s.config.Supervision, spin: s.config.Spin}
	for _, option := range list {
		if option.apply != nil {
			option.apply(&chosen)
		}
	}
	return chosen
}
