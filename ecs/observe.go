package ecs

import (
	"bytes"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/atoll/atoll/layout"
)

// maxSubscriptions is the most open subscriptions of one world.
const maxSubscriptions = 1 << 16

// Update is what a [Subscription] saw at the end of a tick. Value shares no
// slice or map with the world.
type Update[T any] struct {
	Tick  uint64
	Value T
	// Present is false if the resource, or the entity's component, does not exist.
	Present bool
}

// Subscription tells another goroutine when part of a world changes. It sends
// an update at the end of the next tick, and of each tick in which the value
// has changed. It never holds up a tick: an update that has not been received
// is replaced by the next. Any goroutine may use it, and may call the Watch
// functions.
type Subscription[T any] struct {
	updates chan Update[T]
	world   *World
	observer
}

// Updates returns the channel of updates. It is closed when the subscription
// or the world is, or the world halts.
func (s *Subscription[T]) Updates() <-chan Update[T] { return s.updates }

// Err says why the channel was closed, unless that was by [Subscription.Close].
func (s *Subscription[T]) Err() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.err
}

// Close ends the subscription.
func (s *Subscription[T]) Close() { s.world.observers.end(&s.observer, nil) }

// WatchResource subscribes to a resource.
func WatchResource[T any](w *World) *Subscription[T] {
	return subscribe(w, nil, func() (T, bool, error) {
		value, ok := GetResource[T](w)
		return value, ok, nil
	})
}

// WatchEntity subscribes to a component of one entity.
func WatchEntity[T any](w *World, e Entity) *Subscription[T] {
	return subscribe(w, func() *component { return known[T](w) }, func() (T, bool, error) {
		value, ok := Get[T](w, e)
		return value, ok, nil
	})
}

// WatchSelection subscribes to the entities that pass the filters, in index order.
func WatchSelection(w *World, filters ...Filter) *Subscription[[]Entity] {
	var found []Entity
	return watchCursor(w, filters, func(c *cursor) []Entity {
		found = found[:0]
		for span := range c.spans {
			found = span.appendEntities(found)
		}
		slices.SortFunc(found, byIndex)
		return found
	})
}

// WatchCount subscribes to the number of entities that pass the filters.
func WatchCount(w *World, filters ...Filter) *Subscription[int] {
	return watchCursor(w, filters, (*cursor).count)
}

func watchCursor[T any](w *World, filters []Filter, read func(*cursor) T) *Subscription[T] {
	filters = slices.Clone(filters)
	var c *cursor
	return subscribe(w, nil, func() (value T, ok bool, err error) {
		if c == nil {
			if c, err = cursorFor(w, filters...); err != nil {
				return value, false, err
			}
		}
		return read(c), true, nil
	})
}

// subscribe makes a subscription to what read returns at the end of each tick.
func subscribe[T any](w *World, reads func() *component, read func() (T, bool, error)) *Subscription[T] {
	s := &Subscription[T]{updates: make(chan Update[T], 1), world: w}
	var now, last Update[T]
	var encoded, lastEncoded []byte
	s.reads, s.closeUpdates = reads, func() { close(s.updates) }
	s.look = func() (err error) {
		if now.Value, now.Present, err = read(); err != nil {
			return err
		}
		if encoded, err = layout.Encode(encoded[:0], &now.Value); err != nil {
			return err
		}
		if last.Tick != 0 && now.Present == last.Present && bytes.Equal(encoded, lastEncoded) {
			return nil
		}
		last.Tick, last.Present, encoded, lastEncoded = w.tick+1, now.Present, lastEncoded, encoded
		s.offer(Update[T]{last.Tick, layout.Clone(now.Value), now.Present})
		return nil
	}
	w.observers.add(&s.observer)
	return s
}

func (s *Subscription[T]) offer(update Update[T]) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.ended.Load() {
		return
	}
	select {
	case <-s.updates:
	default:
	}
	s.updates <- update
}

// observer is the part of a subscription that has no type.
type observer struct {
	look         func() error
	reads        func() *component // whose values look reads; nil if it reads none
	closeUpdates func()
	mutex        sync.Mutex
	ended        atomic.Bool
	err          error
}

// observers is the open subscriptions of a world.
type observers struct {
	open    atomic.Int32
	mutex   sync.Mutex
	all     map[*observer]struct{}
	refusal error
	looking []*observer // scratch for the goroutine that ticks
}

func (os *observers) add(o *observer) {
	os.mutex.Lock()
	refusal := os.refusal
	if len(os.all) == maxSubscriptions {
		refusal = problem(CodeLimit, "a world has at most $limit$ subscriptions", maxSubscriptions)
	}
	if refusal == nil {
		put(&os.all, o, struct{}{})
		os.open.Add(1)
	}
	os.mutex.Unlock()
	if refusal != nil {
		os.end(o, refusal)
	}
}

func (os *observers) end(o *observer, err error) {
	os.mutex.Lock()
	delete(os.all, o)
	os.open.Store(int32(len(os.all)))
	os.mutex.Unlock()

	o.mutex.Lock()
	defer o.mutex.Unlock()
	if !o.ended.Swap(true) {
		o.err = err
		o.closeUpdates()
	}
}

// each calls visit for every observer, with no lock held.
func (os *observers) each(visit func(*observer)) {
	os.mutex.Lock()
	for o := range os.all {
		os.looking = append(os.looking, o)
	}
	os.mutex.Unlock()
	for _, o := range os.looking {
		visit(o)
	}
	clear(os.looking)
	os.looking = os.looking[:0]
}

func (os *observers) publish() {
	if os.open.Load() > 0 {
		os.each(func(o *observer) {
			if err := o.look(); err != nil {
				os.end(o, err)
			}
		})
	}
}

func (os *observers) close(reason error) {
	os.mutex.Lock()
	os.refusal = reason
	os.mutex.Unlock()
	os.each(func(o *observer) { os.end(o, reason) })
}
