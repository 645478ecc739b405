package circuit

import (
	"reflect"

	"github.com/atoll/atoll/diagnostics"
)

// Chip1 is a chip with one input.
type Chip1[A, R any] struct {
	A In[A]
	Out[R]
}

// Chip2 is a chip with two inputs.
type Chip2[A, B, R any] struct {
	A In[A]
	B In[B]
	Out[R]
}

// Chip3 is a chip with three inputs.
type Chip3[A, B, C, R any] struct {
	A In[A]
	B In[B]
	C In[C]
	Out[R]
}

// Chip4 is a chip with four inputs.
type Chip4[A, B, C, D, R any] struct {
	A In[A]
	B In[B]
	C In[C]
	D In[D]
	Out[R]
}

// ChipN is a chip with any number of inputs of one type.
type ChipN[A, R any] struct {
	In []In[A]
	Out[R]
}

// Func1 adds a chip that computes f. The result of f must depend on its
// arguments alone: f may be skipped, or run on several goroutines at once.
func Func1[A, R any](c *Circuit, name string, f func(A) R) Chip1[A, R] {
	out := addChip[R](c, name, 1, f, bind1[A, R])
	return Chip1[A, R]{In[A]{c, out.chip, 0}, out}
}

// Func2 is [Func1] for two arguments.
func Func2[A, B, R any](c *Circuit, name string, f func(A, B) R) Chip2[A, B, R] {
	out := addChip[R](c, name, 2, f, bind2[A, B, R])
	return Chip2[A, B, R]{In[A]{c, out.chip, 0}, In[B]{c, out.chip, 1}, out}
}

// Func3 is [Func1] for three arguments.
func Func3[A, B, C, R any](c *Circuit, name string, f func(A, B, C) R) Chip3[A, B, C, R] {
	out := addChip[R](c, name, 3, f, bind3[A, B, C, R])
	return Chip3[A, B, C, R]{In[A]{c, out.chip, 0}, In[B]{c, out.chip, 1}, In[C]{c, out.chip, 2}, out}
}

// Func4 is [Func1] for four arguments.
func Func4[A, B, C, D, R any](c *Circuit, name string, f func(A, B, C, D) R) Chip4[A, B, C, D, R] {
	out := addChip[R](c, name, 4, f, bind4[A, B, C, D, R])
	return Chip4[A, B, C, D, R]{In[A]{c, out.chip, 0}, In[B]{c, out.chip, 1}, In[C]{c, out.chip, 2}, In[D]{c, out.chip, 3}, out}
}

// FuncN is [Func1] for n arguments of one type. f must not keep the slice.
func FuncN[A, R any](c *Circuit, name string, n int, f func([]A) R) ChipN[A, R] {
	if n < 0 || n > maxSockets {
		c.fail(CodeLimit, `chip "$chip$" has $count$ inputs, and may have 0 to $limit$`,
			diagnostics.With("chip", name), diagnostics.With("count", n), diagnostics.With("limit", maxSockets))
		n = 0
	}
	out := addChip[R](c, name, n, variadic[A, R](f), bindN[A, R])
	ch := ChipN[A, R]{make([]In[A], n), out}
	for i := range ch.In {
		ch.In[i] = In[A]{c, out.chip, i}
	}
	return ch
}

func addChip[R any](c *Circuit, name string, sockets int, f any, bind binder) Out[R] {
	if reflect.ValueOf(f).IsNil() {
		c.fail(CodeMisuse, `chip "$chip$" has no function`, diagnostics.With("chip", name))
	}
	return Out[R]{c, c.add(chip{name: name, f: f, newCell: newSlot[R], bind: bind}, sockets)}
}

// From wires the chip's input, and returns the chip.
func (ch Chip1[A, R]) From(a Source[A]) Chip1[A, R] {
	ch.A.From(a)
	return ch
}

// From wires the chip's inputs, and returns the chip.
func (ch Chip2[A, B, R]) From(a Source[A], b Source[B]) Chip2[A, B, R] {
	ch.A.From(a)
	ch.B.From(b)
	return ch
}

// From wires the chip's inputs, and returns the chip.
func (ch Chip3[A, B, C, R]) From(a Source[A], b Source[B], c Source[C]) Chip3[A, B, C, R] {
	ch.A.From(a)
	ch.B.From(b)
	ch.C.From(c)
	return ch
}

// From wires the chip's inputs, and returns the chip.
func (ch Chip4[A, B, C, D, R]) From(a Source[A], b Source[B], c Source[C], d Source[D]) Chip4[A, B, C, D, R] {
	ch.A.From(a)
	ch.B.From(b)
	ch.C.From(c)
	ch.D.From(d)
	return ch
}

// From wires the chip's inputs from the first on, and returns the chip.
func (ch ChipN[A, R]) From(sources ...Source[A]) ChipN[A, R] {
	if len(sources) > len(ch.In) && ch.chip != noChip {
		ch.circuit.fail(CodeMisuse, `chip "$chip$" has $count$ inputs, and is given $wires$ wires`,
			diagnostics.With("chip", ch.circuit.path(ch.chip)), diagnostics.With("count", len(ch.In)), diagnostics.With("wires", len(sources)))
	}
	for i := range min(len(sources), len(ch.In)) {
		ch.In[i].From(sources[i])
	}
	return ch
}
