package circuit

import (
	"math/bits"
	"reflect"
	"slices"

	"github.com/atoll/atoll/diagnostics"
)

// Runner holds a value for each output of a circuit, and computes them. It keeps
// the circuit as it was when the runner was made. One goroutine uses it at a time.
type Runner struct {
	circuit *Circuit
	plan    *plan
	chips   []chip // whose sockets may have changed since NewRunner
	groups  []group
	cells   []cell   // by chip
	wirings []wiring // by position
	lanes   []func()
	at      int // the position that is running

	unset   []bool // by chip: a required input without a value
	missing int

	// What Update knows, by position.
	steps   []func()
	changed []func() bool
	dirty   []uint64 // a bit for each chip to run
	tracked bool     // changed and dirty describe the values
}

// NewRunner validates the circuit and returns a runner for it.
func NewRunner(c *Circuit) (*Runner, error) {
	p := c.planned()
	if p.err != nil {
		return nil, p.err
	}
	n := len(p.order)
	r := &Runner{
		circuit: c, plan: p, chips: c.chips, groups: c.groups,
		cells: make([]cell, n), wirings: make([]wiring, n), unset: make([]bool, n), dirty: make([]uint64, (n+63)/64),
	}
	for position, id := range p.order {
		r.wirings[position] = r.wire(id, position)
	}
	for rest := r.wirings; len(rest) > 0; {
		length := 1
		for length < len(rest) && reflect.TypeOf(rest[length].f) == reflect.TypeOf(rest[0].f) {
			length++
		}
		if rest[0].f != nil {
			r.lanes = append(r.lanes, r.bind(rest[:length]))
		}
		rest = rest[length:]
	}
	return r, nil
}

// wire makes a chip's cell. An input of the circuit has no function to run.
func (r *Runner) wire(id, position int) wiring {
	ch := &r.chips[id]
	if ch.external() {
		r.cells[id] = r.newInput(id)
		return wiring{out: r.cells[id], position: position}
	}
	r.cells[id] = ch.newCell()
	w := wiring{ch.f, make([]cell, len(ch.sockets)), r.cells[id], position}
	for i, s := range ch.sockets {
		if s.source == noChip {
			w.in[i] = s.fallback()
		} else {
			w.in[i] = r.cells[s.source]
		}
	}
	return w
}

func (r *Runner) bind(lane []wiring) func() {
	if lane[0].f == nil {
		return func() {}
	}
	return r.chips[r.plan.order[lane[0].position]].bind(lane, &r.at)
}

func (r *Runner) newInput(id int) cell {
	if fallback := r.chips[id].sockets[0].fallback; fallback != nil {
		return fallback()
	}
	r.unset[id] = true
	r.missing++
	return r.chips[id].newCell()
}

// provide notes that an input has a new value.
func (r *Runner) provide(id int) {
	if r.unset[id] {
		r.unset[id] = false
		r.missing--
	}
	r.mark(r.plan.position[id])
}

func (r *Runner) mark(position int32) { r.dirty[position/64] |= 1 << (position % 64) }

// Run computes every chip. It fails if a required input was never set, or if a
// chip panics; the chips after that one then keep their earlier values.
func (r *Runner) Run() (err error) {
	if r.missing > 0 {
		return r.missingError()
	}
	defer r.catch(&err)
	r.tracked = false
	r.runAll()
	return nil
}

func (r *Runner) runAll() {
	for _, lane := range r.lanes {
		lane()
	}
}

// Update gives the same values as [Runner.Run], and skips the chips whose
// inputs did not change. Strings and values without pointers are compared; any
// other counts as changed whenever it is set or computed.
//
// The first Update, and the first after a Run or a failure, computes every chip.
func (r *Runner) Update() (err error) {
	if r.missing > 0 {
		return r.missingError()
	}
	defer r.catch(&err)
	if !r.tracked {
		r.runAll()
		r.track()
		return nil
	}
	for word := range r.dirty {
		for r.dirty[word] != 0 {
			r.at = word*64 + bits.TrailingZeros64(r.dirty[word])
			r.dirty[word] &= r.dirty[word] - 1
			r.steps[r.at]()
			if r.changed[r.at]() {
				for _, reader := range r.plan.readers[r.plan.starts[r.at]:r.plan.starts[r.at+1]] {
					r.mark(reader)
				}
			}
		}
	}
	return nil
}

// track makes the present values those that Update compares with.
func (r *Runner) track() {
	if r.changed == nil {
		for position, w := range r.wirings {
			r.steps = append(r.steps, r.bind(r.wirings[position:][:1]))
			r.changed = append(r.changed, w.out.watch())
		}
	}
	for _, changed := range r.changed {
		changed()
	}
	clear(r.dirty)
	r.tracked = true
}

func (r *Runner) catch(err *error) {
	if value := recover(); value != nil {
		r.tracked = false
		*err = problem(CodePanic, r.circuit.name, `chip "$chip$" failed`,
			diagnostics.With("chip", r.chips[r.plan.order[r.at]].path(r.groups))).CausedBy(diagnostics.Recovered(value))
	}
}

func (r *Runner) missingError() error {
	return problem(CodeMissingInput, r.circuit.name, `input "$chip$" needs a value or a default`,
		diagnostics.With("chip", r.chips[slices.Index(r.unset, true)].name))
}
