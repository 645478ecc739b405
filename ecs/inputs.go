package ecs

import (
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
// It fails if no system takes a T, if [Config.InputLimit] inputs are waiting,
// or if the world has halted or is closed.
func Send[T any](w *World, input T) error {
	in := &w.inputs
	in.mutex.Lock()
	defer in.mutex.Unlock()
	queue := in.byType[layout.Of[T]()]
	switch {
	case in.refusal != nil:
		return in.refusal
	case queue == nil:
		return problem(CodeSchedule, "no system takes an input of type $type$; add one with OnInput", layout.Of[T]())
	case int(in.waiting.Load()) >= w.config.InputLimit:
		return pastLimit("inputs wait for a tick", "input_limit", w.config.InputLimit)
	}
	queue.waiting.Append(unsafe.Pointer(&input))
	in.waiting.Add(1)
	return nil
}

// Waiting returns the number of inputs that no tick has taken yet. Any
// goroutine may call it.
func (w *World) Waiting() int { return int(w.inputs.waiting.Load()) }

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
	waiting atomic.Int32
	mutex   sync.Mutex
	byType  map[*layout.Type]*inputQueue
	queues  []*inputQueue
	refusal error
	current bool // this tick has inputs
}

type inputQueue struct{ waiting, current memory.Vector }

func (in *inputs) queueFor(typ *layout.Type) *inputQueue {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	if in.byType[typ] == nil {
		empty := memory.Vector{Shape: memory.ShapeOf(typ.Go())}
		put(&in.byType, typ, &inputQueue{empty, empty})
		in.queues = append(in.queues, in.byType[typ])
	}
	return in.byType[typ]
}

// advance hands the waiting inputs to the tick that starts.
func (in *inputs) advance() {
	if !in.current && in.waiting.Load() == 0 {
		return
	}
	in.mutex.Lock()
	defer in.mutex.Unlock()
	for _, queue := range in.queues {
		queue.current.Reset()
		queue.waiting, queue.current = queue.current, queue.waiting
	}
	in.current = in.waiting.Swap(0) > 0
}

// close refuses further inputs, and returns how many are waiting.
func (in *inputs) close(refusal error) int {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	in.refusal = refusal
	return int(in.waiting.Load())
}

// reopen takes inputs again after a restore.
func (in *inputs) reopen() { in.close(nil) }
