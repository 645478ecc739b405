package replica

import (
	"context"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/layout"
)

// maxTypes bounds a room's shared components, and its types of input.
const maxTypes = 1024

// Member is the component of an entity that stands for a client. The room
// spawns and despawns these entities, and shares them with all. To put a client
// out, despawn its entity.
type Member struct {
	// ID is what [Config.Authenticate] returned.
	ID string
	// Here is false from when the connection breaks until the client resumes.
	Here bool
}

// A Hook is called within a tick, and has the world to itself.
type Hook func(t *ecs.Tick, w *ecs.World, member ecs.Entity)

// A Rule reports whether a member may see a component of an entity. It runs
// between ticks, and must only read the world.
type Rule func(w *ecs.World, member, entity ecs.Entity) bool

// Share sends component T of every entity to every client. Clients know it by
// the name of its Go type, without the package. Unexported fields are sent too;
// those tagged `atoll:"transient"` are not.
func Share[T any](e *atoll.Engine) error { return ShareIf[T](e, nil) }

// ShareIf is like [Share], but a client has only the values that the rule lets
// it see. The rule is asked about each member and entity after each tick.
func ShareIf[T any](e *atoll.Engine, visible Rule) error {
	return define(e, func(m *model, w *ecs.World) error { return share[T](m, w, visible) })
}

// OnInput lets clients send a T, and runs apply once for each, in the order of
// arrival. If *T has a method "Validate() error", a value that fails it closes
// its connection and never reaches the world.
func OnInput[T any](e *atoll.Engine, apply func(t *ecs.Tick, w *ecs.World, member ecs.Entity, input T)) error {
	return define(e, func(m *model, _ *ecs.World) error {
		described, err := describe[T]("input", m.catalog.Inputs)
		if err != nil {
			return err
		}
		if apply == nil {
			return failure(CodeModel, "input %s has no function", described.Name)
		}
		m.catalog.Inputs = append(m.catalog.Inputs, described)
		m.inputs[described.Name] = newInputType(apply)
		return nil
	})
}

// Presence gives each member a small state of its own: a client sends a T,
// which becomes a component of its entity and is shared with all.
func Presence[T any](e *atoll.Engine) error {
	if err := Share[T](e); err != nil {
		return err
	}
	return OnInput(e, func(t *ecs.Tick, w *ecs.World, member ecs.Entity, state T) { t.Check(ecs.Set(w, member, state)) })
}

// OnJoin calls a hook with the entity of each new member. A client that resumes
// is not new.
func OnJoin(e *atoll.Engine, hook Hook) error {
	return define(e, func(m *model, _ *ecs.World) error { return addHook(&m.onJoin, hook) })
}

// OnLeave calls a hook just before the room despawns a member who has left, or
// has been away for [Config.Grace].
func OnLeave(e *atoll.Engine, hook Hook) error {
	return define(e, func(m *model, _ *ecs.World) error { return addHook(&m.onLeave, hook) })
}

func addHook(hooks *[]Hook, hook Hook) error {
	if hook == nil {
		return failure(CodeModel, "a hook is nil")
	}
	*hooks = append(*hooks, hook)
	return nil
}

// A model is what a setup function has said about its room. It is no part of
// the world's state, and belongs to whoever has the engine's turn. Once a
// handler serves it, catalog and inputs no longer change, and any goroutine
// may read them.
type model struct {
	catalog         catalog
	mirrors         []*mirror
	inputs          map[string]inputType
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
	m = &model{inputs: map[string]inputType{}}
	if err := ecs.Declare(w, ecs.Component[anchor]{Default: anchor{m}}); err != nil {
		return nil, err
	}
	if m.members, err = ecs.NewQuery[memberColumns](w); err != nil {
		return nil, err
	}
	if err := m.watchRestores(w); err != nil {
		return nil, err
	}
	if err := w.Add(ecs.OnInput("replica inputs", m.obey), ecs.Serial("replica members", m.tick)); err != nil {
		return nil, err
	}
	return m, share[Member](m, w, nil)
}

func share[T any](m *model, w *ecs.World, visible Rule) error {
	described, err := describe[T]("component", m.catalog.Components)
	if err != nil {
		return err
	}
	mirror, err := newMirror[T](w, len(m.mirrors), visible)
	if err != nil {
		return err
	}
	m.catalog.Components, m.mirrors = append(m.catalog.Components, described), append(m.mirrors, mirror)
	return nil
}

// A catalog tells a client, as JSON, what a room shares and takes.
type catalog struct {
	Step          float64       `json:"step"`
	MaxInputBytes int           `json:"maxInputBytes"`
	Components    []description `json:"components"`
	Inputs        []description `json:"inputs,omitempty"`
}

type description struct {
	Name   string         `json:"name"`
	Schema *layout.Schema `json:"schema"`
}

func nameOf[T any]() string { return reflect.TypeFor[T]().Name() }

func find(list []description, name string) int {
	return slices.IndexFunc(list, func(d description) bool { return d.Name == name })
}

func describe[T any](noun string, others []description) (description, error) {
	name := nameOf[T]()
	schema, err := layout.Of[T]().Schema()
	switch {
	case err != nil:
		return description{}, failure(CodeModel, "%s %s cannot be sent", noun, layout.Of[T]()).CausedBy(err)
	case name == "":
		return description{}, failure(CodeModel, "%s %s needs a name; declare a type for it", noun, layout.Of[T]())
	case find(others, name) >= 0:
		return description{}, failure(CodeModel, "the room already has a %s type named %s", noun, name)
	case len(others) == maxTypes:
		return description{}, failure(CodeModel, "a room has at most %d %s types", maxTypes, noun)
	}
	return description{name, schema}, nil
}

// decode reads one value and nothing more.
func decode[T any](data []byte, value *T) error {
	rest, err := layout.Decode(data, value)
	if err == nil && len(rest) > 0 {
		return failure(CodeProtocol, "%d bytes follow a %s", len(rest), nameOf[T]())
	}
	return err
}

// An inputType handles encoded inputs of one Go type.
type inputType struct {
	// newCheck returns a function for one goroutine that vets an input.
	newCheck func() func([]byte) error
	apply    func(t *ecs.Tick, w *ecs.World, member ecs.Entity, data []byte)
}

func newInputType[T any](apply func(*ecs.Tick, *ecs.World, ecs.Entity, T)) inputType {
	// Each decode starts from zero, since apply may keep what a value holds.
	var zero, input T
	return inputType{
		newCheck: func() func([]byte) error {
			value := new(T)
			validator, validates := any(value).(interface{ Validate() error })
			return func(data []byte) error {
				*value = zero
				if err := decode(data, value); err != nil || !validates {
					return err
				}
				return validator.Validate()
			}
		},
		apply: func(t *ecs.Tick, w *ecs.World, member ecs.Entity, data []byte) {
			input = zero
			t.Check(decode(data, &input))
			apply(t, w, member, input)
		},
	}
}
