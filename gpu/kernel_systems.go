package gpu

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/atoll/atoll/layout"
)

// Systems runs WGSL programs as the systems of one world. They share its
// columns, which stay on the device until the host needs them.
//
// Use it as the world is used, from one goroutine at a time. If the device is
// lost while it has the only current copy of a column, the world halts.
// Otherwise the programs go on, on the new device.
type Systems struct {
	client  *Client
	kernels []*Kernel
	mirrors map[*layout.Stock]*mirror
	encoder *Encoder
}

// NewSystems connects to an actor as a client, whose budget bounds the columns.
func NewSystems(ctx context.Context, actor *Actor, config ClientConfig) (_ *Systems, err error) {
	s := &Systems{mirrors: map[*layout.Stock]*mirror{}}
	if s.client, err = actor.Connect(ctx, config); err != nil {
		return nil, err
	}
	return s, nil
}

// Compile checks a program and builds its pipeline. An error in the source has
// [CodeShader], with its line and column.
func (s *Systems) Compile(ctx context.Context, program Program) (*Kernel, error) {
	bound, err := program.bind()
	if err != nil {
		return nil, failure(CodeMisuse, "program %q", program.Name).CausedBy(err)
	}
	k := &Kernel{systems: s, program: bound, columns: make([]*mirror, bound.columns), tickBytes: make([]byte, bound.tickBytes)}
	k.submit = s.work(k.submitOn)
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	err = s.do(s.work(func(d *Device) error {
		err := k.build(d)
		if err != nil {
			k.release()
		}
		return bound.explain(err)
	}))
	if err != nil {
		return nil, err
	}
	s.kernels = append(s.kernels, k)
	return k, nil
}

// Wait returns when the GPU has done the ticks so far.
func (s *Systems) Wait(ctx context.Context) error { return s.client.Do(ctx, (*Device).Wait) }

// Close frees the programs and columns. A world that is still open first gets
// back what only the device has, and ctx does not cut that short.
func (s *Systems) Close(ctx context.Context) (err error) {
	for stock, m := range s.mirrors {
		if m.ahead() {
			err = cmp.Or(err, stock.Acquire(ctx))
		}
	}
	return errors.Join(err, s.client.Close(ctx))
}

// do waits for work whatever happens, as the work may use the world's memory.
func (s *Systems) do(work Work) error { return s.client.Do(context.Background(), work) }

// work returns work that first forgets all that was on an earlier device.
func (s *Systems) work(run Work) Work {
	return func(d *Device) (err error) {
		if s.encoder == nil || s.encoder.object.device != d {
			for _, k := range s.kernels {
				k.release()
			}
			for _, m := range s.mirrors {
				m.release()
			}
			if s.encoder, err = d.NewEncoder("systems"); err != nil {
				return err
			}
		}
		return run(d)
	}
}

func (s *Systems) mirrorOf(stock *layout.Stock, twin *layout.WGSLLayout) *mirror {
	m := s.mirrors[stock]
	if m == nil {
		m = newMirror(s, stock, twin)
		s.mirrors[stock] = m
	}
	return m
}

// Sum adds up the column behind a port of a kernel, on the device and in an
// order that depends on the count alone. T is the port's type, and holds floats alone. The
// sum is over all entities that have the component, as the kernel last left it.
// It waits for the GPU, so call it between ticks or in a serial system.
func Sum[T any](k *Kernel, port string) (total T, err error) {
	i := slices.IndexFunc(k.program.ports, func(p boundPort) bool { return p.Name == port && p.Access != layout.Resource })
	if i < 0 || k.program.ports[i].Type != layout.Of[T]() || !k.program.ports[i].twin.Floats() {
		return total, failure(CodeMisuse, "program %q has no column %q of %v, or that holds more than floats", k.program.Name, port, reflect.TypeFor[T]())
	}
	m := k.columns[k.program.ports[i].place]
	if m == nil || !m.current() && m.offered != m.stock.Version() {
		return total, failure(CodeMisuse, "program %q has not run since the column %q or the entities last changed; sum right after its system", k.program.Name, port)
	}
	var sum []float32
	err = k.systems.do(k.systems.work(func(d *Device) (err error) {
		sum, err = m.sum(d)
		return err
	}))
	if err != nil {
		return total, err
	}
	totals := make([]T, 1)
	m.twin.Unpack(layout.ColumnOf(totals).Bytes(), Bytes(sum))
	return totals[0], nil
}
