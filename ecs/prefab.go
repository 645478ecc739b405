package ecs

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"unsafe"

	"github.com/atoll/atoll/internal/memory"
	"github.com/atoll/atoll/layout"
)

// Limits of a prefab, with all its children.
const (
	maxPrefabEntities = 1 << 16
	maxPrefabDepth    = 64
)

// Value is one component, or a [Bundle], for a [Prefab].
type Value struct {
	typ       *layout.Type
	data      unsafe.Pointer
	component *component // if the type does not tell
}

// ValueOf returns a component or bundle as a Value.
func ValueOf[B any](value B) Value {
	return Value{typ: layout.Of[B](), data: unsafe.Pointer(new(layout.Clone(value)))}
}

// Prefab is a pattern for entities: components chosen at run time, and prefabs
// for its children. It never changes, and belongs to the world that made it: its
// methods may be called wherever that world may be used.
type Prefab struct {
	world    *World
	bundle   *bundle
	typ      *layout.Type // a struct with a field for each component
	shape    *memory.Shape
	template unsafe.Pointer
	// Each child has a ChildOf, whose target is set as it is spawned.
	children        []*Prefab
	entities, depth int
	// asChild is this prefab with a ChildOf, once it has been made a child.
	asChild *Prefab
}

// NewPrefab returns a prefab with the given components. Of two values for one
// component, the later counts.
func (w *World) NewPrefab(values ...Value) (*Prefab, error) {
	return (&Prefab{world: w, bundle: &bundle{}, entities: 1, depth: 1}).With(values...)
}

// With returns a prefab like p, with further or other values.
func (p *Prefab) With(values ...Value) (*Prefab, error) {
	w := p.world
	if err := w.writable(); err != nil {
		return nil, err
	}
	sources := map[*component]unsafe.Pointer{}
	for _, part := range p.bundle.parts {
		sources[part.component] = unsafe.Add(p.template, part.offset)
	}
	for _, value := range values {
		parts, err := value.parts(w)
		if err != nil {
			return nil, err
		}
		for _, part := range parts {
			sources[part.component] = unsafe.Add(value.data, part.offset)
		}
	}
	derived := *p
	derived.asChild = nil
	if err := derived.lay(sources); err != nil {
		return nil, err
	}
	return &derived, nil
}

func (v Value) parts(w *World) ([]part, error) {
	switch {
	case v.typ == nil:
		return nil, problem(CodeComponent, "a prefab was given an empty Value; make one with ValueOf")
	case v.component != nil && w.named[v.component.name] != v.component:
		return nil, problem(CodeMisuse, "the value of $component$ belongs to another world", v.component.name)
	case v.component != nil:
		return []part{{component: v.component}}, nil
	}
	return w.appendParts(nil, v.typ, 0)
}

// lay makes the template, from a value for each component.
func (p *Prefab) lay(sources map[*component]unsafe.Pointer) (err error) {
	components := slices.SortedFunc(maps.Keys(sources), byName)
	fields := make([]reflect.StructField, len(components))
	for i, c := range components {
		fields[i] = reflect.StructField{Name: "F" + strconv.Itoa(i), Type: c.typ.Go()}
	}
	p.typ = layout.For(reflect.StructOf(fields))
	p.shape = memory.ShapeOf(p.typ.Go())
	p.template = p.shape.Make(1)
	parts := make([]part, len(components))
	for i, c := range components {
		parts[i] = part{c, p.typ.Go().Field(i).Offset}
		c.shape.Copy(unsafe.Add(p.template, parts[i].offset), sources[c])
	}
	layout.ColumnAt(p.typ, p.template, 1).Unshare()
	p.bundle, err = newBundle("the prefab", parts)
	return err
}

// WithChildren returns a prefab like p, with further children. Each is spawned
// along with it, and is its [ChildOf].
func (p *Prefab) WithChildren(children ...*Prefab) (*Prefab, error) {
	derived := *p
	derived.children, derived.asChild = slices.Clip(p.children), nil
	for _, child := range children {
		if child == nil || child.world != p.world {
			return nil, problem(CodeMisuse, "a child must be a prefab of the same world")
		}
		if child.asChild == nil {
			var err error
			if child.asChild, err = child.With(ValueOf(ChildOf{})); err != nil {
				return nil, err
			}
		}
		derived.children = append(derived.children, child.asChild)
		derived.entities, derived.depth = derived.entities+child.entities, max(derived.depth, child.depth+1)
		if derived.entities > maxPrefabEntities || derived.depth > maxPrefabDepth {
			return nil, problem(CodeLimit, "a prefab has at most $entities$ entities, on $depth$ levels", maxPrefabEntities, maxPrefabDepth)
		}
	}
	return &derived, nil
}

// Spawn makes an entity and its children, and returns the entity. The overrides
// apply to it alone. No two entities share a slice or map.
//
// An override that adds a component derives a new prefab each time. To spawn
// many like that, derive one with [Prefab.With] and keep it.
func (p *Prefab) Spawn(overrides ...Value) (e Entity, err error) {
	w := p.world
	if err := w.writable(); err != nil {
		return 0, err
	}
	value := p.newValue()
	if !p.overwrite(value, overrides) {
		if p, err = p.With(overrides...); err != nil {
			return 0, err
		}
		value = p.newValue()
	}
	if err := errors.Join(w.admit(p.entities), p.spawnable()); err != nil {
		return 0, err
	}
	return p.spawn(value)
}

// newValue returns a shallow copy of the template.
func (p *Prefab) newValue() unsafe.Pointer {
	value := p.shape.Make(1)
	p.shape.Copy(value, p.template)
	return value
}

// overwrite reports whether the overrides are all of components that p has.
func (p *Prefab) overwrite(value unsafe.Pointer, overrides []Value) bool {
	for _, override := range overrides {
		parts, err := override.parts(p.world)
		if err != nil {
			return false
		}
		for _, from := range parts {
			i := slices.IndexFunc(p.bundle.parts, func(to part) bool { return to.component == from.component })
			if i < 0 {
				return false
			}
			from.shape.Copy(unsafe.Add(value, p.bundle.parts[i].offset), unsafe.Add(override.data, from.offset))
		}
	}
	return true
}

func (p *Prefab) spawnable() error {
	for _, child := range p.children {
		if err := child.spawnable(); err != nil {
			return err
		}
	}
	return p.bundle.spawnable(p.world)
}

func (p *Prefab) spawn(value unsafe.Pointer) (Entity, error) {
	layout.ColumnAt(p.typ, value, 1).Unshare()
	e, err := p.world.spawn(p.bundle, value)
	for i := 0; i < len(p.children) && err == nil; i++ {
		child := p.children[i]
		value := child.newValue()
		for _, part := range child.bundle.parts {
			if part.component == known[ChildOf](p.world) {
				*(*ChildOf)(unsafe.Add(value, part.offset)) = Parent(e)
			}
		}
		_, err = child.spawn(value)
	}
	return e, err
}
