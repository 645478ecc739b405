package ecs

import (
	"errors"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/atoll/atoll/internal/memory"
	"github.com/atoll/atoll/layout"
)

// Send queues an input for the next tick that starts, and for that tick alone.
// Any goroutine may call it, and it never blocks. The input belongs to the
// world from then on.
//
// It fails if no system takes a T, if [Config.MaxInputs] inputs are waiting,
// or if the world has halted or is closed. While an engine logs the world's ticks,
// it also fails if the input cannot be encoded, or if 256 MiB of inputs are waiting.
func Send[T any](w *World, input T) error {
	_, err := w.send(layout.Of[T](), unsafe.Pointer(&input))
	return err
}

func (w *World) send(typ *layout.Type, input unsafe.Pointer) (number uint64, err error) {
	in := &w.inputs
	if in.replaying.Load() && inSystem() {
		return 0, nil // It was sent when this tick first ran.
	}
	in.mutex.Lock()
	defer in.mutex.Unlock()
	queue := in.byType[typ]
	switch {
	case in.refusal != nil:
		return 0, in.refusal
	case queue == nil:
		return 0, problem(CodeSchedule, "no system takes an input of type $type$; add one with OnInput", typ)
	case len(in.order) >= w.config.MaxInputs:
		return 0, pastLimit("inputs wait for a tick", "max_inputs", w.config.MaxInputs)
	}
	number = in.taken + uint64(len(in.order)) + 1
	// The tape is shown the queue's copy, which keeps the caller's off the heap.
	if queue.waiting.Append(input); in.tape != nil {
		if err := in.tape.noteSent(queue, queue.waiting.At(queue.waiting.Len-1), number); err != nil {
			queue.waiting.Pop()
			return 0, err
		}
	}
	in.order = append(in.order, queue)
	in.waiting.Add(1)
	return number, nil
}

// Inputs is this tick's inputs of a type, in the order sent.
type Inputs[T any] []T

func (Inputs[T]) bind(d *declaration, offset uintptr) {
	typ := layout.Of[T]()
	// Inputs are all that a replay has, so they cannot hold addresses.
	if _, err := layout.ColumnOf([]T(nil)).Encode(nil); err != nil {
		d.fail(err)
	}
	d.takesInputs = true
	var queue *inputQueue
	d.enrol = append(d.enrol, func(*system) { queue = d.world.inputs.queueFor(typ) })
	share(d, offset, func() Inputs[T] { return memory.Values[T](&queue.current) })
}

// OnInput returns a system that runs once for each input of type T, in the
// order sent. Like a [Serial] system, it has the world to itself.
func OnInput[T any](name string, run func(t *Tick, w *World, input T), options ...Option) System {
	return newSystem(name, serial, options, run == nil, func(t *Tick, inputs *Inputs[T]) {
		for _, input := range *inputs {
			run(t, t.cursor.world, input)
		}
	})
}

// inputs is the one door into a world from other goroutines.
type inputs struct {
	waiting   atomic.Int32
	replaying atomic.Bool

	mutex     sync.Mutex
	byType    map[*layout.Type]*inputQueue
	declared  map[*layout.Type]Input
	enveloped map[*layout.Type]bool
	queues    []*inputQueue
	order     []*inputQueue // where each waiting input is, in the order sent
	taken     uint64
	refusal   error
	tape      *tape

	current bool // this tick has inputs
	given   bool // they come from a log, not from the queue
}

type inputQueue struct {
	waiting, current memory.Vector
	Input
	typ     *layout.Type
	schema  *layout.Schema // once it has been checked
	decoder decoder
}

func (in *inputs) queueFor(typ *layout.Type) *inputQueue {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	if in.byType[typ] == nil {
		empty := memory.Vector{Shape: memory.ShapeOf(typ.Go())}
		queue := &inputQueue{waiting: empty, current: empty, Input: in.declared[typ], typ: typ}
		if queue.Name == "" {
			queue.Name = typ.String()
		}
		put(&in.byType, typ, queue)
		in.queues = append(in.queues, queue)
	}
	return in.byType[typ]
}

// advance hands the waiting inputs to the tick that starts.
func (in *inputs) advance() {
	if in.given || !in.current && in.waiting.Load() == 0 {
		return
	}
	in.mutex.Lock()
	defer in.mutex.Unlock()
	for _, queue := range in.queues {
		queue.current.Reset()
		queue.waiting, queue.current = queue.current, queue.waiting
	}
	if in.tape != nil {
		in.tape.advance()
	}
	in.taken += uint64(len(in.order))
	in.order = in.order[:0]
	in.current = in.waiting.Swap(0) > 0
}

// close refuses further inputs, and returns how many are waiting.
func (in *inputs) close(refusal error) int {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	if in.tape == nil || !in.tape.patient || !errors.Is(refusal, CodeHalted) {
		in.refusal = refusal
	}
	return len(in.order)
}

// reopen takes inputs again after a restore.
func (in *inputs) reopen() { in.close(nil) }
