package ecs

// The functions here change one entity at once. For a type seen before, in a
// world at rest, they allocate nothing.

import (
	"iter"
	"unsafe"

	"github.com/atoll/atoll/internal/typemap"
	"github.com/atoll/atoll/layout"
)

// Spawn makes an entity from one component or a [Bundle]. Within a loop over
// the world it returns the handle at once, and the entity is alive when the
// loop ends.
func Spawn[B any](w *World, value B) (Entity, error) {
	b := w.bundles.Get(typemap.KeyOf[B]())
	if b == nil || b.archetype == nil || w.busy != 0 || w.live >= w.config.MaxEntities {
		return spawnWithChecks(w, value)
	}
	if e := w.spawnAgain(&b.spot, unsafe.Pointer(&value)); e != 0 {
		return e, nil
	}
	t, e, err := w.newEntity(b)
	if err == nil {
		t.place(e, b, unsafe.Pointer(&value))
		w.conclude(t.home)
	}
	return e, err
}

// newEntity takes a handle, which is alive once it is placed in the table.
func (w *World) newEntity(b *bundle) (*table, Entity, error) {
	t, _, err := w.reserve(b.archetype, 1)
	if err != nil {
		return nil, 0, err
	}
	b.remember(t)
	return t, t.home.entity(t.home.takeSlot()), nil
}

func spawnWithChecks[B any](w *World, value B) (Entity, error) {
	b, err := spawning[B](w, 1)
	if err != nil {
		return 0, err
	}
	return w.spawn(b, unsafe.Pointer(&value))
}

// spawning checks that n entities can be spawned from B.
func spawning[B any](w *World, n int) (*bundle, error) {
	if err := w.writable(); err != nil {
		return nil, err
	}
	if err := w.admit(n); err != nil {
		return nil, err
	}
	w.reclaim()
	return spawnableOf[B](w)
}

// spawn keeps value until the change is made.
func (w *World) spawn(b *bundle, value unsafe.Pointer) (Entity, error) {
	w.reclaim()
	t, e, err := w.newEntity(b)
	if err != nil {
		return 0, err
	}
	return e, w.change(func() error {
		t.place(e, b, value)
		w.conclude(t.home)
		return nil
	})
}

// Despawn ends an entity, and reports whether it was alive.
func (w *World) Despawn(e Entity) bool {
	if w.busy != 0 && w.mustWait() {
		return w.change(func() error { w.Despawn(e); return nil }) == nil && w.Alive(e)
	}
	if !w.Alive(e) {
		return false
	}
	r := w.rangeOf(e)
	r.despawn(e)
	w.live--
	w.review(r)
	w.conclude(r)
	return true
}

// Set gives an entity a component, or each of a [Bundle], overwriting any that
// it has. Within a loop over the world, it does so when the loop ends, if it
// then can.
func Set[B any](w *World, e Entity, value B) error {
	key, set := typemap.KeyOf[B](), w.lastSet.set
	if !w.lastSet.fits(key, e) || !w.quick(e, w.lastSet.component) {
		c := w.components.Get(key)
		switch {
		case c == nil || !w.quick(e, c):
			return setSlowly(w, e, value)
		case !c.sparse:
			if stored := w.setDense(e, c); stored != nil {
				*(*B)(stored) = value
				return nil
			}
			return setSlowly(w, e, value)
		}
		if set = w.setFor(e, c); set == nil {
			return setSlowly(w, e, value)
		}
		w.keepSet(key, e, c, set)
	}
	if row := set.admit(e.Index() & w.mask); row >= 0 {
		*valueIn[B](set, row) = value
		return nil
	}
	return setSlowly(w, e, value)
}

// setSlowly keeps the address of the value out of Set, where it stays in registers.
func setSlowly[B any](w *World, e Entity, value B) error {
	b := w.bundles.Get(typemap.KeyOf[B]())
	if b == nil || w.busy != 0 {
		return setWithChecks(w, e, value)
	}
	if b.single != nil {
		known[B](w) // The next Set may take a shortcut.
	}
	return w.set(e, b, unsafe.Pointer(&value))
}

func setWithChecks[B any](w *World, e Entity, value B) error {
	if err := w.writable(); err != nil {
		return err
	}
	b, err := bundleOf[B](w)
	if err != nil {
		return err
	}
	return w.orderSet(e, b, unsafe.Pointer(&value))
}

// orderSet is set, now or when the loop ends. In the second case the caller
// never learns of a refusal, so the value goes to its finalizers.
func (w *World) orderSet(e Entity, b *bundle, value unsafe.Pointer) error {
	waits := w.mustWait()
	return w.change(func() error {
		err := w.set(e, b, value)
		if waits && err != nil {
			w.ranges[0].abandon(e, b, value)
			w.conclude(w.ranges[0])
		}
		return err
	})
}

func (w *World) set(e Entity, b *bundle, value unsafe.Pointer) error {
	if !w.Alive(e) {
		return notAlive(e)
	}
	if c := w.orphan(e, b); c != nil {
		return ownerMissing(c)
	}
	r := w.rangeOf(e)
	err := r.putAll(e, b, value)
	w.conclude(r)
	return err
}

// Add gives an entity the default value of a component, unless it has one.
func Add[T any](w *World, e Entity) error {
	if err := w.writable(); err != nil {
		return err
	}
	if known[T](w) == nil {
		if _, err := w.componentFor(layout.Of[T]()); err != nil {
			return err
		}
	}
	return w.change(func() error {
		if Has[T](w, e) {
			return nil
		}
		return Set(w, e, Default[T](w))
	})
}

// Default returns the default that was declared for T, or its zero value.
func Default[T any](w *World) (value T) {
	w.readable()
	if c := known[T](w); c != nil && c.initial != nil {
		return layout.Clone(*(*T)(c.initial))
	}
	return value
}

// Remove takes a component, or each of a [Bundle], from an entity, and reports
// whether it had any. A removal that cannot be made halts the world: one past a
// limit, or of a bundle that [Set] would refuse.
func Remove[T any](w *World, e Entity) bool {
	key, set := typemap.KeyOf[T](), w.lastSet.set
	if !w.lastSet.fits(key, e) || !w.quick(e, w.lastSet.component) {
		c := w.components.Get(key)
		switch {
		case c == nil || !w.quick(e, c):
			return removeSlowly[T](w, e)
		case !c.sparse:
			return w.removeDense(e, c) || w.remove(e, c)
		}
		if set = w.setFor(e, c); set == nil {
			return false
		}
		w.keepSet(key, e, c, set)
	}
	slot := e.Index() & w.mask
	if !set.bare || set.rows[slot] == 0 {
		return removeSlowly[T](w, e)
	}
	hole, last := set.dismiss(slot)
	*valueIn[T](set, hole) = *valueIn[T](set, last)
	return true
}

func removeSlowly[T any](w *World, e Entity) bool {
	w.readable()
	if c := known[T](w); c != nil {
		return w.remove(e, c)
	}
	return removeBundle[T](w, e)
}

func (w *World) remove(e Entity, c *component) bool {
	if w.busy != 0 && w.mustWait() {
		return w.change(func() error { w.remove(e, c); return nil }) == nil && w.Alive(e) && w.has(c, e.Index())
	}
	if !w.Alive(e) {
		return false
	}
	r := w.rangeOf(e)
	had, err := r.strip(e, c)
	if err != nil {
		w.failRemoval(c.name, e, err)
	}
	w.conclude(r)
	return had
}

// removeBundle is Remove for a type that is not a component of the world.
func removeBundle[B any](w *World, e Entity) bool {
	if w.bundles.Get(typemap.KeyOf[B]()) == nil && !isBundle(layout.Of[B]()) {
		return false
	}
	b, err := bundleOf[B](w)
	if err != nil {
		w.failRemoval(layout.Of[B]().String(), e, err)
		return false
	}
	if w.busy != 0 && w.mustWait() {
		return w.change(func() error { removeBundle[B](w, e); return nil }) == nil && w.Alive(e) && w.hasAny(e, b)
	}
	if !w.Alive(e) {
		return false
	}
	r := w.rangeOf(e)
	had, err := r.stripAll(e, b)
	if err != nil {
		w.failRemoval(layout.Of[B]().String(), e, err)
	}
	w.conclude(r)
	return had
}

func (w *World) failRemoval(name string, e Entity, cause error) {
	w.halt(problem(CodeHalted, "$component$ could not be removed from entity $entity$", name, e).CausedBy(cause))
}

// locate returns where an entity keeps c, which may be nil, or a nil column.
func (w *World) locate(c *component, e Entity) (*column, int) {
	if c == nil || !w.Alive(e) {
		return nil, 0
	}
	return w.find(c, e.Index())
}

// Has reports whether an entity is alive and has a component.
func Has[T any](w *World, e Entity) bool {
	w.readable()
	col, _ := w.locate(known[T](w), e)
	return col != nil
}

// EntitiesWith yields each entity that has a component, with its value, in index
// order. Changes made meanwhile take effect when the loop ends. For several
// components, or for speed, use a [Query].
func EntitiesWith[T any](w *World) iter.Seq2[Entity, T] {
	return func(yield func(Entity, T) bool) {
		w.readable()
		c := known[T](w)
		if c == nil {
			return
		}
		for e := range w.entitiesFrom(0, c) {
			if value, _ := Get[T](w, e); !yield(e, value) {
				return
			}
		}
	}
}

// Get returns an entity's component. For many calls, a [Lookup] is faster.
func Get[T any](w *World, e Entity) (value T, ok bool) {
	w.readable()
	c := known[T](w)
	w.acquire(c)
	if col, row := w.locate(c, e); col != nil {
		return *(*T)(col.at(row)), true
	}
	return value, false
}
