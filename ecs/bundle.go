package ecs

import (
	"reflect"
	"slices"

	"github.com/atoll/atoll/internal/typemap"
	"github.com/atoll/atoll/layout"
)

// Bundle is embedded in a struct to make each other field a component. The
// functions that spawn, and [Set], [Remove], [Adder] and [Remover], take a bundle
// in place of a component.
//
//	type body struct {
//		ecs.Bundle
//		Position
//		Velocity
//	}
//
// A field may be a bundle itself, and a struct that embeds a bundle is one too.
type Bundle struct{}

// bundle is a type that can be spawned, taken apart.
type bundle struct {
	parts     []part // owners first, then by name
	archetype *archetype
	single    *component // if the type is a component itself
	spot      spawnSpot
}

type part struct {
	*component
	offset uintptr
}

// embedded returns the offset of a field of type E that typ embeds, itself or
// through a struct that it embeds.
func embedded[E any](typ *layout.Type) (offset uintptr, ok bool) {
	if typ.Go().Kind() == reflect.Struct {
		for field := range typ.Go().Fields() {
			if !field.Anonymous {
				continue
			}
			if inner, ok := embedded[E](layout.For(field.Type)); ok || field.Type == reflect.TypeFor[E]() {
				return field.Offset + inner, true
			}
		}
	}
	return 0, false
}

func isBundle(typ *layout.Type) bool {
	_, ok := embedded[Bundle](typ)
	return ok || typ == layout.Of[Bundle]()
}

func bundleOf[B any](w *World) (*bundle, error) {
	key := typemap.KeyOf[B]()
	if b := w.bundles.Get(key); b != nil {
		return b, nil
	}
	parts, err := w.appendParts(nil, layout.Of[B](), 0)
	if err != nil {
		return nil, err
	}
	b, err := newBundle(layout.Of[B]().String(), parts)
	if err == nil {
		b.single = w.typed[layout.Of[B]()]
		w.bundles.Put(key, b)
	}
	return b, err
}

func (w *World) appendParts(parts []part, typ *layout.Type, offset uintptr) (_ []part, err error) {
	if !isBundle(typ) {
		c, err := w.componentFor(typ)
		return append(parts, part{c, offset}), err
	}
	for _, field := range typ.Fields() {
		if parts, err = w.appendParts(parts, field.Type, offset+uintptr(field.Offset)); err != nil {
			return nil, err
		}
	}
	return parts, nil
}

func newBundle(name string, parts []part) (*bundle, error) {
	slices.SortFunc(parts, func(a, b part) int {
		if deeper := a.depth() - b.depth(); deeper != 0 {
			return deeper
		}
		return byName(a.component, b.component)
	})
	for i := 1; i < len(parts); i++ {
		if parts[i].component == parts[i-1].component {
			return nil, problem(CodeComponent, "$bundle$ holds $component$ twice", name, parts[i].name)
		}
	}
	return &bundle{parts: parts}, nil
}

func (b *bundle) has(c *component) bool {
	return slices.ContainsFunc(b.parts, func(p part) bool { return p.component == c })
}

// spawnable checks that b can be a whole entity, and finds its archetype.
func (b *bundle) spawnable(w *World) (err error) {
	if b.archetype != nil {
		return nil
	}
	var dense []*component
	for _, p := range b.parts {
		if p.owner != nil && !b.has(p.owner) {
			return ownerMissing(p.component)
		}
		if !p.sparse {
			dense = append(dense, p.component)
		}
	}
	b.archetype, err = w.tables.archetypeOf(dense)
	return err
}

func spawnableOf[B any](w *World) (*bundle, error) {
	b, err := bundleOf[B](w)
	if err != nil {
		return nil, err
	}
	return b, b.spawnable(w)
}

func ownerMissing(c *component) error {
	return problem(CodeComponent, "$component$ exists only within $owner$, which the entity lacks", c.name, c.owner.name)
}
