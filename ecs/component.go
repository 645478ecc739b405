package ecs

import (
	"cmp"
	"reflect"
	"unsafe"

	"github.com/atoll/atoll/internal/memory"
	"github.com/atoll/atoll/internal/typemap"
	"github.com/atoll/atoll/layout"
)

// Component holds the options of a component type, for [Declare].
type Component[T any] struct {
	// Name replaces the default, which is the type as Go spells it. Checksums
	// and the order of rows depend on names, so set one to keep them the same
	// when the type is renamed.
	Name string
	// Sparse keeps the component out of the entity's table. Adding and removing
	// it is then several times faster, and iterating over it slower.
	Sparse bool
	// Default is the value that [Add] and prefab files start from.
	Default T
	// Within names a component, as With[Owner]{}, without which this one cannot
	// exist: it is refused where the owner is missing, and goes when that goes.
	Within Owner
	// Finalize runs once for each value that goes: by removal, despawn or
	// Close, or because the command that carried it was dropped. It does not
	// run for a value that is overwritten. Calls come one at a time, in a fixed
	// order, after the change that caused them.
	Finalize func(Entity, T)
	// Cascade, for a [Relation], despawns an entity when its target is
	// despawned. Otherwise the entity just loses the relation.
	Cascade bool
}

// Owner is a [With] that names the owner of a component.
type Owner interface {
	component(*World) (*component, error)
}

// Declare sets the options of T, before its first use. A type with no options
// needs no declaration, except to make its name known, and may have one at any
// time.
func Declare[T any](w *World, options Component[T]) error {
	if err := w.idle("Declare"); err != nil {
		return err
	}
	typ := layout.Of[T]()
	if reflect.ValueOf(options).IsZero() {
		_, err := w.componentFor(typ)
		return err
	}
	var owner *component
	if options.Within != nil {
		var err error
		if owner, err = options.Within.component(w); err != nil {
			return err
		}
	}
	if options.Finalize != nil && w.spread != nil {
		return errFinalizer(typ.String())
	}
	if w.typed[typ] != nil {
		return problem(CodeComponent, "$type$ is already in use; declare it once, before its first use", typ)
	}
	if _, ok := relationOffset(typ); options.Cascade && !ok {
		return problem(CodeComponent, "$type$ sets Cascade but does not embed ecs.Relation", typ)
	}
	c, err := w.addTyped(cmp.Or(options.Name, typ.String()), typ)
	if err != nil {
		return err
	}
	c.sparse = options.Sparse
	initial := layout.Clone(options.Default)
	c.initial = unsafe.Pointer(&initial)
	if finalize := options.Finalize; finalize != nil {
		c.finalize = func(e Entity, value unsafe.Pointer) { finalize(e, *(*T)(value)) }
		c.noticed, c.involved = true, true
	}
	if options.Cascade {
		c.relation.cascade = true
	}
	if c.owner = owner; owner != nil {
		c.involved, owner.involved = true, true
		owner.dependents = insertByName(owner.dependents, c)
	}
	w.schedule.stages = nil
	return nil
}

// component is a component type within one world.
type component struct {
	id     int // given out at run time: no order may depend on it
	shape  *memory.Shape
	sparse bool
	// noticed is set if anything must happen when a value goes, and involved if
	// there is more to any change than storing or dropping a value.
	noticed, involved          bool
	tracksAdded, tracksChanged bool
	finder                     *finder

	name       string
	typ        *layout.Type
	initial    unsafe.Pointer // nil for the zero value
	owner      *component
	dependents []*component
	finalize   func(Entity, unsafe.Pointer)
	relation   *relationIndex
	removals   *removalLog
	// stock is set once a resident kernel uses the component, and lookedUpFreely
	// once there is a Lookup outside systems.
	stock          *stock
	lookedUpFreely bool
	// message is set for the hidden component behind an Inbox.
	message *messageType
}

// newDefault returns a fresh copy of the default value.
func (c *component) newDefault() unsafe.Pointer {
	value := c.shape.Make(1)
	if c.initial != nil {
		c.shape.Copy(value, c.initial)
		layout.ColumnAt(c.typ, value, 1).Unshare()
	}
	return value
}

// depth is the number of owners above c.
func (c *component) depth() int {
	if c.owner == nil {
		return 0
	}
	return 1 + c.owner.depth()
}

// catalog is what a world knows about types. It changes on one goroutine,
// never while systems run in parallel.
type catalog struct {
	components typemap.Map[component]
	bundles    typemap.Map[bundle]
	typed      map[*layout.Type]*component
	named      map[string]*component
	relations  []*component // by name
	watched    []*component // those with a removal log
	latecomers []latecomer
}

// known returns the component for T, or nil if the world has never seen one.
func known[T any](w *World) *component {
	key := typemap.KeyOf[T]()
	c := w.components.Get(key)
	if c == nil {
		if c = w.typed[layout.Of[T]()]; c != nil {
			w.components.Put(key, c)
		}
	}
	return c
}

// componentFor returns the component for a Go type, registering it if need be.
func (w *World) componentFor(typ *layout.Type) (*component, error) {
	if c := w.typed[typ]; c != nil {
		return c, nil
	}
	return w.addTyped(typ.String(), typ)
}

func (w *World) addTyped(name string, typ *layout.Type) (*component, error) {
	if isBundle(typ) {
		return nil, problem(CodeComponent, "$type$ is a bundle, where a single component is needed", typ)
	}
	if _, ok := paramOf(typ.Go()); ok {
		return nil, problem(CodeComponent, "$type$ is a param, where a component is needed; name the component itself", typ)
	}
	c, err := w.addComponent(name, typ)
	if err != nil {
		return nil, err
	}
	if offset, ok := relationOffset(typ); ok {
		c.relation = newRelationIndex(offset, typ.Go() == reflect.TypeFor[ChildOf]())
		c.noticed, c.involved = true, true
		w.relations = insertByName(w.relations, c)
	}
	if put(&w.typed, typ, c); typ.Go() != reflect.TypeFor[ChildOf]() {
		w.meet(denseRole, name, nil)
	}
	return c, nil
}

func (w *World) addComponent(name string, typ *layout.Type) (*component, error) {
	switch {
	case w.named[name] != nil:
		return nil, problem(CodeComponent, `two components are named "$name$"; give one another Name with Declare`, name)
	case len(w.named) == maxComponents:
		return nil, problem(CodeLimit, "$name$ is past the limit of $limit$ component types", name, maxComponents)
	case typ.Size() > layout.MaxSize:
		return nil, problem(CodeLimit, "$name$ takes $size$ bytes, past the limit of $limit$; keep the bulk in a slice",
			name, typ.Size(), layout.MaxSize)
	}
	c := &component{id: len(w.named), name: name, typ: typ, shape: memory.ShapeOf(typ.Go())}
	put(&w.named, name, c)
	return c, nil
}

// componentNamed returns the component with a stable name.
func (w *World) componentNamed(name string) (*component, error) {
	if c := w.named[name]; c != nil && c.message == nil {
		return c, nil
	}
	return nil, problem(CodeComponent, `no component is named "$name$"$hint$`, name, nearest(name, w.named))
}
