//go:build !race

package soak

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/circuit/pipeline"
	"github.com/atoll/atoll/serve/inspector"
)

// startFeed has a pipeline turn text into the town's inputs, and an inspector show both.
func (s *site) startFeed(t *town) []activity {
	var sent, applied atomic.Int64
	p := pipeline.New(s.system, "feed", pipeline.Config{Stages: map[string]pipeline.StageConfig{
		"parse": {Workers: 2, Retries: 1, Backoff: time.Millisecond}, "submit": {Workers: 8, Capacity: 4},
	}})
	lines := pipeline.NewInlet[string](p, "lines")
	drops := pipeline.Map(lines, "parse", func(line string) (Drop, error) {
		if line == "" {
			panic("an empty line")
		}
		height, err := strconv.ParseFloat(line, 32)
		return Drop{float32(height)}, err
	})
	pipeline.To(drops, "submit", func(ctx context.Context, drop Drop) error {
		_, err := atoll.Submit(ctx, t.engine, drop)
		if err == nil {
			applied.Add(1)
		}
		return err
	})
	check(p.Start())
	s.atEnd(func(ctx context.Context) error {
		if err := p.Close(ctx); err != nil || sent.Load() == applied.Load() {
			return err
		}
		return fmt.Errorf("the town got %d of %d good lines", applied.Load(), sent.Load())
	})

	view := must(inspector.New(t.engine, inspector.Config{Pipelines: []*pipeline.Pipeline{p}}))
	s.atEnd(view.Close)
	paths := []string{"state", "positions?component=soak.Spot&path=At", "entities", "entity?id=0v1", "resources", "diagnostics", "metrics", "trace?ticks=2"}

	return []activity{
		{"a line is fed", false, 50 * time.Millisecond, func(ctx context.Context, random *rand.Rand) error {
			sent.Add(1)
			return lines.Send(ctx, fmt.Sprint(1+4*random.Float32()))
		}},
		{"a stage fails or panics", true, time.Second, func(ctx context.Context, random *rand.Rand) error {
			return s.reported(ctx, func() error { return lines.Send(ctx, []string{"high", ""}[random.IntN(2)]) }, pipeline.CodeFailed)
		}},
		{"the inspector is polled", false, 500 * time.Millisecond, func(ctx context.Context, _ *rand.Rand) error {
			for _, path := range paths {
				answer := httptest.NewRecorder()
				view.ServeHTTP(answer, httptest.NewRequestWithContext(ctx, http.MethodGet, "http://localhost/"+path, nil))
				if answer.Code != http.StatusOK {
					return fmt.Errorf("%s: status %d: %s", path, answer.Code, answer.Body)
				}
			}
			return nil
		}},
	}
}
