package ecs

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/atoll/atoll/layout"
)

// OnKernel returns a system that hands all its rows to a kernel in one call.
// The kernel's ports are its declaration, and are checked when it is added. Its
// effects take place as those of the same system in Go would.
func OnKernel(name string, kernel layout.Kernel, options ...Option) System {
	return System{name, func(w *World) *system {
		k := &kernelCall{kernel: kernel, done: make(chan error, 1), cost: math.MaxInt64}
		s := newSystem(name, eachSpan, options, kernel == nil, func(t *Tick, _ *struct{}) { k.addSpan(t) }).build(w)
		k.system, s.delegate = s, k.run
		bind := k.bind
		if _, s.resident = kernel.(layout.Resident); s.resident {
			resident := &residentCall{kernelCall: k}
			bind, s.delegate = resident.bind, resident.run
		}
		if kernel != nil {
			for _, p := range kernel.Ports() {
				bind(s.declaration, p)
			}
		}
		if reloadable, ok := kernel.(ReloadableKernel); ok {
			bindReloads(s, reloadable)
		}
		k.call.Parallel = k.parallel
		k.finish = func(err error) { k.done <- err }
		return s
	}}
}

// ForgetfulKernel is a kernel that could keep state against the rules, as a guest
// can. When package atoll verifies a model on several shards, one span of each call is run with that
// state wiped, so that the result differs from one shard's whatever the timing.
type ForgetfulKernel interface {
	layout.Kernel
	// Forget has the next call run a span as if nothing had run before it.
	Forget(span int)
}

// kernelCall is a kernel's part in a tick.
type kernelCall struct {
	kernelPorts
	system *system
	kernel layout.Kernel
	finish func(error)
	done   chan error

	call    layout.Call
	columns []layout.Column // those of all spans
	starts  []int           // by range: its first span

	work func(worker int, span *layout.Span)
	cost time.Duration
}

func (k *kernelCall) addSpan(t *Tick) {
	for _, p := range k.ports {
		k.columns = append(k.columns, p.column(&t.Span))
	}
	// The span of an earlier tick is taken over, for the memory of its effects.
	n := len(k.call.Spans)
	k.call.Spans = slices.Grow(k.call.Spans, 1)[:n+1]
	k.call.Spans[n].Len, k.call.Spans[n].Range = t.Len(), t.home.index
	k.call.Spans[n].Effects.Reset()
}

func (k *kernelCall) run(ctx context.Context) error {
	w, r := k.system.world, k.system.runner(0)
	k.call.Tick, k.call.Step, k.call.Workers = r.tick.Number, r.tick.Step, len(w.crew.shards)
	k.call.Spans, k.columns, k.starts = k.call.Spans[:0], k.columns[:0], k.starts[:0]
	k.entities = k.entities[:0]
	for _, home := range w.ranges {
		k.starts = append(k.starts, len(k.call.Spans))
		r.run(home)
	}
	k.starts = append(k.starts, len(k.call.Spans))
	for i := range k.call.Spans {
		k.call.Spans[i].Columns = k.columns[i*len(k.ports):][:len(k.ports):len(k.ports)]
	}
	if spans := uint64(len(k.call.Spans)); w.auditor != nil && k.call.Workers > 1 && spans > 0 {
		if kernel, ok := k.kernel.(ForgetfulKernel); ok {
			kernel.Forget(int(k.call.Tick % spans))
		}
	}
	k.kernel.Run(ctx, &k.call, k.finish)
	if err := k.await(ctx); err != nil {
		return err
	}
	if len(k.system.ports) > 0 {
		for i, home := range w.ranges {
			w.crew.caller().enter(k.system, home)
			k.post(r, home, k.call.Spans[k.starts[i]:k.starts[i+1]])
		}
	}
	return nil
}

func (k *kernelCall) await(ctx context.Context) error {
	if len(k.done) == 0 {
		select {
		case err := <-k.done:
			return err
		case <-ctx.Done():
			k.system.world.crew.straggler = k.ended
			return problem(CodeHalted, "its kernel did not finish").CausedBy(context.Cause(ctx))
		}
	}
	return <-k.done
}

func (k *kernelCall) ended(ctx context.Context) bool {
	select {
	case <-k.done: //nolint:errcheck // The tick has failed already.
		return true
	case <-ctx.Done():
		return false
	}
}

func (k *kernelCall) parallel(work func(worker int, span *layout.Span)) {
	var err error
	k.work = work
	if k.cost, err = k.system.world.crew.run(k, k.cost); err != nil {
		panic(abort{err})
	}
	k.system.world.crew.caller().enter(k.system, nil)
}

func (k *kernelCall) runOn(sh *shard, r *entityRange) error {
	sh.enter(k.system, r)
	for i := k.starts[r.index]; i < k.starts[r.index+1]; i++ {
		k.work(sh.index, &k.call.Spans[i])
	}
	return nil
}
