package ecs

import (
	"cmp"
	"fmt"
	"runtime"
	"time"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/internal/settings"
)

// Limits that no [Config] raises.
const (
	maxShards     = 1024
	maxRangeSize  = 1 << 15
	maxComponents = 1 << 14
	maxSystems    = 1 << 12
	// maxComponentSets bounds the different sets of components, other than sparse
	// ones, that the entities of a world have ever had.
	maxComponentSets = 1 << 16
)

// DefaultRangeSize is what a [Config.RangeSize] of 0 stands for.
const DefaultRangeSize = 4096

const maxCount = 1 << 30

// Config tunes a [World]. The zero value works.
type Config struct {
	// Shards is how many ranges are worked on at once. Zero means one per CPU.
	Shards int `toml:"shards"`
	// RangeSize is the number of entities in a range, a power of two. The
	// default is 4,096; a model with much work per entity chooses fewer. It is
	// part of the world's definition: another size gives another result.
	RangeSize int `toml:"range_size"`
	// Inline is the amount of work below which the caller does a stage alone,
	// rather than wake the shards. The default is 100µs. If it is negative,
	// every shard always does its own ranges, and borrows none from another.
	Inline time.Duration `toml:"inline"`
	// Unfused makes each system finish all ranges before the next one starts,
	// which is slower but easier to follow in a profile.
	Unfused bool `toml:"unfused"`

	// MaxEntities bounds the live entities. The default is 2^28.
	MaxEntities int `toml:"max_entities"`
	// MaxQueued bounds the commands of one system in one range and tick, the
	// unread messages of one type in one range, and the unseen removals of one
	// component. The default is 2^24.
	MaxQueued int `toml:"max_queued"`
	// MaxEvents bounds each event log. The default is 2^20.
	MaxEvents int `toml:"max_events"`
	// MaxInputs bounds the inputs that wait for a tick. The default is 2^16.
	MaxInputs int `toml:"max_inputs"`

	// Name is the source of the world's diagnostics. The default is "world".
	Name string `toml:"-"`
	// Actors is the system that shards run in and failures are reported to. If
	// it is nil, the world starts its own when it first needs a shard.
	Actors *actors.System `toml:"-"`
}

// Validate returns an error that names the first setting out of range.
func (c Config) Validate() error {
	err := cmp.Or(
		settings.CheckCount("shards", c.Shards, maxShards),
		settings.CheckCount("range_size", c.RangeSize, maxRangeSize),
		settings.CheckCount("max_entities", c.MaxEntities, maxCount),
		settings.CheckCount("max_queued", c.MaxQueued, maxCount),
		settings.CheckCount("max_events", c.MaxEvents, maxCount),
		settings.CheckCount("max_inputs", c.MaxInputs, maxCount),
	)
	if err == nil && c.RangeSize&(c.RangeSize-1) != 0 {
		return diagnostics.BadSetting("range_size", fmt.Sprintf("must be a power of two, not %d", c.RangeSize))
	}
	return err
}

func (c Config) withDefaults() Config {
	c.Name = cmp.Or(c.Name, "world")
	c.Shards = cmp.Or(c.Shards, min(runtime.GOMAXPROCS(0), maxShards))
	c.RangeSize = cmp.Or(c.RangeSize, DefaultRangeSize)
	c.Inline = cmp.Or(c.Inline, 100*time.Microsecond)
	c.MaxEntities = cmp.Or(c.MaxEntities, 1<<28)
	c.MaxQueued = cmp.Or(c.MaxQueued, 1<<24)
	c.MaxEvents = cmp.Or(c.MaxEvents, 1<<20)
	c.MaxInputs = cmp.Or(c.MaxInputs, 1<<16)
	return c
}
