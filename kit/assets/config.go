package assets

import (
	"cmp"
	"log/slog"
	"time"

	"github.com/atoll/atoll/diagnostics"
)

// maxAssets is the most assets in a library, loaded or not.
const maxAssets = 1 << 20

// Config sets up a [Library]. The zero value works.
type Config struct {
	// BudgetBytes bounds the bytes of all loaded assets. Default 1 GiB.
	BudgetBytes int64 `toml:"budget_bytes"`
	// CacheBytes is how much of the budget may hold assets without a handle, for a
	// later Get. Those unused for longest go first. Default 0.
	CacheBytes int64 `toml:"cache_bytes"`
	// FileBytes is the size of the largest file that a loader may open. Default 256 MiB.
	FileBytes int64 `toml:"file_bytes"`
	// Workers is how many assets load at once. Default 4.
	Workers int `toml:"workers"`
	// Watch is how often to call [Library.Refresh]. Default 0: never.
	Watch time.Duration `toml:"watch"`
	// Report takes each failure, on any goroutine. Give it the Report method of
	// an actor system. Default: package slog's logger.
	Report func(*diagnostics.Record) `toml:"-"`
}

// Validate returns a [diagnostics.BadSetting] for the first setting out of range.
func (c Config) Validate() error {
	switch {
	case c.BudgetBytes < 0:
		return diagnostics.BadSetting("budget_bytes", "must not be negative")
	case c.CacheBytes < 0:
		return diagnostics.BadSetting("cache_bytes", "must not be negative")
	case c.FileBytes < 0:
		return diagnostics.BadSetting("file_bytes", "must not be negative")
	case c.Workers < 0 || c.Workers > 1024:
		return diagnostics.BadSetting("workers", "must be from 0 to 1024")
	case c.Watch != 0 && c.Watch < time.Millisecond:
		return diagnostics.BadSetting("watch", "must be 0, or at least 1ms")
	default:
		return nil
	}
}

func (c Config) withDefaults() Config {
	c.BudgetBytes = cmp.Or(c.BudgetBytes, 1<<30)
	c.FileBytes = cmp.Or(c.FileBytes, 256<<20)
	c.Workers = cmp.Or(c.Workers, 4)
	if c.Report == nil {
		c.Report = func(r *diagnostics.Record) { slog.Warn(r.Error(), "code", string(r.Code)) }
	}
	return c
}
