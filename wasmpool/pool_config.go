package wasmpool

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
)

// A FaultPolicy says what becomes of a world whose guest traps, or passes a
// limit. In a pipeline, a fault is always the error of its batch.
type FaultPolicy string

const (
	// FaultStop fails the tick, which halts the world.
	FaultStop FaultPolicy = "stop"
	// FaultSwitchOff lets the tick go on without the kernel, which stays off until
	// the next reload.
	FaultSwitchOff FaultPolicy = "switch_off"
)

// PoolConfig sets up a [Pool]. The zero value works.
type PoolConfig struct {
	// Workers is how many spans run at once, each in an instance of its own. It
	// never changes a result. Default: one for each CPU.
	Workers int `toml:"workers"`
	// SpanFuel is the budget for one span of rows. Default [Config.Fuel].
	SpanFuel int64 `toml:"span_fuel"`
	// EffectBytes is the most bytes that a kernel's effects take in one tick: 16
	// each, and their values. Default 256 MiB.
	EffectBytes int64 `toml:"effect_bytes"`
	// OnFault is [FaultStop] by default.
	OnFault FaultPolicy `toml:"on_fault"`
	// NoUndo saves the copy of the written columns from which a failed call is
	// undone. The world that such a call halts then holds the outputs of some of
	// its spans. It does not go with [FaultSwitchOff].
	NoUndo bool `toml:"no_undo"`
	// KeepModules is how many of the latest reloaded modules the pool holds on
	// to, for a rollback or a restart of its world. Default 16.
	KeepModules int `toml:"keep_modules"`
	// Fetch returns the bytes of the module with a [Module.Hash], when a log or a
	// snapshot names one that is neither kept nor open in the loader. Its error
	// fails the replay or the load. It must not use the pool or the world.
	Fetch func(ctx context.Context, hash string) ([]byte, error) `toml:"-"`
	// Actors is the system that the workers live in, and that gets the pool's
	// records. Default: a private one.
	Actors *actors.System `toml:"-"`
}

// Validate returns a [diagnostics.BadSetting] for the first setting out of range.
func (c PoolConfig) Validate() error {
	switch {
	case c.OnFault != "" && c.OnFault != FaultStop && c.OnFault != FaultSwitchOff:
		return diagnostics.BadSetting("on_fault", fmt.Sprintf("must be %q or %q, not %q", FaultStop, FaultSwitchOff, c.OnFault))
	case c.OnFault == FaultSwitchOff && c.NoUndo:
		return diagnostics.BadSetting("no_undo", "cannot be set when on_fault is switch_off: the world would go on with half an update")
	}
	return cmp.Or(
		checkSetting("workers", c.Workers, maxWorkers),
		checkSetting("keep_modules", c.KeepModules, maxModules/2),
		checkSetting("span_fuel", c.SpanFuel, Unlimited),
		checkSetting("effect_bytes", c.EffectBytes, math.MaxInt64),
	)
}

func (c PoolConfig) withDefaults() PoolConfig {
	c.Workers = cmp.Or(c.Workers, min(runtime.GOMAXPROCS(0), maxWorkers))
	c.EffectBytes = cmp.Or(c.EffectBytes, 256<<20)
	c.KeepModules = cmp.Or(c.KeepModules, 16)
	return c
}
