package measure

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// A pace says how long a benchmark is measured.
type pace struct {
	rounds   int
	duration time.Duration // of one Repeat
	quick    bool
}

var (
	fullPace  = pace{rounds: 15, duration: 100 * time.Millisecond}
	quickPace = pace{rounds: 5, duration: 30 * time.Millisecond, quick: true}
)

// A side is ours or a baseline, with what its rounds have measured.
type side struct {
	name    string
	work    Work
	samples map[string][]float64
	kept    any
	release func()
}

func newSide(name string, work Work) *side {
	return &side{name: name, work: work, samples: map[string][]float64{}}
}

func (s *side) play(p pace) (err error) {
	defer func() {
		switch value := recover().(type) {
		case nil:
		case stop:
			err = fmt.Errorf("%s: %w", s.name, value.err)
		default:
			panic(value)
		}
	}()
	round := &Round{side: s, duration: p.duration, quick: p.quick}
	s.work(round)
	round.finish()
	return nil
}

func (s *side) median(metric string) (float64, error) {
	sorted := slices.Sorted(slices.Values(s.samples[metric]))
	n := len(sorted)
	if n == 0 {
		return 0, fmt.Errorf("%s measured no %q; call Repeat, Time or Report", s.name, metric)
	}
	return (sorted[(n-1)/2] + sorted[n/2]) / 2, nil
}

// run measures a benchmark and judges it.
func (b Benchmark) run(p pace) ([]result, error) {
	sides := []*side{newSide("ours", b.Ours)}
	for _, baseline := range b.Baselines {
		sides = append(sides, newSide(baseline.Name, baseline.Work))
	}
	defer func() {
		for _, s := range sides {
			if s.release != nil {
				s.release()
			}
		}
	}()
	for round := range cmp.Or(b.Rounds, p.rounds) {
		// The first turn rotates, so that drift favours no side.
		for turn := range sides {
			if err := sides[(round+turn)%len(sides)].play(p); err != nil {
				return nil, err
			}
		}
	}
	return b.judge(sides[0], sides[1:])
}

func (b Benchmark) judge(ours *side, baselines []*side) ([]result, error) {
	var results []result
	for i, baseline := range b.Baselines {
		metric := cmp.Or(baseline.Metric, metricTime)
		r, err := b.result(ours, metric, baseline.Target.bound)
		if err != nil {
			return nil, err
		}
		if r.Baseline, err = baselines[i].median(metric); err != nil {
			return nil, err
		}
		r.Name += " vs " + baseline.Name
		r.Against, r.scaling = baseline.Name, b.scaling
		r.Value = r.Baseline / r.Ours
		if r.Bound == atMost {
			r.Value = r.Ours / r.Baseline
		}
		r.Met = baseline.Target.admits(r.Value)
		results = append(results, r)
	}
	for _, limit := range b.Limits {
		r, err := b.result(ours, limit.metric, limit.bound)
		if err != nil {
			return nil, err
		}
		r.Name += ", " + r.Unit
		r.Value = r.Ours
		r.Met = limit.admits(r.Value)
		results = append(results, r)
	}
	return results, nil
}

// result starts a line of the report with our own figure.
func (b Benchmark) result(ours *side, metric string, target bound) (result, error) {
	figure, err := ours.median(metric)
	r := result{Name: b.Name, Ours: figure, Unit: metric, Bound: target.direction, work: b.Name}
	if metric == metricTime || metric == metricAllocations {
		r.Unit += "/" + cmp.Or(b.Item, "item")
	}
	if target.direction != "" {
		r.Target = &target.value
	}
	return r, err
}
