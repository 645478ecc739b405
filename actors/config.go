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
	// maxActors is the most live actors in a system.
	maxActors = 1 << 20
	// maxLinks is the most links into one actor.
	maxLinks = 1 << 16
	// maxCapacity is the most messages that a link or a control queue holds.
	maxCapacity = 1 << 24
	// maxLinkBytes is the most memory that a link's ring takes.
	maxLinkBytes = 1 << 30
	// maxPending is the most timers, watches and requests of one actor.
	maxPending = 1 << 16
	// maxSpin is the longest that an actor polls for work.
	maxSpin = time.Second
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
		within("link_capacity", c.LinkCapacity, maxCapacity),
		within("control_capacity", c.ControlCapacity, maxCapacity),
		within("spin", c.Spin, maxSpin),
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
