package gameplay

import (
	"reflect"
	"slices"
	"sync"

	"github.com/atoll/atoll/circuit"
	"github.com/atoll/atoll/ecs"
)

// Script is a graph of events, such as a quest or a dialogue, whose conditions
// read facts of the struct type F. Its methods work on one [Progress]. Once a
// goroutine is warm, they allocate only where that Progress grows.
type Script[F any] struct {
	graph *graph
	turns sync.Pool
}

// Effect is what a node tells the game as it finishes.
type Effect struct {
	// Entity is the one whose Progress it came from, under [Add].
	Entity ecs.Entity
	// Node is the name of the node. The rest is what its emit says.
	Node, Name, Text string
	Value            float64
}

// An Offer is a node that waits for nothing but a signal: an answer in a
// dialogue, or an objective in a quest log.
type Offer struct {
	// Signal is the first of those that the node is on.
	Node, Label, Signal string
}

type factsTurn[F any] struct {
	turn
	given F
}

func newScript[F any](g *graph) *Script[F] {
	return &Script[F]{graph: g, turns: sync.Pool{New: func() any {
		count := len(g.nodes)
		t := &factsTurn[F]{turn: turn{graph: g, closed: make([]uint64, count), awaited: make([]bool, count), runners: make([]*circuit.Runner, count)}}
		t.scene = scene{reflect.ValueOf(&t.given).Elem(), make([]float64, len(g.variables)), make([]*mark, count)}
		return t
	}}}
}

func (s *Script[F]) begin(p *Progress[F], facts F) *factsTurn[F] {
	t := s.turns.Get().(*factsTurn[F])
	t.given = facts
	t.load(p.state)
	return t
}

func (s *Script[F]) end(t *factsTurn[F], p *Progress[F]) {
	p.state = t.state
	s.turns.Put(t)
}

// Advance lets time pass. Nodes whose delay is over finish, and those that need
// no signal begin. A time that is negative or not finite is none.
//
// emit, unless nil, is called for each effect, and must not use p. The only
// failure is [CodeLimit]; what happened before it stays.
func (s *Script[F]) Advance(p *Progress[F], facts F, seconds float64, emit func(Effect)) error {
	t := s.begin(p, facts)
	defer s.end(t, p)
	return t.advance(seconds, emit)
}

// Signal begins the open nodes that are on a signal, and those that follow
// from them. If there are none, the signal is lost. It fails as Advance does,
// and for a signal that the script's [Vocabulary] lacks.
func (s *Script[F]) Signal(p *Progress[F], facts F, signal string, emit func(Effect)) error {
	t := s.begin(p, facts)
	defer s.end(t, p)
	return t.deliver(signal, emit)
}

// Offers appends the nodes that a signal would begin now, in the order of the file.
func (s *Script[F]) Offers(into []Offer, p *Progress[F], facts F) ([]Offer, error) {
	t := s.begin(p, facts)
	defer s.turns.Put(t)
	if err := t.survey(); err != nil {
		return into, err
	}
	for i := range s.graph.nodes {
		if n := &s.graph.nodes[i]; len(n.on) > 0 && n.offered.Get(t.runner) {
			into = append(into, Offer{n.name, n.label, n.on[0]})
		}
	}
	return into, nil
}

// Variable returns the value of one of the script's variables, with 1 for true.
func (s *Script[F]) Variable(p *Progress[F], name string) (value float64, exists bool) {
	i, exists := s.graph.variableAt[name]
	if !exists {
		return 0, false
	}
	if k := slices.IndexFunc(p.state.variables, func(v variable) bool { return v.name == name }); k >= 0 {
		return p.state.variables[k].value, true
	}
	return s.graph.variables[i].value, true
}

// Strays returns the nodes and variables that p has used and the script lacks,
// as after a renaming. Call it in [ecs.Migration.Repair] to warn of them.
func (s *Script[F]) Strays(p *Progress[F]) (names []string) {
	for _, m := range p.state.marks {
		if _, ok := s.graph.nodeAt[m.node]; !ok {
			names = append(names, m.node)
		}
	}
	for _, v := range p.state.variables {
		if _, ok := s.graph.variableAt[v.name]; !ok {
			names = append(names, v.name)
		}
	}
	return names
}
