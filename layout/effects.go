package layout

import "iter"

// Effects is what a kernel orders for one span: spawns, despawns, changes of
// components and messages. If the call succeeds they take place at the next
// sync, in the order of spans and then as added. The zero value is empty.
type Effects struct {
	list    []effect
	values  []byte
	spawned uint64
}

// Effect is one order.
type Effect struct {
	// Port is the number of the kernel's port, which says what is to be done.
	Port int
	// Target is an entity, or what [Effects.Spawn] returned for the same span:
	// the count of its spawns so far. No entity has a handle below 2³².
	Target uint64
	// Value is the bytes of a value of the port's type. Despawn and Remove have
	// none.
	Value []byte
}

type effect struct {
	target     uint64
	port, size uint32
}

// Order adds an effect on a target, with a copy of the value.
func (e *Effects) Order(port int, target uint64, value []byte) {
	e.list = append(e.list, effect{target, uint32(port), uint32(len(value))})
	e.values = append(e.values, value...)
}

// Spawn orders an entity on a Spawn port. The span's later effects may have the
// result as their target.
func (e *Effects) Spawn(port int, value []byte) (pending uint64) {
	e.spawned++
	e.Order(port, e.spawned, value)
	return e.spawned
}

// Len returns the number of effects.
func (e *Effects) Len() int { return len(e.list) }

// Reset drops the effects. It keeps their memory, unless that has become far
// more than they took.
func (e *Effects) Reset() {
	if cap(e.list) > 1024+8*len(e.list) {
		e.list, e.values = nil, nil
	}
	e.list, e.values, e.spawned = e.list[:0], e.values[:0], 0
}

// All returns the effects in the order added.
func (e *Effects) All() iter.Seq[Effect] {
	return func(yield func(Effect) bool) {
		values := e.values
		for _, entry := range e.list {
			if !yield(Effect{int(entry.port), entry.target, values[:entry.size:entry.size]}) {
				return
			}
			values = values[entry.size:]
		}
	}
}
