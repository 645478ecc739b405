package ecs

import (
	"context"
	"math"
	"time"

	"github.com/atoll/atoll/layout"
)

// OnKernel returns a system that hands all its rows to a kernel in one call.
// The kernel's ports are its declaration, and are checked when it is added.
func OnKernel(name string, kernel layout.Kernel, options ...Option) System {
	return System{name, func(w *World) *system {
		k := &kernelCall{kernel: kernel, done: make(chan error, 1), cost: math.MaxInt64}
		s := newSystem(name, eachSpan, options, kernel == nil, func(t *Tick, _ *struct{}) { k.addSpan(t) }).build(w)
		if kernel != nil {
			for _, p := range kernel.Ports() {
				k.ports = append(k.ports, s.bindPort(p))
			}
		}
		k.system, s.delegate = s, k.run
		k.call.Parallel = k.parallel
		k.finish = func(err error) { k.done <- err }
		return s
	}}
}

// kernelCall is a kernel's part in a tick.
type kernelCall struct {
	system *system
	kernel layout.Kernel
	ports  []func(*Span) layout.Column
	finish func(error)
	done   chan error

	call    layout.Call
	columns []layout.Column // those of all spans
	starts  []int           // by range: its first span

	work func(worker int, span *layout.Span)
	cost time.Duration
}

// bindPort declares a port, and returns what finds its column for a span.
func (d *declaration) bindPort(p layout.Port) func(*Span) layout.Column {
	if p.Access == layout.Resource {
		s := d.resourceFor(p)
		include(&d.uses, s.label)
		d.prepare = append(d.prepare, func() { s.value() })
		return func(*Span) layout.Column { return layout.ColumnAt(s.typ, s.values.Data, 1) }
	}
	c := d.componentForPort(p)
	switch p.Access {
	case layout.Read:
		unboundColumn(c, reading).apply(d)
	case layout.Write:
		unboundColumn(c, writing).apply(d)
	case layout.Lookup:
		g := d.gather(c)
		d.prepare = append(d.prepare, g.collect)
		return func(*Span) layout.Column { return layout.ColumnAt(c.typ, g.values.Data, g.values.Len) }
	default:
		d.failf(`the port for $component$ has the unknown access $access$`, c.name, int(p.Access))
	}
	return func(span *Span) layout.Column { return span.column(c) }
}

func (d *declaration) componentForPort(p layout.Port) *component {
	w := d.world
	if p.Type != nil && (p.Name == "" || p.Name == p.Type.String()) {
		return d.checked(w.componentFor(p.Type))
	}
	c := d.checked(w.componentNamed(p.Name))
	d.matchPort(p, c.typ)
	return c
}

func (d *declaration) resourceFor(p layout.Port) *store {
	resources := &d.world.resources
	s := resources.named[p.Name]
	if p.Type != nil && (p.Name == "" || p.Name == p.Type.String()) {
		var err error
		s, err = resources.of(p.Type)
		d.fail(err)
	}
	if s == nil {
		d.failf(`no resource is named "$name$"$hint$`, p.Name, nearest(p.Name, resources.named))
		return &store{}
	}
	d.matchPort(p, s.typ)
	return s
}

func (d *declaration) matchPort(p layout.Port, actual *layout.Type) {
	if p.Type != nil && p.Type != actual {
		d.failf(`its kernel takes "$name$" for a $expected$, but it is a $actual$`, p.Name, p.Type, actual)
	}
}

func (k *kernelCall) addSpan(t *Tick) {
	for _, column := range k.ports {
		k.columns = append(k.columns, column(&t.Span))
	}
	k.call.Spans = append(k.call.Spans, layout.Span{Len: t.Len()})
}

func (k *kernelCall) run(ctx context.Context) error {
	w, r := k.system.world, k.system.runner(0)
	k.call.Tick, k.call.Step, k.call.Workers = r.tick.Number, r.tick.Step, len(w.crew.shards)
	k.call.Spans, k.columns, k.starts = k.call.Spans[:0], k.columns[:0], k.starts[:0]
	for _, home := range w.ranges {
		k.starts = append(k.starts, len(k.call.Spans))
		r.run(home)
	}
	k.starts = append(k.starts, len(k.call.Spans))
	for i := range k.call.Spans {
		k.call.Spans[i].Columns = k.columns[i*len(k.ports):][:len(k.ports):len(k.ports)]
	}
	k.kernel.Run(ctx, &k.call, k.finish)
	if len(k.done) == 0 {
		select {
		case err := <-k.done:
			return err
		case <-ctx.Done():
			w.crew.straggler = k.ended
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
