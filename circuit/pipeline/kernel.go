package pipeline

import (
	"sync/atomic"

	"github.com/atoll/atoll/circuit"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/layout"
)

// Circuit runs a circuit on each message: in gets the message, and out is
// passed on. Its other inputs need defaults.
func Circuit[In, Out any](stream Stream[In], name string, c *circuit.Circuit, in circuit.Input[In], out circuit.Source[Out]) *Stage[Out, layout.Kernel] {
	kernel, err := circuit.NewKernel(c, circuit.Read(in).Named("in"), circuit.Write(out).Named("out"))
	stream.wires().feeds[0].from.pipeline.note(err)
	stage := Kernel[Out](stream, name, kernel)
	stage.out.stage.cheap = true
	return stage
}

// Kernel runs a kernel once for each batch, as one span. Its Read port gets the
// messages, and its Write port is passed on. The Write column starts as zeros,
// or as the messages if Out is In; the Read port is optional then. Lookup and
// Resource ports get the shared columns, in order.
//
// A batch that fails is halved and run again, until the messages that fail are
// found. With several workers, calls of the kernel overlap.
func Kernel[Out, In any](stream Stream[In], name string, kernel layout.Kernel, shared ...layout.Column) *Stage[Out, layout.Kernel] {
	var current atomic.Pointer[fittedKernel]
	out := newStage(stream, name, traits{}, func(w *worker[In, Out]) operator {
		k := &kernelWorker[In, Out]{worker: w, size: batchSize}
		return operator{process: func() error { return k.process(current.Load()) }}
	})
	install := func(kernel layout.Kernel) error {
		fitted, err := fit(out.stage, kernel, layout.Of[In](), layout.Of[Out](), shared)
		if err == nil {
			current.Store(fitted)
		}
		return err
	}
	out.stage.pipeline.note(install(kernel))
	return &Stage[Out, layout.Kernel]{out, swapper[layout.Kernel]{out.stage, install}}
}

// fittedKernel is a kernel whose ports suit its stage.
type fittedKernel struct {
	layout.Kernel
	columns     []layout.Column // by port; the shared ones are set
	read, write int             // ports; read may be -1
}

func fit(s *stage, kernel layout.Kernel, in, out *layout.Type, shared []layout.Column) (*fittedKernel, error) {
	if kernel == nil {
		return nil, s.problem(CodeMisuse, "needs a kernel")
	}
	ports := kernel.Ports()
	k := &fittedKernel{Kernel: kernel, columns: make([]layout.Column, len(ports)), read: -1, write: -1}
	for i, port := range ports {
		var given *layout.Type
		place := []diagnostics.Field{diagnostics.With("port", i), diagnostics.With("name", port.Name)}
		switch {
		case port.Access == layout.Read && k.read < 0:
			k.read, given = i, in
		case port.Access == layout.Write && k.write < 0:
			k.write, given = i, out
		case len(shared) > 0 && (port.Access == layout.Lookup || port.Access == layout.Resource && shared[0].Len() == 1):
			k.columns[i], given, shared = shared[0], shared[0].Type(), shared[1:]
		default:
			return nil, s.problem(CodeMisuse, `has nothing for port $port$ "$name$" of its kernel: it fills one Read port, `+
				`one Write port, and each other from a shared column, which for a Resource holds one value`, place...)
		}
		if port.Type != nil && port.Type != given {
			return nil, s.problem(CodeMisuse, `has a $given$ for port $port$ "$name$" of its kernel, which takes a $wanted$`,
				append(place, diagnostics.With("given", given), diagnostics.With("wanted", port.Type))...)
		}
	}
	if k.write < 0 || k.read < 0 && in != out {
		return nil, s.problem(CodeMisuse, "needs a kernel that reads a $in$ and writes a $out$", diagnostics.With("in", in), diagnostics.With("out", out))
	}
	return k, nil
}

type kernelWorker[In, Out any] struct {
	*worker[In, Out]
	size int                  // the most messages in the next call
	idle *kernelCall[In, Out] // nil during a call, and so after a panic in one
}

// kernelCall is the memory of a call.
type kernelCall[In, Out any] struct {
	layout.Call
	inputs  [batchSize]In
	outputs [batchSize]Out
	result  chan error
	done    func(error)
}

func newKernelCall[In, Out any]() *kernelCall[In, Out] {
	c := &kernelCall[In, Out]{result: make(chan error, 1)}
	c.done = func(err error) { c.result <- err }
	c.Call = layout.Call{Spans: make([]layout.Span, 1), Workers: 1, Parallel: func(work func(int, *layout.Span)) { work(0, &c.Spans[0]) }}
	return c
}

func (k *kernelWorker[In, Out]) process(kernel *fittedKernel) error {
	batch := k.in[k.next:][:min(k.size, len(k.in)-k.next)]
	n, size, call := len(batch), k.size, k.idle
	if call == nil {
		call = newKernelCall[In, Out]()
	}
	for i := range batch {
		call.inputs[i] = batch[i].value
	}
	if same, ok := any(&call.inputs).(*[batchSize]Out); ok {
		copy(call.outputs[:n], same[:n])
	}
	span := &call.Spans[0]
	span.Len, span.Columns = n, append(span.Columns[:0], kernel.columns...)
	span.Columns[kernel.write] = layout.ColumnOf(call.outputs[:n])
	if kernel.read >= 0 {
		span.Columns[kernel.read] = layout.ColumnOf(call.inputs[:n])
	}

	k.idle, k.size, k.shared = nil, max(n/2, 1), n > 1 // as they must be if Run panics
	ctx, cancel := k.stage.attemptContext()
	defer cancel()
	kernel.Run(ctx, &call.Call, call.done)
	err := <-call.result
	if err == nil {
		for i := range batch {
			k.out = append(k.out, message[Out]{call.outputs[i], batch[i].ticket})
		}
		k.next, k.size = k.next+n, min(2*size, batchSize)
	}
	clear(call.inputs[:n])
	clear(call.outputs[:n])
	k.idle = call
	return err
}
