package main

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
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
			Name: "nobody watching, " + size, Item: "tick", Ours: inspectorBesideNone(entities), Rounds: 11,
			Limits: append(limits, measure.AtMost(inspectorCost, 1.02)),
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

const inspectorCost = "× the time with no inspector"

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

// inspectorBesideNone has two engines take turns of a fraction of a millisecond.
// From one round to the next, a machine's speed drifts by more than the target.
func inspectorBesideNone(entities int) measure.Work {
	return func(r *measure.Round) {
		with, stop := inspectorEngine(r, entities, inspectorLeft)
		defer stop()
		without, stop := inspectorEngine(r, entities, inspectorAbsent)
		defer stop()
		ticks := max(2, 20_000/entities)
		ratios := make([]float64, 201)
		for i := range ratios {
			first, second := without(ticks), with(ticks)
			second, first = second+with(ticks), first+without(ticks)
			ratios[i] = float64(second) / float64(first)
		}
		slices.Sort(ratios)
		r.Report(inspectorCost, ratios[len(ratios)/2])
		r.Repeat(ticks, func() { with(ticks) })
	}
}

func inspectorTicks(entities int, use inspectorUse) measure.Work {
	return func(r *measure.Round) {
		step, stop := inspectorEngine(r, entities, use)
		defer stop()
		r.Repeat(200, func() { step(200) })
	}
}

func inspectorEngine(r *measure.Round, entities int, use inspectorUse) (step func(ticks int) time.Duration, stop func()) {
	ctx := context.Background()
	engine, err := atoll.New(atoll.Config{})
	r.Check(err)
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
	step = func(ticks int) time.Duration {
		start := time.Now()
		for range ticks {
			r.Check(engine.Step(ctx))
		}
		return time.Since(start)
	}
	defer step(200) // more than are timed after a look
	if use == inspectorAbsent {
		return step, func() { r.Check(engine.Close(ctx)) }
	}
	view, err := inspector.New(engine, inspector.Config{Labels: use == inspectorLabels})
	r.Check(err)
	inspectorAsk(view, "state")
	leave := func() {}
	if use == inspectorWatched {
		leave = inspectorWatch(view)
	}
	return step, func() {
		leave()
		r.Check(errors.Join(view.Close(ctx), engine.Close(ctx)))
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
