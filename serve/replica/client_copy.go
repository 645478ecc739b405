package replica

import (
	"cmp"
	"slices"
	"time"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/serve/replica/internal/wire"
)

const (
	defaultDelay = 100 * time.Millisecond
	// drift is the share of a frame's lateness that the estimate of the server's
	// clock takes on. A frame that is early is believed at once.
	drift = 0.05
	// maxSamples bounds the past of one value.
	maxSamples = 256
)

// A worldCopy is what a client has of the world, with its recent past.
type worldCopy struct {
	tables         []map[uint32]*track // by component, then entity index
	tick, previous uint64              // of the last two frames
	step, delay    float64             // seconds
	// The last frame came at arrival, lag seconds later than the quickest do.
	arrival, lastArrival time.Time
	lag                  float64
}

// A track is the values that one entity has had of one component, oldest first.
type track struct {
	entity  ecs.Entity
	samples []sample
}

// A sample says that a value was reached at tick, having been the one before at
// tick from.
type sample struct {
	from, tick uint64
	data       []byte
}

func entityOf(index, generation uint32) ecs.Entity {
	return ecs.Entity(generation)<<32 | ecs.Entity(index)
}

func (w *worldCopy) reset(catalog catalog, delay time.Duration) {
	w.step, w.delay = catalog.Step, cmp.Or(delay.Seconds(), max(defaultDelay.Seconds(), 2*catalog.Step))
	w.tables = make([]map[uint32]*track, len(catalog.Components))
	for i := range w.tables {
		w.tables[i] = map[uint32]*track{}
	}
}

func (w *worldCopy) begin(tick uint64, full bool) {
	late := w.arrival.Sub(w.lastArrival).Seconds() - (float64(tick)-float64(w.tick))*w.step
	w.lag = min(max(w.lag+late, 0)*(1-drift), w.delay)
	w.previous, w.tick, w.lastArrival = w.tick, tick, w.arrival
	if full {
		w.previous, w.lag = tick, 0
		for _, table := range w.tables {
			clear(table)
		}
	}
}

// shown returns the tick, with a fraction, that is to be seen at a moment.
func (w *worldCopy) shown(now time.Time) float64 {
	return float64(w.tick) + (now.Sub(w.arrival).Seconds()+w.lag-w.delay)/w.step
}

func (w *worldCopy) apply(e wire.Entry) {
	table, entity := w.tables[e.Component], entityOf(e.Index, e.Generation)
	if e.Generation == 0 {
		delete(table, e.Index)
		return
	}
	t := table[e.Index]
	if t == nil || t.entity != entity {
		t = &track{entity: entity}
		table[e.Index] = t
	}
	var spare []byte
	for shown := w.shown(w.arrival); len(t.samples) > 1 && (float64(t.samples[1].tick) <= shown || len(t.samples) == maxSamples); {
		spare, t.samples = t.samples[0].data, slices.Delete(t.samples, 0, 1)
	}
	t.samples = append(t.samples, sample{w.previous, w.tick, append(spare[:0], e.Value...)})
}

func (t *track) latest() []byte { return t.samples[len(t.samples)-1].data }

// around returns the values before and after a tick, and how far it is between them.
func (t *track) around(tick float64) (before, after []byte, fraction float64) {
	before = t.samples[0].data
	for _, s := range t.samples[1:] {
		if tick <= float64(s.from) {
			break
		}
		if tick < float64(s.tick) {
			return before, s.data, (tick - float64(s.from)) / float64(s.tick-s.from)
		}
		before = s.data
	}
	return before, nil, 0
}
