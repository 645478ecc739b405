package assets

import (
	"cmp"
	"log/slog"
	"time"

	"github.com/atoll/atoll/diagnostics"
)

// The codes of this package's errors and records, for [errors.Is].
const (
	// CodeFailed is an asset that did not load. Its cause says why.
	CodeFailed diagnostics.Code = "assets.failed"
	// CodeLimit is a file that is too large, or an asset too many.
	CodeLimit diagnostics.Code = "assets.limit"
	// CodeOverBudget is a value for which [Config.Budget] has no room.
	CodeOverBudget diagnostics.Code = "assets.over_budget"
	// CodeClosed is the use of a closed library or a released handle.
	CodeClosed diagnostics.Code = "assets.closed"
)

// MaxAssets is the most assets in a library, loaded or not.
const MaxAssets = 1 << 20

// Config sets up a [Library]. The zero value works.
type Config struct {
	// Budget bounds the bytes of all loaded assets. Default 1 GiB.
	Budget int64 `toml:"budget"`
	// Cache is how much of the budget may hold assets without a handle, for a
	// later Get. Those unused for longest go first. Default 0.
	Cache int64 `toml:"cache"`
	// FileLimit is the size of the largest file that a loader may open. Default 256 MiB.
	FileLimit int64 `toml:"file_limit"`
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
	case c.Budget < 0:
		return diagnostics.BadSetting("budget", "must not be negative")
	case c.Cache < 0:
		return diagnostics.BadSetting("cache", "must not be negative")
	case c.FileLimit < 0:
		return diagnostics.BadSetting("file_limit", "must not be negative")
	case c.Workers < 0 || c.Workers > 1024:
		return diagnostics.BadSetting("workers", "must be from 0 to 1024")
	case c.Watch != 0 && c.Watch < time.Millisecond:
		return diagnostics.BadSetting("watch", "must be 0, or at least 1ms")
	default:
		return nil
	}
}

func (c Config) withDefaults() Config {
	c.Budget = cmp.Or(c.Budget, 1<<30)
	c.FileLimit = cmp.Or(c.FileLimit, 256<<20)
	c.Workers = cmp.Or(c.Workers, 4)
	if c.Report == nil {
		c.Report = func(r *diagnostics.Record) { slog.Warn(r.Error(), "code", string(r.Code)) }
	}
	return c
}
