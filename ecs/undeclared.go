package ecs

// A snapshot has the names of types, and only the program can say what they are.
// The params of systems do. A type that a Serial system is the first to use works
// for the whole of a first run, and is missed by the load that follows it. So the
// world notes such types, and the engine warns of them once it saves.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/atoll/atoll/diagnostics"
)

// latecomer is a type that became known after the set-up.
type latecomer struct {
	kind
	store *store // of a resource or event
}

// meet notes a type that has just become known.
func (w *World) meet(role role, name string, s *store) {
	if w.ticking || w.tick > 0 || w.inputs.tape != nil {
		w.latecomers = append(w.latecomers, latecomer{kind{role: role, name: name}, s})
	}
}

func (c controls) WarnOfUndeclared() {
	w := c.world
	w.latecomers = slices.DeleteFunc(w.latecomers, func(l latecomer) bool {
		if l.store != nil && l.store.values.Len == 0 {
			return false // So far it has only been asked for.
		}
		w.report(diagnostics.Warn(CodeUndeclared,
			"the $kind$ was first used after the set-up, so a new process will refuse this world's snapshots; add $call$ to the set-up",
			diagnostics.With("kind", l.String()), diagnostics.With("call", l.declaration())).At(w.tick).From(w.config.Name))
		return true
	})
}

func (c controls) WarnOfUnsavable() {
	w := c.world
	for component := range w.Components() {
		if _, err := component.Type().Schema(); err != nil {
			w.report(diagnostics.Warn(CodeComponent,
				`component "$name$" cannot be saved, so the world will halt at the first checkpoint at which an entity has one`,
				diagnostics.With("name", component.Name())).CausedBy(err).From(w.config.Name))
		}
	}
}

// declaration returns the call that makes a kind known.
func (k kind) declaration() string {
	switch k.role {
	case resourceRole:
		return fmt.Sprintf("ecs.DeclareResource[%s](world)", k.name)
	case eventRole:
		return fmt.Sprintf("ecs.DeclareEvent[%s](world)", k.name)
	case messageRole:
		return fmt.Sprintf("a system with an ecs.Inbox[%s]", k.name)
	case keptRole:
		return fmt.Sprintf("ecs.Keep(world, %q, get, set)", k.name)
	default:
	}
	typ, options := k.name, []string(nil)
	if !strings.Contains(k.name, ".") { // Go would spell it with its package.
		typ, options = "T", []string{fmt.Sprintf("Name: %q", k.name)}
	}
	if k.role == sparseRole {
		options = append(options, "Sparse: true")
	}
	return fmt.Sprintf("ecs.Declare(world, ecs.Component[%s]{%s})", typ, strings.Join(options, ", "))
}

// maxUnknownKinds bounds the types that one error lists.
const maxUnknownKinds = 20

// unknownKinds returns an error that names each saved type which the world lacks.
func (l *loader) unknownKinds() error {
	var names, calls []string
	hint := ""
	for _, saved := range l.saved.head.Kinds {
		k := kind{role: role(saved.Role), name: l.migration.rename(saved.Name)}
		if len(names) == maxUnknownKinds || l.world.knownAs(k.role, k.name).typ != nil || l.migration.drops(saved.Name) {
			continue
		}
		names, calls = append(names, fmt.Sprintf("%q", k.name)), append(calls, k.declaration())
		if hint == "" {
			hint = l.hintFor(k)
		}
	}
	if names == nil {
		return nil
	}
	return problem(CodeSnapshot, "the world knows no $types$, which the snapshot holds; before the load, add $calls$; "+
		"or list what has changed in the migration as Renamed or Dropped$hint$",
		strings.Join(names, " or "), strings.Join(calls, " and "), hint)
}

// hintFor looks for a slip: in a key of the migration, or else in the type's name.
func (l *loader) hintFor(k kind) string {
	if key := l.migration.misspelt(k.name); key != "" {
		return fmt.Sprintf("; Renamed has the key %q, which may mean %q", key, k.name)
	}
	switch {
	case k.role == messageRole:
		return ""
	case k.role.isComponent():
		return nearest(k.name, l.world.named)
	}
	return nearest(k.name, l.world.storesOf(k.role).named)
}
