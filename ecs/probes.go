package ecs

import (
	"context"
	"runtime/pprof"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// probes is what other goroutines have asked to know of the ticks. While they
// want nothing, a tick pays for one atomic load, and a branch for each system.
type probes struct {
	wanted  atomic.Bool
	planned atomic.Pointer[[]*stage]

	mutex    sync.Mutex
	traces   []*Trace
	labelers int

	// The rest is written between ticks, by the goroutine that ticks.
	first                     *stage // of planned
	active, timing, labelling bool
	tick                      TickTrace
	labels                    map[*system]context.Context
	outside                   context.Context // has the labels of Step's caller
}

func (p *probes) update(change func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	change()
	p.wanted.Store(len(p.traces)+p.labelers > 0)
}

// beginProbes reports whether the tick must end with endProbes.
func (c *crew) beginProbes(ctx context.Context) bool {
	p, w := &c.probes, c.world
	if first := at(w.schedule.stages, 0); first != p.first {
		p.first, p.labels = first, nil
		p.planned.Store(new(w.schedule.stages))
	}
	if !p.wanted.Load() {
		return false
	}
	p.update(func() { p.timing, p.labelling = len(p.traces) > 0, p.labelers > 0 })
	p.active, p.outside = true, ctx
	if p.labelling && p.labels == nil {
		for _, s := range w.schedule.systems {
			put(&p.labels, s, pprof.WithLabels(context.Background(), pprof.Labels("world", w.config.Name, "system", s.name)))
		}
	}
	if p.timing {
		p.tick = TickTrace{Tick: w.tick + 1, Start: time.Now()}
	}
	return true
}

func (c *crew) endProbes() {
	p := &c.probes
	if p.timing {
		tick := p.tick
		tick.Duration = time.Since(tick.Start)
		tick.Slices = c.takeSlices()
		p.update(func() { p.traces = slices.DeleteFunc(p.traces, func(t *Trace) bool { return t.add(tick) }) })
	}
	p.active, p.timing, p.labelling, p.outside = false, false, false, nil
}

// probe notes that the shard goes on to a system, or to none.
func (sh *shard) probe(s *system) {
	p := &sh.crew.probes
	if p.timing {
		sh.lap(s)
	}
	if p.labelling {
		labels, ok := p.labels[s]
		if !ok {
			labels = p.outside
		}
		pprof.SetGoroutineLabels(labels)
	}
}
