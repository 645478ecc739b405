package circuit

import "github.com/atoll/atoll/diagnostics"

// Source is what a wire starts from: a chip, an [Input] or an [Out].
type Source[T any] interface {
	output() Out[T]
}

// Out is an output socket. Any number of wires may start from it.
type Out[T any] struct {
	circuit *Circuit
	chip    int
}

func (o Out[T]) output() Out[T] { return o }

// Get returns the value that the runner last computed. It panics if the runner
// was made of another circuit, or before the chip was added.
func (o Out[T]) Get(r *Runner) T { return o.slot(r).value }

func (o Out[T]) slot(r *Runner) *slot[T] {
	if o.circuit != r.circuit || uint(o.chip) >= uint(len(r.cells)) {
		panic(problem(CodeMisuse, r.circuit.name, "the socket is of another circuit, or newer than the runner"))
	}
	return r.cells[o.chip].(*slot[T])
}

// In is an input socket. It needs one wire, or a default.
type In[T any] struct {
	circuit     *Circuit
	chip, index int
}

// From wires the socket to a source in the same circuit.
func (in In[T]) From(source Source[T]) {
	s := in.edit()
	switch {
	case s == nil:
	case source == nil || source.output().circuit != in.circuit:
		in.circuit.fail(CodeMisuse, `"$chip$" is wired to something outside the circuit; reach a nested socket with its Of method`,
			diagnostics.With("chip", in.circuit.path(in.chip)))
	case s.source == noChip:
		s.source = source.output().chip
	default:
		s.second = source.output().chip
	}
}

// Default sets the value that the socket has while it has no wire.
func (in In[T]) Default(value T) {
	if s := in.edit(); s != nil {
		s.fallback = func() cell { return &slot[T]{value: value} }
	}
}

// Cut removes the socket's wires.
func (in In[T]) Cut() {
	if s := in.edit(); s != nil {
		s.source, s.second = noChip, noChip
	}
}

// edit returns nil for the socket of a chip that the circuit refused.
func (in In[T]) edit() *socket {
	if in.chip == noChip {
		return nil
	}
	in.circuit.plan = nil
	return &in.circuit.chips[in.chip].sockets[in.index]
}

// Input is a value that comes from outside the circuit: from [Input.Set], from
// a kernel's column, or by a wire of the circuit that it is nested in.
type Input[T any] struct{ out Out[T] }

// NewInput adds an input, which is required unless it is given a default.
func NewInput[T any](c *Circuit, name string) Input[T] {
	pass := func(value T) T { return value }
	return Input[T]{Out[T]{c, c.add(chip{name: name, input: true, newCell: newSlot[T], f: pass, bind: bind1[T, T]}, 1)}}
}

func (in Input[T]) output() Out[T] { return in.out }

// Default sets the value that the input has until it is given one.
func (in Input[T]) Default(value T) Input[T] {
	In[T]{in.out.circuit, in.out.chip, 0}.Default(value)
	return in
}

// Set gives the input a value for the runner's next runs. It panics as
// [Out.Get] does.
func (in Input[T]) Set(r *Runner, value T) {
	in.out.slot(r).value = value
	r.provide(in.out.chip)
}
