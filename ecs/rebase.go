package ecs

// Invariant: a pointer is used only with the layout.Type that it was found with.

import (
	"bytes"
	"context"
	"encoding"
	"maps"
	"reflect"
	"slices"
	"unsafe"

	"github.com/atoll/atoll/internal/control"
	"github.com/atoll/atoll/layout"
	"github.com/atoll/atoll/random"
)

// globalStores returns the resources and kept state, by the names of [control.Globals].
func (w *World) globalStores(ctx context.Context) (map[string]*store, error) {
	all := map[string]*store{}
	for _, s := range w.resources.named {
		all[s.label] = s
	}
	for _, k := range w.keeping.keepers {
		all["kept state "+k.label] = k.store
	}
	return all, w.keeping.fetch(ctx)
}

func (c controls) Globals(ctx context.Context) (control.Globals, error) {
	stores, err := c.world.globalStores(ctx)
	if err != nil {
		return nil, err
	}
	copies := control.Globals{}
	for name, s := range stores {
		if s.values.Len > 0 {
			copies[name] = layout.ColumnAt(s.typ, s.values.Shape.Make(1), 1)
			s.values.Shape.Copy(copies[name].Pointer(), s.values.Data)
			copies[name].Unshare()
		}
	}
	return copies, nil
}

func (c controls) Rebase(ctx context.Context, from, to control.Globals) (followed, held []string, err error) {
	w := c.world
	saved, err := c.Globals(ctx)
	if err != nil {
		return nil, nil, err
	}
	stores, err := w.globalStores(ctx)
	if err != nil {
		return nil, nil, err
	}
	var r rebasing
	for _, name := range slices.Sorted(maps.Keys(saved)) {
		s, before := stores[name], len(r.followed)
		value := r.merge(name, s.typ, saved[name].Pointer(), pointerAs(s.typ, from[name]), pointerAs(s.typ, to[name]))
		switch keeper := slices.IndexFunc(w.keeping.keepers, func(k keeper) bool { return k.store == s }); {
		case len(r.followed) == before:
		case keeper >= 0:
			if err := w.keeping.keepers[keeper].set(ctx, value); err != nil {
				return nil, nil, problem(CodeSnapshot, `kept state "$name$" was refused`, s.label).CausedBy(err)
			}
		case value == nil:
			s.values.Len = 0
		default:
			s.replace(value)
		}
	}
	return r.followed, r.held, nil
}

func pointerAs(t *layout.Type, c layout.Column) unsafe.Pointer {
	if c.Type() != t {
		return nil
	}
	return c.Pointer()
}

// randomSources change with every draw, and a new seed must reach them all the same.
var randomSources = []reflect.Type{
	reflect.TypeFor[random.Generator](), reflect.TypeFor[*random.Generator](),
	reflect.TypeFor[random.Stream](), reflect.TypeFor[*random.Stream](),
}

// rebasing lists the values and fields that two set-ups give differently.
type rebasing struct{ followed, held []string }

// merge returns what a saved value becomes: to, or saved, which it may have
// changed. A set-up that gives no such value is nil.
func (r *rebasing) merge(name string, t *layout.Type, saved, from, to unsafe.Pointer) unsafe.Pointer {
	switch goType := t.Go(); {
	case sameValue(t, from, to) || sameValue(t, saved, to):
	case sameValue(t, saved, from) || slices.Contains(randomSources, goType) && to != nil:
		r.followed = append(r.followed, name)
		return to
	case from == nil || to == nil || goType.Kind() != reflect.Struct || reflect.PointerTo(goType).Implements(reflect.TypeFor[encoding.BinaryMarshaler]()):
		r.held = append(r.held, name)
	default:
		for field := range goType.Fields() {
			if field.Tag.Get("atoll") == "transient" {
				continue
			}
			in := func(value unsafe.Pointer) unsafe.Pointer { return unsafe.Add(value, field.Offset) }
			merged := r.merge(name+"."+field.Name, layout.For(field.Type), in(saved), in(from), in(to))
			reflect.NewAt(field.Type, in(saved)).Elem().Set(reflect.NewAt(field.Type, merged).Elem())
		}
	}
	return saved
}

// sameValue compares what a snapshot would hold. A value that none can hold is
// left for the checksum to report.
func sameValue(t *layout.Type, a, b unsafe.Pointer) bool {
	if a == nil || b == nil {
		return a == b
	}
	x, _ := layout.ColumnAt(t, a, 1).Encode(nil)
	y, _ := layout.ColumnAt(t, b, 1).Encode(nil)
	return bytes.Equal(x, y)
}
