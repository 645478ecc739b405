package inspector

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
)

// Inspector is an [http.Handler], to be mounted at any path that ends in a
// slash. It is also a [prometheus.Collector], for a service's own registry.
type Inspector struct {
	engine *atoll.Engine // nil if there are only actors to show
	config Config

	origins    http.CrossOriginProtection
	prometheus http.Handler
	requests   chan struct{} // has an entry for each one under way

	surveyor   surveyor
	timings    timings
	stopLabels func()

	lifetime context.Context
	end      context.CancelFunc
	// starting keeps new work apart from the start of Close.
	starting sync.Mutex
	working  sync.WaitGroup
}

// New returns an inspector of an engine. The engine may be nil if
// [Config.Actors] is set, as in a service that runs only pipelines.
func New(engine *atoll.Engine, config Config) (*Inspector, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	config.Hosts, config.Pipelines = slices.Clone(config.Hosts), slices.Clone(config.Pipelines)
	if engine != nil {
		config.Actors, config.Clock = cmp.Or(config.Actors, engine.Actors()), cmp.Or(config.Clock, engine.Clock())
		config.Title = cmp.Or(config.Title, engine.Config().Name)
	}
	config.Title = cmp.Or(config.Title, "Atoll")
	switch {
	case config.Actors == nil:
		return nil, diagnostics.BadSetting("Actors", "must be set if there is no engine")
	case config.Metrics != nil && engine == nil:
		return nil, diagnostics.BadSetting("Metrics", "needs an engine")
	case config.Control && config.Clock == nil:
		return nil, diagnostics.BadSetting("control", "needs an engine or a clock")
	}

	in := &Inspector{engine: engine, config: config, requests: make(chan struct{}, maxRequests), stopLabels: func() {}}
	in.lifetime, in.end = context.WithCancel(context.Background())
	registry := prometheus.NewRegistry()
	if err := registry.Register(in); err != nil {
		return nil, err
	}
	in.prometheus = promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
	if config.Labels && engine != nil {
		in.stopLabels = engine.World().Monitor().LabelSystems()
	}
	return in, nil
}

// Close refuses further requests, cuts short those that wait, and returns when
// none is left or ctx ends. It leaves the engine as it is, also if paused.
func (in *Inspector) Close(ctx context.Context) error {
	in.starting.Lock()
	in.end()
	in.starting.Unlock()
	in.stopLabels()
	in.timings.close()

	return await(ctx, &in.working)
}

func await(ctx context.Context, work *sync.WaitGroup) error {
	idle := make(chan struct{})
	go func() {
		work.Wait()
		close(idle)
	}()
	select {
	case <-idle:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// enter admits work that Close must wait for, and that ends with working.Done.
func (in *Inspector) enter() bool {
	in.starting.Lock()
	defer in.starting.Unlock()
	if in.lifetime.Err() != nil {
		return false
	}
	in.working.Add(1)
	return true
}

// view calls read between two ticks, or says why it cannot.
func (in *Inspector) view(ctx context.Context, read func(*ecs.World) error) error {
	if in.engine == nil {
		return errNoWorld
	}
	ctx, cancel := context.WithTimeout(ctx, maxWait)
	defer cancel()
	err := in.engine.View(ctx, read)
	if err != nil && ctx.Err() != nil {
		return refuse(http.StatusServiceUnavailable, "the tick under way did not end in time; running systems: %q", in.engine.World().Monitor().Running())
	}
	return err
}
