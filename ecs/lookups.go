package ecs

import (
	"reflect"
	"unsafe"

	"github.com/atoll/atoll/internal/memory"
	"github.com/atoll/atoll/layout"
)

// Lookup reads a component of any entity, by its handle. No system writes the
// component in the same stage, so what it reads never depends on timing.
type Lookup[T any] struct {
	world     *World
	component *component
}

// NewLookup returns a lookup for use outside parallel systems. It stays valid.
func NewLookup[T any](w *World) (Lookup[T], error) {
	w.readable()
	c, err := w.componentFor(layout.Of[T]())
	if err == nil {
		w.indexColumns(c)
	}
	return Lookup[T]{w, c}, err
}

// Get returns the component of e, if e is alive and has one.
func (l Lookup[T]) Get(e Entity) (value T, ok bool) {
	if p := l.world.address(l.component, e); p != nil {
		return *(*T)(p), true
	}
	return
}

// address finds a value without going through its range and table.
func (w *World) address(c *component, e Entity) unsafe.Pointer {
	if i := int(e.Index()); i < len(w.records) {
		rec := w.records[i]
		if id := int(rec.location >> (w.shift & 31)); rec.generation == e.Generation() && id < len(c.columns) && c.columns[id] != nil {
			return unsafe.Add(c.columns[id], uintptr(rec.location&w.mask)*c.shape.Size)
		}
	}
	if c.sparse {
		if col, row := w.locate(c, e); col != nil {
			return col.at(row)
		}
	}
	return nil
}

func (w *World) indexColumns(c *component) {
	if c.columns != nil || c.sparse {
		return
	}
	c.columns = []unsafe.Pointer{nil}
	for t := range w.storage {
		if t.archetype != nil && t.archetype.has(c) {
			w.tables.publish(t)
		}
	}
}

func (Lookup[T]) bind(d *declaration, offset uintptr) {
	c := d.lookUp(componentOf[T](d))
	d.world.indexColumns(c)
	attach(d, offset, func(*runner) Lookup[T] { return Lookup[T]{d.world, c} })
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
	g.values.Reset()
	g.entities = g.entities[:0]
	for span := range g.cursor.spans {
		shape := g.values.Shape
		shape.CopyMany(g.values.Extend(span.Len()), g.cursor.targets[0].Data, shape.Size, span.Len())
		g.entities = span.appendEntities(g.entities)
	}
}
