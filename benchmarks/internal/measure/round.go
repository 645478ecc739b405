package measure

import (
	"context"
	"math"
	"runtime"
	"runtime/pprof"
	"time"
)

// A Round is one turn of one side of a benchmark.
type Round struct {
	side     *side
	duration time.Duration
	quick    bool

	elapsed     time.Duration
	items       int
	allocations uint64
}

// Quick reports whether the user asked for a short run.
func (r *Round) Quick() bool { return r.quick }

// Repeat calls work once to warm up, and then times it over and over until
// the round's time is spent. One call does so many items.
func (r *Round) Repeat(items int, work func()) {
	work()
	r.measure(func() int {
		// Batches grow, so that reading the clock costs short work nothing.
		calls, start := 0, time.Now()
		for time.Since(start) < r.duration {
			batch := calls/4 + 1
			for range batch {
				work()
			}
			calls += batch
		}
		return calls * items
	})
}

// Time times a single call of work, which does so many items. It suits work
// that uses up its set-up. Several calls in a round add up.
func (r *Round) Time(items int, work func()) {
	r.measure(func() int {
		work()
		return items
	})
}

func (r *Round) measure(work func() (items int)) {
	if r.items == 0 {
		runtime.GC() // The garbage of the set-up, or of the other side, is not this work's.
	}
	var before, after runtime.MemStats
	pprof.Do(context.Background(), pprof.Labels("timed", r.side.name), func(context.Context) {
		runtime.ReadMemStats(&before)
		start := time.Now()
		r.items += work()
		r.elapsed += time.Since(start)
		runtime.ReadMemStats(&after)
	})
	r.allocations += after.Mallocs - before.Mallocs
}

// Report records a figure of the work's own. The metric's name is its unit,
// such as "bytes/entity".
func (r *Round) Report(metric string, value float64) {
	r.side.samples[metric] = append(r.side.samples[metric], value)
}

// finish reports what was timed.
func (r *Round) finish() {
	if r.items == 0 {
		return
	}
	items := float64(r.items)
	r.Report(metricTime, float64(r.elapsed)/items)
	// Three decimals leave out the few allocations of the runtime itself.
	r.Report(metricAllocations, math.Round(float64(r.allocations)/items*1000)/1000)
}

// Check fails the benchmark if err is not nil. The other benchmarks still run.
func (r *Round) Check(err error) {
	if err != nil {
		panic(stop{err})
	}
}

// Skip leaves the benchmark out, for a reason such as too few cores.
func (r *Round) Skip(reason string) { panic(stop{skipped(reason)}) }

// stop unwinds a round, running its deferred calls.
type stop struct{ err error }

type skipped string

func (s skipped) Error() string { return "skipped: " + string(s) }

// Keep returns what create made in this side's first round, for a set-up too
// slow to repeat. A side keeps one value. Release, unless nil, is called when
// the benchmark ends.
func Keep[T any](r *Round, create func() (value T, release func())) T {
	value, ok := r.side.kept.(T)
	if !ok {
		value, r.side.release = create()
		r.side.kept = value
	}
	return value
}

// LiveBytes collects the garbage and returns the size of the heap. The
// difference across a set-up is what that set-up holds.
func LiveBytes() float64 {
	runtime.GC()
	runtime.GC() // The second collection empties every sync.Pool.
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
