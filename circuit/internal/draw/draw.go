// Package draw writes a graph of nested groups as DOT or Mermaid. Names go into
// labels only, escaped, so they stay text.
package draw

import (
	"fmt"
	"strings"
	"unicode"
)

// Graph numbers its nodes from 0 and its groups from 1, as they are added.
// Group 0 is the graph itself.
type Graph struct {
	groups []group
	nodes  []node
	edges  []edge
}

type group struct {
	name          string
	groups, nodes []int
}

type node struct {
	name  string
	round bool
}

type edge struct {
	from, to int
	label    string
}

// New returns an empty graph.
func New(name string) *Graph { return &Graph{groups: []group{{name: name}}} }

// Group adds a group to an earlier one.
func (g *Graph) Group(name string, parent int) {
	g.groups[parent].groups = append(g.groups[parent].groups, len(g.groups))
	g.groups = append(g.groups, group{name: name})
}

// Node adds a node to a group.
func (g *Graph) Node(name string, group int, round bool) {
	g.groups[group].nodes = append(g.groups[group].nodes, len(g.nodes))
	g.nodes = append(g.nodes, node{name, round})
}

// Edge adds an arrow. The label may be empty.
func (g *Graph) Edge(from, to int, label string) { g.edges = append(g.edges, edge{from, to, label}) }

// syntax is a language's format strings, which take numbers and then a label.
type syntax struct {
	box, round, open, close, edge, labelledEdge string
	escape                                      func(string) string
}

var dot = syntax{
	box: `n%d [label="%s"]`, round: `n%d [label="%s", shape=ellipse]`,
	open: `subgraph cluster_%d { label="%s"`, close: "}",
	edge: "n%d -> n%d", labelledEdge: `n%d -> n%d [label="%s"]`,
	escape: strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", `\n`, "\r", "", "\x00", "").Replace,
}

var mermaid = syntax{
	box: `n%d["%s"]`, round: `n%d(["%s"])`,
	open: `subgraph g%d["%s"]`, close: "end",
	edge: "n%d --> n%d", labelledEdge: `n%[1]d -->|"%[3]s"| n%[2]d`,
	escape: entities,
}

// entities writes all that Mermaid, Markdown or HTML could read as numbers.
func entities(text string) string {
	if text == "" {
		return " " // Mermaid refuses an empty label.
	}
	var b strings.Builder
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == ' ' {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String()
}

// DOT returns the graph for Graphviz.
func (g *Graph) DOT() string {
	return fmt.Sprintf("digraph \"%s\" {\n  rankdir=LR\n  node [shape=box]\n%s}\n", dot.escape(g.groups[0].name), g.body(&dot))
}

// Mermaid returns the graph as a flowchart.
func (g *Graph) Mermaid() string { return "flowchart LR\n" + g.body(&mermaid) }

func (g *Graph) body(s *syntax) string {
	var b strings.Builder
	g.writeGroup(&b, s, 0, "  ")
	for _, e := range g.edges {
		if e.label == "" {
			fmt.Fprintf(&b, "  "+s.edge+"\n", e.from, e.to)
		} else {
			fmt.Fprintf(&b, "  "+s.labelledEdge+"\n", e.from, e.to, s.escape(e.label))
		}
	}
	return b.String()
}

func (g *Graph) writeGroup(b *strings.Builder, s *syntax, id int, indent string) {
	for _, n := range g.groups[id].nodes {
		format := s.box
		if g.nodes[n].round {
			format = s.round
		}
		fmt.Fprintf(b, indent+format+"\n", n, s.escape(g.nodes[n].name))
	}
	for _, inner := range g.groups[id].groups {
		fmt.Fprintf(b, indent+s.open+"\n", inner, s.escape(g.groups[inner].name))
		g.writeGroup(b, s, inner, indent+"  ")
		b.WriteString(indent + s.close + "\n")
	}
}
