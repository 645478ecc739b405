package ecs

import (
	"unsafe"

	"github.com/atoll/atoll/layout"
)

// Lookup reads a component of any entity, by its handle. No system writes the
// component in the same stage, so what it reads never depends on timing.
type Lookup[T any] struct{ *finder }

// NewLookup returns a lookup for use outside parallel systems. It stays valid.
func NewLookup[T any](w *World) (Lookup[T], error) {
	w.readable()
	c, err := w.componentFor(layout.Of[T]())
	if err != nil {
		return Lookup[T]{}, err
	}
	c.lookedUpFreely = true
	w.acquire(c)
	return Lookup[T]{w.finderFor(c)}, nil
}

// Get returns the component of e, if e is alive and has one.
func (l Lookup[T]) Get(e Entity) (value T, ok bool) {
	// This is spelt out, and calls nothing, so that it is inlined.
	if int(uint32(e)) < len(l.records) {
		rec := l.records[uint32(e)]
		if column := l.columns[rec.location>>(l.shift&31)]; rec.generation == uint32(e>>32) && column != nil {
			return *(*T)(unsafe.Add(column, uintptr(rec.location&l.mask)*unsafe.Sizeof(value))), true
		}
	}
	return
}

func (Lookup[T]) bind(d *declaration, offset uintptr) {
	f := d.world.finderFor(d.lookUp(componentOf[T](d)))
	attach(d, offset, func(*runner) Lookup[T] { return Lookup[T]{f} })
}

func (d *declaration) lookUp(c *component) *component {
	d.see(c)
	include(&d.lookups, c.name)
	return c
}
