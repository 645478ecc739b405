package ecs

import (
	"github.com/atoll/atoll/layout"
)

// Dynamic is a component that is reached by its stable name, and whose values
// are [layout.Column]s. It is for code that does not know the Go type.
type Dynamic struct {
	world     *World
	component *component
}

// Define adds a component that has no Go type of its own, such as 16 floats.
// Any number of them may have one layout.
func (w *World) Define(name string, typ *layout.Type) (Dynamic, error) {
	if err := w.writable(); err != nil {
		return Dynamic{}, err
	}
	if name == "" || typ == nil {
		return Dynamic{}, problem(CodeComponent, "a component needs a name and a type")
	}
	c, err := w.addComponent(name, typ)
	return Dynamic{w, c}, err
}

// Component returns the component with a stable name, whether it was defined,
// declared or just used.
func (w *World) Component(name string) (Dynamic, error) {
	w.readable()
	c, err := w.componentNamed(name)
	return Dynamic{w, c}, err
}

// Name returns the component's stable name.
func (d Dynamic) Name() string { return d.component.name }

// Type returns the type of the component's values.
func (d Dynamic) Type() *layout.Type { return d.component.typ }

// Default returns a new column that holds the default value, to fill in and Set.
func (d Dynamic) Default() layout.Column {
	return layout.ColumnAt(d.component.typ, d.component.newDefault(), 1)
}

// Value returns a copy of the one value of a column, for a [Prefab].
func (d Dynamic) Value(column layout.Column) (Value, error) {
	c := d.component
	if column.Type() != c.typ || column.Len() != 1 {
		return Value{}, problem(CodeComponent, "$component$ takes a column of one $type$", c.name, c.typ)
	}
	value := Value{c.typ, c.shape.Make(1), c}
	c.shape.Copy(value.data, column.Pointer())
	return value, nil
}

// Set gives an entity the one value of a column, as the function [Set] does.
func (d Dynamic) Set(e Entity, column layout.Column) error {
	value, err := d.Value(column)
	if err != nil {
		return err
	}
	b := &bundle{parts: []part{{component: d.component}}}
	return d.world.orderSet(e, b, value.data)
}

// Get returns a view of an entity's value, which is valid until the world next
// changes and must not be written to.
func (d Dynamic) Get(e Entity) (layout.Column, bool) {
	d.world.readable()
	d.world.acquire(d.component)
	if col, row := d.world.locate(d.component, e); col != nil {
		return layout.ColumnAt(d.component.typ, col.at(row), 1), true
	}
	return layout.Column{}, false
}

// Remove takes the component from an entity, and reports whether it had one.
func (d Dynamic) Remove(e Entity) bool { return d.world.remove(e, d.component) }

// With returns the filter for entities that have the component.
func (d Dynamic) With() Filter { return presence{d.component, true} }

// Without returns the filter for entities that lack the component.
func (d Dynamic) Without() Filter { return presence{d.component, false} }

// Read declares a column to read, which [Span.Column] returns.
func (d Dynamic) Read() Option { return unboundColumn(d.component, reading) }

// Write declares a column to write, which [Span.Column] returns.
func (d Dynamic) Write() Option { return unboundColumn(d.component, writing) }

func unboundColumn(c *component, use use) Option {
	return optionFunc(func(d *declaration) { d.addTerm(term{component: d.own(c), use: use, unbound: true}) })
}

// Column returns the span's rows of a component. It panics unless the system or
// query has declared the column.
func (s *Span) Column(d Dynamic) layout.Column { return s.column(d.component) }

func (s *Span) column(c *component) layout.Column {
	for i, t := range s.cursor.terms {
		if t.component == c {
			return layout.ColumnAt(c.typ, s.cursor.targets[i].Data, s.cursor.targets[i].Len)
		}
	}
	panic(problem(CodeMisuse, "the column $component$ was not declared; pass its Read or Write as an option", c.name))
}
