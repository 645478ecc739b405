package ecs

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/atoll/atoll/internal/memory"
)

// All is a lookup of a whole column: the component of every entity that has it,
// copied into one slice before the stage. The order is that of ranges, tables
// and rows, the same on any number of shards. Neither slice may be changed.
//
// Since it is a copy, the same system may write T, if T holds no pointers.
type All[T any] struct {
	Values   []T
	Entities []Entity
}

func (All[T]) bind(d *declaration, offset uintptr) {
	g := d.gather(componentOf[T](d))
	share(d, offset, func() All[T] {
		defer d.world.crew.grant()()
		g.collect()
		return All[T]{memory.Values[T](&g.values), g.entities}
	})
}

// Indexer is a structure for finding entities by the value of a component,
// such as a grid of positions. Package kit/spatial has one.
//
// If it is a struct, its fields of type [Resource] are filled before each Build.
type Indexer[T any] interface {
	// Build replaces the contents, with the team's help if it likes. The slices
	// are valid until the stage ends. An error fails the tick.
	Build(team Team, all All[T]) error
}

// Index is a lookup through a structure of your own, which is built from an
// [All] before each stage and then only read. I is a pointer type. Each system
// has its own, which starts as the zero value unless it has a [Configure].
type Index[T any, I Indexer[T]] struct {
	Value I
}

func (Index[T, I]) bind(d *declaration, offset uintptr) {
	t := reflect.TypeFor[I]()
	if t.Kind() != reflect.Pointer {
		d.failf("the index $type$ must be a pointer type", t.String())
		return
	}
	value := reflect.New(t.Elem())
	index, _ := reflect.TypeAssert[I](value.Convert(t))
	d.indexes = append(d.indexes, index)
	d.fillResources(t.Elem(), value.UnsafePointer())
	g, c := d.gather(componentOf[T](d)), &d.world.crew
	share(d, offset, func() Index[T, I] {
		defer c.grant()()
		g.collect()
		if err := index.Build(Team{c}, All[T]{memory.Values[T](&g.values), g.entities}); err != nil {
			panic(abort{err})
		}
		return Index[T, I]{index}
	})
}

func (Resource[T]) isResource() {}

// fillResources binds the resources of a struct that is not a query.
func (d *declaration) fillResources(t reflect.Type, at unsafe.Pointer) {
	if t.Kind() != reflect.Struct {
		return
	}
	others := len(d.refresh)
	for field := range t.Fields() {
		param, _ := paramOf(field.Type)
		if _, ok := param.(interface{ isResource() }); ok {
			param.bind(d, field.Offset)
		}
	}
	for _, refresh := range d.refresh[others:] {
		d.prepare = append(d.prepare, func() { refresh(at) })
	}
	d.refresh = d.refresh[:others]
}

// Configure is an option that sets up the system's [Index] of type I when the
// system is added. An error refuses the system. What may change during a run
// belongs in a resource, so that snapshots hold it.
func Configure[I any](setUp func(index I) error) Option {
	return optionFunc(func(d *declaration) {
		found := false
		for _, index := range d.indexes {
			if index, ok := index.(I); ok {
				found = true
				d.fail(setUp(index))
			}
		}
		if !found {
			d.failf("configures a $type$, but has no such Index", reflect.TypeFor[I]().String())
		}
	})
}

// gathering is a copy of a whole column.
type gathering struct {
	cursor   *cursor
	values   memory.Vector
	entities []Entity
	pieces   []piece
	loop     Loop
}

// piece is a span, and its place in a gathering.
type piece struct {
	Span
	values unsafe.Pointer
	first  int
}

func (d *declaration) gather(c *component) *gathering {
	if d.see(c); c.shape != nil && c.shape.Plain() {
		// This orders it against other systems, but is too late to refuse its own writes.
		d.enrol = append(d.enrol, func(*system) { d.lookUp(c) })
	} else {
		d.lookUp(c)
	}
	cursor, err := cursorFor(d.world, unboundColumn(c, reading))
	d.fail(err)
	g := &gathering{cursor: cursor, values: memory.Vector{Shape: c.shape}}
	g.loop = Loop{Block: 8, Body: g.copyPieces}
	return g
}

func (g *gathering) collect() {
	if shape := g.values.Shape; g.values.Cap > 1024+8*g.values.Len {
		g.values, g.entities, g.pieces = memory.Vector{Shape: shape}, nil, nil
	}
	w, n := g.cursor.world, 0
	w.acquireTerms(g.cursor.terms)
	g.pieces = g.pieces[:0]
	for span := range g.cursor.spans {
		g.pieces = append(g.pieces, piece{*span, g.cursor.targets[0].Data, n})
		n += span.Len()
	}
	if g.values.Reset(); n > 0 {
		g.values.Extend(n)
	}
	g.entities = slices.Grow(g.entities[:0], n)[:n]
	Team{&w.crew}.Run(&g.loop, len(g.pieces))
	clear(g.pieces)
}

func (g *gathering) copyPieces(from, to int) {
	shape := g.values.Shape
	for _, p := range g.pieces[from:to] {
		shape.CopyMany(g.values.At(p.first), p.values, shape.Size, p.Len())
		p.appendEntities(g.entities[:p.first])
	}
}
