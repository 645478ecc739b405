package gpu

import (
	"fmt"
	"math"
	"slices"

	"github.com/atoll/atoll/gpu/internal/wgpu"
)

// maxBuilders is the most pipelines that a device builds in the background at once.
const maxBuilders = 4

// Constant gives a value to an override declaration of a shader.
type Constant struct {
	Name  string
	Value float64
}

// A pipeline is what compute and raster pipelines have in common.
type pipeline struct {
	object
	// outer is the *ComputePipeline or the like that embeds this one.
	outer any
	// gaps are the slots with no layout, where a pass sets the empty table.
	gaps []Slot

	// built is closed when the builder has set handle and fault.
	built   chan struct{}
	handle  wgpu.Handle
	fault   *wgpu.Fault
	settled bool
	err     error
}

// A pipelinePlan describes a pipeline of any kind.
type pipelinePlan struct {
	kind    *objectKind
	label   string
	shaders []*Shader
	layouts []*BindLayout
}

// pipelineKey checks a plan and begins its key, to which the caller adds the
// rest of the descriptor.
func (d *Device) pipelineKey(plan pipelinePlan) (*cacheKey, error) {
	if len(plan.layouts) > d.adapter.Limits.Slots {
		return nil, failure(CodeLimit, "a pipeline has %d bind layouts, past the limit of %d", len(plan.layouts), d.adapter.Limits.Slots)
	}
	key := d.newKey()
	key.addString(plan.kind.name)
	key.add(uint64(len(plan.shaders)), uint64(len(plan.layouts)))
	for _, shader := range plan.shaders {
		if err := shader.base().usable(d); err != nil {
			return nil, fmt.Errorf("the shader of a pipeline: %w", err)
		}
		key.add(shader.object.id)
	}
	for slot, layout := range plan.layouts {
		if layout == nil {
			key.add(0)
			continue
		}
		if err := layout.shared.usable(d); err != nil {
			return nil, fmt.Errorf("slot %d of a pipeline: %w", slot, err)
		}
		key.add(layout.shared.id)
	}
	return key, nil
}

func (k *cacheKey) addConstants(constants []Constant) {
	k.add(uint64(len(constants)))
	for _, c := range constants {
		k.addString(c.Name)
		k.add(math.Float64bits(c.Value))
	}
}

func constantEntries(constants []Constant) []wgpu.ConstantEntry {
	entries := make([]wgpu.ConstantEntry, len(constants))
	for i, c := range constants {
		entries[i] = wgpu.ConstantEntry{Key: wgpu.String(c.Name), Value: c.Value}
	}
	return entries
}

// startPipeline caches p under the device's scratch key, and builds it. In the
// background, build runs on another goroutine, so it may only call the library.
// The shaders stay open until it has returned.
func (d *Device) startPipeline(p *pipeline, plan pipelinePlan, background bool, build func(layout wgpu.Handle) wgpu.Handle) error {
	key := slices.Clone(d.key)
	layouts, err := d.slotLayouts(p, plan.layouts)
	if err != nil {
		return err
	}
	if err := d.create(&p.object, plan.kind, plan.label, 0, nil); err != nil {
		return err
	}
	for _, shader := range plan.shaders {
		p.dependOn(&shader.object)
	}
	p.built = make(chan struct{})
	remove := d.pipelines.put(key, p)
	p.onClose = func() {
		remove()
		<-p.built
		p.raw = p.handle
	}
	device := d.raw
	run := func() {
		defer close(p.built)
		p.fault = wgpu.Capture(func() {
			descriptor := wgpu.PipelineLayoutDescriptor{BindGroupLayoutCount: uintptr(len(layouts)), BindGroupLayouts: wgpu.First(layouts)}
			layout := wgpu.DeviceCreatePipelineLayout.Call(wgpu.N(device), wgpu.P(&descriptor))
			p.handle = build(layout)
			wgpu.PipelineLayoutRelease.Call(wgpu.N(layout))
		})
	}
	if !background {
		run()
		return p.Wait()
	}
	go func() {
		d.builders <- struct{}{}
		defer func() { <-d.builders }()
		run()
	}()
	return nil
}

// slotLayouts returns a handle for each slot, and notes the pipeline's gaps.
func (d *Device) slotLayouts(p *pipeline, layouts []*BindLayout) (handles []wgpu.Handle, err error) {
	defer d.ownAs(d.ownAs(&d.shared))
	for slot, layout := range layouts {
		if layout == nil {
			if layout, err = d.BindLayout(LayoutBuilder{}); err != nil {
				return nil, err
			}
			if d.emptyTable == nil {
				if d.emptyTable, err = d.NewBindTable(layout); err != nil {
					return nil, err
				}
			}
			p.gaps = append(p.gaps, Slot(slot))
		}
		handles = append(handles, layout.shared.raw)
	}
	return handles, nil
}

// Ready reports whether the pipeline's build has ended, so that Wait and a pass
// that sets the pipeline do not block.
func (p *pipeline) Ready() bool {
	select {
	case <-p.built:
		return true
	default:
		return false
	}
}

// Raw waits for the build, and returns the WebGPU handle, or 0 if it has none.
func (p *pipeline) Raw() uintptr {
	_ = p.Wait() // A pipeline that failed is closed.
	return p.object.Raw()
}

// Wait blocks until the pipeline is built, and returns why it cannot be used.
// One that failed is closed, and leaves the cache.
func (p *pipeline) Wait() error {
	if !p.settled && p.built != nil && p.closedFor == "" {
		<-p.built
		p.settled, p.raw = true, p.handle
		if p.fault != nil {
			p.err = p.device.report(blame(p, faultRecord(p.fault)))
			p.Close()
		}
	}
	if p.err != nil {
		return p.err
	}
	return p.usable(p.device)
}
