package ecs

import (
	"reflect"
	"unsafe"

	"github.com/atoll/atoll/internal/memory"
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

// All is a lookup of a whole column: the component of every entity that has it,
// copied into one slice before the stage. The order is that of ranges, tables
// and rows, the same on any number of shards. Neither slice may be changed.
type All[T any] struct {
	Values   []T
	Entities []Entity
}

func (All[T]) bind(d *declaration, offset uintptr) {
	g := d.gather(componentOf[T](d))
	share(d, offset, func() All[T] {
		g.collect()
		return All[T]{memory.Values[T](&g.values), g.entities}
	})
}

// Indexer is a structure for finding entities by the value of a component,
// such as a grid of positions.
type Indexer[T any] interface {
	// Build replaces the contents. The slices are valid until the stage ends.
	Build(all All[T])
}

// Index is a lookup through a structure of your own, which is built once
// before each stage and then only read. I is a pointer type.
type Index[T any, I Indexer[T]] struct {
	Value I
}

func (Index[T, I]) bind(d *declaration, offset uintptr) {
	t := reflect.TypeFor[I]()
	if t.Kind() != reflect.Pointer {
		d.failf("the index $type$ must be a pointer type", t.String())
		return
	}
	index, _ := reflect.TypeAssert[I](reflect.New(t.Elem()).Convert(t))
	g := d.gather(componentOf[T](d))
	share(d, offset, func() Index[T, I] {
		g.collect()
		index.Build(All[T]{memory.Values[T](&g.values), g.entities})
		return Index[T, I]{index}
	})
}

// gathering is a copy of a whole column.
type gathering struct {
	cursor   *cursor
	values   memory.Vector
	entities []Entity
}

func (d *declaration) gather(c *component) *gathering {
	cursor, err := cursorFor(d.world, unboundColumn(d.lookUp(c), reading))
	d.fail(err)
	return &gathering{cursor: cursor, values: memory.Vector{Shape: c.shape}}
}

func (g *gathering) collect() {
	if shape := g.values.Shape; g.values.Cap > 1024+8*g.values.Len {
		g.values, g.entities = memory.Vector{Shape: shape}, nil
	}
	g.cursor.world.acquireTerms(g.cursor.terms)
	g.values.Reset()
	g.entities = g.entities[:0]
	for span := range g.cursor.spans {
		shape := g.values.Shape
		shape.CopyMany(g.values.Extend(span.Len()), g.cursor.targets[0].Data, shape.Size, span.Len())
		g.entities = span.appendEntities(g.entities)
	}
}
