package replica

import (
	"cmp"
	"iter"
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

func (w *worldCopy) apply(e wire.Entry) error {
	if e.Component >= len(w.tables) {
		return failure(CodeProtocol, "a frame has component %d, which the catalog lacks", e.Component)
	}
	table, entity := w.tables[e.Component], entityOf(e.Index, e.Generation)
	if e.Generation == 0 {
		delete(table, e.Index)
		return nil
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
	return nil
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

// tableOf, like valueOf, is called with the client's mutex held. Both end a
// client whose types are not the room's.
func tableOf[T any](c *Client) map[uint32]*track {
	i, err := agreed[T]("shared component", c.catalog.Components)
	if err != nil {
		c.end(err)
		return nil
	}
	return c.tables[i]
}

func valueOf[T any](c *Client, data []byte) (value T) {
	if err := decode(data, &value); err != nil {
		c.end(failure(CodeProtocol, "a %s cannot be read", nameOf[T]()).CausedBy(err))
	}
	return value
}

func latestOf[T any](c *Client, e ecs.Entity) (value T, ok bool) {
	if t := tableOf[T](c)[e.Index()]; t != nil && t.entity == e {
		return valueOf[T](c, t.latest()), true
	}
	return value, false
}

// Get returns the latest value of an entity's component. Asking for a type that
// the room does not share, or has with other fields, ends the client with
// [CodeModel]; so it is for [All], [Interpolate] and [Predict].
func Get[T any](c *Client, e ecs.Entity) (value T, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return latestOf[T](c, e)
}

// All yields the latest value of each entity that has a component, in index
// order and all of one tick.
func All[T any](c *Client) iter.Seq2[ecs.Entity, T] { return Interpolate[T](c, nil) }

// Interpolate is like [All], but moves smoothly: it shows the world as it was
// [ClientConfig.Delay] ago, with blend giving the value a fraction of the way
// between two that were received. Entities come and go without delay.
func Interpolate[T any](c *Client, blend func(before, after T, fraction float64) T) iter.Seq2[ecs.Entity, T] {
	return func(yield func(ecs.Entity, T) bool) {
		for _, r := range rowsOf[T](c, blend != nil) {
			if r.fraction > 0 {
				r.before = blend(r.before, r.after, r.fraction)
			}
			if !yield(r.entity, r.before) {
				return
			}
		}
	}
}

type row[T any] struct {
	entity        ecs.Entity
	before, after T
	fraction      float64
}

func rowsOf[T any](c *Client, delayed bool) []row[T] {
	c.mu.Lock()
	defer c.mu.Unlock()
	table, shown := tableOf[T](c), float64(c.tick)
	if delayed {
		shown = c.shown(time.Now())
	}
	rows := make([]row[T], 0, len(table))
	for _, t := range table {
		before, after, fraction := t.around(shown)
		if !delayed {
			before = t.latest()
		}
		r := row[T]{entity: t.entity, before: valueOf[T](c, before), fraction: fraction}
		if fraction > 0 {
			r.after = valueOf[T](c, after)
		}
		rows = append(rows, r)
	}
	slices.SortFunc(rows, func(a, b row[T]) int { return cmp.Compare(a.entity.Index(), b.entity.Index()) })
	return rows
}

// Predict returns component T of the client's own entity as it will be: the
// latest value, with step applied for each input of type I that the value does
// not yet reflect. So the server's word corrects a wrong guess at the next frame.
func Predict[T, I any](c *Client, step func(value T, input I) T) (value T, ok bool) {
	value, inputs, ok := unapplied[T, I](c)
	for _, input := range inputs {
		value = step(value, input)
	}
	return value, ok
}

func unapplied[T, I any](c *Client) (value T, inputs []I, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	value, ok = latestOf[T](c, c.self)
	for i, input := range c.pending {
		if ok && c.acked+uint64(i) >= c.applied && input.name == nameOf[I]() {
			inputs = append(inputs, valueOf[I](c, input.data))
		}
	}
	return value, inputs, ok
}
