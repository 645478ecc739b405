package gpu

import (
	"fmt"

	"github.com/atoll/atoll/diagnostics"
)

// The limits of a device, beside those in [Limits].
const (
	// maxObjects is the most open objects on a device.
	maxObjects = 1 << 18
	// maxCachedTables is the most bind tables in a device's cache.
	maxCachedTables = 1 << 14
	// maxStagingBytes is the largest staging buffer.
	maxStagingBytes = 1 << 28
	// maxInFlight is the largest [Config.InFlight].
	maxInFlight = 1 << 12
)

// Config sets up a [Device]. The zero value works.
type Config struct {
	// Library is the path of wgpu-native. Default: the one that the variable
	// ATOLL_WGPU_LIBRARY names, else the first in the usual places.
	Library string `toml:"library"`
	// Adapter is a part of the adapter's name, kind or backend, in any letter
	// case, such as "nvidia" or "software". Default: any. Of those that match,
	// a discrete GPU comes before an integrated one, and software last.
	Adapter string `toml:"adapter"`
	// Features are those that the adapter must have. A device gets every
	// [Feature] of its adapter, whether asked for or not.
	Features []Feature `toml:"features"`
	// BudgetBytes is the most memory in the buffers and textures of all owners
	// together, staging aside. Default: no limit but the device's own.
	BudgetBytes int `toml:"budget_bytes"`
	// StagingBytes is the size of a staging buffer, a multiple of 4. Uploads
	// and readbacks each make up to three as they need them. Default 8 MiB.
	StagingBytes int `toml:"staging_bytes"`
	// InFlight is how many submissions the GPU may be behind before the next
	// waits for the oldest. Default 64.
	InFlight int `toml:"in_flight"`
	// OnError is told of each error that the library reports, besides the
	// caller who gets it as a result. It must not use the device.
	OnError func(*diagnostics.Record) `toml:"-"`
	// OnLoss is told once that the device is lost, by the call that finds out.
	// It must not use the device.
	OnLoss func(*diagnostics.Record) `toml:"-"`
}

// Validate returns a [diagnostics.BadSetting] for the first setting out of range.
func (c Config) Validate() error {
	for _, feature := range c.Features {
		if _, known := featureCodes[feature]; !known {
			return diagnostics.BadSetting("features", fmt.Sprintf("must be among %q, not %q", allFeatures(), feature))
		}
	}
	switch {
	case c.BudgetBytes < 0:
		return diagnostics.BadSetting("budget_bytes", fmt.Sprintf("must not be negative, as %d is", c.BudgetBytes))
	case c.StagingBytes < 0 || c.StagingBytes > maxStagingBytes || c.StagingBytes%4 != 0:
		return diagnostics.BadSetting("staging_bytes",
			fmt.Sprintf("must be a multiple of 4 between 0 and %d, not %d", maxStagingBytes, c.StagingBytes))
	case c.InFlight < 0 || c.InFlight > maxInFlight:
		return diagnostics.BadSetting("in_flight", fmt.Sprintf("must be between 0 and %d, not %d", maxInFlight, c.InFlight))
	default:
		return nil
	}
}
