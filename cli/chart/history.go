package chart

import (
	"maps"
	"slices"
	"time"
)

const (
	maxSamples = 2048
	// Sampling may take freeTime, and then one part in timeShare of the run.
	freeTime  = 250 * time.Millisecond
	timeShare = 20
)

// A history samples a run of any length, in bounded memory and a bounded share of its time.
type history struct {
	measure func() map[string]float64 // the same names each time
	now     func() time.Time

	samples []sample
	tick    uint64
	gap     uint64 // the fewest ticks between two samples
	began   time.Time
	spent   time.Duration
}

type sample struct {
	tick    uint64
	figures map[string]float64
}

// newHistory takes the first sample.
func newHistory(tick uint64, now func() time.Time, measure func() map[string]float64) *history {
	h := &history{measure: measure, now: now, tick: tick, gap: 1, began: now()}
	h.take()
	return h
}

func (h *history) afterTick() {
	h.tick++
	if h.sinceLast() >= h.gap && h.spent <= freeTime+h.now().Sub(h.began)/timeShare {
		h.take()
	}
}

func (h *history) sinceLast() uint64 { return h.tick - h.samples[len(h.samples)-1].tick }

func (h *history) take() {
	for len(h.samples) == maxSamples {
		h.thin()
	}
	before := h.now()
	h.samples = append(h.samples, sample{h.tick, h.measure()})
	h.spent += h.now().Sub(before)
}

// thin doubles the gap, also between the samples taken so far.
func (h *history) thin() {
	h.gap *= 2
	kept := h.samples[:1]
	for _, s := range h.samples[1:] {
		if s.tick-kept[len(kept)-1].tick >= h.gap {
			kept = append(kept, s)
		}
	}
	h.samples = kept
}

// finish samples the last tick, and returns a panel for each metric.
func (h *history) finish() []Panel {
	if h.sinceLast() > 0 {
		h.take()
	}
	var panels []Panel
	for _, name := range slices.Sorted(maps.Keys(h.samples[0].figures)) {
		var line Line
		for _, s := range h.samples {
			line.Points = append(line.Points, Point{float64(s.tick), s.figures[name]})
		}
		panels = append(panels, Panel{Name: name, Lines: []Line{line}})
	}
	return panels
}
