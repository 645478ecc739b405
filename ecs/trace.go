package ecs

import (
	"slices"
	"time"
)

// maxTraceSlices ends a [Trace] early: the tick that passes it is the last.
const maxTraceSlices = 1 << 16

// Trace is a record of where the time of some ticks went. Any goroutine may use it.
type Trace struct {
	probes *probes
	done   chan struct{}

	// These are guarded by the mutex of probes.
	wanted int
	ticks  []TickTrace
	slices int
}

// TickTrace is one tick of a [Trace]. It may be one that failed.
type TickTrace struct {
	Tick     uint64
	Start    time.Time
	Duration time.Duration
	// Slices are by shard, then in order of time. Traces of one tick share them.
	Slices []TraceSlice
}

// TraceSlice is time that a shard spent in one system. The time for which a kernel
// or a system actor is awaited counts as that of shard 0.
type TraceSlice struct {
	// System is empty for a sync, in which the shard applies spawns and commands.
	System string
	Shard  int
	// Start counts from the start of the tick.
	Start, Duration time.Duration
	// Merged marks the sum of a system's slices past a shard's part of the
	// 65,536 in a trace. Totals stay exact, but it has no one place in time.
	Merged bool
}

// Done is closed when the trace has all its ticks, or is stopped. A world that
// does not tick never closes it.
func (t *Trace) Done() <-chan struct{} { return t.done }

// Stop ends the trace, and returns the ticks that it has.
func (t *Trace) Stop() []TickTrace {
	p := t.probes
	p.update(func() {
		if i := slices.Index(p.traces, t); i >= 0 {
			p.traces = slices.Delete(p.traces, i, i+1)
			close(t.done)
		}
	})
	return t.ticks
}

// add reports whether the trace is complete with this tick.
func (t *Trace) add(tick TickTrace) (complete bool) {
	t.ticks = append(t.ticks, tick)
	t.slices += len(tick.Slices)
	if complete = len(t.ticks) >= t.wanted || t.slices >= maxTraceSlices; complete {
		close(t.done)
	}
	return complete
}

// timeline is one shard's slices of the tick under way.
type timeline struct {
	slices []TraceSlice
	merged map[*system]int // places in slices
	open   *system
	since  time.Duration
}

// syncing stands for a sync in a timeline.
var syncing = &system{}

// lap ends the shard's slice, if one is open, and opens one unless s is nil.
func (sh *shard) lap(s *system) {
	t, now := &sh.timeline, time.Since(sh.crew.probes.tick.Start)
	if t.open != nil {
		slice := TraceSlice{System: t.open.name, Shard: sh.index, Start: t.since, Duration: now - t.since}
		slice.Merged = len(t.slices) >= maxTraceSlices/len(sh.crew.shards)
		if i, ok := t.merged[t.open]; ok {
			t.slices[i].Duration += slice.Duration
		} else if t.slices = append(t.slices, slice); slice.Merged {
			put(&t.merged, t.open, len(t.slices)-1)
		}
	}
	t.open, t.since = s, now
}

// takeSlices empties the timelines of all shards into one list.
func (c *crew) takeSlices() []TraceSlice {
	count := 0
	for _, sh := range c.shards {
		count += len(sh.timeline.slices)
	}
	all := make([]TraceSlice, 0, count)
	for _, sh := range c.shards {
		all = append(all, sh.timeline.slices...)
		sh.timeline = timeline{slices: sh.timeline.slices[:0]}
	}
	return all
}
