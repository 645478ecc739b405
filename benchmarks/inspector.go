package main

import (
	"context"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/benchmarks/internal/measure"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/serve/inspector"
)

func init() {
	unwatched := func(size string, entities int, limits ...measure.Limit) measure.Benchmark {
		return measure.Benchmark{
			Name: "nobody watching, " + size, Item: "tick", Ours: inspectorTicks(entities, inspectorLeft), Limits: limits, Rounds: 21,
			Baselines: []measure.Baseline{{Name: "no inspector", Work: inspectorTicks(entities, inspectorAbsent), Target: measure.CostAtMost(1.02)}},
		}
	}
	compared := func(name string, entities int, use inspectorUse) measure.Benchmark {
		return measure.Benchmark{
			Name: name, Item: "tick", Ours: inspectorTicks(entities, use),
			Baselines: []measure.Baseline{{Name: "no inspector", Work: inspectorTicks(entities, inspectorAbsent)}},
		}
	}
	measure.Register("inspector",
		unwatched("100 entities", 100, measure.AllocationsAtMost(0), measure.TimeAtMost(time.Microsecond)),
		unwatched("100k entities", 100_000),
		compared("pprof labels on, 100 entities", 100, inspectorLabels),
		compared("page open, 100k entities", 100_000, inspectorWatched),
	)
}

type inspectorUse int

const (
	inspectorAbsent  inspectorUse = iota
	inspectorLeft                 // mounted, looked at once, and left
	inspectorLabels               // the same, with Config.Labels
	inspectorWatched              // asked as often as the page asks
)

type (
	inspectorPosition struct{ linalg.Vec3 }
	inspectorVelocity struct{ linalg.Vec3 }
	inspectorBody     struct {
		ecs.Bundle
		Position inspectorPosition
		Velocity inspectorVelocity
	}
)

func inspectorTicks(entities int, use inspectorUse) measure.Work {
	return func(r *measure.Round) {
		ctx := context.Background()
		engine, err := atoll.New(atoll.Config{})
		r.Check(err)
		defer engine.Close(ctx)
		r.Check(ecs.SpawnN(engine.World(), entities, inspectorBody{}))
		r.Check(engine.Add(
			ecs.Each1("fall", func(t *ecs.Tick, velocities ecs.Write[inspectorVelocity]) {
				for i := range velocities {
					velocities[i].Y -= float32(t.Step)
				}
			}),
			ecs.Each2("move", func(t *ecs.Tick, positions ecs.Write[inspectorPosition], velocities ecs.Read[inspectorVelocity]) {
				for i := range positions {
					positions[i].Y += velocities[i].Y * float32(t.Step)
				}
			})))
		if use != inspectorAbsent {
			view, err := inspector.New(engine, inspector.Config{Labels: use == inspectorLabels})
			r.Check(err)
			defer view.Close(ctx)
			inspectorAsk(view, "state")
			if use == inspectorWatched {
				defer inspectorWatch(view)()
			}
		}
		ticks := func() {
			for range 200 { // The warm-up outlasts the ticks that are timed after a look.
				r.Check(engine.Step(ctx))
			}
		}
		r.Repeat(200, ticks)
	}
}

func inspectorAsk(view http.Handler, target string) {
	answer := httptest.NewRecorder()
	view.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "http://localhost/"+target, nil))
	if answer.Code != http.StatusOK {
		panic(target + ": " + answer.Body.String())
	}
}

func inspectorWatch(view http.Handler) (stop func()) {
	done := make(chan struct{})
	var watchers sync.WaitGroup
	for target, rest := range map[string]time.Duration{
		"state": 500 * time.Millisecond, "entities?limit=15": 500 * time.Millisecond,
		"positions?component=main.inspectorPosition": 66 * time.Millisecond,
	} {
		watchers.Go(func() {
			for {
				inspectorAsk(view, target)
				select {
				case <-done:
					return
				case <-time.After(rest):
				}
			}
		})
	}
	return func() {
		close(done)
		watchers.Wait()
	}
}
