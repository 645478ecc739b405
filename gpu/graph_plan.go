package gpu

import (
	"fmt"
	"slices"
	"strings"

	"github.com/atoll/atoll/diagnostics"
)

// CodeCycle refuses a graph whose passes wait for each other.
const CodeCycle diagnostics.Code = "gpu.cycle"

type graphPlan struct {
	sequence Sequence
	err      error
}

// A plannedPass is a pass with its edges.
type plannedPass struct {
	pass  *Pass
	after []passHazard
	// needs are the passes whose results it uses, in this frame or the next.
	needs               []*plannedPass
	kept, begun, placed bool
}

// A passHazard makes a pass wait for another.
type passHazard struct {
	earlier *plannedPass
	part    resourcePart
}

// A partHistory follows one part through the passes, in the order added.
type partHistory struct {
	part    resourcePart
	writer  *plannedPass   // The latest.
	readers []*plannedPass // Of what writer left.
	early   []*plannedPass // The readers added before every writer.
	// carrier is the first writer, if it builds on the last frame.
	carrier *plannedPass
}

func (h *partHistory) use(p *plannedPass, access partAccess) {
	switch {
	case h.writer == nil && access == accessRead:
		h.early = append(h.early, p)
		return
	case h.writer == nil && access == accessWrite:
		h.carrier = p
	case h.writer != nil:
		p.after = append(p.after, passHazard{h.writer, h.part})
		if access != accessReplace {
			p.needs = append(p.needs, h.writer)
		}
	}
	if access == accessRead {
		h.readers = append(h.readers, p)
		return
	}
	for _, reader := range h.readers {
		p.after = append(p.after, passHazard{reader, h.part})
	}
	h.writer, h.readers = p, nil
}

// finish adds the edges to the last writer.
func (h *partHistory) finish() {
	if h.writer == nil {
		return
	}
	for _, reader := range h.early {
		h.use(reader, accessRead)
	}
	if h.carrier != nil {
		h.carrier.needs = append(h.carrier.needs, h.writer)
	}
}

func planGraph(nodes []graphNode, outputs []resourcePart) (Sequence, error) {
	passes, histories := linkPasses(nodes)
	for _, part := range outputs {
		if h := histories[part]; h != nil && h.writer != nil {
			h.writer.keep()
		}
	}
	for _, p := range passes {
		if p.pass.Always {
			p.keep()
		}
	}
	var order passOrder
	for _, p := range passes {
		if err := order.place(p); err != nil {
			return nil, err
		}
	}
	if len(passes) > 0 && len(outputs) == 0 && len(order.sequence) == 0 {
		return nil, failure(CodeMisuse, "no pass of the graph would run: call SetOutputs, or set Always in one")
	}
	return order.sequence, nil
}

func linkPasses(nodes []graphNode) (passes []*plannedPass, histories map[resourcePart]*partHistory) {
	histories = map[resourcePart]*partHistory{}
	var inOrder []*partHistory // The order of a map would reach the plan.
	for i := range nodes {
		if nodes[i].disabled {
			continue
		}
		p := &plannedPass{pass: &nodes[i].pass}
		passes = append(passes, p)
		for _, use := range nodes[i].uses {
			if histories[use.part] == nil {
				histories[use.part] = &partHistory{part: use.part}
				inOrder = append(inOrder, histories[use.part])
			}
			histories[use.part].use(p, use.access)
		}
	}
	for _, h := range inOrder {
		h.finish()
	}
	return passes, histories
}

func (p *plannedPass) keep() {
	if !p.kept {
		p.kept = true
		for _, needed := range p.needs {
			needed.keep()
		}
	}
}

// A passOrder sorts depth first. It walks culled passes too, as two that run
// may be ordered only through one that does not.
type passOrder struct {
	sequence Sequence
	path     []passHazard // From the pass being placed to the one in hand.
}

func (o *passOrder) place(p *plannedPass) error {
	if p.placed {
		return nil
	}
	if p.begun {
		return o.cycle(p)
	}
	p.begun = true
	for _, hazard := range p.after {
		o.path = append(o.path, hazard)
		if err := o.place(hazard.earlier); err != nil {
			return err
		}
		o.path = o.path[:len(o.path)-1]
	}
	if p.placed = true; p.kept {
		o.sequence = append(o.sequence, *p.pass)
	}
	return nil
}

// cycle describes the end of the path, which leads from p back to p.
func (o *passOrder) cycle(p *plannedPass) error {
	start := 1 + slices.IndexFunc(o.path[:len(o.path)-1], func(h passHazard) bool { return h.earlier == p })
	var steps []string
	for _, hazard := range o.path[start:] {
		steps = append(steps, fmt.Sprintf("waits for %q over %s", hazard.earlier.pass.Name, hazard.part.whole))
	}
	return failure(CodeCycle, "the passes form a cycle: %q %s", p.pass.Name, strings.Join(steps, ", which "))
}
