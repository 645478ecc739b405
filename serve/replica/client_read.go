package replica

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/atoll/atoll/ecs"
)

// tableOf, like valueOf, is called with the client's mutex held. Both end a
// client whose types are not the room's.
func tableOf[T any](c *Client, kind kind) map[uint32]*track {
	i, err := agreed[T]("shared type", c.catalog.Components)
	if err == nil && c.catalog.Components[i].Kind != kind {
		err = failure(CodeModel, "%s is among the room's %ss, not its %ss", nameOf[T](), c.catalog.Components[i].Kind, kind)
	}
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

func latestOf[T any](c *Client, kind kind, e ecs.Entity) (value T, ok bool) {
	if t := tableOf[T](c, kind)[e.Index()]; t != nil && t.entity == e {
		return valueOf[T](c, t.latest()), true
	}
	return value, false
}

// Get returns the latest value of an entity's component. Asking for a type that
// the room does not share, or has with other fields, ends the client with
// [CodeModel]; so it is for all functions that read a client.
func Get[T any](c *Client, e ecs.Entity) (value T, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return latestOf[T](c, componentKind, e)
}

// GetResource returns the latest value of a resource, if the world has one.
func GetResource[T any](c *Client) (value T, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return latestOf[T](c, resourceKind, solitary)
}

// Drain returns the events of a type that have come since its last call, oldest
// first. A client keeps the latest 4,096 of each type.
func Drain[E any](c *Client) (events []E) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if tableOf[E](c, eventKind) == nil {
		return nil
	}
	for _, data := range c.events[nameOf[E]()] {
		events = append(events, valueOf[E](c, data))
	}
	delete(c.events, nameOf[E]())
	return events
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
	table, shown := tableOf[T](c, componentKind), float64(c.tick)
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
	value, ok = latestOf[T](c, componentKind, c.self)
	for i, input := range c.pending {
		if ok && c.acked+uint64(i) >= c.applied && input.name == nameOf[I]() {
			inputs = append(inputs, valueOf[I](c, input.data))
		}
	}
	return value, inputs, ok
}
