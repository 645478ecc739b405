package circuit

import (
	"slices"

	"github.com/atoll/atoll/diagnostics"
)

// Nested is a copy of one circuit inside another. [Input.Of] and [Out.Of] turn
// the sockets of the original into those of the copy.
type Nested struct {
	outer, inner *Circuit
	first, count int // the copy's chips in outer
}

// Nest copies the inner circuit, as it is now, into c. Its chips run as part of
// c, so depth costs nothing. One circuit may be nested any number of times.
func (c *Circuit) Nest(name string, inner *Circuit) Nested {
	c.plan = nil
	n := Nested{outer: c, inner: inner, first: len(c.chips)}
	if inner.err != nil && c.err == nil {
		c.err = problem(CodeMisuse, c.name, `cannot nest "$name$"`, diagnostics.With("name", name)).CausedBy(inner.err)
	}
	if slices.ContainsFunc(inner.groups, func(g group) bool { return g.depth >= maxDepth }) {
		c.fail(CodeLimit, `"$name$" nests deeper than $limit$`, diagnostics.With("name", name), diagnostics.With("limit", maxDepth))
	}
	if c.err != nil || !c.hasRoom(len(inner.chips)+len(inner.groups)) {
		return n
	}

	chips, groups, top := inner.chips, inner.groups, len(c.groups)
	c.groups = append(c.groups, group{name: name, depth: 1})
	for _, g := range groups[1:] {
		c.groups = append(c.groups, group{g.name, top + g.parent, g.depth + 1})
	}
	for _, ch := range chips {
		ch.group += top
		ch.sockets = slices.Clone(ch.sockets)
		for i, s := range ch.sockets {
			ch.sockets[i] = socket{n.moved(s.source), n.moved(s.second), s.fallback}
		}
		c.chips = append(c.chips, ch)
	}
	n.count = len(chips)
	return n
}

func (n Nested) moved(chip int) int {
	if chip == noChip {
		return noChip
	}
	return n.first + chip
}

// find returns the copy of a chip.
func (n Nested) find(c *Circuit, chip int) int {
	if c != n.inner || chip >= n.count {
		n.outer.fail(CodeMisuse, `a socket was not part of circuit "$inner$" when that was nested`, diagnostics.With("inner", n.inner.name))
		return noChip
	}
	return n.moved(chip)
}

// Of returns the socket that feeds this input in a nested copy of its circuit.
func (in Input[T]) Of(n Nested) In[T] { return In[T]{n.outer, n.find(in.out.circuit, in.out.chip), 0} }

// Of returns this output in a nested copy of its circuit.
func (o Out[T]) Of(n Nested) Out[T] { return Out[T]{n.outer, n.find(o.circuit, o.chip)} }
