package wasmpool

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/layout"
)

// MaxKernels is the most kernels of one pool.
const MaxKernels = 1024

// Kernel is a function of a pool's guest, as a [layout.Kernel]: ecs.OnKernel
// makes it a system, and pipeline.Kernel a stage. Any goroutine may use it.
type Kernel struct {
	pool  *Pool
	name  string
	index int // among the pool's
	ports []guestPort

	// The pool's mutex guards the rest.
	first, running *version // in its world, if it has one
	offIn          *version // the version that it was switched off in
	freshAt        int      // for the next job of its world
	spare          []*job
}

// Kernel returns the guest's function for a contract. An error names the export
// that is missing, or the field in which the guest's layout differs from Go's.
func (p *Pool) Kernel(ctx context.Context, contract Contract) (*Kernel, error) {
	ports, err := contract.resolve()
	if err != nil {
		return nil, err
	}
	p.vetting.Lock()
	defer p.vetting.Unlock()
	if len(p.kernels) == MaxKernels {
		return nil, diagnostics.Error(CodeLimit, "a pool has at most $limit$ kernels", diagnostics.With("limit", MaxKernels))
	}
	k := &Kernel{pool: p, name: contract.Name, index: len(p.kernels), ports: ports, freshAt: noSpan}
	p.mu.Lock()
	v, closed := p.latest, p.closed
	p.mu.Unlock()
	if closed {
		return nil, closedError("pool")
	}
	if err := vet(ctx, v, k); err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.kernels = append(p.kernels, k)
	return k, nil
}

// vet checks a version against kernels, in an instance that is then dropped.
func vet(ctx context.Context, v *version, kernels ...*Kernel) error {
	g, err := newGuest(ctx, v)
	if err != nil {
		return err
	}
	defer g.discard()
	for _, k := range kernels {
		if err := k.fits(ctx, g); err != nil {
			return badKernel(k.name, "does not fit "+v.module.Name()).CausedBy(err)
		}
	}
	return nil
}

func (k *Kernel) fits(ctx context.Context, g *guest) error {
	if err := g.link(k); err != nil {
		return err
	}
	describe, err := g.export(k.name+layoutSuffix, Signature{Results: []ValueType{I32}})
	if err != nil {
		return err
	}
	if err := describe.Call(ctx, 0, g.stack[:]); err != nil {
		return err
	}
	// The guest's text may be indented, but need not be endless.
	address, longest := uint32(g.stack[0]), uint32(2*len(describePorts(k.ports))+1<<16)
	text, err := g.Memory().Bytes(address, min(longest, g.Memory().Size()-address))
	if err != nil {
		return err
	}
	text, _, ended := bytes.Cut(text, []byte{0})
	if !ended {
		return fmt.Errorf("no zero byte ends the text of %s within %d bytes", describe.Name(), len(text))
	}
	return matchLayout(k.ports, string(text))
}

// Ports returns the ports of the kernel's contract.
func (k *Kernel) Ports() []layout.Port {
	ports := make([]layout.Port, len(k.ports))
	for i, p := range k.ports {
		ports[i] = p.Port
	}
	return ports
}

// Off reports whether a fault has switched the kernel off, with no reload since.
// A reload or a restore shows once the next tick has run.
func (k *Kernel) Off() bool {
	k.pool.mu.Lock()
	defer k.pool.mu.Unlock()
	return k.offIn == cmp.Or(k.running, k.pool.latest)
}

// Run calls the guest once for each span, and calls done before it returns. If a
// span fails, no span has changed a column or has an effect, and the error is
// that of the first one to fail in the order of spans. It stops when ctx ends.
// A steady call allocates nothing.
func (k *Kernel) Run(ctx context.Context, call *layout.Call, done func(error)) {
	j, err := k.begin(call)
	if j != nil {
		err = k.end(j, j.run(ctx))
	}
	done(err)
}

// begin returns the job for a call, or nil if there is nothing to do.
func (k *Kernel) begin(call *layout.Call) (*job, error) {
	p := k.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, closedError("pool")
	}
	v, freshAt := p.latest, noSpan
	if call.Tick != 0 && k.running != nil {
		v, freshAt, k.freshAt = k.running, k.freshAt, noSpan
	} else if v.unrecorded {
		v.unrecorded = false
		p.record(v.reloadRecord())
	}
	if len(call.Spans) == 0 || call.Tick != 0 && k.offIn == v {
		return nil, nil
	}
	if len(k.spare) == 0 {
		k.spare = append(k.spare, newJob(k))
	}
	j := k.spare[len(k.spare)-1]
	k.spare = k.spare[:len(k.spare)-1]
	j.call, j.version, j.freshAt = call, v.hold(), freshAt
	return j, nil
}

// end applies the fault policy to the outcome of a job.
func (k *Kernel) end(j *job, err error) error {
	p, v, tick := k.pool, j.version, j.call.Tick
	p.mu.Lock()
	defer p.mu.Unlock()
	defer v.release()
	j.call, j.version = nil, nil
	if len(k.spare) < len(p.workers) {
		k.spare = append(k.spare, j)
	}
	if err == nil {
		return nil
	}
	failure := diagnostics.Error(CodeKernelFailed, `kernel "$kernel$" failed in span $span$`,
		diagnostics.With("kernel", k.name), diagnostics.With("span", j.failedAt)).CausedBy(err)
	if tick == 0 {
		return failure
	}
	if failure = failure.At(tick); p.config.OnFault != SwitchOff || !isFault(err) {
		return failure
	}
	k.offIn = v
	p.record(k.offRecord(v).CausedBy(failure).At(tick))
	return nil
}

func (k *Kernel) offRecord(v *version) *diagnostics.Record {
	return diagnostics.Error(CodeSwitchedOff, `kernel "$kernel$" is switched off until a reload`,
		diagnostics.With("kernel", k.name), diagnostics.With("hash", v.hash))
}

// isFault reports whether a failure is the guest's own, and so comes in every
// run. Any other, such as a deadline, may halt a world but must not change it.
func isFault(err error) bool {
	record, ok := errors.AsType[*diagnostics.Record](err)
	return ok && (record.Code == CodeTrap || record.Code == CodeOutOfFuel || record.Code == CodeNoRoom)
}
