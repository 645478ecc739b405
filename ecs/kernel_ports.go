package ecs

import (
	"unsafe"

	"github.com/atoll/atoll/layout"
)

// kernelPorts is what the ports of a kernel mean in one world.
type kernelPorts struct {
	ports    []kernelPort
	entities []Entity // of all rows, if a port asks for them
}

type kernelPort struct {
	access layout.Access
	column func(*Span) layout.Column
	lookup *gathering // of a Lookup port
	outlet uint16     // of an effect port: its number among the system's
}

// bind declares a port.
func (k *kernelPorts) bind(d *declaration, p layout.Port) {
	bound := kernelPort{access: p.Access, column: func(*Span) layout.Column { return layout.Column{} }}
	switch p.Access {
	case layout.Read, layout.Write:
		c, use := d.componentForPort(p), reading
		if p.Access == layout.Write {
			use = writing
		}
		unboundColumn(c, use).apply(d)
		bound.column = func(span *Span) layout.Column { return span.column(c) }
	case layout.Lookup:
		c := d.componentForPort(p)
		g := d.gather(c)
		d.prepare = append(d.prepare, g.collect)
		bound.lookup = g
		bound.column = func(*Span) layout.Column { return layout.ColumnAt(c.typ, g.values.Data, g.values.Len) }
	case layout.Resource:
		s := d.resourceFor(p)
		include(&d.uses, s.label)
		d.prepare = append(d.prepare, func() { s.value() })
		bound.column = func(*Span) layout.Column { return layout.ColumnAt(s.typ, s.values.Data, 1) }
	case layout.Entities:
		bound.column = func(span *Span) layout.Column {
			from := len(k.entities)
			k.entities = span.appendEntities(k.entities)
			return handles(k.entities[from:])
		}
	case layout.Holders:
		g := at(k.ports, len(k.ports)-1).lookup
		if g == nil {
			d.failf("its Holders port must come just after a Lookup port")
		}
		bound.column = func(*Span) layout.Column { return handles(g.entities) }
	default:
		bound.outlet = uint16(len(d.ports))
		d.bindEffect(p)
	}
	k.ports = append(k.ports, bound)
}

// handles views entities as the uint64s that they are.
func handles(entities []Entity) layout.Column {
	return layout.ColumnAt(layout.Of[uint64](), unsafe.Pointer(unsafe.SliceData(entities)), len(entities))
}

func (d *declaration) componentForPort(p layout.Port) *component {
	w := d.world
	if p.Type != nil && (p.Name == "" || p.Name == p.Type.String()) {
		return d.checked(w.componentFor(p.Type))
	}
	c := d.checked(w.componentNamed(p.Name))
	d.matchPort(p, c.typ)
	return c
}

func (d *declaration) resourceFor(p layout.Port) *store {
	resources := &d.world.resources
	s := resources.named[p.Name]
	if p.Type != nil && (p.Name == "" || p.Name == p.Type.String()) {
		var err error
		s, err = resources.of(p.Type)
		d.fail(err)
	}
	if s == nil {
		d.failf(`no resource is named "$name$"$hint$`, p.Name, nearest(p.Name, resources.named))
		return &store{}
	}
	d.matchPort(p, s.typ)
	return s
}

func (d *declaration) matchPort(p layout.Port, actual *layout.Type) {
	if p.Type != nil && p.Type != actual {
		d.failf(`its kernel takes "$name$" for a $expected$, but it is a $actual$`, p.Name, p.Type, actual)
	}
}
