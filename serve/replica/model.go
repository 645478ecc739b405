package replica

import (
	"context"
	"sync/atomic"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
)

// A model is what a setup function has said about its room. It is no part of
// the world's state, and belongs to whoever has the engine's turn. Once a
// handler serves it, catalog and newDoors no longer change, and any goroutine
// may read them.
type model struct {
	catalog         catalog
	mirrors         []*mirror
	feeds           []feed
	newDoors        []func() door // by type of input
	arrivals        []arrival     // of the tick under way
	onJoin, onLeave []Hook
	members         *ecs.Query[memberColumns]
	step            float64 // seconds

	room atomic.Pointer[room] // that serves it, if any
}

// anchor lets a model be found from its engine, wherever that was set up: it
// is the default value of a component that no entity has.
type anchor struct {
	Model *model `atoll:"transient"`
}

func modelOf(w *ecs.World) *model { return ecs.Default[anchor](w).Model }

// define changes an engine's model. The first call makes it.
func define(e *atoll.Engine, change func(*model, *ecs.World) error) error {
	return e.View(context.Background(), func(w *ecs.World) (err error) {
		m := modelOf(w)
		if m == nil {
			if m, err = newModel(w); err != nil {
				return err
			}
		}
		if r := m.room.Load(); r != nil {
			return failure(CodeModel, "room %q is being served; say what it shares and takes in its setup function", r.name)
		}
		return change(m, w)
	})
}

func newModel(w *ecs.World) (m *model, err error) {
	m = &model{}
	if err := ecs.Declare(w, ecs.Component[anchor]{Default: anchor{m}}); err != nil {
		return nil, err
	}
	if m.members, err = ecs.NewQuery[memberColumns](w); err != nil {
		return nil, err
	}
	if err := m.watchRestores(w); err != nil {
		return nil, err
	}
	if err := w.Add(collect(m, "replica members", m.obey), ecs.Serial(inputSystem, m.tick)); err != nil {
		return nil, err
	}
	return m, share[Member](m, w, nil)
}

func share[T any](m *model, w *ecs.World, visible Rule) error {
	if _, ok := ecs.GetResource[T](w); ok {
		return failure(CodeModel, "%s is a resource, and Share is for components; call ShareResource", nameOf[T]())
	}
	return addShared[T](m, componentKind, func(place int) error {
		mirror, err := newMirror[T](w, place, visible)
		if err == nil {
			m.mirrors = append(m.mirrors, mirror)
		}
		return err
	})
}

// addShared lists T in the catalog, if follow can see to its values.
func addShared[T any](m *model, kind kind, follow func(place int) error) error {
	described, err := describe[T](kind.String(), m.catalog.Components)
	if err != nil {
		return err
	}
	if err := follow(len(m.catalog.Components)); err != nil {
		return err
	}
	described.Kind = kind
	m.catalog.Components = append(m.catalog.Components, described)
	return nil
}
