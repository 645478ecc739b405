package actors

import (
	"iter"
	"reflect"
)

// Batch is a run of 1 to 256 messages, lying in their link's ring. It is valid
// until the handler returns.
//
// A message is spent once it is taken. Those not taken, because the handler
// returned or panicked, come again in the next batch. So with [Batch.All] a
// panic costs one message, and the rest are handled once, in order. A handler
// that takes none has failed on the first.
type Batch[M any] struct {
	messages []M
	taken    int
}

// Len returns how many messages are yet to be taken.
func (b *Batch[M]) Len() int { return len(b.messages) - b.taken }

// All takes the messages one by one.
func (b *Batch[M]) All() iter.Seq[M] {
	return func(yield func(M) bool) {
		messages := b.messages
		for i := b.taken; uint(i) < uint(len(messages)); i++ {
			b.taken = i + 1
			if !yield(messages[i]) {
				return
			}
		}
	}
}

// Take takes up to n messages at once, so a panic costs all of them. The slice
// is the ring's own memory: the handler may change it, but must not keep it.
func (b *Batch[M]) Take(n int) []M {
	start := b.taken
	b.taken += min(max(n, 0), b.Len())
	return b.messages[start:b.taken:b.taken]
}

// reader is the batchReader of a Link[M].
type reader[M any] struct {
	_        cacheLine
	batch    Batch[M]
	ring     *ring
	slots    []M
	handle   func(*Batch[M])
	pointers bool
	_        cacheLine
}

// run returns up to n slots from a position on, as far as the ring's end.
func (rd *reader[M]) run(position, n uint64) []M {
	rest := rd.slots[position&uint64(len(rd.slots)-1):]
	return rest[:min(n, uint64(len(rest)))]
}

func (rd *reader[M]) read(n uint64) {
	rd.batch = Batch[M]{messages: rd.run(rd.ring.head.Load(), n)}
	rd.handle(&rd.batch)
	rd.settle(uint64(rd.batch.taken))
}

func (rd *reader[M]) abandon(error) { rd.settle(uint64(max(rd.batch.taken, 1))) }

func (rd *reader[M]) settle(n uint64) {
	rd.release(n)
	rd.ring.advance(n)
}

// release clears slots for the garbage collector. Slots without pointers stay
// as they are: writing them would take their cache lines from the sender.
func (rd *reader[M]) release(n uint64) {
	if rd.pointers {
		first := rd.run(rd.ring.head.Load(), n)
		clear(first)
		clear(rd.slots[:n-uint64(len(first))])
	}
}

func holdsPointers(t reflect.Type) bool {
	switch kind := t.Kind(); kind {
	case reflect.Array:
		return holdsPointers(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if holdsPointers(field.Type) {
				return true
			}
		}
		return false
	default:
		return kind > reflect.Complex128
	}
}
