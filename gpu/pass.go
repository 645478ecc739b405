package gpu

import (
	"math"
	"slices"

	"github.com/atoll/atoll/gpu/internal/wgpu"
)

// passProcs are the functions that each kind of pass has its own of.
type passProcs struct {
	setPipeline, setBindGroup, end, release *wgpu.Proc
}

// A passState is what compute and render passes have in common. It remembers
// what is set, so that setting the same again costs no call into the library.
type passState struct {
	encoder  *Encoder
	procs    *passProcs
	label    string
	raw      wgpu.Handle // 0 unless the pass is open.
	pipeline *pipeline
	tables   [maxSlots]*BindTable
	offsets  [maxSlots][]uint32
}

// beginPass resets p. If it returns true, the caller sets p.raw.
func (e *Encoder) beginPass(p *passState, procs *passProcs, label string) bool {
	p.encoder = e
	if !e.begin() {
		return false
	}
	p.procs, p.label, p.pipeline, p.tables = procs, label, nil, [maxSlots]*BindTable{}
	e.pass = p
	return true
}

// open reports whether a command may be recorded in the pass.
func (p *passState) open() bool {
	if p.raw == 0 && p.encoder.err == nil {
		p.encoder.fail(failure(CodeMisuse, "pass %q is used after its end", p.label))
	}
	return p.encoder.err == nil
}

func (p *passState) setPipeline(next *pipeline) {
	e := p.encoder
	switch {
	case !p.open():
	case next == nil:
		e.fail(failure(CodeMisuse, "pass %q: the pipeline is nil", p.label))
	case e.fail(next.Wait()) || !e.use(&next.object):
	case next == p.pipeline:
		e.dropped++
	default:
		p.pipeline = next
		p.procs.setPipeline.Call(wgpu.N(p.raw), wgpu.N(next.raw))
		for _, slot := range next.gaps {
			if p.tables[slot] != e.object.device.emptyTable {
				p.setTable(slot, e.object.device.emptyTable)
			}
		}
	}
}

func (p *passState) setTable(slot Slot, table *BindTable, offsets ...int) {
	e := p.encoder
	if !p.open() || !e.use(table.base()) {
		return
	}
	if slots := e.object.device.adapter.Limits.Slots; slot < 0 || int(slot) >= slots {
		e.fail(failure(CodeLimit, "pass %q: slot %d is not between 0 and %d", p.label, slot, slots-1))
		return
	}
	if table == p.tables[slot] && slices.EqualFunc(offsets, p.offsets[slot], func(a int, b uint32) bool { return a == int(b) }) {
		e.dropped++
		return
	}
	words := p.offsets[slot][:0]
	for _, offset := range offsets {
		if offset < 0 || offset > math.MaxUint32 {
			e.fail(failure(CodeValidation, "pass %q: the dynamic offset %d is out of range", p.label, offset))
			return
		}
		words = append(words, uint32(offset))
	}
	p.tables[slot], p.offsets[slot] = table, words
	p.procs.setBindGroup.Call(wgpu.N(p.raw), wgpu.N(slot), wgpu.N(table.object.raw), wgpu.N(len(words)), wgpu.P(wgpu.First(words)))
}

// finish is end for the user, who may do it only once.
func (p *passState) finish() {
	if p.open(); p.raw != 0 {
		p.end()
	}
}

func (p *passState) end() {
	if p.raw != 0 {
		p.procs.end.Call(wgpu.N(p.raw))
		p.procs.release.Call(wgpu.N(p.raw))
	}
	p.raw, p.encoder.pass = 0, nil
}

// lend returns the handle, and forgets what is set.
func (p *passState) lend() uintptr {
	p.pipeline, p.tables = nil, [maxSlots]*BindTable{}
	return uintptr(p.raw)
}
