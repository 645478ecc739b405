package gpu

import (
	"fmt"
	"slices"
)

// Pass is a step of a frame, for a [Sequence] or a [Graph]. [Render] and
// [Compute] make one, or it is written by hand.
type Pass struct {
	Name string
	// Record adds any commands to the encoder, and ends each pass that it begins.
	Record func(*Encoder) error

	// Reads, Writes and Replaces are what the commands use, and only a graph
	// looks at them. A write may read and keep what was there. After a pass
	// that replaces a resource, nothing is left of it.
	Reads, Writes, Replaces []PassResource
	// Always keeps the pass in a graph though no output needs it.
	Always bool
}

// Render makes a pass that draws to a target, and declares that.
func Render(name string, target *Target, load Load, draw func(*RenderPass)) Pass {
	p := Pass{Name: name, Record: func(e *Encoder) error {
		pass := e.BeginRender(name, target, load)
		draw(pass)
		pass.End()
		return nil
	}}
	if target == nil {
		p.Always = true // So that BeginRender refuses it.
		return p
	}
	if load.KeepColors {
		p.Writes = target.colorResources()
	} else {
		p.Replaces = target.colorResources()
	}
	switch {
	case target.depth == nil:
	case load.Depth == DepthRead:
		p.Reads = append(p.Reads, target.depth)
	case load.Depth == DepthKeep:
		p.Writes = append(p.Writes, target.depth)
	default:
		p.Replaces = append(p.Replaces, target.depth)
	}
	return p
}

// Compute makes a pass that dispatches.
func Compute(name string, dispatch func(*ComputePass)) Pass {
	return Pass{Name: name, Record: func(e *Encoder) error {
		pass := e.BeginCompute(name)
		dispatch(pass)
		pass.End()
		return nil
	}}
}

// Reading returns the pass with more Reads.
func (p Pass) Reading(resources ...PassResource) Pass {
	p.Reads = slices.Concat(p.Reads, resources)
	return p
}

// Writing returns the pass with more Writes.
func (p Pass) Writing(resources ...PassResource) Pass {
	p.Writes = slices.Concat(p.Writes, resources)
	return p
}

// Sequence is passes that all run, in the order given.
type Sequence []Pass

// Record records the passes up to the first error, which Submit then returns.
func (s Sequence) Record(e *Encoder) {
	for i := range s {
		switch pass := &s[i]; {
		case !e.begin():
			return
		case pass.Record == nil:
			e.fail(failure(CodeMisuse, "pass %q has no Record function", pass.Name))
		default:
			if err := pass.Record(e); err != nil {
				e.fail(fmt.Errorf("pass %q: %w", pass.Name, err))
			}
		}
	}
}
