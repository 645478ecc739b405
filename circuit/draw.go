package circuit

import "github.com/atoll/atoll/circuit/internal/draw"

// DOT returns the circuit as a Graphviz graph. It need not be valid.
func (c *Circuit) DOT() string { return c.graph().DOT() }

// Mermaid returns the circuit as a Mermaid flowchart. It need not be valid.
func (c *Circuit) Mermaid() string { return c.graph().Mermaid() }

func (c *Circuit) graph() *draw.Graph {
	g := draw.New(c.name)
	for _, nested := range c.groups[1:] {
		g.Group(nested.name, nested.parent)
	}
	for id, ch := range c.chips {
		g.Node(ch.name, ch.group, ch.input)
		for i, s := range ch.sockets {
			label := ""
			if len(ch.sockets) > 1 {
				label = ch.socketName(i)
			}
			for _, source := range []int{s.source, s.second} {
				if source != noChip {
					g.Edge(source, id, label)
				}
			}
		}
	}
	return g
}
