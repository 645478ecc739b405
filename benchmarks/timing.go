package main

import (
	"math"

	"github.com/atoll/atoll/benchmarks/internal/measure"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/timing"
)

// timingSink keeps results alive, so that the compiler cannot drop the work.
var timingSink float64 //nolint:unused // It is only ever written.

func init() {
	measure.Register("timing",
		trackInOrder("linear", timing.Linear),
		trackInOrder("cubic", timing.Cubic),
		measure.Benchmark{
			Name: "spring, shared step", Item: "spring", Ours: springSteps(true),
			Baselines: []measure.Baseline{{Name: "Spring.Advance", Work: springSteps(false)}},
			Limits:    []measure.Limit{measure.AllocationsAtMost(0)},
		},
	)
	measure.Register("linalg",
		portableFunction("Sin", linalg.Sin[float64], math.Sin),
		portableFunction("Cos", linalg.Cos[float64], math.Cos),
		portableFunction("Exp", linalg.Exp[float64], math.Exp),
		portableFunction("Log", linalg.Log[float64], math.Log),
		portableFunction("Pow", func(x float64) float64 { return linalg.Pow(x, 2.4) }, func(x float64) float64 { return math.Pow(x, 2.4) }),
		portableFunction("Atan2", func(x float64) float64 { return linalg.Atan2(x, 3) }, func(x float64) float64 { return math.Atan2(x, 3) }),
	)
}

func trackInOrder(name string, interpolation timing.Interpolation) measure.Benchmark {
	return measure.Benchmark{
		Name: name + " track in order, 100k keys", Item: "sample",
		Ours: trackSweeps(100_000, interpolation, true),
		Baselines: []measure.Baseline{
			{Name: "10 keys", Work: trackSweeps(10, interpolation, true), Target: measure.CostAtMost(1.1)},
			{Name: "no cursor", Work: trackSweeps(100_000, interpolation, false)},
		},
		Limits: []measure.Limit{measure.AllocationsAtMost(0)},
	}
}

// trackSweeps plays a track from end to end at four samples a key, as
// often as makes one count of samples for any number of keys.
func trackSweeps(count int, interpolation timing.Interpolation, withCursor bool) measure.Work {
	const samplesPerKey, samples = 4, 400_000
	return func(r *measure.Round) {
		keys := make([]timing.Key[float64], count)
		for i := range keys {
			keys[i] = timing.Key[float64]{Time: float64(i) / 30, Value: math.Sin(float64(i))}
		}
		track, err := timing.FloatTrack(keys, timing.TrackConfig{Interpolation: interpolation})
		r.Check(err)
		// Off the keys, where a track has nothing to interpolate.
		_, end := track.Span()
		sweep := count * samplesPerKey
		stride := end / float64(sweep)
		r.Repeat(samples, func() {
			var cursor timing.Cursor
			var sum float64
			for range samples / sweep {
				for i := range sweep {
					if !withCursor {
						cursor = 0
					}
					sum += track.Sample(&cursor, (float64(i)+0.3)*stride)
				}
			}
			timingSink = sum
		})
	}
}

func springSteps(shared bool) measure.Work {
	const stiffness, damping, seconds = 180, 14, 1.0 / 60
	return func(r *measure.Round) {
		springs := make([]timing.Spring, 1000)
		for i := range springs {
			springs[i] = timing.Spring{Stiffness: stiffness, Damping: damping}
		}
		r.Repeat(len(springs), func() {
			step := timing.NewSpringStep(stiffness, damping, seconds)
			for i := range springs {
				s := &springs[i]
				s.Target = 1 - s.Target // so that it never comes to rest
				if shared {
					s.Position, s.Velocity = step.Move(s.Position, s.Velocity, s.Target)
				} else {
					s.Advance(seconds)
				}
			}
		})
	}
}

func portableFunction(name string, ours, standard func(float64) float64) measure.Benchmark {
	const calls = 1000
	sweep := func(f func(float64) float64) measure.Work {
		return func(r *measure.Round) {
			r.Repeat(calls, func() {
				var sum float64
				for i := range calls {
					sum += f(float64(i+1) / 100)
				}
				timingSink = sum
			})
		}
	}
	return measure.Benchmark{Name: name, Item: "call", Ours: sweep(ours), Baselines: []measure.Baseline{{Name: "package math", Work: sweep(standard)}}}
}
