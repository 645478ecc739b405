package gameplay

import (
	"cmp"
	"slices"
	"strings"

	"github.com/atoll/atoll/circuit"
	"github.com/atoll/atoll/circuit/graphfile"
)

// builder builds one circuit. After a mistake it goes on, and keeps the first.
type builder struct {
	*scope
	circuit *circuit.Circuit
	scene   circuit.Input[*scene]
	wires   map[*symbol]wire
	uses    map[graphfile.Node][]*symbol // of each expression
	open    []string                     // the definitions that are being built
	depth   int
	err     error
}

// wire is a circuit.Out of a float64, a bool or a string.
type wire any

func (s *scope) newBuilder(name string) *builder {
	c := circuit.New(name)
	return &builder{
		scope: s, circuit: c, scene: circuit.NewInput[*scene](c, "scene"),
		wires: map[*symbol]wire{}, uses: map[graphfile.Node][]*symbol{},
	}
}

func (b *builder) fail(err error) { b.err = cmp.Or(b.err, err) }

// look adds a chip that reads the scene.
func look[T any](b *builder, name string, read func(*scene) T) circuit.Out[T] {
	return circuit.Func1(b.circuit, name, read).From(b.scene).Out
}

// program is a finished circuit.
type program struct {
	circuit *circuit.Circuit
	scene   circuit.Input[*scene]
}

func (b *builder) finish() (program, error) {
	return program{b.circuit, b.scene}, cmp.Or(b.err, b.circuit.Validate())
}

// run computes the program in a runner, which it makes if need be.
func (p program) run(runner **circuit.Runner, s *scene) (err error) {
	if *runner == nil {
		if *runner, err = circuit.NewRunner(p.circuit); err != nil {
			return err
		}
		p.scene.Set(*runner, s)
	}
	return (*runner).Run()
}

// use returns the wire of a name in the expression at a node. Each name is built
// once, however often it is used.
func (b *builder) use(at graphfile.Node, name string) wire {
	sym := b.symbols[graphfile.Fold(name)]
	if sym == nil {
		b.fail(at.Unknown("name", name, b.names))
		return nil
	}
	b.uses[at] = append(b.uses[at], sym)
	if i := slices.Index(b.open, sym.name); i >= 0 {
		b.fail(at.Errorf("definitions form a cycle: %s > %s", strings.Join(b.open[i:], " > "), sym.name))
	}
	if b.wires[sym] == nil && b.err == nil {
		b.open = append(b.open, sym.name)
		b.wires[sym] = sym.build(b)
		b.open = b.open[:len(b.open)-1]
	}
	return b.wires[sym]
}

// typed returns a wire as one of a T. For any other it fails, and returns a stand-in.
func typed[T any](b *builder, at graphfile.Node, what string, w wire) circuit.Out[T] {
	out, ok := w.(circuit.Out[T])
	if !ok {
		if b.err == nil {
			b.fail(at.Errorf("%s must be %s, not %s", what, typeName(out), typeName(w)))
		}
		var zero T
		return constant(b, zero)
	}
	return out
}

func typeName(w wire) string {
	switch w.(type) {
	case circuit.Out[bool]:
		return "true or false"
	case circuit.Out[string]:
		return "a text"
	default:
		return "a number"
	}
}

func constant[T any](b *builder, value T) circuit.Out[T] {
	return look(b, "constant", func(*scene) T { return value })
}

// condition builds an expression that must be true or false.
func (b *builder) condition(at graphfile.Node) circuit.Out[bool] {
	return typed[bool](b, at, "the condition", b.expression(at))
}
