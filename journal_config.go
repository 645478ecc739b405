package atoll

import (
	"cmp"
	"math"
	"time"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/internal/settings"
)

// JournalConfig says where and how an engine keeps its snapshots and its log.
// With neither Dir nor Store it keeps none.
type JournalConfig struct {
	// Dir is the directory to keep them in, which is made if need be.
	Dir string `toml:"dir"`

	// Store, if set, is used in place of Dir. The engine does not close it.
	Store Store `toml:"-"`

	// Durable acknowledges a tick once it is synced, and so survives a power cut.
	// Otherwise it is acknowledged once written, and survives the process.
	Durable bool `toml:"durable"`

	// CheckpointTicks is the ticks from one snapshot to the next. Default 3,600.
	CheckpointTicks int `toml:"checkpoint_ticks"`

	// ChecksumTicks is the ticks from one logged checksum to the next, also in a
	// recording. Default 600. If it is negative none is logged, and a recovery
	// does not compare those that were.
	ChecksumTicks int `toml:"checksum_ticks"`

	// Keep is how many snapshots are kept, with the log since the oldest. Default 2.
	Keep int `toml:"keep"`

	// MaxRestarts is how often a tick that fails is tried again before the world
	// halts. Default 3. If it is negative, the first failure halts the world.
	MaxRestarts int `toml:"max_restarts"`

	// BacklogBytes is how much of the log may wait for the store before ticks wait
	// too. Default 16 MiB.
	BacklogBytes int `toml:"backlog_bytes"`

	// Linger is how long ticks without inputs may wait to be written together,
	// unless someone awaits them. Default 100 ms.
	Linger time.Duration `toml:"linger"`
}

// Validate reports the first setting that is out of range.
func (c JournalConfig) Validate() error {
	if c.Durable && !c.hasStore() {
		return diagnostics.BadSetting("durable", "needs a dir to keep the log in")
	}
	return cmp.Or(
		settings.CheckCount("checkpoint_ticks", c.CheckpointTicks, math.MaxInt32),
		settings.CheckCount("keep", c.Keep, math.MaxInt32),
		settings.CheckCount("backlog_bytes", c.BacklogBytes, math.MaxInt32),
		checkWait("linger", c.Linger),
	)
}

func (c JournalConfig) hasStore() bool { return c.Dir != "" || c.Store != nil }

func (c JournalConfig) withDefaults() JournalConfig {
	c.CheckpointTicks = cmp.Or(c.CheckpointTicks, 3600)
	c.ChecksumTicks = cmp.Or(c.ChecksumTicks, 600)
	c.Keep = cmp.Or(c.Keep, 2)
	c.MaxRestarts = cmp.Or(c.MaxRestarts, 3)
	c.BacklogBytes = cmp.Or(c.BacklogBytes, 16<<20)
	c.Linger = cmp.Or(c.Linger, 100*time.Millisecond)
	return c
}
