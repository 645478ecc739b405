package ecs

import (
	"slices"
	"unsafe"

	"github.com/atoll/atoll/internal/memory"
)

// Push adds an event to the world's log of its type, where it stays until it is
// drained. A log that nobody drains fills up, at [Config.MaxEvents], and refuses it.
func Push[E any](w *World, event E) error {
	if err := w.writable(); err != nil {
		return err
	}
	log, err := storeOf[E](&w.eventLogs)
	if err != nil {
		return err
	}
	return w.pushEvents(log, unsafe.Pointer(&event), 1)
}

func (w *World) pushEvents(log *store, events unsafe.Pointer, n int) error {
	if log.values.Len+n > w.config.MaxEvents {
		return pastLimit("undrained in the log of "+log.label, "max_events", w.config.MaxEvents)
	}
	shape := log.values.Shape
	shape.CopyMany(log.values.Extend(n), events, shape.Size, n)
	return nil
}

// DeclareEvent is [DeclareResource] for a type of event.
func DeclareEvent[E any](w *World) error { return declareIn[E](w, &w.eventLogs) }

// Peek returns the events of a type, oldest first, and leaves them in the log.
// The slice is valid until the log is drained, and must not be changed.
func Peek[E any](w *World) []E { return valuesOf[E](w, &w.eventLogs) }

// Drain empties the log of a type. It appends the events to into, oldest first,
// and returns the result.
func Drain[E any](w *World, into []E) []E {
	into = append(into, Peek[E](w)...)
	if log, err := storeOf[E](&w.eventLogs); err == nil {
		log.usage.note(log.values.Len)
		log.values.Reset()
	}
	return into
}

// Events is what [Peek] returns, for a parallel system.
type Events[E any] []E

func (Events[E]) bind(d *declaration, offset uintptr) {
	log := declareStore[E](d, &d.world.eventLogs, &d.uses)
	share(d, offset, func() Events[E] { return slices.Clip(memory.Values[E](&log.values)) })
}

// Emitter pushes events at the next sync. If the log is full, the tick fails.
type Emitter[E any] struct{ effect }

// Push adds an event to the log.
func (e Emitter[E]) Push(event E) {
	e.runner.claimRoom()
	*(*E)(e.buffer().Extend(1)) = event
}

func (Emitter[E]) bind(d *declaration, offset uintptr) {
	log := declareStore[E](d, &d.world.eventLogs, &d.defers)
	d.addPort(offset, port{shape: log.values.Shape, collect: func(events *memory.Vector, _ bool) error {
		return d.world.pushEvents(log, events.Data, events.Len)
	}})
}
