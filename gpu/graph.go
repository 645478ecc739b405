package gpu

import (
	"slices"
)

// maxGraphPasses is the most passes in a graph.
const maxGraphPasses = 1 << 10

// Graph orders passes by what they read and write, and leaves out those that no
// output needs. The zero value is empty. One goroutine uses it at a time.
//
// The passes that write a resource run in the order added. One that only reads
// it sees the last write added before it, or the last of all if none was. So
// where each resource has one writer, passes may be added in any order.
//
// The plan is made once after each change, and recording it allocates nothing.
type Graph struct {
	nodes   []graphNode
	outputs []resourcePart
	plan    *graphPlan     // Nil after a change.
	asked   []resourcePart // Kept, so that Uses allocates nothing.
}

// A graphNode is a pass with its resources as parts.
type graphNode struct {
	pass     Pass
	uses     []partUse // One for each part.
	disabled bool
}

type partUse struct {
	part   resourcePart
	access partAccess
}

type partAccess uint8

const (
	accessRead partAccess = iota + 1
	accessReplace
	accessWrite = accessRead | accessReplace
)

func newGraphNode(pass Pass) (graphNode, error) {
	if pass.Name == "" || pass.Record == nil {
		return graphNode{}, failure(CodeMisuse, "pass %q needs a name and a Record function", pass.Name)
	}
	node, index := graphNode{pass: pass}, map[resourcePart]int{}
	for access, resources := range [][]PassResource{accessRead: pass.Reads, accessReplace: pass.Replaces, accessWrite: pass.Writes} {
		parts, ok := partsOf(resources)
		if !ok {
			return graphNode{}, failure(CodeMisuse, "pass %q has a resource that is nil", pass.Name)
		}
		for _, part := range parts {
			if _, seen := index[part]; !seen {
				index[part], node.uses = len(node.uses), append(node.uses, partUse{part: part})
			}
			node.uses[index[part]].access |= partAccess(access)
		}
	}
	return node, nil
}

// Add adds all the passes, or none. Their names must be new.
func (g *Graph) Add(passes ...Pass) error { return g.insert(len(g.nodes), passes) }

// Insert is like Add, but as if the passes had been added just before another.
func (g *Graph) Insert(before string, passes ...Pass) error {
	at, err := g.find(before)
	if err != nil {
		return err
	}
	return g.insert(at, passes)
}

func (g *Graph) insert(at int, passes []Pass) error {
	if count := len(g.nodes) + len(passes); count > maxGraphPasses {
		return failure(CodeLimit, "a graph of %d passes is past the limit of %d", count, maxGraphPasses)
	}
	var added []graphNode
	for _, pass := range passes {
		node, err := newGraphNode(pass)
		if err != nil {
			return err
		}
		if indexOfPass(g.nodes, pass.Name) >= 0 || indexOfPass(added, pass.Name) >= 0 {
			return failure(CodeMisuse, "the graph would have two passes named %q", pass.Name)
		}
		added = append(added, node)
	}
	g.nodes, g.plan = slices.Insert(g.nodes, at, added...), nil
	return nil
}

func indexOfPass(nodes []graphNode, name string) int {
	return slices.IndexFunc(nodes, func(n graphNode) bool { return n.pass.Name == name })
}

func (g *Graph) find(name string) (int, error) {
	at := indexOfPass(g.nodes, name)
	if at < 0 {
		return 0, failure(CodeMisuse, "the graph has no pass named %q", name)
	}
	return at, nil
}

// Remove removes a pass.
func (g *Graph) Remove(name string) error {
	at, err := g.find(name)
	if err == nil {
		g.nodes, g.plan = slices.Delete(g.nodes, at, at+1), nil
	}
	return err
}

// Enable switches a pass on or off. One that is off keeps its place, but is
// planned as if removed. The same setting again keeps the plan.
func (g *Graph) Enable(name string, on bool) error {
	at, err := g.find(name)
	if err == nil && g.nodes[at].disabled == on {
		g.nodes[at].disabled, g.plan = !on, nil
	}
	return err
}

// SetOutputs says which resources are wanted at the end of a frame.
func (g *Graph) SetOutputs(resources ...PassResource) error {
	parts, ok := partsOf(resources)
	if !ok {
		return failure(CodeMisuse, "an output of the graph is nil")
	}
	g.outputs, g.plan = parts, nil
	return nil
}

// Uses counts the passes that are switched on and declare any of a resource, and
// one more if it is an output. A pass can so skip making what only it declares.
func (g *Graph) Uses(resource PassResource) (count int) {
	if resource == nil {
		return 0
	}
	g.asked = resource.appendParts(g.asked[:0])
	asked := func(part resourcePart) bool { return slices.Contains(g.asked, part) }
	for i := range g.nodes {
		if n := &g.nodes[i]; !n.disabled && slices.ContainsFunc(n.uses, func(u partUse) bool { return asked(u.part) }) {
			count++
		}
	}
	if slices.ContainsFunc(g.outputs, asked) {
		count++
	}
	return count
}

// Plan returns the passes that run, in order. If they wait for each other, the
// error names the cycle and its resources.
func (g *Graph) Plan() (Sequence, error) {
	plan := g.currentPlan()
	return slices.Clone(plan.sequence), plan.err
}

// Record records the plan. Submit returns any error.
func (g *Graph) Record(e *Encoder) {
	if plan := g.currentPlan(); !e.fail(plan.err) {
		plan.sequence.Record(e)
	}
}

func (g *Graph) currentPlan() *graphPlan {
	if g.plan == nil {
		g.plan = new(graphPlan)
		g.plan.sequence, g.plan.err = planGraph(g.nodes, g.outputs)
	}
	return g.plan
}
