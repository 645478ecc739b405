package ecs

import "fmt"

// Entity is a handle: a 32-bit index, and a 32-bit generation that tells apart
// the entities that have had that index. The zero Entity is never alive.
type Entity uint64

func entityAt(index, generation uint32) Entity { return Entity(generation)<<32 | Entity(index) }

// Index returns the entity's place in the world. It is reused after a despawn.
func (e Entity) Index() uint32 { return uint32(e) }

// Generation returns a number that no other entity with this index has had.
func (e Entity) Generation() uint32 { return uint32(e >> 32) }

// String returns index and generation, as in "7v2".
func (e Entity) String() string { return fmt.Sprintf("%dv%d", e.Index(), e.Generation()) }

// record says where the entity with some index is stored.
type record struct {
	generation uint32
	// location is a table's id times the range size, plus a row. There is no
	// table 0: such a location marks a free slot, and is the next free one.
	location uint32
}
