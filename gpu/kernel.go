package gpu

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/atoll/atoll/layout"
)

// Kernel is a compiled [Program]. Give it to ecs.OnKernel.
type Kernel struct {
	systems *Systems
	program *boundProgram

	// These are nil until the kernel is built on the current device.
	shader    *Shader
	pipeline  *ComputePipeline
	layout    *BindLayout
	tick      *Buffer // the tick's uniform
	places    *Buffer // the uniform of each dispatch
	prepasses prepasses

	call    *layout.Call
	rows    int // of all its runs
	columns []*mirror
	// The contents of tick and places, and what places holds now.
	tickBytes, placeBytes, placed []byte
	dispatches                    []dispatch
	bindings                      []Binding // those of all dispatches
	submit                        Work
}

// dispatch is rows that lie in one page of each column.
type dispatch struct {
	rows     int
	bindings int // the first of its own, in Kernel.bindings
}

// Ports implements [layout.Kernel].
func (k *Kernel) Ports() []layout.Port {
	ports := make([]layout.Port, len(k.program.ports))
	for i, p := range k.program.ports {
		ports[i] = p.Port.Port
	}
	return ports
}

// Resident marks the kernel as a [layout.Resident].
func (*Kernel) Resident() {}

// Run implements [layout.Kernel]. It is done when the GPU has been given the
// work, and does not wait for the GPU to do it.
func (k *Kernel) Run(ctx context.Context, call *layout.Call, done func(error)) {
	done(k.run(ctx, call))
}

func (k *Kernel) run(ctx context.Context, call *layout.Call) error {
	if len(call.Stocks) != len(k.program.ports) {
		return failure(CodeMisuse, "program %q runs only as a system of a world", k.program.Name)
	}
	k.call = call
	binary.LittleEndian.PutUint32(k.tickBytes, uint32(call.Tick))
	binary.LittleEndian.PutUint32(k.tickBytes[4:], math.Float32bits(float32(call.Step)))
	for i, p := range k.program.ports {
		if p.Access == layout.Resource {
			p.twin.Pack(k.tickBytes[p.place:], call.Resources[i].Bytes())
			continue
		}
		stock := call.Stocks[i]
		m := k.systems.mirrorOf(stock, p.twin)
		k.columns[p.place], m.offered = m, stock.Version()
		if !m.current() && !m.ahead() {
			// Another device may hold the newest values.
			if err := stock.Acquire(ctx); err != nil {
				return err
			}
		}
	}
	if len(call.Runs) == 0 {
		return nil
	}
	err := k.systems.do(k.submit)
	if errors.Is(err, CodeLost) {
		// This work may be what found the loss, and then there is a new device.
		err = k.systems.do(k.submit)
	}
	return err
}

// build makes the pipeline, unless the device has it.
func (k *Kernel) build(d *Device) (err error) {
	if k.pipeline != nil {
		return nil
	}
	p := k.program
	builder := NewLayout(StageCompute).Uniform(0).Uniform(1).Dynamic()
	for _, port := range p.ports {
		if port.Access == layout.Write {
			builder = builder.Storage(2 + port.place)
		} else if port.Access != layout.Resource {
			builder = builder.ReadOnlyStorage(2 + port.place)
		}
	}
	for i := range p.Scratch {
		builder = builder.Storage(2 + p.columns + i)
	}
	if k.layout, err = d.BindLayout(builder); err != nil {
		return err
	}
	if k.shader, err = d.NewShader(p.Name, p.shader()); err != nil {
		return err
	}
	if k.tick, err = d.NewBuffer(BufferConfig{Label: p.Name + " tick", Size: p.tickBytes, Usage: UsageUniform}); err != nil {
		return err
	}
	if err := k.buildPrepasses(d); err != nil {
		return err
	}
	k.pipeline, err = d.ComputePipeline(ComputeConfig{Label: p.Name, Shader: k.shader, Entry: "atoll_main", Layouts: []*BindLayout{k.layout}})
	return err
}

func (k *Kernel) release() {
	if k.shader != nil {
		k.shader.Close()
	}
	closeBuffers(k.tick, k.places)
	k.prepasses.release()
	k.shader, k.pipeline, k.tick, k.places, k.placed = nil, nil, nil, nil, nil
}

// submitOn runs on the actor.
func (k *Kernel) submitOn(d *Device) error {
	if err := k.build(d); err != nil {
		return err
	}
	for _, p := range k.program.ports {
		if p.Access == layout.Resource {
			continue
		}
		m := k.columns[p.place]
		if err := m.update(d); err != nil {
			return err
		}
		if p.Access == layout.Lookup && len(m.pages) > 1 {
			return failure(CodeLimit, "the lookup %q has %d values, and one binding of this device holds %d", p.Name, m.rows, m.pageRows)
		}
	}
	if err := k.divide(d); err != nil {
		return err
	}
	if err := k.tick.Write(0, k.tickBytes); err != nil {
		return err
	}
	if err := k.record(d, k.systems.encoder); err != nil {
		k.systems.encoder.Discard()
		return err
	}
	if err := k.systems.encoder.Submit(); err != nil {
		return err
	}
	for _, p := range k.program.ports {
		if p.Access == layout.Write {
			k.columns[p.place].written()
		}
	}
	return nil
}

// placeSize returns the bytes of one dispatch's uniform.
func (k *Kernel) placeSize(d *Device) int {
	alignment := d.Limits().UniformAlignment
	return (dispatchHeader + 4*len(k.columns) + alignment - 1) / alignment * alignment
}

// divide cuts the call's runs into dispatches, and uploads their places if those
// are not the last tick's.
func (k *Kernel) divide(d *Device) error {
	k.dispatches, k.bindings, k.placeBytes = k.dispatches[:0], k.bindings[:0], k.placeBytes[:0]
	most := d.Limits().Workgroups * k.program.rowsPerGroup()
	if len(k.program.Before) > 0 {
		most = min(most, d.Limits().Workgroups*k.program.Lanes)
	}
	k.rows = 0
	for _, run := range k.call.Runs {
		k.rows += run.Len
	}
	if err := k.fitScratch(d); err != nil {
		return err
	}
	earlier := 0
	for _, run := range k.call.Runs {
		for done := 0; done < run.Len; {
			done += k.addDispatch(run, done, min(most, run.Len-done), earlier+done, k.placeSize(d))
		}
		earlier += run.Len
	}
	k.addSweeps(d)
	if slices.Equal(k.placeBytes, k.placed) {
		return nil
	}
	k.placed = k.placed[:0]
	err := d.fit(&k.places, BufferConfig{Label: k.program.Name + " dispatches", Size: len(k.placeBytes), Usage: UsageUniform})
	if err == nil {
		err = k.places.Write(0, k.placeBytes)
	}
	if err == nil {
		k.placed = append(k.placed, k.placeBytes...)
	}
	return err
}

// addDispatch takes up to so many rows of a run, and returns how many it took.
func (k *Kernel) addDispatch(run layout.Run, from, rows, earlier, size int) int {
	start, bindings := len(k.placeBytes), len(k.bindings)
	k.placeBytes = append(k.placeBytes, make([]byte, size)...)
	k.bindings = append(k.bindings, Binding{}, Binding{}) // for the two uniforms
	for i, p := range k.program.ports {
		if p.Access == layout.Resource {
			continue
		}
		m := k.columns[p.place]
		page, place := 0, m.rows
		if p.Access != layout.Lookup {
			page, place = (run.First[i]+from)/m.pageRows, (run.First[i]+from)%m.pageRows
			rows = min(rows, m.pageRows-place)
		}
		k.bindings = append(k.bindings, m.binding(page))
		binary.LittleEndian.PutUint32(k.placeBytes[start+dispatchHeader+4*p.place:], uint32(place))
	}
	binary.LittleEndian.PutUint32(k.placeBytes[start:], uint32(rows))
	binary.LittleEndian.PutUint32(k.placeBytes[start+4:], uint32(earlier))
	binary.LittleEndian.PutUint32(k.placeBytes[start+8:], uint32(k.rows))
	for i, s := range k.program.Scratch {
		k.bindings = append(k.bindings, k.prepasses.scratch[i].Part(0, s.bytes(k.rows)))
	}
	k.dispatches = append(k.dispatches, dispatch{rows, bindings})
	return rows
}

func (k *Kernel) record(d *Device, e *Encoder) error {
	if err := k.recordPrepasses(d, e); err != nil {
		return err
	}
	return k.recordPass(d, e, k.program.Name, k.pipeline, k.program.rowsPerGroup(), 0, k.prepasses.sweeps[0])
}

// recordPass runs a pipeline in some of the dispatches.
func (k *Kernel) recordPass(d *Device, e *Encoder, label string, pipeline *ComputePipeline, perGroup, from, to int) error {
	pass := e.BeginCompute(label)
	defer pass.End()
	pass.SetPipeline(pipeline)
	size := k.placeSize(d)
	for i := from; i < to; i++ {
		part := k.dispatches[i]
		bindings := k.bindings[part.bindings:][:2+len(k.columns)+len(k.prepasses.scratch)]
		bindings[0], bindings[1] = k.tick.Whole(), k.places.Part(0, size)
		table, err := d.BindTable(k.layout, bindings...)
		if err != nil {
			return err
		}
		pass.SetTable(PerFrame, table, i*size)
		pass.Dispatch((part.rows+perGroup-1)/perGroup, 1, 1)
	}
	return nil
}
