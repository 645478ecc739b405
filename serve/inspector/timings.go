package inspector

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/atoll/atoll/ecs"
)

const (
	// sampleTicks are timed after each look. So timing stops by itself when the
	// last watcher leaves, and a world of very short ticks is hardly slowed.
	sampleTicks = 128
	maxDrawn    = 1000 // slices in the page's timeline
)

// A place is a system on a shard. The system is empty for syncs.
type place struct {
	system string
	shard  int
}

// A sample sums up some ticks.
type sample struct {
	ticks   int
	elapsed time.Duration
	lengths []time.Duration // of the ticks added last
	spent   map[place]time.Duration
	last    ecs.TickTrace
}

func (s *sample) add(ticks []ecs.TickTrace) {
	if s.spent == nil {
		s.spent = map[place]time.Duration{}
	}
	s.lengths = nil
	for _, tick := range ticks {
		s.ticks++
		s.elapsed += tick.Duration
		s.lengths = append(s.lengths, tick.Duration)
		for _, slice := range tick.Slices {
			s.spent[place{slice.System, min(slice.Shard, maxShards-1)}] += slice.Duration
		}
		s.last = tick
	}
}

type timings struct {
	mutex         sync.Mutex
	trace         *ecs.Trace
	closed        bool
	recent, total sample
}

// look takes in the ticks timed since the last look, and asks for more.
func (t *timings) look(w *ecs.World) (recent, total sample) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.trace != nil {
		if ticks := t.trace.Stop(); len(ticks) > 0 {
			t.recent = sample{}
			t.recent.add(ticks)
			t.total.add(ticks)
		}
	}
	if t.trace = nil; !t.closed {
		t.trace = w.Monitor().Trace(sampleTicks)
	}
	total = t.total
	total.spent = maps.Clone(total.spent)
	return t.recent, total
}

func (t *timings) close() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.closed = true; t.trace != nil {
		t.trace.Stop()
	}
}

// schedule is a plan with times, which are in nanoseconds and means for a tick.
type schedule struct {
	Stages []stageTimes `json:"stages"`
	Sync   []float64    `json:"sync"`
	Timed  int          `json:"timed"`
	Mean   float64      `json:"mean"`
	// Lengths are those of the timed ticks, which end with Last.
	Lengths []time.Duration `json:"lengths"`
	Last    *timeline       `json:"last,omitempty"`
}

type stageTimes struct {
	Reason  string        `json:"reason"`
	Systems []systemTimes `json:"systems"`
}

type systemTimes struct {
	Name   string    `json:"name"`
	Shards []float64 `json:"shards"`
}

type timeline struct {
	Tick     uint64        `json:"tick"`
	Duration time.Duration `json:"duration"`
	Slices   []drawnSlice  `json:"slices"`
	Omitted  int           `json:"omitted"`
}

type drawnSlice struct {
	System   string        `json:"system"`
	Shard    int           `json:"shard"`
	Start    time.Duration `json:"start"`
	Duration time.Duration `json:"duration"`
}

func scheduleOf(plan ecs.Plan, s sample) schedule {
	means := map[string][]float64{}
	for at, spent := range s.spent {
		shards := means[at.system]
		shards = append(shards, make([]float64, max(0, at.shard+1-len(shards)))...)
		shards[at.shard] = float64(spent) / float64(s.ticks)
		means[at.system] = shards
	}
	result := schedule{Sync: means[""], Timed: s.ticks, Lengths: s.lengths}
	for _, stage := range plan {
		times := stageTimes{Reason: stage.Reason}
		for _, name := range stage.Systems {
			times.Systems = append(times.Systems, systemTimes{name, means[name]})
		}
		result.Stages = append(result.Stages, times)
	}
	if s.ticks > 0 {
		result.Mean, result.Last = float64(s.elapsed)/float64(s.ticks), timelineOf(s.last)
	}
	return result
}

// timelineOf keeps the longest slices of a tick that has too many.
func timelineOf(tick ecs.TickTrace) *timeline {
	t := &timeline{Tick: tick.Tick, Duration: tick.Duration}
	for _, slice := range tick.Slices {
		if !slice.Merged && slice.Shard < maxShards {
			t.Slices = append(t.Slices, drawnSlice{slice.System, slice.Shard, slice.Start, slice.Duration})
		}
	}
	if len(t.Slices) > maxDrawn {
		slices.SortFunc(t.Slices, func(a, b drawnSlice) int { return cmp.Compare(b.Duration, a.Duration) })
		t.Slices = t.Slices[:maxDrawn]
	}
	t.Omitted = len(tick.Slices) - len(t.Slices)
	return t
}
