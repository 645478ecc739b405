package inspector

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/circuit/pipeline"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/timing"
)

// The limits, which docs/inspector.md lists too.
const (
	maxRequests = 32               // under way at once
	maxWait     = 10 * time.Second // for a turn at the world
	maxSeconds  = 60               // of a trace or a profile
	maxTicks    = 10_000           // of a trace, or of one order to step

	maxPoints = 4096 // in a plot
	maxPage   = 100  // entities
	maxListed = 200  // actors, components, resources or metrics on the page
	maxLinks  = 32   // shown for one actor
	maxNamed  = 1000 // actors, and links, with metrics of their own
	maxShards = 64   // shown apart; the last stands for the rest too

	maxRecords = 1000 // in the trees of diagnostics
	maxText    = 2000 // bytes of a name or a message
	maxStack   = 8000
)

// Config says what an inspector shows and allows. The zero value shows an
// engine, and lets nobody control it.
type Config struct {
	// Title heads the page. The default is the engine's name.
	Title string `toml:"title"`

	// Control lets the page pause, step and pace the clock.
	Control bool `toml:"control"`

	// Hosts are the DNS names, without a port, under which the inspector
	// answers. "localhost" and IP addresses need no entry. Any other name might
	// be that of a site which has pointed its DNS at this listener.
	Hosts []string `toml:"hosts"`

	// Labels keeps the pprof labels of systems on, for a profiler of the
	// service's own. Otherwise they are on while the inspector takes a profile.
	Labels bool `toml:"labels"`

	// Metrics returns the model's own figures, to plot and to export. It is called
	// on one goroutine at a time, about twice a second while somebody watches. It
	// reads the world through the engine's View, and must change nothing.
	Metrics func(context.Context) (map[string]float64, error) `toml:"-"`

	// Pipelines are drawn with their counters.
	Pipelines []*pipeline.Pipeline `toml:"-"`

	// Actors is the actor system to show. The default is the engine's.
	Actors *actors.System `toml:"-"`

	// Clock is the clock to show and control. The default is the engine's, which
	// paces its Run but not its Step.
	Clock *timing.Clock `toml:"-"`
}

// Validate reports the first setting that is wrong.
func (c Config) Validate() error {
	for _, host := range c.Hosts {
		if host == "" || strings.ContainsAny(host, ":/* ") {
			return diagnostics.BadSetting("hosts", fmt.Sprintf(`%q is not a DNS name alone, such as "admin.internal"`, host))
		}
	}
	named := map[string]bool{}
	for _, p := range c.Pipelines {
		switch {
		case p == nil:
			return diagnostics.BadSetting("Pipelines", "has a nil entry")
		case named[p.Name()]:
			return diagnostics.BadSetting("Pipelines", fmt.Sprintf("has two named %q", p.Name()))
		}
		named[p.Name()] = true
	}
	return nil
}
