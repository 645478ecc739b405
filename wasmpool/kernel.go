package wasmpool

import (
	"context"
	"errors"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/layout"
)

// A kernel is a function of a pool's guest, as a [layout.Kernel].
type kernel struct {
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

// Kernel returns the guest's function for a contract: ecs.OnKernel makes it a
// system, and pipeline.Kernel a stage. An error names the export that is missing,
// or the field in which the guest's layout differs from Go's.
//
// Any goroutine may run the kernel. It calls the guest once for each span, and
// stops when its context ends. If a span fails, no span has changed a column or
// has an effect, and the error is that of the first span to fail. A steady call
// allocates nothing.
func (p *Pool) Kernel(ctx context.Context, contract Contract) (layout.Kernel, error) {
	ports, err := contract.resolve()
	if err != nil {
		return nil, err
	}
	p.vetting.Lock()
	defer p.vetting.Unlock()
	if len(p.kernels) == maxKernels {
		return nil, diagnostics.Error(CodeLimit, "a pool has at most $limit$ kernels", diagnostics.With("limit", maxKernels))
	}
	k := &kernel{pool: p, name: contract.Name, index: len(p.kernels), ports: ports, freshAt: noSpan}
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

// Ports returns the ports of the kernel's contract.
func (k *kernel) Ports() []layout.Port {
	ports := make([]layout.Port, len(k.ports))
	for i, p := range k.ports {
		ports[i] = p.Port
	}
	return ports
}

// Run calls done before it returns.
func (k *kernel) Run(ctx context.Context, call *layout.Call, done func(error)) {
	j, err := k.begin(call)
	if j != nil {
		err = k.end(j, j.run(ctx))
	}
	done(err)
}

// begin returns the job for a call, or nil if there is nothing to do.
func (k *kernel) begin(call *layout.Call) (*job, error) {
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
func (k *kernel) end(j *job, err error) error {
	p, v, tick, spans := k.pool, j.version, j.call.Tick, len(j.call.Spans)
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
	template := `kernel "$kernel$" failed in span $span$`
	if tick == 0 && spans == 1 { // a batch of a pipeline
		template = `kernel "$kernel$" failed`
	}
	failure := diagnostics.Error(CodeKernelFailed, template,
		diagnostics.With("kernel", k.name), diagnostics.With("span", j.failedAt)).CausedBy(err)
	if tick == 0 {
		return failure
	}
	if failure = failure.At(tick); p.config.OnFault != FaultSwitchOff || !isFault(err) {
		return failure
	}
	k.offIn = v
	p.record(k.offRecord(v).CausedBy(failure).At(tick))
	return nil
}

func (k *kernel) offRecord(v *version) *diagnostics.Record {
	return diagnostics.Error(CodeSwitchedOff, `kernel "$kernel$" is switched off until a reload`,
		diagnostics.With("kernel", k.name), diagnostics.With("hash", v.hash))
}

// isFault reports whether a failure is the guest's own, and so comes in every
// run. Any other, such as a deadline, may halt a world but must not change it.
func isFault(err error) bool {
	record, ok := errors.AsType[*diagnostics.Record](err)
	return ok && (record.Code == CodeTrap || record.Code == CodeOutOfFuel || record.Code == CodeNoRoom)
}
