package ecs

import (
	"context"
	"errors"
	"slices"
	"unsafe"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/internal/memory"
	"github.com/atoll/atoll/layout"
)

// Keep makes state that lives outside the world part of its captures and
// snapshots, though not of its checksum. Both functions are called between
// ticks, and must not use the world. What get returns is copied; what set is
// given is its own. If a State has nothing under the name, set is not called. An
// error or a panic in either fails the capture or the restore.
func Keep[T any](w *World, name string, get func(context.Context) (T, error), set func(context.Context, T) error) error {
	return keep(w, name, get, set, nil)
}

// keep is Keep for state that may be blank, if isBlank is not nil. Blank state is
// left out of a State, so that a world without the keeper can take that, and a
// State with nothing under the name gives set the zero value.
func keep[T any](w *World, name string, get func(context.Context) (T, error), set func(context.Context, T) error, isBlank func(T) bool) error {
	if err := w.idle("Keep"); err != nil {
		return err
	}
	k, typ := &w.keeping, layout.Of[T]()
	if name == "" || k.stores.named[name] != nil || get == nil || set == nil {
		return problem(CodeMisuse, `kept state "$name$" needs a name of its own and both functions`, name)
	}
	if _, err := typ.Schema(); err != nil {
		return problem(CodeComponent, `kept state "$name$" cannot be saved`, name).CausedBy(err)
	}
	held := &store{label: name, typ: typ, values: memory.Vector{Shape: shapeOf[T]()}, given: true}
	held.values.Extend(1)
	put(&k.stores.named, name, held)
	added := keeper{
		store: held,
		get: func(ctx context.Context) (err error) {
			defer rescue(&err)
			value, err := get(ctx)
			*(*T)(held.values.Data), held.blank = value, isBlank != nil && isBlank(value)
			return err
		},
		set: func(ctx context.Context, value unsafe.Pointer) (err error) {
			defer rescue(&err)
			return set(ctx, layout.Clone(*(*T)(value)))
		},
	}
	if isBlank != nil {
		added.absent = unsafe.Pointer(new(T))
	}
	k.keepers = append(k.keepers, added)
	return nil
}

// KeepActor is [Keep] for the part of an actor that state points to. That is
// copied, and replaced, on the actor's goroutine between two of its messages.
func KeepActor[A, T any](w *World, name string, actor *actors.Ref[A], state func(A) *T) error {
	if actor == nil || state == nil {
		return problem(CodeMisuse, `kept state "$name$" needs an actor and a function`, name)
	}
	get := func(ctx context.Context) (T, error) {
		return actors.Ask(ctx, actor, func(a A, _ *actors.Context, _ struct{}) (T, error) {
			return layout.Clone(*state(a)), nil
		}, struct{}{})
	}
	set := func(ctx context.Context, value T) error {
		_, err := actors.Ask(ctx, actor, func(a A, _ *actors.Context, value T) (struct{}, error) {
			*state(a) = value
			return struct{}{}, nil
		}, value)
		return err
	}
	return Keep(w, name, get, set)
}

// keeping is what a world has for the sake of captures and restores.
type keeping struct {
	keepers []keeper
	stores  stores // what each keeper last gave
	id      *byte

	// These are for the capture or restore under way.
	state      *State
	adopt      bool
	base       uint64       // the stamp of rank zero
	components []*component // by kind
	archetypes []*archetype // by family
}

// identity tells a world from all others, without keeping it alive.
func (k *keeping) identity() *byte {
	if k.id == nil {
		k.id = new(byte)
	}
	return k.id
}

type keeper struct {
	*store
	get func(context.Context) error
	set func(context.Context, unsafe.Pointer) error
	// absent is what set gets from a State with nothing under the name. If it is
	// nil, set is not called.
	absent unsafe.Pointer
}

// rescue, when deferred, turns a panic in a user's code into an error.
func rescue(err *error) {
	if cause := recover(); cause != nil {
		*err = recovered(cause)
	}
}

func (k *keeping) fetch(ctx context.Context) error {
	for _, keeper := range k.keepers {
		if err := keeper.get(ctx); err != nil {
			return problem(CodeComponent, `kept state "$name$" could not be read`, keeper.label).CausedBy(err)
		}
	}
	return nil
}

// restore hands out kept state. If one refuses, the others get theirs back.
func (k *keeping) restore(ctx context.Context, s *State) error {
	if err := k.fetch(ctx); err != nil {
		return err
	}
	for i, keeper := range k.keepers {
		layout.ColumnAt(keeper.typ, keeper.values.Data, 1).Unshare()
		value := keeper.absent
		if saved := s.global(keptRole, keeper.label); saved != nil {
			value = saved.values.Data
		}
		if value == nil {
			continue
		}
		if err := keeper.set(ctx, value); err != nil {
			for _, done := range slices.Backward(k.keepers[:i]) {
				err = errors.Join(err, done.set(context.WithoutCancel(ctx), done.values.Data))
			}
			return problem(CodeSnapshot, `kept state "$name$" was refused`, keeper.label).CausedBy(err)
		}
	}
	return nil
}

func (s *State) global(role role, name string) *columnState {
	for i := range s.globals {
		if k := &s.kinds[s.globals[i].kind]; k.role == role && k.name == name {
			return &s.globals[i]
		}
	}
	return nil
}
