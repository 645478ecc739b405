package pipeline

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/atoll/atoll/diagnostics"
)

// Config sets up a [Pipeline]. The zero value works.
type Config struct {
	// DrainTimeout is how long [Pipeline.Run] waits once the sources are told
	// to stop. Default 30 s.
	DrainTimeout time.Duration `toml:"drain_timeout"`
	// LineBytes is the longest line that [FromLines] passes on, in bytes.
	// Default 1 MiB.
	LineBytes int `toml:"line_bytes"`
	// Unfused gives every stage its own actor.
	Unfused bool `toml:"unfused"`
	// Stages has the settings of stages, by name.
	Stages map[string]StageConfig `toml:"stages"`
}

// StageConfig sets up one stage. The zero value works.
type StageConfig struct {
	// Workers is how many messages the stage works on at once. Default 1.
	Workers int `toml:"workers"`
	// Capacity is how many messages wait in each link to the stage. Default
	// [github.com/atoll/atoll/actors.Config.LinkCapacity].
	Capacity int `toml:"capacity"`
	// Unfused keeps the stage on its own actor: it joins no other, and no
	// other joins it.
	Unfused bool `toml:"unfused"`
	// Retries is how often a message is tried again after an error. A panic or
	// a [Permanent] error is not retried. Default 0.
	Retries int `toml:"retries"`
	// Backoff is the longest wait before the first retry. It doubles with each
	// further one, and the wait is a random half or more of it. Default 10 ms.
	Backoff time.Duration `toml:"backoff"`
	// MaxBackoff is where the doubling stops. Default 5 s, or Backoff if longer.
	MaxBackoff time.Duration `toml:"max_backoff"`
	// Timeout ends the context of one attempt in [Call], [To] or [Kernel].
	// Default none.
	Timeout time.Duration `toml:"timeout"`
	// MaxHeld is the most keys, panes and messages that the stage holds, and
	// the most outputs for one message. Default 1,048,576.
	MaxHeld int `toml:"max_held"`
}

// The limits that docs/pipelines.md lists.
const (
	maxStages   = 1 << 12 // with sources and sinks
	maxWorkers  = 1 << 10
	maxCapacity = 1 << 24
	maxRetries  = 1 << 20
	maxState    = 1 << 30
	maxOverlap  = 1 << 12 // sliding windows over one moment
	longestWait = 24 * time.Hour
	longestLine = 1 << 30

	// batchSize is the most outputs that a worker holds back. It is a link's turn.
	batchSize = 256
)

// Validate returns a [diagnostics.BadSetting] for the first setting out of range.
func (c Config) Validate() error {
	err := cmp.Or(within("drain_timeout", c.DrainTimeout, longestWait), within("line_bytes", c.LineBytes, longestLine))
	for _, name := range slices.Sorted(maps.Keys(c.Stages)) {
		err = cmp.Or(err, c.Stages[name].validate("stages."+name+"."))
	}
	return err
}

func (c StageConfig) validate(prefix string) error {
	if c.MaxBackoff > 0 && c.MaxBackoff < c.Backoff {
		return diagnostics.BadSetting(prefix+"max_backoff", fmt.Sprintf("must be at least the backoff, %v", c.Backoff))
	}
	return cmp.Or(
		within(prefix+"workers", c.Workers, maxWorkers),
		within(prefix+"capacity", c.Capacity, maxCapacity),
		within(prefix+"retries", c.Retries, maxRetries),
		within(prefix+"backoff", c.Backoff, longestWait),
		within(prefix+"max_backoff", c.MaxBackoff, longestWait),
		within(prefix+"timeout", c.Timeout, longestWait),
		within(prefix+"max_held", c.MaxHeld, maxState),
	)
}

func within[N int | time.Duration](key string, value, most N) error {
	if value < 0 || value > most {
		return diagnostics.BadSetting(key, fmt.Sprintf("must be from 0 to %v, not %v", most, value))
	}
	return nil
}

func (c Config) withDefaults() Config {
	c.DrainTimeout = cmp.Or(c.DrainTimeout, 30*time.Second)
	c.LineBytes = cmp.Or(c.LineBytes, 1<<20)
	c.Stages = maps.Clone(c.Stages)
	return c
}

func (c Config) stage(name string) StageConfig {
	s := c.Stages[name]
	s.Workers = cmp.Or(s.Workers, 1)
	s.Unfused = s.Unfused || c.Unfused
	s.Backoff = cmp.Or(s.Backoff, 10*time.Millisecond)
	s.MaxBackoff = cmp.Or(s.MaxBackoff, max(5*time.Second, s.Backoff))
	s.MaxHeld = cmp.Or(s.MaxHeld, 1<<20)
	return s
}
