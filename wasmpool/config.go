package wasmpool

import (
	"cmp"
	"fmt"
	"io/fs"
	"math"

	"github.com/atoll/atoll/diagnostics"
)

const (
	// PageBytes is the unit in which guest memory grows.
	PageBytes = 65536
	// Unlimited is a budget that no call spends.
	Unlimited int64 = math.MaxInt64
)

// Config sets up a [Loader]. The zero value works.
type Config struct {
	// MemoryBytes is the most bytes of memory of one instance. Past it,
	// memory.grow fails. It is rounded up to whole pages. Default 256 MiB.
	MemoryBytes int `toml:"memory_bytes"`
	// TableEntries is the most entries in all tables of one instance. Default 262,144.
	TableEntries int `toml:"table_entries"`
	// ModuleBytes is the most bytes of a module. Default 64 MiB.
	ModuleBytes int `toml:"module_bytes"`
	// Fuel is the budget of a call that names none, and of each of a module's
	// start functions. A unit pays for up to about 64 instructions. Default 2^28,
	// a second or a few of work.
	Fuel int64 `toml:"fuel"`
	// CacheDir keeps compiled code from one run to the next. What it holds is
	// run unchecked, so only the service may write to it. Default: no cache.
	CacheDir string `toml:"cache_dir"`
	// CacheBytes is the most bytes in CacheDir; the oldest entries go first.
	// Default 1 GiB.
	CacheBytes int64 `toml:"cache_bytes"`
	// WASI says what a guest may reach through WASI. Default: nothing.
	WASI WASI `toml:"wasi"`
	// Imports are offered to every instance.
	Imports []Import `toml:"-"`
	// Hooks serve the built-in imports.
	Hooks Hooks `toml:"-"`
}

// WASI lists the grants to guests that use WASI preview 1. Without them a guest
// has no files, and its clock and random numbers are the same in every run.
type WASI struct {
	// Clock grants the real time, and real sleep.
	Clock bool `toml:"clock"`
	// Random grants the operating system's random numbers.
	Random bool `toml:"random"`
	// Args are the guest's command line, from its own name on.
	Args []string `toml:"args"`
	// Env is the guest's environment.
	Env map[string]string `toml:"env"`
	// Files is the guest's root directory, to read. To grant a folder, use
	// [os.Root.FS], which no link leads out of.
	Files fs.FS `toml:"-"`
}

// Validate returns a [diagnostics.BadSetting] for the first setting out of range.
func (c Config) Validate() error {
	return cmp.Or(
		checkSetting("memory_bytes", c.MemoryBytes, maxMemoryBytes),
		checkSetting("table_entries", c.TableEntries, maxTableEntries),
		checkSetting("module_bytes", c.ModuleBytes, maxModuleBytes),
		checkSetting("fuel", c.Fuel, Unlimited),
		checkSetting("cache_bytes", c.CacheBytes, math.MaxInt64),
		c.WASI.validate(),
		checkImports(c.Imports),
	)
}

func (c Config) withDefaults() Config {
	c.MemoryBytes = pagesFor(cmp.Or(c.MemoryBytes, 256<<20)) * PageBytes
	c.TableEntries = cmp.Or(c.TableEntries, 1<<18)
	c.ModuleBytes = cmp.Or(c.ModuleBytes, 64<<20)
	c.Fuel = cmp.Or(c.Fuel, 1<<28)
	c.CacheBytes = cmp.Or(c.CacheBytes, 1<<30)
	return c
}

func pagesFor(bytes int) int { return (bytes + PageBytes - 1) / PageBytes }

func checkSetting[T int | int64](key string, value, most T) error {
	if value < 0 || value > most {
		return diagnostics.BadSetting(key, fmt.Sprintf("must be between 0 and %v, not %v", most, value))
	}
	return nil
}
