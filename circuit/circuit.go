package circuit

import (
	"strconv"
	"sync"

	"github.com/atoll/atoll/diagnostics"
)

// Circuit is a graph of chips and wires. Building one returns no errors:
// [Circuit.Validate] reports the first mistake, and so does whatever runs it.
type Circuit struct {
	name   string
	chips  []chip
	groups []group // the first is the circuit itself
	err    error   // a mistake that no rewiring mends

	mu   sync.Mutex
	plan *plan // nil after a change
}

// chip is a node without its types. Its index is its identity.
type chip struct {
	name    string
	group   int
	input   bool // made by NewInput, and so one socket passed on
	sockets []socket
	newCell func() cell
	f       any
	bind    binder
}

// socket is an input of a chip.
type socket struct {
	source   int // a chip, or noChip
	second   int // the chip of a wire too many, or noChip
	fallback func() cell
}

const noChip = -1

// group is a nested circuit.
type group struct {
	name          string
	parent, depth int
}

// New returns an empty circuit. The name appears in errors and drawings.
func New(name string) *Circuit {
	return &Circuit{name: name, groups: []group{{}}}
}

// Validate returns the first mistake in the circuit: a second wire, an input
// with neither wire nor default, or a cycle, whose path it gives.
func (c *Circuit) Validate() error { return c.planned().err }

// Order returns the names of the inputs and chips in the order of a run. Chips
// run as they were added, but that each first pulls in those it depends on.
func (c *Circuit) Order() ([]string, error) {
	p := c.planned()
	if p.err != nil {
		return nil, p.err
	}
	names := make([]string, len(p.order))
	for i, id := range p.order {
		names[i] = c.path(id)
	}
	return names, nil
}

func (c *Circuit) add(ch chip, sockets int) int {
	c.plan = nil
	if !c.hasRoom(1) {
		return noChip
	}
	ch.sockets = make([]socket, sockets)
	for i := range ch.sockets {
		ch.sockets[i] = socket{source: noChip, second: noChip}
	}
	c.chips = append(c.chips, ch)
	return len(c.chips) - 1
}

func (c *Circuit) hasRoom(chips int) bool {
	if nested := len(c.groups) - 1; len(c.chips)+nested+chips > maxChips {
		c.fail(CodeLimit, "has more than $limit$ chips", diagnostics.With("limit", maxChips))
		return false
	}
	return true
}

func (c *Circuit) fail(code diagnostics.Code, template string, data ...diagnostics.Field) {
	if c.err == nil {
		c.err, c.plan = problem(code, c.name, template, data...), nil
	}
}

// path returns a chip's name after those of the circuits it is nested in.
func (c *Circuit) path(id int) string { return c.chips[id].path(c.groups) }

func (ch *chip) path(groups []group) string {
	name := ch.name
	for g := ch.group; g != 0; g = groups[g].parent {
		name = groups[g].name + "/" + name
	}
	return name
}

// external reports whether the chip gets its value from the runner's user.
func (ch *chip) external() bool { return ch.input && ch.group == 0 }

// socketName is the field of a small chip, or else the index.
func (ch *chip) socketName(i int) string {
	if len(ch.sockets) <= len(socketFields) {
		return socketFields[i : i+1]
	}
	return strconv.Itoa(i)
}

const socketFields = "ABCD"
