package ecs

import (
	"slices"
	"sync"
)

// A Monitor follows the ticks of a world. Any goroutine may use it, also while a
// tick is stuck or after a halt.
type Monitor struct{ world *World }

// Monitor returns the world's monitor. Any goroutine may call it.
func (w *World) Monitor() Monitor { return Monitor{w} }

// Running returns the names of the systems that are running now, sorted.
func (m Monitor) Running() []string {
	var names []string
	for _, sh := range *m.world.crew.listed.Load() {
		if s := sh.running.Load(); s != nil {
			names = append(names, s.name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Waiting returns the number of inputs that no tick has taken yet.
func (m Monitor) Waiting() int { return int(m.world.inputs.waiting.Load()) }

// Plan returns the plan of the latest tick to start, or nil before the first.
func (m Monitor) Plan() Plan {
	if stages := m.world.crew.probes.planned.Load(); stages != nil {
		return planOf(*stages)
	}
	return nil
}

// Trace times the next so many ticks, and at least one. A tick that no trace
// wants reads no clock for this.
func (m Monitor) Trace(ticks int) *Trace {
	p := &m.world.crew.probes
	t := &Trace{probes: p, done: make(chan struct{}), wanted: ticks}
	p.update(func() { p.traces = append(p.traces, t) })
	return t
}

// LabelSystems gives each system the pprof labels "world" and "system" while it
// runs, from the next tick until stop is called.
//
// As with [runtime/pprof.Do], the goroutine that ticks is left with the labels of
// the context that it gave to Step.
func (m Monitor) LabelSystems() (stop func()) {
	p := &m.world.crew.probes
	p.update(func() { p.labelers++ })
	return sync.OnceFunc(func() { p.update(func() { p.labelers-- }) })
}
