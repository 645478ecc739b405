package circuit

import (
	"slices"
	"strings"

	"github.com/atoll/atoll/diagnostics"
)

// plan is what follows from a circuit's wires. It never changes, so runners
// share it and outlive changes to the circuit.
type plan struct {
	err      error
	order    []int   // chips
	position []int32 // by chip: its place in order

	// The positions of the chips that read the one at position i are
	// readers[starts[i]:starts[i+1]].
	starts, readers []int32
}

func (c *Circuit) planned() *plan {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.plan == nil {
		p := &plan{err: c.err}
		if p.err == nil {
			p.err = c.sort(p)
		}
		if p.err == nil {
			c.findReaders(p)
		}
		c.plan = p
	}
	return c.plan
}

// visit is a chip whose sockets are being followed, and the next of them.
type visit struct{ chip, socket int }

// sort is a depth-first search, with a stack of its own for long chains.
func (c *Circuit) sort(p *plan) error {
	const unseen, open = -1, -2
	p.order = make([]int, 0, len(c.chips))
	p.position = slices.Repeat([]int32{unseen}, len(c.chips))
	var stack []visit
	for root := range c.chips {
		if p.position[root] == unseen {
			p.position[root] = open
			stack = append(stack, visit{chip: root})
		}
		for len(stack) > 0 {
			top := &stack[len(stack)-1]
			ch := &c.chips[top.chip]
			if ch.external() || top.socket == len(ch.sockets) {
				p.position[top.chip] = int32(len(p.order))
				p.order = append(p.order, top.chip)
				stack = stack[:len(stack)-1]
				continue
			}
			s := &ch.sockets[top.socket]
			if s.second != noChip || s.source == noChip && s.fallback == nil {
				return c.socketError(*top)
			}
			top.socket++
			switch {
			case s.source == noChip:
			case p.position[s.source] == open:
				return c.cycleError(stack, s.source)
			case p.position[s.source] == unseen:
				p.position[s.source] = open
				stack = append(stack, visit{chip: s.source})
			}
		}
	}
	return nil
}

func (c *Circuit) findReaders(p *plan) {
	wires := func(each func(from, to int32)) {
		for id := range c.chips {
			for _, s := range c.chips[id].sockets {
				if s.source != noChip {
					each(p.position[s.source], p.position[id])
				}
			}
		}
	}
	p.starts = make([]int32, len(c.chips)+1)
	wires(func(from, _ int32) { p.starts[from]++ })
	for i := range c.chips {
		p.starts[i+1] += p.starts[i]
	}
	p.readers = make([]int32, p.starts[len(c.chips)])
	wires(func(from, to int32) {
		p.starts[from]--
		p.readers[p.starts[from]] = to
	})
}

func (c *Circuit) socketError(at visit) error {
	ch := &c.chips[at.chip]
	place := `input $socket$ of chip "$chip$"`
	if ch.input {
		place = `input "$chip$"`
	}
	name, path := diagnostics.With("socket", ch.socketName(at.socket)), diagnostics.With("chip", c.path(at.chip))
	if s := ch.sockets[at.socket]; s.second != noChip {
		return problem(CodeSecondWire, c.name, place+` has wires from both "$first$" and "$second$"; it takes one`,
			name, path, diagnostics.With("first", c.path(s.source)), diagnostics.With("second", c.path(s.second)))
	}
	return problem(CodeMissingInput, c.name, place+" needs a wire or a default", name, path)
}

// cycleError names the chips from start on, in the direction that values flow.
func (c *Circuit) cycleError(stack []visit, start int) error {
	path := []string{c.path(start)}
	for _, v := range slices.Backward(stack) {
		path = append(path, c.path(v.chip))
		if v.chip == start {
			break
		}
	}
	return problem(CodeCycle, c.name, "has a cycle: $path$", diagnostics.With("path", strings.Join(path, " -> ")))
}
