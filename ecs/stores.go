package ecs

import (
	"github.com/atoll/atoll/internal/memory"
	"github.com/atoll/atoll/internal/typemap"
	"github.com/atoll/atoll/layout"
)

// store holds the values of one type that belong to no entity: a resource, or
// a log of events.
type store struct {
	label  string // as the scheduler and errors know it, such as "resource main.Score"
	typ    *layout.Type
	values memory.Vector
	usage  usage // of a log
	// given is set for a resource that was first set outside any tick.
	given bool
	// blank is set for kept state whose last value is to be left out of a State.
	blank bool
}

// stores is all stores of one sort.
type stores struct {
	role   role
	world  *World // nil for kept state, which is always named in the set-up
	byType typemap.Map[store]
	named  map[string]*store
}

func storeOf[T any](s *stores) (*store, error) {
	key := typemap.KeyOf[T]()
	if found := s.byType.Get(key); found != nil {
		return found, nil
	}
	found, err := s.of(layout.Of[T]())
	if err == nil {
		s.byType.Put(key, found)
	}
	return found, err
}

func (s *stores) of(typ *layout.Type) (*store, error) {
	name := typ.String()
	found := s.named[name]
	if found == nil {
		found = &store{label: string(s.role) + " " + name, typ: typ, values: memory.Vector{Shape: memory.ShapeOf(typ.Go())}}
		if put(&s.named, name, found); s.world != nil {
			s.world.meet(s.role, name, found)
		}
	}
	if found.typ != typ {
		return nil, problem(CodeComponent, `two $sort$ types are named "$name$"; rename one`, s.role, name)
	}
	return found, nil
}

func declareIn[T any](w *World, s *stores) error {
	if err := w.writable(); err != nil {
		return err
	}
	_, err := storeOf[T](s)
	return err
}

// valuesOf returns what is stored of T.
func valuesOf[T any](w *World, s *stores) []T {
	w.readable()
	found, err := storeOf[T](s)
	if err != nil {
		return nil
	}
	return memory.Values[T](&found.values)
}

// declareStore returns the store for T, or a stand-in after a failure.
func declareStore[T any](d *declaration, s *stores, in *[]string) *store {
	found, err := storeOf[T](s)
	if err != nil {
		d.fail(err)
		return &store{}
	}
	include(in, found.label)
	return found
}
