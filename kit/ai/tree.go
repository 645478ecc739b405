package ai

import (
	"fmt"
	"hash"
	"hash/fnv"
	"math"
	"slices"

	"github.com/atoll/atoll/diagnostics"
)

// The limits of a behaviour tree.
const (
	// maxNodes counts a node once for each place where it is used.
	maxNodes = 4096
	// maxActive is how many nodes that remember something may be running at once.
	// All do but [Do], [If], [While] and [Not].
	maxActive = 15
	// maxParallel is the most children of a [Parallel].
	maxParallel = 32
)

// A Tree is a behaviour that agents share. It never changes, so any number of
// goroutines may tick it, each with another [Memory].
//
// C is what its functions act on: best a small struct of pointers into a row's
// components. A pointer to a local variable would be allocated in each tick.
type Tree[C any] struct {
	root  Node[C]
	shape uint32
}

// Memory is where one agent is in a [Tree]: a component of 64 bytes. The zero
// value is at the start. So is one from a tree of another shape, as after
// loading a snapshot of an older program.
type Memory struct {
	shape uint32
	slots slots
}

// slots has a number for each running node that needs one. Nodes that cannot run
// at once share a slot, so each leaves its own and its children's zero when it ends.
type slots [maxActive]uint32

// NewTree returns the tree under a root, or a [CodeBadTree] that names the node at fault.
func NewTree[C any](root Node[C]) (*Tree[C], error) {
	c := compiler[C]{shape: fnv.New32a()}
	if err := c.place(&root, 0, ""); err != nil {
		return nil, err
	}
	return &Tree[C]{root, c.shape.Sum32()}, nil
}

// Tick runs the tree for one agent, as far as a node that is Running or to its end.
func (t *Tree[C]) Tick(on C, memory *Memory) Status {
	if memory.shape != t.shape {
		*memory = Memory{shape: t.shape}
	}
	return t.root.tick(on, &memory.slots)
}

// A compiler checks and copies nodes, and gives them their slots.
type compiler[C any] struct {
	nodes int
	shape hash.Hash32
}

func (c *compiler[C]) place(n *Node[C], slot int, above string) error {
	where := above + n.kind.String()
	n.slot, n.end = slot, slot
	if !slices.Contains([]kind{kindDo, kindIf, kindWhile, kindNot}, n.kind) {
		n.end++
	}
	if c.nodes++; c.nodes > maxNodes {
		return diagnostics.Error(CodeBadTree, "a behaviour tree has at most $limit$ nodes", diagnostics.With("limit", maxNodes))
	}
	if problem := n.problem(); problem != "" {
		return diagnostics.Error(CodeBadTree, "behaviour tree: $node$ $problem$", diagnostics.With("node", where), diagnostics.With("problem", problem))
	}
	fmt.Fprintln(c.shape, n.kind, len(n.children))
	n.children, slot = slices.Clone(n.children), n.end
	for i := range n.children {
		if n.kind == kindParallel {
			slot = n.end
		}
		if err := c.place(&n.children[i], slot, fmt.Sprintf("%s[%d].", where, i)); err != nil {
			return err
		}
		n.end = max(n.end, n.children[i].end)
	}
	return nil
}

func (n *Node[C]) problem() string {
	switch {
	case n.kind == kindNone:
		return "is the zero value"
	case n.kind == kindDo && n.act == nil, (n.kind == kindIf || n.kind == kindWhile) && n.holds == nil:
		return "has a nil function"
	case n.count < 0 || n.count > math.MaxInt32:
		return fmt.Sprintf("must count from 0 to %d, not %d", math.MaxInt32, n.count)
	case n.kind == kindParallel && len(n.children) > maxParallel:
		return fmt.Sprintf("has %d children, and may have %d", len(n.children), maxParallel)
	case n.end > maxActive:
		return fmt.Sprintf("would run beside or under %d other nodes that remember something, which is one too many", maxActive)
	}
	return ""
}
