package gpu

import "github.com/atoll/atoll/gpu/internal/wgpu"

// ComputeConfig describes a [ComputePipeline].
type ComputeConfig struct {
	// Label names the pipeline in errors. It is no part of the cache's key.
	Label  string
	Shader *Shader
	// Entry is the function to run. Default: the shader's only @compute one.
	Entry string
	// Layouts has a layout for each slot, and nil for one that is not used.
	Layouts   []*BindLayout
	Constants []Constant
	// Background builds on another goroutine, and returns at once. The pipeline's
	// Wait has the error of the build. It is no part of the cache's key.
	Background bool
}

// ComputePipeline is a compute shader in the device's own code. It stays in the
// device's cache until it or its shader is closed.
type ComputePipeline struct{ pipeline pipeline }

var computePipelineKind = &objectKind{name: "compute pipeline", release: wgpu.ComputePipelineRelease}

// Ready reports whether the build has ended, so that neither Wait nor a pass blocks.
func (p *ComputePipeline) Ready() bool { return p.pipeline.Ready() }

// Wait blocks until the pipeline is built, and returns why it cannot be used.
// One that failed is closed.
func (p *ComputePipeline) Wait() error { return p.pipeline.Wait() }

// Raw waits for the build, and returns the WGPUComputePipeline, or 0 if there is none.
func (p *ComputePipeline) Raw() uintptr { return p.pipeline.Raw() }

// Close frees the pipeline, and takes it out of the cache.
func (p *ComputePipeline) Close() { p.pipeline.Close() }

// ComputePipeline returns the pipeline from the cache, without allocating, or
// builds it.
func (d *Device) ComputePipeline(config ComputeConfig) (*ComputePipeline, error) {
	key, err := d.pipelineKey(pipelinePlan{kind: computePipelineKind, shaders: []*Shader{config.Shader}, layouts: config.Layouts})
	if err != nil {
		return nil, err
	}
	key.addString(config.Entry)
	key.addConstants(config.Constants)
	p, found := d.pipelines.get(*key)
	switch {
	case !found:
		p, err = d.startCompute(config)
	case !config.Background:
		err = p.Wait()
	}
	if err != nil {
		return nil, err
	}
	return p.outer.(*ComputePipeline), nil
}

func (d *Device) startCompute(config ComputeConfig) (*pipeline, error) {
	label, entry := config.Label, config.Entry
	constants := constantEntries(config.Constants)
	device, descriptor := d.raw, &wgpu.ComputePipelineDescriptor{Label: wgpu.String(label), Compute: wgpu.ProgrammableStageDescriptor{
		Module: config.Shader.object.raw, EntryPoint: wgpu.Optional(entry), ConstantCount: uintptr(len(constants)), Constants: wgpu.First(constants),
	}}
	p := new(ComputePipeline)
	p.pipeline.outer = p
	plan := pipelinePlan{kind: computePipelineKind, label: label, shaders: []*Shader{config.Shader}, layouts: config.Layouts}
	return &p.pipeline, d.startPipeline(&p.pipeline, plan, config.Background, func(layout wgpu.Handle) wgpu.Handle {
		descriptor.Layout = layout
		return wgpu.DeviceCreateComputePipeline.Call(wgpu.N(device), wgpu.P(descriptor))
	})
}
