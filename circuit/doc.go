// Package circuit computes values through a graph of plain Go functions.
//
// A chip is a function with a typed socket for each argument, and one for its
// result. A wire joins an output to an input of the same type:
//
//	c := circuit.New("price")
//	net := circuit.NewInput[float64](c, "net")
//	rate := circuit.NewInput[float64](c, "rate").Default(0.2)
//	tax := circuit.Func2(c, "tax", multiply).From(net, rate)
//	gross := circuit.Func2(c, "gross", add).From(net, tax)
//
// A [Circuit] is only the graph. A [Runner] holds one set of values, and
// computes them without allocating. [Circuit.Nest] places one circuit in
// another. [NewKernel] makes a circuit an ECS system, or a stage of a stream:
// see package [github.com/atoll/atoll/circuit/pipeline].
//
// One goroutine builds a circuit. While it does not change, any goroutine may
// validate, draw or nest it, and make runners and kernels. A Runner belongs to
// one goroutine at a time.
package circuit
