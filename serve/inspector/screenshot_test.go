//go:build !race

package inspector_test

import (
	"context"
	"errors"
	"flag"
	"path/filepath"
	"testing"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/circuit/pipeline"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/examples/nbody"
	"github.com/atoll/atoll/internal/browsertest"
	"github.com/atoll/atoll/serve/inspector"
	"github.com/atoll/atoll/timing"
)

var screenshots = flag.String("screenshots", "", "write pictures of the page to this folder; its inspector.png is the one in docs/images")

func TestScreenshots(t *testing.T) {
	if *screenshots == "" {
		t.Skip("needs -screenshots")
	}
	config := atoll.Config{Name: "nbody", Clock: timing.Config{Step: 0.005, Scale: 0.1, MaxSteps: 100}, ECS: ecs.Config{Shards: 2, RangeSize: 64}}
	engine := newEngine(t, config, 0, nbody.Systems()...)
	check(t, nbody.Populate(engine.World(), nbody.Plummer(3000, engine.Seed())))
	view := inspect(t, engine, inspector.Config{
		Control: true, Pipelines: []*pipeline.Pipeline{orders(t, engine)},
		Metrics: func(ctx context.Context) (figures map[string]float64, err error) {
			err = engine.View(ctx, func(w *ecs.World) error {
				energy, err := nbody.Energy(w)
				figures = map[string]float64{"energy": energy}
				return err
			})
			return figures, err
		},
	})
	address := serve(t, view)
	run(t, engine)
	page := browsertest.Start(t).Open(address)
	shoot := func(name, scheme string, width, height int, wait time.Duration) {
		page.PreferScheme(scheme)
		page.Resize(width, height)
		time.Sleep(wait)
		page.Screenshot(filepath.Join(*screenshots, name+".png"))
	}
	shoot("inspector", "light", 1440, 1236, 10*time.Second)
	page.ClickAt(300, 380)
	shoot("dark", "dark", 1280, 1720, 2*time.Second)
	shoot("narrow", "light", 390, 3400, 2*time.Second)
}

// orders is a pipeline in which one order in some thousands fails.
func orders(t *testing.T, engine *atoll.Engine) *pipeline.Pipeline {
	p := pipeline.New(engine.Actors(), "orders", pipeline.Config{Stages: map[string]pipeline.StageConfig{
		"price": {Workers: 2, Retries: 1, Capacity: 256},
	}})
	read := pipeline.FromSeq(p, "read", func(yield func(int) bool) {
		for n := 1; yield(n); n++ {
		}
	})
	parsed := pipeline.Map(read, "parse", func(n int) (int, error) { return n, nil })
	priced := pipeline.Call(parsed, "price", func(_ context.Context, n int) (int, error) {
		if time.Sleep(time.Millisecond); n%2000 == 0 {
			return 0, diagnostics.Error("shop.price", "no price for $item$", diagnostics.With("item", "SKU-88")).
				CausedBy(errors.New("catalogue: connection reset"))
		}
		return n, nil
	})
	store := func(context.Context, []int) error { return nil }
	pipeline.To(pipeline.Batch(priced, "batch", 50, time.Second), "store", store)
	pipeline.To(pipeline.Filter(priced, "large", func(n int) bool { return n%20 == 0 }), "notify", func(context.Context, int) error { return nil })
	check(t, p.Start())
	t.Cleanup(func() { check(t, p.Close(context.Background())) })
	return p
}
