package ecs

import (
	"context"
	"math"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/atoll/atoll/layout"
)

func (c controls) Audit(ctx context.Context, step float64, after func(system string, sum [16]byte)) error {
	w := c.world
	if !w.ticking {
		w.auditor = after
		defer func() { w.auditor = nil }()
	}
	return w.Step(ctx, step)
}

func (w *World) runAudited(ctx context.Context, st *stage) error {
	for i, s := range st.systems {
		if err := w.runPass(ctx, &pass{st.systems[i : i+1], math.MaxInt64}); err != nil {
			return err
		}
		if err := w.audited(s); err != nil {
			return err
		}
	}
	return nil
}

// audited tells the auditor, if there is one, that a system has had its turn.
func (w *World) audited(s *system) error {
	if w.auditor == nil || !s.due {
		return nil
	}
	w.acquireAll()
	d := digest{hash: xxh3.New()}
	d.addWorld(w)
	for t := range w.storage {
		d.values(layout.Of[uint16](), unsafe.Pointer(unsafe.SliceData(t.slots)), len(t.slots))
	}
	for _, o := range s.outboxes {
		if o != nil {
			d.addOutbox(o)
		}
	}
	sum, err := d.sum()
	if err == nil {
		w.auditor(s.name, sum)
	}
	return err
}

func (d *digest) addOutbox(o *outbox) {
	for _, c := range o.commands {
		d.number(uint64(c.target))
		d.number(uint64(c.port)<<8 | uint64(c.operation))
	}
	for _, spawns := range o.spawns {
		d.number(uint64(spawns.port)<<32 | uint64(spawns.count))
	}
	for _, values := range o.buffers {
		if values.Len > 0 {
			d.values(layout.For(values.Shape.Type()), values.Data, values.Len)
		}
	}
}
