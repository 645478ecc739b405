package replica

import (
	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
)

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

// ShareResource sends the world's resource T to every client, whenever it has
// changed. It is encoded after each tick to find that out, so keep it small.
func ShareResource[T any](e *atoll.Engine) error {
	return define(e, func(m *model, w *ecs.World) error {
		return addShared[T](m, resourceKind, func(place int) error {
			if err := ecs.DeclareResource[T](w); err != nil {
				return err
			}
			m.mirrors = append(m.mirrors, newResourceMirror[T](w, place))
			return nil
		})
	})
}

// ShareEvent sends each event of type E to every client, with the state that it
// led to. The room drains their log as the next tick starts, before every
// system, and nothing else should. A client that is away or behind misses events:
// what it must know belongs in a component or a resource.
//
// The first call fails while a system counts on one that is yet to be added.
func ShareEvent[E any](e *atoll.Engine) error {
	return define(e, func(m *model, w *ecs.World) error {
		return addShared[E](m, eventKind, func(place int) error { return addFeed[E](m, w, place) })
	})
}

// OnInput lets clients send a T, and runs apply once for each, in the order of
// arrival. If *T has a method "Validate() error", a value that fails it closes
// its connection and never reaches the world. Many goroutines call that method,
// and it must not wait. If T has changed since a log was written, call
// [ecs.DeclareInput] first.
func OnInput[T any](e *atoll.Engine, apply func(t *ecs.Tick, w *ecs.World, member ecs.Entity, input T)) error {
	return define(e, func(m *model, w *ecs.World) error {
		described, err := describe[T]("input", m.catalog.Inputs)
		if err != nil {
			return err
		}
		if apply == nil {
			return failure(CodeModel, "input %s has no function", described.Name)
		}
		if err := addInput(m, w, apply); err != nil {
			return err
		}
		m.catalog.Inputs = append(m.catalog.Inputs, described)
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
