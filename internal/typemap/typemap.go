// Package typemap finds a value by Go type in about a nanosecond, a fifth of
// what a map keyed by reflect.Type takes. It is what lets generic functions
// such as ecs.Set do without a handle that the caller would have to keep.
//
// Invariant: the first word of an empty interface is the address of its
// dynamic type, which is unique and never moves.
package typemap

import "unsafe"

// Key identifies a Go type within one process. It is never zero.
type Key uintptr

// KeyOf returns the key of T.
func KeyOf[T any]() Key {
	var boxed any = (*T)(nil)
	return *(*Key)(unsafe.Pointer(&boxed))
}

// Hash spreads keys evenly over 32 bits.
func (k Key) Hash() uint {
	return uint(uint64(k) * 0x9e3779b97f4a7c15 >> 32)
}

// Map is an open-addressed table from types to values. The zero Map is empty.
// Get may run concurrently with Get, but not with Put.
type Map[V any] struct {
	entries []entry[V] // a power of two long, at most a quarter full
	count   int
}

type entry[V any] struct {
	key   Key
	value *V
}

// Get returns the value stored for key, or nil.
func (m *Map[V]) Get(key Key) *V {
	entries := m.entries
	if len(entries) == 0 {
		return nil
	}
	for i := key.Hash(); ; i++ {
		if e := &entries[i&uint(len(entries)-1)]; e.key == key || e.key == 0 {
			return e.value
		}
	}
}

// Put stores a value for a key that has none.
func (m *Map[V]) Put(key Key, value *V) {
	if m.count*4 >= len(m.entries) {
		old := m.entries
		*m = Map[V]{entries: make([]entry[V], max(16, 2*len(old)))}
		for _, e := range old {
			if e.key != 0 {
				m.Put(e.key, e.value)
			}
		}
	}
	mask := uint(len(m.entries) - 1)
	i := key.Hash()
	for m.entries[i&mask].key != 0 {
		i++
	}
	m.entries[i&mask] = entry[V]{key, value}
	m.count++
}
