package ecs

// Invariant: the values of a kernel's effects are plain, so their bytes may be
// copied into an outbox.

import (
	"unsafe"

	"github.com/atoll/atoll/internal/memory"
	"github.com/atoll/atoll/layout"
)

// bindEffect declares what the effect param of the same meaning would.
func (d *declaration) bindEffect(p layout.Port) {
	attached := len(d.attach)
	switch p.Access {
	case layout.Spawn, layout.Add, layout.Claim:
		b, typ, err := d.bundleForPort(p)
		if p.Access == layout.Spawn && err == nil {
			d.spawns, err = true, b.spawnable(d.world)
		}
		d.addBundle(0, b, d.plainShape(typ), err)
	case layout.Despawn:
		Despawner{}.bind(d, 0)
	case layout.Remove:
		c := d.componentForPort(p)
		d.removes = append(d.removes, c)
		d.addPort(0, port{component: c})
	case layout.Send:
		if p.Type == nil {
			d.failf("its Send port needs the type of the message")
			break
		}
		d.addSender(0, p.Type, d.plainShape(p.Type))
	default:
		d.failf(`the port for "$name$" has the unknown $access$`, p.Name, p.Access)
	}
	d.attach = d.attach[:attached] // A kernel has no query to hold the param.
}

func (d *declaration) bundleForPort(p layout.Port) (*bundle, *layout.Type, error) {
	if p.Type == nil || !isBundle(p.Type) {
		c := d.componentForPort(p)
		return &bundle{parts: []part{{component: c}}}, c.typ, d.err
	}
	parts, err := d.world.appendParts(nil, p.Type, 0)
	if err != nil {
		return nil, p.Type, err
	}
	b, err := newBundle(p.Type.String(), parts)
	return b, p.Type, err
}

func (d *declaration) plainShape(typ *layout.Type) *memory.Shape {
	if !typ.Plain() {
		d.failf("its kernel has an effect with a $type$, which holds more than numbers and booleans", typ)
	}
	return memory.ShapeOf(typ.Go())
}

// post moves the effects of a range's spans into its outbox.
func (k *kernelPorts) post(r *runner, home *entityRange, spans []layout.Span) {
	r.outbox, r.tick.home = nil, home
	for i := range spans {
		if spans[i].Effects.Len() == 0 {
			continue
		}
		earlier := r.openOutbox().spawned
		for e := range spans[i].Effects.All() {
			k.postOne(r, e, earlier)
		}
	}
	if r.outbox != nil && !r.outbox.pending {
		r.outbox.split(r.world.shift)
	}
}

var operations = [...]operation{
	layout.Despawn: despawning, layout.Add: adding, layout.Claim: claiming, layout.Remove: removing, layout.Send: sending,
}

// postOne posts an effect of a span that came after so many spawns in its range.
func (k *kernelPorts) postOne(r *runner, e layout.Effect, earlier uint32) {
	p, o := at(k.ports, e.Port), r.outbox
	if !p.access.IsEffect() {
		panic(abort{problem(CodeMisuse, "its kernel ordered an effect on port $port$, which takes none", e.Port)})
	}
	outlet, size := effect{r, p.outlet}, 0
	buffer := outlet.buffer()
	if buffer.Shape != nil {
		size = int(buffer.Shape.Size)
	}
	if len(e.Value) != size {
		panic(abort{problem(CodeMisuse, "its kernel gave $given$ bytes to port $port$, which takes $size$", len(e.Value), e.Port, size)})
	}
	switch {
	case p.access == layout.Spawn:
		Spawner[struct{}]{outlet}.Spawn(struct{}{})
	case e.Target-1 < uint64(o.spawned-earlier):
		outlet.command(operations[p.access], Pending{o, o.round, earlier + uint32(e.Target-1)})
	default:
		outlet.command(operations[p.access], Entity(e.Target))
	}
	if size > 0 {
		copy(unsafe.Slice((*byte)(buffer.At(buffer.Len-1)), size), e.Value)
	}
}
