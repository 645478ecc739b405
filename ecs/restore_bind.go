package ecs

import (
	"github.com/atoll/atoll/layout"
)

// bind finds the world's components and archetypes for those of a State, and
// returns its number of entities. It changes nothing that a result depends on.
func (w *World) bind(s *State) (live int, err error) {
	if s == nil || s.rangeSize == 0 {
		return 0, errEmptyState
	}
	if err := w.fitsRanges(s.rangeSize); err != nil {
		return 0, err
	}
	k := &w.keeping
	k.components, k.archetypes = lengthen(k.components[:0], len(s.kinds)), k.archetypes[:0]
	for i, kind := range s.kinds {
		if kind.count > 0 {
			if k.components[i], err = w.bindKind(kind); err != nil {
				return 0, err
			}
		}
	}
	for _, f := range s.families {
		k.archetypes = append(k.archetypes, w.tables.keyed(f.key))
	}
	tables := 0
	for i := range s.ranges {
		for _, t := range s.ranges[i].tables {
			if t.family == inSet {
				continue
			}
			if err := w.wake(t); err != nil {
				return 0, err
			}
			live, tables = live+len(t.slots), tables+1
		}
	}
	if max(tables, len(s.ranges)) >= w.tables.limit {
		return 0, problem(CodeLimit, "the state has more than $limit$ tables", w.tables.limit-1)
	}
	return live, w.admit(live - w.live)
}

func (w *World) fitsRanges(size int) error {
	if size == w.config.RangeSize {
		return nil
	}
	return problem(CodeSnapshot, "the state has ranges of $size$ entities, and the world of $own$; "+
		"the size is part of a world's definition, so set ecs.range_size to the former", size, w.config.RangeSize)
}

// wake gives the archetype of a table its components, if it is dormant.
func (w *World) wake(t tableState) error {
	if w.keeping.archetypes[t.family].id != dormant {
		return nil
	}
	components := make([]*component, len(t.columns))
	for i, col := range t.columns {
		components[i] = w.keeping.components[col.kind]
	}
	_, err := w.tables.archetypeOf(components)
	return err
}

// bindKind returns the component behind a kind, if it has one. A type that needs
// no declaration is made known.
func (w *World) bindKind(k kind) (c *component, err error) {
	if w.knownAs(k.role, k.name).typ == nil && k.name == k.typ.String() {
		switch k.role {
		case denseRole:
			_, err = w.componentFor(k.typ)
		case resourceRole, eventRole:
			_, err = w.storesOf(k.role).of(k.typ)
		default:
		}
	}
	own := w.knownAs(k.role, k.name)
	if err != nil || own.typ != k.typ || own.role != k.role {
		return nil, problem(CodeSnapshot, "the state holds the $kind$, which this world lacks or declares otherwise", k.String()).CausedBy(err)
	}
	return own.component, nil
}

// counterpart is what a world has under some name, if its typ is not nil.
type counterpart struct {
	role      role
	typ       *layout.Type
	component *component
}

// knownAs looks a name up. A component is found however it is stored.
func (w *World) knownAs(role role, name string) counterpart {
	switch {
	case role == messageRole:
		if c := w.named[inboxPrefix+name]; c != nil && c.message != nil {
			return counterpart{role, c.message.typ, c}
		}
	case role.isComponent():
		if c := w.named[name]; c != nil && c.message == nil {
			if role = denseRole; c.sparse {
				role = sparseRole
			}
			return counterpart{role, c.typ, c}
		}
	default:
		if held := w.storesOf(role).named[name]; held != nil {
			return counterpart{role: role, typ: held.typ}
		}
	}
	return counterpart{}
}

// typeNamed returns the type with a name, in any role, or nil.
func (w *World) typeNamed(name string) *layout.Type {
	for _, role := range [...]role{denseRole, messageRole, resourceRole, eventRole, keptRole} {
		if typ := w.knownAs(role, name).typ; typ != nil {
			return typ
		}
	}
	return nil
}

func (w *World) knows(name string) bool { return w.typeNamed(name) != nil }

func (w *World) storesOf(wanted role) *stores {
	for role, all := range w.globals {
		if role == wanted {
			return all
		}
	}
	return nil
}
