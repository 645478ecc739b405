package ecs

// Invariant: a param is bound at its offset within a query struct, and what is
// written there has the param's own type or the same memory layout.

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/atoll/atoll/layout"
)

// Param is a type through which a system uses the world, and so declares what
// it uses. There are four sorts:
//
//   - columns of the rows given: [Read], [Write], [WriteSome], [ReadOptional],
//     [WriteOptional] and [Inbox];
//   - filters: [With], [Without], [AnyOf], [Added] and [Changed];
//   - what all rows share: [Lookup], [All], [Index], [Related], [Resource],
//     [Events], [Inputs], [Removed] and [Team];
//   - effects, which take place at the next sync: [Spawner], [Despawner],
//     [Adder], [Remover], [Relater], [Sender], [Emitter] and [Reduce].
//
// A param is valid until the function that was given it returns.
type Param interface {
	bind(d *declaration, offset uintptr)
}

// Option changes which rows a system or query visits, or when a system runs.
type Option interface {
	apply(d *declaration)
}

type optionFunc func(*declaration)

func (f optionFunc) apply(d *declaration) { f(d) }

// declaration collects what a system or query uses.
type declaration struct {
	world *World
	err   error // the first
	selection
	access
	timing

	ports []port
	// prepare runs before each stage that the system takes part in, then
	// refresh on each shard's query. attach runs once on each.
	prepare []func()
	refresh []func(query unsafe.Pointer)
	attach  []func(*runner)
	// enrol runs when the system has been accepted.
	enrol []func(*system)
	// indexes has a pointer to each Indexer, for Configure.
	indexes []any
}

// access is what the scheduler knows of a system: sets of names, such as that
// of a component, or "resource" and that of a resource.
type access struct {
	uses    []string // all that it looks at, in any way
	writes  []string // components that it changes in place
	lookups []string // components that it reads of other entities
	defers  []string // all that it changes at the sync

	seesEntities     bool // some of uses are components
	spawns, despawns bool
	removes          []*component
	sends, receives  []*component
}

func (d *declaration) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

func (d *declaration) failf(template string, values ...any) {
	d.fail(problem(CodeSchedule, template, values...))
}

// componentOf returns the component for T. After a failure, it is a stand-in
// that lets the rest of the declaration go by.
func componentOf[T any](d *declaration) *component {
	return d.checked(d.world.componentFor(layout.Of[T]()))
}

func (d *declaration) checked(c *component, err error) *component {
	if err != nil {
		d.fail(err)
		return &component{typ: layout.Of[struct{}]()}
	}
	return c
}

// own returns c, or a stand-in if it is not of this world, where its id would
// lead to the memory of another type.
func (d *declaration) own(c *component) *component {
	switch {
	case c == nil:
		return d.checked(nil, problem(CodeMisuse, "a Dynamic is empty; get one from World.Define or World.Component"))
	case d.world.named[c.name] != c:
		return d.checked(nil, problem(CodeMisuse, "the component $component$ belongs to another world", c.name))
	}
	return c
}

// see declares the use of a component.
func (d *declaration) see(c *component) {
	include(&d.uses, c.name)
	d.seesEntities = true
}

func include(set *[]string, name string) {
	if !slices.Contains(*set, name) {
		*set = append(*set, name)
	}
}

// paramOf returns the zero value of t, if that is a param. The package tells
// one from a user's struct that embeds it.
func paramOf(t reflect.Type) (Param, bool) {
	if t.PkgPath() != reflect.TypeFor[Param]().PkgPath() {
		return nil, false
	}
	return reflect.TypeAssert[Param](reflect.Zero(t))
}

// bindFields binds each field of a query struct. A field may be a struct of
// params itself.
func (d *declaration) bindFields(t reflect.Type, offset uintptr, path string) {
	if param, ok := paramOf(t); ok {
		param.bind(d, offset)
		return
	}
	if t.Kind() != reflect.Struct {
		d.failf("$field$ is a $type$; a query holds only params, such as ecs.Read[T]", path, t.String())
		return
	}
	for field := range t.Fields() {
		d.bindFields(field.Type, offset+field.Offset, path+"."+field.Name)
	}
}

// declare reads a query type and options.
func declare[Q any](w *World, options []Option) *declaration {
	d := &declaration{world: w}
	d.bindFields(reflect.TypeFor[Q](), 0, "query")
	applyAll(d, options)
	return d
}

func applyAll[O Option](d *declaration, options []O) {
	for i, option := range options {
		if Option(option) == nil {
			d.failf("option $number$ is nil", i+1)
			continue
		}
		option.apply(d)
	}
}

// share binds a param whose value is made once for each stage.
func share[P any](d *declaration, offset uintptr, produce func() P) {
	var value P
	d.prepare = append(d.prepare, func() { value = produce() })
	d.refresh = append(d.refresh, func(query unsafe.Pointer) { *(*P)(unsafe.Add(query, offset)) = value })
}

// attach binds a param whose value is made once for each shard.
func attach[P any](d *declaration, offset uintptr, produce func(*runner) P) {
	d.attach = append(d.attach, func(r *runner) { *(*P)(unsafe.Add(r.query, offset)) = produce(r) })
}
