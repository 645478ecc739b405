package circuit

import (
	"context"
	"slices"
	"sync"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/layout"
)

// Binding ties a socket to the data of a kernel's caller.
type Binding struct {
	circuit *Circuit
	chip    int
	port    layout.Port // without a Type for Step
	// bind returns what moves a value between the runner and a row.
	bind func(w *kernelWorker, port int) func(row int)
}

// Read feeds an input from the column of its type.
func Read[T any](in Input[T]) Binding {
	return bindColumn(in.out, layout.Read, func(value *T, column *[]T) func(int) {
		return func(row int) { *value = (*column)[row] }
	})
}

// Write stores an output in the column of its type. A type that is also read
// is one column, changed in place once all of the row's chips have run.
func Write[T any](from Source[T]) Binding {
	return bindColumn(from.output(), layout.Write, func(value *T, column *[]T) func(int) {
		return func(row int) { (*column)[row] = *value }
	})
}

// Resource feeds an input from the resource of its type.
func Resource[T any](in Input[T]) Binding {
	return bindColumn(in.out, layout.Resource, func(value *T, column *[]T) func(int) {
		return func(int) { *value = (*column)[0] }
	})
}

// Step feeds an input with the length of the tick, in seconds.
func Step(in Input[float64]) Binding {
	return Binding{circuit: in.out.circuit, chip: in.out.chip, bind: func(w *kernelWorker, _ int) func(int) {
		value := &in.out.slot(w.runner).value
		return func(int) { *value = w.step }
	}}
}

func bindColumn[T any](o Out[T], access layout.Access, move func(value *T, column *[]T) func(int)) Binding {
	return Binding{o.circuit, o.chip, layout.Port{Type: layout.Of[T](), Access: access}, func(w *kernelWorker, port int) func(int) {
		column := new([]T)
		w.views = append(w.views, func(span *layout.Span) { *column = layout.Values[T](span.Columns[port]) })
		return move(&o.slot(w.runner).value, column)
	}}
}

// Named binds to the component or resource that was declared under this name,
// where the type alone does not say which is meant.
func (b Binding) Named(name string) Binding {
	b.port.Name = name
	return b
}

// NewKernel returns a kernel that runs the circuit, as it is now, once for each
// row. Give it to ecs.OnKernel or to a pipeline. Any goroutine may run it.
func NewKernel(c *Circuit, bindings ...Binding) (layout.Kernel, error) {
	probe, err := NewRunner(c)
	if err != nil {
		return nil, err
	}
	k := &kernel{bindings: slices.Clone(bindings), original: c, frozen: c.freeze()}
	fed, written := map[int]bool{}, map[layout.Port]bool{}
	for _, b := range bindings {
		if b.circuit != c {
			return nil, problem(CodeMisuse, c.name, "a binding is of another circuit")
		}
		writes := b.port.Access == layout.Write
		if writes && written[b.port] || !writes && fed[b.chip] {
			return nil, problem(CodeSecondWire, c.name, `the binding of "$chip$" sets what another has set`, diagnostics.With("chip", c.path(b.chip)))
		}
		if writes {
			written[b.port] = true
		} else {
			fed[b.chip] = true
			probe.provide(b.chip)
		}
		k.portOf = append(k.portOf, k.addPort(b.port))
	}
	if probe.missing > 0 {
		return nil, probe.missingError()
	}
	return k, nil
}

// freeze returns a copy that later changes do not reach.
func (c *Circuit) freeze() *Circuit {
	frozen := &Circuit{name: c.name, chips: slices.Clone(c.chips), groups: c.groups, plan: c.planned()}
	for i := range frozen.chips {
		frozen.chips[i].sockets = slices.Clone(frozen.chips[i].sockets)
	}
	return frozen
}

type kernel struct {
	original, frozen *Circuit
	bindings         []Binding
	portOf           []int // by binding
	ports            []layout.Port

	mu   sync.Mutex
	idle []*kernelCall
}

// kernelCall is the memory of one call. Calls that overlap have one each.
type kernelCall struct {
	workers []*kernelWorker
	work    func(worker int, span *layout.Span) // bound once, so that a call allocates nothing
}

type kernelWorker struct {
	runner        *Runner
	step          float64
	views         []func(*layout.Span)
	loads, stores []func(row int)
	err           error
}

func (k *kernel) addPort(port layout.Port) int {
	if port.Type == nil {
		return -1
	}
	for i, p := range k.ports {
		if p.Type == port.Type && p.Name == port.Name && (p.Access == layout.Resource) == (port.Access == layout.Resource) {
			k.ports[i].Access = max(p.Access, port.Access)
			return i
		}
	}
	k.ports = append(k.ports, port)
	return len(k.ports) - 1
}

func (k *kernel) Ports() []layout.Port { return slices.Clone(k.ports) }

func (k *kernel) Run(_ context.Context, call *layout.Call, done func(error)) {
	state := k.acquire()
	for len(state.workers) < call.Workers {
		state.workers = append(state.workers, k.newWorker())
	}
	for _, w := range state.workers {
		w.step, w.err = call.Step, nil
	}
	call.Parallel(state.work)
	var err error
	for _, w := range state.workers {
		if err == nil {
			err = w.err
		}
	}
	k.mu.Lock()
	k.idle = append(k.idle, state)
	k.mu.Unlock()
	done(err)
}

func (k *kernel) acquire() *kernelCall {
	k.mu.Lock()
	defer k.mu.Unlock()
	if last := len(k.idle) - 1; last >= 0 {
		state := k.idle[last]
		k.idle = k.idle[:last]
		return state
	}
	state := new(kernelCall)
	state.work = func(worker int, span *layout.Span) { state.workers[worker].run(span) }
	return state
}

func (k *kernel) newWorker() *kernelWorker {
	runner, _ := NewRunner(k.frozen) // Its plan is valid.
	runner.circuit = k.original      // The bindings' sockets are the original's.
	w := &kernelWorker{runner: runner}
	for i, b := range k.bindings {
		if move := b.bind(w, k.portOf[i]); b.port.Access == layout.Write {
			w.stores = append(w.stores, move)
		} else {
			w.loads = append(w.loads, move)
		}
	}
	return w
}

func (w *kernelWorker) run(span *layout.Span) {
	if w.err != nil {
		return
	}
	for _, view := range w.views {
		view(span)
	}
	defer w.runner.catch(&w.err)
	for row := range span.Len {
		for _, load := range w.loads {
			load(row)
		}
		w.runner.runAll()
		for _, store := range w.stores {
			store(row)
		}
	}
}
