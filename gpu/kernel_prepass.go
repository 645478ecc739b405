package gpu

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// Scratch is an array on the device through which the passes of a [Program]
// talk to each other. The source sees it under its name, to read and write.
// What it holds when a tick begins is not defined, and no snapshot has it.
type Scratch struct {
	Name string
	// Type is f32, i32 or u32; vec2 or vec4 of one, as in "vec4f"; or
	// "atomic<i32>" or "atomic<u32>".
	Type string
	// Its length is PerRow for each row of the system, and Fixed more.
	PerRow, Fixed int
}

var scratchSizes = map[string]int{
	"f32": 4, "i32": 4, "u32": 4, "atomic<i32>": 4, "atomic<u32>": 4,
	"vec2f": 8, "vec2i": 8, "vec2u": 8, "vec4f": 16, "vec4i": 16, "vec4u": 16,
}

const maxScratch = 1 << 30

func (s Scratch) length(rows int) int { return s.PerRow*rows + s.Fixed }
func (s Scratch) bytes(rows int) int  { return s.length(rows) * scratchSizes[s.Type] }

// Prepass is work that a [Program] does before its update. Each sees all that
// those before it have written.
type Prepass struct {
	kind              prepassKind
	function, scratch string
	target            int // the number of scratch, once the program is bound
}

type prepassKind uint8

const (
	eachRow prepassKind = iota
	eachElement
	clearing
	prefixSumming
)

// EachRow returns a pass that calls a function like update(row: u32) for each row.
func EachRow(function string) Prepass { return Prepass{kind: eachRow, function: function} }

// EachOf returns a pass that calls a function of one u32 for each index of a
// [Scratch]. It has no row, so of the ports it may use only lookups and resources.
func EachOf(scratch, function string) Prepass {
	return Prepass{kind: eachElement, function: function, scratch: scratch}
}

// Clear returns a pass that fills a [Scratch] with zeros.
func Clear(scratch string) Prepass { return Prepass{kind: clearing, scratch: scratch} }

// PrefixSum returns a pass that replaces each element of a [Scratch] of u32 with
// the sum of those before it.
func PrefixSum(scratch string) Prepass { return Prepass{kind: prefixSumming, scratch: scratch} }

// bindPrepasses checks the scratch and the passes.
func (b *boundProgram) bindPrepasses(taken map[string]bool) error {
	for _, s := range b.Scratch {
		switch {
		case !identifier.MatchString(s.Name) || taken[s.Name]:
			return fmt.Errorf("scratch %q needs a name of its own that WGSL can spell", s.Name)
		case scratchSizes[s.Type] == 0:
			return fmt.Errorf("scratch %q cannot be of %q; use f32, i32 or u32, a vec2 or vec4 such as vec4f, or atomic<u32>", s.Name, s.Type)
		case min(s.PerRow, s.Fixed) < 0 || max(s.PerRow, s.Fixed) > maxScratch || s.length(1) == 0:
			return fmt.Errorf("scratch %q needs a PerRow or Fixed length from 1 to %d", s.Name, maxScratch)
		}
		taken[s.Name] = true
	}
	b.Before = slices.Clone(b.Before)
	for i := range b.Before {
		p := &b.Before[i]
		p.target = slices.IndexFunc(b.Scratch, func(s Scratch) bool { return s.Name == p.scratch })
		switch {
		case p.kind <= eachElement && !identifier.MatchString(p.function):
			return fmt.Errorf("pass %d needs the name of a function, not %q", i+1, p.function)
		case p.kind != eachRow && p.target < 0:
			return fmt.Errorf("pass %d uses the scratch %q, which the program lacks", i+1, p.scratch)
		case p.kind == prefixSumming && b.Scratch[p.target].Type != "u32":
			return fmt.Errorf("pass %d sums the scratch %q, which is not of u32", i+1, p.scratch)
		}
	}
	return nil
}

func (p Prepass) entry() string { return fmt.Sprintf("atoll_pass%d_%s", p.kind, p.function) }

// writePrepasses declares the scratch, and an entry for each function.
func (b *boundProgram) writePrepasses(line func(string, ...any)) {
	if len(b.Scratch) > 0 {
		line("fn row_count() -> u32 { return atoll_dispatch.total; }")
		line("fn row_number(row: u32) -> u32 { return atoll_dispatch.earlier + row; }")
	}
	for i, s := range b.Scratch {
		line("@group(0) @binding(%d) var<storage, read_write> %s: array<%s>;", 2+b.columns+i, s.Name, s.Type)
	}
	for i, p := range b.Before {
		if p.kind > eachElement || slices.IndexFunc(b.Before, func(q Prepass) bool { return q.entry() == p.entry() }) < i {
			continue
		}
		argument := "at.x"
		if p.kind == eachElement {
			argument = "atoll_dispatch.earlier + at.x"
		}
		line("@compute @workgroup_size(%d) fn %s(@builtin(global_invocation_id) at: vec3<u32>) {", b.Lanes, p.entry())
		line("\tif at.x < atoll_dispatch.rows { %s(%s); }\n}", p.function, argument)
	}
}

// prepasses is what a kernel has on the device for its program's passes.
type prepasses struct {
	pipelines []*ComputePipeline // by pass
	scratch   []*Buffer
	summers   []*summer // by scratch
	// sweeps has, for each scratch and one more, its first dispatch.
	sweeps []int
}

func (k *Kernel) buildPrepasses(d *Device) (err error) {
	p := k.program
	k.prepasses.pipelines, k.prepasses.scratch = make([]*ComputePipeline, len(p.Before)), make([]*Buffer, len(p.Scratch))
	k.prepasses.summers = make([]*summer, len(p.Scratch))
	for i, pass := range p.Before {
		if pass.kind <= eachElement {
			k.prepasses.pipelines[i], err = d.ComputePipeline(ComputeConfig{Label: pass.function, Shader: k.shader, Entry: pass.entry(), Layouts: []*BindLayout{k.layout}})
		} else if pass.kind == prefixSumming && k.prepasses.summers[pass.target] == nil {
			k.prepasses.summers[pass.target], err = newSummer[uint32](d, 1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *prepasses) release() {
	closeBuffers(p.scratch...)
	for _, s := range p.summers {
		if s != nil {
			s.Close()
		}
	}
	*p = prepasses{}
}

func (k *Kernel) fitScratch(d *Device) error {
	for i, s := range k.program.Scratch {
		size, most := s.bytes(k.rows), d.Limits().StorageBindingBytes
		if size > most {
			return failure(CodeLimit, "the scratch %q needs %d bytes for %d rows, and one binding of this device holds %d", s.Name, size, k.rows, most)
		}
		if err := d.fit(&k.prepasses.scratch[i], BufferConfig{Label: s.Name, Size: size, Usage: UsageStorage}); err != nil {
			return err
		}
	}
	return nil
}

// addSweeps adds, after those of the rows, the dispatches over each scratch.
// They have the bindings and lookups of the first.
func (k *Kernel) addSweeps(d *Device) {
	size, most := k.placeSize(d), d.Limits().Workgroups*k.program.Lanes
	k.prepasses.sweeps = append(k.prepasses.sweeps[:0], len(k.dispatches))
	for _, s := range k.program.Scratch {
		for done, n := 0, s.length(k.rows); done < n; done += most {
			start, count := len(k.placeBytes), min(most, n-done)
			k.placeBytes = append(k.placeBytes, k.placeBytes[:size]...)
			binary.LittleEndian.PutUint32(k.placeBytes[start:], uint32(count))
			binary.LittleEndian.PutUint32(k.placeBytes[start+4:], uint32(done))
			k.dispatches = append(k.dispatches, dispatch{rows: count})
		}
		k.prepasses.sweeps = append(k.prepasses.sweeps, len(k.dispatches))
	}
}

func (k *Kernel) recordPrepasses(d *Device, e *Encoder) (err error) {
	p := k.program
	for i, pass := range p.Before {
		switch pass.kind {
		case eachRow:
			err = k.recordPass(d, e, pass.function, k.prepasses.pipelines[i], p.Lanes, 0, k.prepasses.sweeps[0])
		case eachElement:
			err = k.recordPass(d, e, pass.function, k.prepasses.pipelines[i], p.Lanes, k.prepasses.sweeps[pass.target], k.prepasses.sweeps[pass.target+1])
		case clearing:
			e.Clear(k.prepasses.scratch[pass.target], 0, p.Scratch[pass.target].bytes(k.rows))
		case prefixSumming:
			err = k.prepasses.summers[pass.target].PrefixSum(e, k.prepasses.scratch[pass.target], p.Scratch[pass.target].length(k.rows))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
