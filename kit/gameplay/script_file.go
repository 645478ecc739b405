package gameplay

import (
	"cmp"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/atoll/atoll/circuit"
	"github.com/atoll/atoll/circuit/graphfile"
)

// Vocabulary is what the game sends and understands, so that a slip in a script
// is an error. A nil list allows any name.
type Vocabulary struct{ Signals, Effects []string }

// graph is a script without the type of its facts.
type graph struct {
	path       string
	vocabulary Vocabulary
	nodes      []node
	nodeAt     map[string]int
	variables  []variable // with their first values
	variableAt map[string]int

	// The circuit of the triggers and conditions finds the first node to begin, or -1.
	program
	turn  circuit.Input[*turn]
	first circuit.Out[int]
}

type node struct {
	name, label string
	after       []int
	needsAll    bool
	choice      int // the first node of its choice, or itself
	on          []string
	repeat      bool
	wait, delay float64
	offered     circuit.Out[bool] // it is open, and its condition holds

	// The circuit of its effects.
	program
	sets  []assignment
	emits []emission
}

type assignment struct {
	variable int
	value    circuit.Out[float64]
}

type emission struct {
	name, text string
	value      circuit.Out[float64]
}

// LoadScript reads a TOML file:
//
//	[nodes.accept]
//	on = "yes"
//
//	[nodes.reward]
//	after = "accept"
//	if = "pelts >= 3"
//	delay = "2s"
//	emit = { name = "pay", value = "10 * pelts" }
//
// An error in the file names its line and the nearest valid name.
func LoadScript[F any](files fs.FS, path string, vocabulary Vocabulary) (*Script[F], error) {
	s, sections, err := open[F](files, path, "variables", "define", "nodes")
	if err != nil {
		return nil, err
	}
	entries, err := sections["nodes"].Entries()
	switch {
	case err != nil:
		return nil, err
	case len(entries) == 0:
		return nil, empty(path, "nodes")
	case len(entries) > maxNodes:
		return nil, entries[maxNodes].Errorf("a script has at most %d nodes", maxNodes)
	}
	g := &graph{path: path, vocabulary: vocabulary, nodeAt: map[string]int{}, variableAt: map[string]int{}}
	for i, entry := range entries {
		g.nodeAt[entry.Key()] = i
		s.order = append(s.order, entry.Key())
	}
	s.nodes = g.nodeAt
	b := scriptBuilder{builder: s.newBuilder(path), graph: g, choices: map[string]*choice{}, truths: map[string]bool{}}
	b.declareVariables(sections["variables"])
	b.fail(s.define(sections["define"]))
	if err := b.build(entries); err != nil {
		return nil, err
	}
	return newScript[F](g), nil
}

type scriptBuilder struct {
	*builder
	graph   *graph
	choices map[string]*choice
	truths  map[string]bool // the variables that are true or false
}

// choice is the nodes that close each other.
type choice struct {
	at           graphfile.Node // where it is first named
	first, nodes int
}

func (b *scriptBuilder) declareVariables(table graphfile.Node) {
	entries, err := table.Entries()
	b.fail(err)
	for i, entry := range entries {
		v := variable{name: entry.Key()}
		build := reader(v.name, func(s *scene) float64 { return s.variables[i] })
		if b.truths[v.name] = graphfile.Is[bool](entry); b.truths[v.name] {
			v.value, build = number(decode[bool](b.builder, entry)), reader(v.name, func(s *scene) bool { return s.variables[i] != 0 })
		} else {
			v.value = decode[float64](b.builder, entry)
		}
		b.fail(b.declare(entry, build))
		b.graph.variables, b.graph.variableAt[v.name] = append(b.graph.variables, v), i
	}
}

func number(truth bool) float64 {
	if truth {
		return 1
	}
	return 0
}

func (b *scriptBuilder) build(entries []graphfile.Node) (err error) {
	g := b.graph
	g.nodes, g.turn = make([]node, len(entries)), circuit.NewInput[*turn](b.circuit, "turn")
	ready := make([]circuit.Source[bool], len(entries))
	for i, entry := range entries {
		fields, err := entry.Fields("after", "after_all", "choice", "on", "if", "wait", "repeat", "label", "delay", "set", "emit")
		if b.fail(err); b.err != nil {
			return b.err
		}
		n := &g.nodes[i]
		b.readNode(i, entry, fields)
		b.readEffects(n, fields)
		n.offered = circuit.Func1(b.circuit, n.name+" is open", func(t *turn) bool { return t.isOpen(i) }).From(g.turn).Out
		if fields["if"].Exists() {
			n.offered = circuit.Func2(b.circuit, n.name+" is offered", both).From(n.offered, b.condition(fields["if"])).Out
		}
		ready[i] = circuit.Func2(b.circuit, n.name, func(t *turn, offered bool) bool { return offered && t.triggers(i) }).From(g.turn, n.offered)
	}
	b.checkChoices()
	g.first = circuit.FuncN(b.circuit, "first", len(ready), func(ready []bool) int { return slices.Index(ready, true) }).From(ready...).Out
	if g.program, err = b.finish(); err != nil {
		return err
	}
	if i := g.unreachable(); i >= 0 {
		return entries[i].Errorf("can never open: no chain of nodes leads to it from one without after")
	}
	return nil
}

func (b *scriptBuilder) readNode(i int, at graphfile.Node, fields map[string]graphfile.Node) {
	n := &b.graph.nodes[i]
	*n = node{
		name: at.Key(), choice: i, needsAll: fields["after_all"].Exists(),
		label: decode[string](b.builder, fields["label"]), repeat: decode[bool](b.builder, fields["repeat"]),
		wait: b.seconds(fields["wait"]), delay: b.seconds(fields["delay"]),
	}
	if n.needsAll && fields["after"].Exists() {
		b.fail(fields["after_all"].Errorf("a node has after or after_all, not both"))
	}
	for _, key := range [...]string{"after", "after_all", "on"} {
		if list := fields[key]; list.Exists() && len(list.Items()) == 0 {
			b.fail(list.Errorf("the list is empty; leave it out for a node that does not wait for one"))
		}
	}
	for _, item := range cmp.Or(fields["after"], fields["after_all"]).Items() {
		n.after = append(n.after, b.node(item, decode[string](b.builder, item)))
	}
	for _, item := range fields["on"].Items() {
		n.on = append(n.on, b.word(item, "signal", b.graph.vocabulary.Signals))
	}
	if at := fields["choice"]; at.Exists() {
		if n.repeat {
			b.fail(at.Errorf("a node that repeats stays open, so cannot be part of a choice"))
		}
		name := b.word(at, "choice", nil)
		if b.choices[name] == nil {
			b.choices[name] = &choice{at: at, first: i}
		}
		b.choices[name].nodes++
		n.choice = b.choices[name].first
	}
}

// checkChoices refuses a choice of one node. It would close nothing, so its name is a slip.
func (b *scriptBuilder) checkChoices() {
	names := slices.SortedFunc(maps.Keys(b.choices), func(x, y string) int { return b.choices[x].first - b.choices[y].first })
	i := slices.IndexFunc(names, func(name string) bool { return b.choices[name].nodes == 1 })
	if i < 0 {
		return
	}
	name, at := names[i], b.choices[names[i]].at
	if others := slices.Delete(names, i, i+1); len(others) > 0 {
		b.fail(at.Unknown("choice", name, others))
	} else {
		b.fail(at.Errorf("no other node has the choice %q; give it to those that this one should close, or remove it", name))
	}
}

func (b *scriptBuilder) seconds(at graphfile.Node) float64 {
	duration := decode[time.Duration](b.builder, at)
	if duration < 0 {
		b.fail(at.Errorf("must not be negative"))
	}
	return duration.Seconds()
}

func (b *scriptBuilder) word(at graphfile.Node, what string, known []string) string {
	word := decode[string](b.builder, at)
	switch {
	case b.err != nil:
	case word == "":
		b.fail(at.Errorf("the %s needs a name", what))
	case known != nil && !slices.Contains(known, word):
		b.fail(at.Unknown(what, word, known))
	}
	return word
}

func (b *scriptBuilder) readEffects(n *node, fields map[string]graphfile.Node) {
	effects := b.newBuilder(n.name)
	entries, err := fields["set"].Entries()
	b.fail(err)
	for _, entry := range entries {
		n.sets = append(n.sets, b.assignment(effects, entry))
	}
	for _, item := range fields["emit"].Items() {
		parts := map[string]graphfile.Node{"name": item}
		if !graphfile.Is[string](item) {
			parts, err = item.Fields("name", "text", "value")
			b.fail(err)
		}
		if !parts["name"].Exists() {
			b.fail(item.Errorf("the effect needs a name"))
		}
		e := emission{b.word(parts["name"], "effect", b.graph.vocabulary.Effects), decode[string](effects, parts["text"]), constant(effects, 0.0)}
		if value := parts["value"]; value.Exists() {
			e.value = typed[float64](effects, value, "the value", effects.expression(value))
		}
		n.emits = append(n.emits, e)
	}
	n.program, err = effects.finish()
	b.fail(err)
}

func (b *scriptBuilder) assignment(effects *builder, at graphfile.Node) assignment {
	name := at.Key()
	if sym := b.symbols[graphfile.Fold(name)]; sym != nil {
		name = sym.name
	}
	i, ok := b.graph.variableAt[name]
	if !ok && b.err == nil {
		b.fail(at.Unknown("variable", at.Key(), slices.Sorted(maps.Keys(b.graph.variableAt))))
	}
	if b.truths[name] {
		return assignment{i, circuit.Func1(effects.circuit, name, number).From(typed[bool](effects, at, "the value", effects.expression(at))).Out}
	}
	return assignment{i, typed[float64](effects, at, "the value", effects.expression(at))}
}

// unreachable returns the first node that can never open, or -1.
func (g *graph) unreachable() int {
	lacking, followers := make([]int, len(g.nodes)), make([][]int, len(g.nodes))
	var reached []int
	for i, n := range g.nodes {
		if lacking[i] = len(n.after); lacking[i] == 0 {
			reached = append(reached, i)
		} else if !n.needsAll {
			lacking[i] = 1
		}
		for _, before := range n.after {
			followers[before] = append(followers[before], i)
		}
	}
	for ; len(reached) > 0; reached = reached[1:] {
		for _, i := range followers[reached[0]] {
			if lacking[i]--; lacking[i] == 0 {
				reached = append(reached, i)
			}
		}
	}
	return slices.IndexFunc(lacking, func(count int) bool { return count > 0 })
}
