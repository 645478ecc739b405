package ecs

import (
	"context"
	"slices"

	"github.com/atoll/atoll/layout"
)

// residentCall is a resident kernel's part in a tick.
type residentCall struct {
	*kernelCall
	components []*component // by port; nil for a resource
	accesses   []layout.Access
	firsts     []int  // those of all runs
	arranged   uint64 // the arrangement at which the runs were found, plus one
}

func (k *residentCall) bind(d *declaration, p layout.Port) {
	var c *component
	var s *layout.Stock
	switch p.Access {
	case layout.Read, layout.Write:
		c = d.componentForPort(p)
		unboundColumn(c, map[layout.Access]use{layout.Read: reading, layout.Write: writing}[p.Access]).apply(d)
	case layout.Lookup:
		c = d.lookUp(d.componentForPort(p))
	case layout.Resource:
		resource := d.resourceFor(p)
		include(&d.uses, resource.label)
		port := len(k.components)
		d.prepare = append(d.prepare, func() { k.call.Resources[port] = layout.ColumnAt(resource.typ, resource.value(), 1) })
	default:
		d.failf("its kernel keeps columns on a device, and so cannot have a port to $access$", p.Access.String())
	}
	if c != nil && d.err == nil {
		s = &d.world.stockOf(c).Stock
	}
	k.components, k.accesses = append(k.components, c), append(k.accesses, p.Access)
	k.call.Stocks, k.call.Resources = append(k.call.Stocks, s), append(k.call.Resources, layout.Column{})
}

func (k *residentCall) run(ctx context.Context) error {
	w, r := k.system.world, k.system.runner(0)
	k.call.Tick, k.call.Step = r.tick.Number, r.tick.Step
	w.busy |= lent
	// Walking the spans is also what marks written rows as changed.
	tracked := slices.ContainsFunc(r.terms, func(t term) bool { return t.use != reading && t.component.tracksChanged })
	if k.arranged != w.residency.arrangement+1 || len(r.changes) > 0 || tracked {
		k.findRuns(r)
	}
	k.kernel.Run(ctx, &k.call, k.finish)
	if err := k.await(ctx); err != nil {
		return err
	}
	for _, t := range r.terms {
		// Lookup.Get is too hot to ask for a column, so it finds it there.
		if t.component.lookedUpFreely {
			w.acquire(t.component)
		}
	}
	return nil
}

func (k *residentCall) findRuns(r *runner) {
	w := k.system.world
	for _, c := range k.components {
		if c != nil {
			w.count(c)
		}
	}
	k.arranged, k.call.Runs, k.firsts = w.residency.arrangement+1, k.call.Runs[:0], k.firsts[:0]
	for span := range r.spans {
		k.addSpan(span)
	}
	for i := range k.call.Runs {
		k.call.Runs[i].First = k.firsts[i*len(k.components):][:len(k.components)]
	}
}

// addSpan adds rows to the last run if they follow it in every column.
func (k *residentCall) addSpan(span *Span) {
	last, ports := len(k.call.Runs)-1, len(k.components)
	follows := last >= 0
	for i, c := range k.components {
		first := 0
		if k.accesses[i] == layout.Read || k.accesses[i] == layout.Write {
			col, row := k.system.world.find(c, span.Entity(0).Index())
			first = c.stock.starts[col] + row
			follows = follows && first == k.firsts[last*ports+i]+k.call.Runs[last].Len
		}
		k.firsts = append(k.firsts, first)
	}
	if follows {
		k.call.Runs[last].Len += span.Len()
		k.firsts = k.firsts[:len(k.firsts)-ports]
	} else {
		k.call.Runs = append(k.call.Runs, layout.Run{Len: span.Len()})
	}
}
