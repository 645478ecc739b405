package atoll

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/settings"
	"github.com/atoll/atoll/timing"
)

// Config sets up an [Engine]. The zero value runs at 60 Hz on every core.
type Config struct {
	// Name tells one engine's diagnostics from another's. Default "engine".
	Name string `toml:"name"`

	// Seed is the text from which [Engine.Seed] is made.
	Seed string `toml:"seed"`

	// Model names what the engine runs. Snapshots and logs carry the name, and
	// an engine with another refuses them.
	Model string `toml:"-"`

	// Migration fits the snapshots of earlier versions of the model to this one.
	Migration ecs.Migration `toml:"-"`

	// Notes are written into snapshots and logs, for whoever reads them.
	Notes map[string]string `toml:"-"`

	// StuckAfter is how long a tick of Run may last before its systems are
	// reported by name. Default 5 s.
	StuckAfter time.Duration `toml:"stuck_after"`

	// StopTimeout is how long Run waits for the tick under way once it has
	// been told to stop. Default 30 s.
	StopTimeout time.Duration `toml:"stop_timeout"`

	Clock  timing.Config `toml:"clock"`
	ECS    ecs.Config    `toml:"ecs"`
	Actors actors.Config `toml:"actors"`

	Journal JournalConfig `toml:"journal"`

	// ActorSystem, if set, is the one to run in, which many engines may
	// share. Actors is then unused, and Close leaves the system running.
	ActorSystem *actors.System `toml:"-"`
}

// LoadConfig reads a TOML file, and then the ATOLL_* environment variables,
// which win. With an empty path it reads the variables alone.
func LoadConfig(path string) (Config, error) {
	var config Config
	if err := settings.Load(&config, settings.Sources{Path: path, Environment: os.Environ()}); err != nil {
		return Config{}, err
	}
	return config, nil
}

// Validate reports the first of the engine's own settings that is out of range.
// Each section has a Validate of its own, which [New] and [LoadConfig] also run.
func (c Config) Validate() error {
	return cmp.Or(checkWait("stuck_after", c.StuckAfter), checkWait("stop_timeout", c.StopTimeout))
}

func checkWait(key string, wait time.Duration) error {
	if wait != 0 && wait < time.Millisecond {
		return diagnostics.BadSetting(key, fmt.Sprintf("must be at least 1ms, not %v", wait))
	}
	return nil
}

func (c Config) withDefaults() Config {
	c.Name = cmp.Or(c.Name, "engine")
	c.StuckAfter = cmp.Or(c.StuckAfter, 5*time.Second)
	c.StopTimeout = cmp.Or(c.StopTimeout, 30*time.Second)
	c.ActorSystem = cmp.Or(c.ActorSystem, c.ECS.Actors)
	c.Journal = c.Journal.withDefaults()
	return c
}
