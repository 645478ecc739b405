package gameplay

import (
	"math"
	"slices"
	"sort"

	"github.com/atoll/atoll/circuit"
)

// slack absorbs the rounding of a sum of steps, so that 120 of 1/60 s are 2 s.
const slack = 1e-6

// turn is one call's work on an instance. It holds the instance in the order of
// the script, and belongs to one goroutine at a time.
type turn struct {
	scene
	graph   *graph
	state   state
	fresh   mark     // of every node that has not begun
	closed  []uint64 // by choice: the number of its latest beginning
	runner  *circuit.Runner
	runners []*circuit.Runner // by node

	// The round under way.
	since   uint64 // the number before it
	awaited []bool // by node: it was open, and on the round's signal
	timed   bool   // it is that of Advance
}

func (t *turn) load(s state) {
	t.state = s
	for i, v := range t.graph.variables {
		t.variables[i] = v.value
	}
	for _, v := range s.variables {
		if i, ok := t.graph.variableAt[v.name]; ok {
			t.variables[i] = v.value
		}
	}
	t.loadMarks()
}

func (t *turn) loadMarks() {
	for i := range t.marks {
		t.marks[i], t.closed[i] = &t.fresh, 0
	}
	for k := range t.state.marks {
		m := &t.state.marks[k]
		if i, ok := t.graph.nodeAt[m.node]; ok {
			choice := t.graph.nodes[i].choice
			t.marks[i], t.closed[choice] = m, max(t.closed[choice], m.began.number)
		}
	}
}

// opened returns when a node last opened, and whether it has not closed since.
func (t *turn) opened(i int) (at moment, open bool) {
	n := &t.graph.nodes[i]
	closed := t.closed[n.choice]
	if n.repeat {
		closed = 0
	}
	for _, before := range n.after {
		finished := t.marks[before].finished
		if n.needsAll && finished.number <= closed {
			return at, false
		}
		if finished.number > at.number {
			at = finished
		}
	}
	return at, at.number > closed || closed == 0 && len(n.after) == 0
}

// isOpen reports whether a node is open, and has waited for long enough.
func (t *turn) isOpen(i int) bool {
	at, open := t.opened(i)
	return open && t.state.now.seconds-max(at.seconds, t.marks[i].began.seconds) >= t.graph.nodes[i].wait-slack
}

// triggers reports whether the round is one for an open node. No node begins
// twice in a round, so every round ends, also in a script with a cycle.
func (t *turn) triggers(i int) bool {
	n := &t.graph.nodes[i]
	switch {
	case t.marks[i].began.number > t.since:
		return false
	case len(n.on) == 0:
		return t.timed || !n.repeat
	default: // A signal does not run on into the nodes that it has opened.
		return t.awaited[i] && (n.repeat || t.closed[n.choice] <= t.since)
	}
}

func (t *turn) survey() error {
	if t.runner == nil {
		runner, err := circuit.NewRunner(t.graph.circuit)
		if err != nil {
			return err
		}
		t.graph.scene.Set(runner, &t.scene)
		t.graph.turn.Set(runner, t)
		t.runner = runner
	}
	return t.runner.Run()
}

// round begins nodes, the first in the file first, until none is ready.
func (t *turn) round(signal string, timed bool, emit func(Effect)) error {
	t.since, t.timed = t.state.now.number, timed
	clear(t.awaited)
	for i := 0; signal != "" && i < len(t.awaited); i++ {
		if slices.Contains(t.graph.nodes[i].on, signal) {
			_, t.awaited[i] = t.opened(i)
		}
	}
	for {
		if err := t.survey(); err != nil {
			return err
		}
		i := t.graph.first.Get(t.runner)
		if i < 0 {
			return nil
		}
		if err := t.begin(i, emit); err != nil {
			return err
		}
	}
}

func (t *turn) begin(i int, emit func(Effect)) error {
	s, n := &t.state, &t.graph.nodes[i]
	if n.delay > 0 && len(s.pending) >= maxPending {
		return failure(CodeLimit, "%s: node %q cannot begin, as %d delays are running", t.graph.path, n.name, maxPending)
	}
	s.now.number++
	t.mark(i).began, t.closed[n.choice] = s.now, s.now.number
	if n.delay == 0 {
		return t.finish(i, emit)
	}
	due := s.now.seconds + n.delay
	s.pending = slices.Insert(s.pending, sort.Search(len(s.pending), func(k int) bool { return s.pending[k].due > due+slack }), pending{n.name, due})
	return nil
}

// mark returns the mark of a node, to change.
func (t *turn) mark(i int) *mark {
	if t.marks[i] == &t.fresh {
		t.state.marks = append(t.state.marks, mark{node: t.graph.nodes[i].name})
		t.loadMarks()
	}
	return t.marks[i]
}

func (t *turn) finish(i int, emit func(Effect)) error {
	n, m := &t.graph.nodes[i], t.mark(i)
	t.state.now.number++
	m.finished = t.state.now
	m.count++
	if len(n.sets) > 0 {
		if err := n.run(&t.runners[i], &t.scene); err != nil {
			return err
		}
		for _, a := range n.sets {
			t.set(a.variable, a.value.Get(t.runners[i]))
		}
	}
	if len(n.emits) == 0 || emit == nil {
		return nil
	}
	if err := n.run(&t.runners[i], &t.scene); err != nil {
		return err
	}
	for _, e := range n.emits {
		emit(Effect{Node: n.name, Name: e.name, Text: e.text, Value: e.value.Get(t.runners[i])})
	}
	return nil
}

func (t *turn) set(i int, value float64) {
	s, name := &t.state, t.graph.variables[i].name
	t.variables[i] = value
	if k := slices.IndexFunc(s.variables, func(v variable) bool { return v.name == name }); k >= 0 {
		s.variables[k].value = value
	} else {
		s.variables = append(s.variables, variable{name, value})
	}
}

func (t *turn) advance(seconds float64, emit func(Effect)) error {
	s := &t.state
	if seconds > 0 && !math.IsInf(seconds, 1) {
		s.now.seconds += seconds
	}
	for len(s.pending) > 0 && s.pending[0].due <= s.now.seconds+slack {
		i, known := t.graph.nodeAt[s.pending[0].node]
		s.pending = slices.Delete(s.pending, 0, 1)
		if !known {
			continue
		}
		if err := t.finish(i, emit); err != nil {
			return err
		}
	}
	return t.round("", true, emit)
}

func (t *turn) deliver(signal string, emit func(Effect)) error {
	if known := t.graph.vocabulary.Signals; known != nil && !slices.Contains(known, signal) {
		return failure(CodeMisuse, "signal %q is not in the vocabulary of %s", signal, t.graph.path)
	}
	// The facts may have changed, and so opened a node for the signal.
	if err := t.round("", false, emit); err != nil {
		return err
	}
	return t.round(signal, false, emit)
}
