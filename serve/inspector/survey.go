package inspector

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
)

const (
	// surveyPatience is how long a request waits for a fresh survey before it
	// makes do with the last one. A tick may be slow, or never end.
	surveyPatience = 300 * time.Millisecond
	// surveyRest times the length of a survey is left to the ticks before the
	// next, however many people watch.
	surveyRest = 20
	// longestMetricsRest caps that for Config.Metrics, whose time may be a wait for a tick.
	longestMetricsRest = 2 * time.Second
)

// A survey is what one view finds out about the world as a whole.
type survey struct {
	Tick       uint64       `json:"tick"`
	Entities   int          `json:"entities"`
	Shards     int          `json:"shards"`
	Components []population `json:"components"`
	Plots      []plot       `json:"plots"`
	Metrics    []metric     `json:"metrics"`
	// Failure says why there was no view. The rest is then from the last one.
	Failure string `json:"failure,omitempty"`
	Halted  bool   `json:"halted"`
	// Waiting is set if a tick holds up a newer survey.
	Waiting bool `json:"waiting"`

	plan ecs.Plan
}

type population struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
}

type metric struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
	Error string  `json:"error,omitempty"`
}

// surveyor shares surveys among requests.
type surveyor struct {
	mutex     sync.Mutex
	latest    survey
	underWay  chan struct{} // closed when it ends; nil if none is
	restUntil time.Time

	// These belong to the survey under way.
	metrics          []metric
	metricsRestUntil time.Time
}

func (in *Inspector) survey() survey {
	s := &in.surveyor
	s.mutex.Lock()
	if s.underWay == nil && !time.Now().Before(s.restUntil) && in.enter() {
		s.underWay = make(chan struct{})
		go in.takeSurvey()
	}
	done, waiting := s.underWay, false
	s.mutex.Unlock()
	if done != nil {
		select {
		case <-done:
		case <-time.After(surveyPatience):
			waiting = true
		}
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	latest := s.latest
	latest.Waiting = waiting
	return latest
}

// takeSurvey keeps its place in the queue for as long as a tick takes.
func (in *Inspector) takeSurvey() {
	defer in.working.Done()
	var fresh survey
	var took time.Duration
	err := in.engine.View(in.lifetime, func(w *ecs.World) error {
		start := time.Now()
		fresh = surveyOf(w)
		took = time.Since(start)
		return nil
	})
	s := &in.surveyor
	if start := time.Now(); err == nil && in.config.Metrics != nil && !start.Before(s.metricsRestUntil) {
		s.metrics = in.measure()
		s.metricsRestUntil = time.Now().Add(min(surveyRest*time.Since(start), longestMetricsRest))
	}
	fresh.Metrics = s.metrics

	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err != nil {
		fresh = s.latest
		fresh.Failure, fresh.Halted, fresh.plan = clip(err.Error(), maxText), errors.Is(err, ecs.CodeHalted), nil
		if record, ok := errors.AsType[*diagnostics.Record](err); ok && fresh.Halted && record.HasTick {
			fresh.Tick = record.Tick
		}
	}
	close(s.underWay)
	s.latest, s.underWay, s.restUntil = fresh, nil, time.Now().Add(surveyRest*took)
}

func surveyOf(w *ecs.World) survey {
	s := survey{Tick: w.Tick(), Entities: w.Len(), Shards: len(w.Shards())}
	var err error
	if s.plan, err = w.Plan(); err != nil {
		s.Failure = clip(err.Error(), maxText)
	}
	for component, count := range w.Components() {
		s.Components = append(s.Components, population{component.Name(), count})
		if count > 0 && len(s.Plots) < maxListed {
			s.Plots = append(s.Plots, plotsOf(component)...)
		}
	}
	slices.SortStableFunc(s.Components, func(a, b population) int { return cmp.Compare(b.Count, a.Count) })
	s.Components = first(s.Components, maxListed)
	slices.SortStableFunc(s.Plots, func(a, b plot) int { return cmp.Compare(a.rank(), b.rank()) })
	return s
}

// measure gives a failure of Config.Metrics the place of the figures.
func (in *Inspector) measure() (metrics []metric) {
	fail := func(cause error) []metric { return []metric{{Name: "metrics", Error: clip(cause.Error(), maxText)}} }
	defer func() {
		if cause := recover(); cause != nil {
			metrics = fail(diagnostics.Recovered(cause))
		}
	}()
	values, err := in.config.Metrics(in.lifetime)
	if err != nil {
		return fail(err)
	}
	for _, name := range first(slices.Sorted(maps.Keys(values)), maxListed) {
		m := metric{Name: name, Value: values[name]}
		if math.IsNaN(m.Value) || math.IsInf(m.Value, 0) {
			m = metric{Name: name, Error: fmt.Sprint(m.Value)}
		}
		metrics = append(metrics, m)
	}
	return metrics
}

func first[T any](list []T, n int) []T { return list[:min(len(list), n)] }
