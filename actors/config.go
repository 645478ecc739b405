package actors

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"

	"github.com/atoll/atoll/diagnostics"
)

// The limits of a system.
const (
	// MaxActors is the most live actors in a system.
	MaxActors = 1 << 20
	// MaxLinks is the most links into one actor.
	MaxLinks = 1 << 16
	// MaxCapacity is the most messages that a link or a control queue holds.
	MaxCapacity = 1 << 24
	// MaxLinkBytes is the most memory that a link's ring takes.
	MaxLinkBytes = 1 << 30
	// MaxPending is the most timers, watches and requests of one actor.
	MaxPending = 1 << 16
	// MaxSpin is the longest that an actor polls for work.
	MaxSpin = time.Second
)

// Config sets up a [System]. The zero value works.
type Config struct {
	// LinkCapacity is how many messages a link holds, unless its LinkConfig
	// says otherwise. Default 1,024.
	LinkCapacity int `toml:"link_capacity"`
	// ControlCapacity is how many messages an actor's control queue holds.
	// Default 4,096.
	ControlCapacity int `toml:"control_capacity"`
	// Spin is how long an actor out of work polls for more before it gives up
	// its goroutine. Default 0. In the whole process, the actors that spin at
	// one time are fewer than the cores.
	Spin time.Duration `toml:"spin"`
	// Supervision applies to actors spawned without [Supervise].
	Supervision Supervision `toml:"supervision"`
	// Diagnostics sets up the system's bus and log.
	Diagnostics diagnostics.Config `toml:"diagnostics"`
	// Logger takes the log. Default: JSON lines on standard error.
	Logger *zerolog.Logger `toml:"-"`
	// Join is a Proto.Actor system to spawn in. Closing leaves it, and the
	// other actors in it, running. Default: a private one.
	Join *actor.ActorSystem `toml:"-"`
}

// Validate returns a [diagnostics.BadSetting] for the first setting out of range.
func (c Config) Validate() error {
	return cmp.Or(
		within("link_capacity", c.LinkCapacity, MaxCapacity),
		within("control_capacity", c.ControlCapacity, MaxCapacity),
		within("spin", c.Spin, MaxSpin),
		inSection("supervision", c.Supervision.Validate()),
		inSection("diagnostics", c.Diagnostics.Validate()),
	)
}

func within[T ~int | ~int64](key string, value, most T) error {
	if value < 0 || value > most {
		return diagnostics.BadSetting(key, fmt.Sprintf("must be between 0 and %v, not %v", most, value))
	}
	return nil
}

// inSection puts a section's name before the key of its bad setting.
func inSection(section string, err error) error {
	bad, ok := errors.AsType[*diagnostics.Record](err)
	if !ok {
		return err
	}
	key, _ := diagnostics.Value[string](bad, "key")
	problem, _ := diagnostics.Value[string](bad, "problem")
	return diagnostics.BadSetting(section+"."+key, problem)
}

// Option changes how [Spawn] runs one actor.
type Option func(*options)

type options struct {
	supervision Supervision
	spin        time.Duration
	pinned      bool
	resident    bool
}

// Supervise sets what happens when one of the actor's handlers panics.
func Supervise(supervision Supervision) Option {
	return func(o *options) { o.supervision = supervision }
}

// Spin overrides [Config.Spin] for the actor.
func Spin(spin time.Duration) Option {
	return func(o *options) { o.spin = spin }
}

// Pinned runs the actor, from its creation to its Stop and across restarts, on
// one OS thread of its own. Waking it costs a thread switch. Only
// runtime.Goexit, which destroys the thread, moves it to another.
func Pinned() Option {
	return func(o *options) { o.pinned, o.resident = true, true }
}

// Resident keeps the actor's goroutine, parked, while it has no work. It suits
// an actor that wakes often and calls deep: a new goroutine would grow its
// stack again on each wake.
func Resident() Option {
	return func(o *options) { o.resident = true }
}
