package wasmpool

import (
	"context"
	_ "embed" // for QueueHeader
	"fmt"
	"math"
	"sync/atomic"

	"github.com/atoll/atoll/diagnostics"
)

//go:embed atoll_queue.h
var queueHeader string

// QueueHeader returns a C header with the guests' side of a [Queue].
func QueueHeader() []byte { return []byte(queueHeader) }

// queueTries bounds one push or pop, which guests could otherwise keep from
// ending by writing over the queue.
const queueTries = 1 << 16

// queueHead starts a queue, as in atoll_queue.h. The cells follow.
type queueHead struct {
	capacity, sleepers atomic.Uint32
	_                  [56]byte
	tail               atomic.Uint32
	_                  [60]byte
	head               atomic.Uint32
	_                  [60]byte
}

const queueHeadSize = 192

// Queue is a bounded, first-in first-out queue in shared memory. Any number of
// goroutines and guests may push and pop. Its values are 32 bits: numbers, or
// the addresses of larger messages.
//
// A cell holds a value and, in its high half, its turn: p when it awaits the
// push at position p, and p+1 when it awaits the pop. One compare-and-swap of
// the cell does either, and whoever finds the tail or head behind moves it on.
// So a guest that is stopped halfway holds up nobody.
type Queue struct {
	shared  *SharedMemory
	address uint32
	state   *queueHead
	cells   []atomic.Uint64
}

// QueueBytes returns the bytes that a queue of a capacity takes.
func QueueBytes(capacity uint32) uint32 { return queueHeadSize + 8*min(capacity, maxQueueCapacity) }

// NewQueue makes an empty queue in the [QueueBytes] bytes at an address, which is
// a multiple of 8, or better of 64. The capacity is a power of two, from 2 on.
func NewQueue(shared *SharedMemory, address, capacity uint32) (*Queue, error) {
	if capacity < 2 || capacity > maxQueueCapacity || capacity&(capacity-1) != 0 {
		return nil, diagnostics.BadSetting("capacity", fmt.Sprintf("must be a power of two between 2 and %d, not %d", maxQueueCapacity, capacity))
	}
	bytes, err := shared.memory.aligned(address, uint64(QueueBytes(capacity)), 8)
	if err != nil {
		return nil, err
	}
	clear(bytes)
	q := &Queue{shared, address, &castBytes[queueHead](bytes, 1)[0], castBytes[atomic.Uint64](bytes[queueHeadSize:], int(capacity))}
	q.state.capacity.Store(capacity)
	for position := range q.cells {
		q.cells[position].Store(uint64(position) << 32)
	}
	return q, nil
}

// Address returns the pointer to give to guests, as an atoll_queue *.
func (q *Queue) Address() uint32 { return q.address }

// Len returns about how many values the queue holds.
func (q *Queue) Len() int {
	head := q.state.head.Load()
	return min(max(int(int32(q.state.tail.Load()-head)), 0), len(q.cells))
}

// TryPush adds a value, unless the queue is full.
func (q *Queue) TryPush(value uint32) bool {
	_, _, ok := q.try(q.pushing(value))
	return ok
}

// TryPop takes the oldest value, unless the queue is empty.
func (q *Queue) TryPop() (value uint32, ok bool) {
	cell, _, ok := q.try(q.popping())
	return uint32(cell), ok
}

// Push adds a value, and waits for room until ctx ends.
func (q *Queue) Push(ctx context.Context, value uint32) error {
	_, err := q.await(ctx, q.pushing(value))
	return err
}

// Pop takes the oldest value, and waits for one until ctx ends.
func (q *Queue) Pop(ctx context.Context) (uint32, error) { return q.await(ctx, q.popping()) }

// A queueStep is a push or a pop. It takes the cell at the cursor's position p
// from turn p+from to turn p+to, and leaves a value there.
type queueStep struct {
	cursor          *atomic.Uint32
	from, to, value uint32
}

func (q *Queue) pushing(value uint32) queueStep { return queueStep{&q.state.tail, 0, 1, value} }
func (q *Queue) popping() queueStep             { return queueStep{&q.state.head, 1, uint32(len(q.cells)), 0} }

// try returns the cell as it found it, and the address of its turn.
func (q *Queue) try(step queueStep) (cell uint64, turnAddress uint32, ok bool) {
	for range queueTries {
		position := step.cursor.Load()
		index := position & uint32(len(q.cells)-1)
		cell, turnAddress = q.cells[index].Load(), q.address+queueHeadSize+8*index+4
		switch ahead := int32(uint32(cell>>32) - position - step.from); {
		case ahead < 0:
			return cell &^ math.MaxUint32, turnAddress, false
		case ahead > 0:
			step.cursor.CompareAndSwap(position, position+1)
		case q.cells[index].CompareAndSwap(cell, uint64(position+step.to)<<32|uint64(step.value)):
			step.cursor.CompareAndSwap(position, position+1)
			if q.state.sleepers.Load() != 0 {
				q.shared.Notify(turnAddress, math.MaxUint32)
			}
			return cell, turnAddress, true
		}
	}
	return 0, 0, false
}

func (q *Queue) await(ctx context.Context, step queueStep) (uint32, error) {
	for {
		cell, turnAddress, ok := q.try(step)
		if ok {
			return uint32(cell), nil
		}
		if ctx.Err() != nil {
			return 0, diagnostics.Error(CodeCanceled, "gave up waiting for the queue at address $address$",
				diagnostics.With("address", q.address)).CausedBy(context.Cause(ctx))
		}
		if turnAddress != 0 {
			q.state.sleepers.Add(1)
			_ = q.shared.Wait(ctx, turnAddress, uint32(cell>>32)) // It fails only as ctx ends.
			q.state.sleepers.Add(math.MaxUint32)
		}
	}
}
