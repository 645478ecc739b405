package wasmpool

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/layout"
)

// A guest is an instance that speaks the kernel ABI. In a [SharedPool] it is
// only the instance.
type guest struct {
	*Instance
	version *version
	reserve *Func
	entries []*Func // by kernel
	stack   [1]uint64

	base, size uint32 // of the block that it has reserved for the host

	// While a kernel runs: its job and span, and the bytes of effects that the
	// job has not counted yet.
	job       *job
	span      *layout.Span
	uncounted int64
}

func newGuest(ctx context.Context, v *version) (g *guest, err error) {
	g = &guest{version: v}
	imports := []Import{NewImport("atoll", "effect", g.effect), NewImport("atoll", "find", g.find)}
	if g.Instance, err = v.module.Instantiate(ctx, InstanceConfig{Imports: imports}); err != nil {
		return nil, err
	}
	if g.reserve, err = g.export(reserveExport, signature{params: []valueType{i32}, results: []valueType{i32}}); err != nil {
		g.discard()
		return nil, err
	}
	return g, nil
}

func (g *guest) discard() {
	_ = g.Close(context.Background()) // It fails only in waiting for a call, and there is none.
}

func (g *guest) export(name string, want signature) (*Func, error) {
	f, err := g.Func(name)
	if err == nil && !f.signature.equal(want) {
		return nil, diagnostics.Error(CodeBadKernel, "$guest$ exports $function$ as $actual$, and must as $wanted$", diagnostics.With("guest", g.Name()),
			diagnostics.With("function", name), diagnostics.With("actual", f.signature.String()), diagnostics.With("wanted", want.String()))
	}
	return f, err
}

// link finds the guest's function for a kernel.
func (g *guest) link(k *kernel) (err error) {
	for len(g.entries) <= k.index {
		g.entries = append(g.entries, nil)
	}
	if g.entries[k.index] == nil {
		g.entries[k.index], err = g.export(k.name, signature{params: []valueType{i32}})
	}
	return err
}

// prepare makes room for a job, and copies in what all its spans share.
func (g *guest) prepare(j *job) error {
	if err := g.link(j.kernel); err != nil {
		return err
	}
	if j.size > int(g.size) {
		if err := g.grow(j.ctx, j.size); err != nil {
			return err
		}
	}
	block := g.block()
	for i := range j.kernel.ports {
		if p := &j.kernel.ports[i]; !p.perRow() && !p.Access.IsEffect() {
			copy(block[j.offsets[i]:], j.call.Spans[0].Columns[i].Bytes())
		}
	}
	return nil
}

func (g *guest) grow(ctx context.Context, size int) error {
	size = pagesFor(size+columnAlignment) * PageBytes
	g.stack[0] = uint64(size)
	if err := g.reserve.Call(ctx, 0, g.stack[:]); err != nil {
		return err
	}
	address := int(uint32(g.stack[0]))
	if address == 0 || address+size > int(g.Memory().Size()) {
		return diagnostics.Error(CodeNoRoom, "$guest$ has no room for $size$ bytes of columns: $answer$, in a memory of $memory$ bytes",
			diagnostics.With("guest", g.Name()), diagnostics.With("size", size), diagnostics.With("memory", g.Memory().Size()),
			diagnostics.With("answer", fmt.Sprint(reserveExport, " returned ", address)))
	}
	g.base, g.size = uint32(alignColumn(address)), uint32(size-columnAlignment)
	return nil
}

// block returns the reserved block, which any call may move.
func (g *guest) block() []byte {
	block, _ := g.Memory().Bytes(g.base, g.size) // It was checked, and no memory shrinks.
	return block
}

// runSpan copies a span in, runs the kernel, and on success copies the outputs
// back. Their places come from the job, not from the frame, which the guest can
// overwrite.
func (g *guest) runSpan(j *job, n int) error {
	k, span := j.kernel, &j.call.Spans[n]
	g.load(j, n)
	g.job, g.span, g.stack[0] = j, span, uint64(g.base)
	err := g.entries[k.index].Call(j.ctx, k.pool.config.SpanFuel, g.stack[:])
	g.job, g.span = nil, nil
	if err != nil {
		return err
	}
	if err := g.countEffects(j); err != nil {
		return err
	}
	j.undo.commit(n)
	block := g.block()
	for i := range k.ports {
		if p := &k.ports[i]; p.Access == layout.Write {
			column := span.Columns[i].Bytes()
			values := block[j.offsets[i]:][:len(column)]
			p.tidy(values)
			copy(column, values)
		}
	}
	return nil
}

func (g *guest) load(j *job, n int) {
	block, span, saved := g.block(), &j.call.Spans[n], 0
	binary.LittleEndian.PutUint64(block[frameTick:], j.call.Tick)
	binary.LittleEndian.PutUint64(block[frameStep:], math.Float64bits(j.call.Step))
	binary.LittleEndian.PutUint64(block[frameRows:], uint64(span.Len))
	for i := range j.kernel.ports {
		p, column, slot := &j.kernel.ports[i], span.Columns[i], block[framePorts+portBytes*i:]
		binary.LittleEndian.PutUint32(slot, g.base+uint32(j.offsets[i]))
		binary.LittleEndian.PutUint32(slot[4:], uint32(column.Len()))
		if !p.perRow() {
			continue
		}
		var log []byte
		to, from, done := block[j.offsets[i]:], column.Bytes(), 0
		if p.Access == layout.Write {
			log = j.undo.part(n, saved, len(from))
			saved += alignColumn(len(from))
		}
		if j.cold {
			done = copyCold(to, log, from)
		}
		if copy(to[done:], from[done:]); log != nil {
			copy(log[done:], from[done:])
		}
	}
}
