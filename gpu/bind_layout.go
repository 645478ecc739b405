package gpu

import (
	"slices"

	"github.com/atoll/atoll/gpu/internal/wgpu"
)

// ShaderStage is a set of shader stages.
type ShaderStage uint32

// The shader stages.
const (
	StageVertex ShaderStage = 1 << iota
	StageFragment
	StageCompute

	allStages = StageVertex | StageFragment | StageCompute
)

var shaderStages = []uint64{wgpu.ShaderStageVertex, wgpu.ShaderStageFragment, wgpu.ShaderStageCompute}

// LayoutBuilder lists the bindings of a [BindLayout]. Each method returns a new
// builder, and leaves the old one as it was.
type LayoutBuilder struct {
	stages  ShaderStage
	entries []wgpu.BindGroupLayoutEntry
	misuse  string
}

// NewLayout begins a layout whose bindings the given stages see.
func NewLayout(stages ShaderStage) LayoutBuilder { return LayoutBuilder{stages: stages} }

// For sets the stages that see the bindings added after it.
func (b LayoutBuilder) For(stages ShaderStage) LayoutBuilder {
	b.stages = stages
	return b
}

// Uniform adds a var<uniform> with the given @binding.
func (b LayoutBuilder) Uniform(binding int) LayoutBuilder {
	return b.addBuffer(binding, wgpu.BufferBindingTypeUniform)
}

// Storage adds a var<storage, read_write>.
func (b LayoutBuilder) Storage(binding int) LayoutBuilder {
	return b.addBuffer(binding, wgpu.BufferBindingTypeStorage)
}

// ReadOnlyStorage adds a var<storage, read>.
func (b LayoutBuilder) ReadOnlyStorage(binding int) LayoutBuilder {
	return b.addBuffer(binding, wgpu.BufferBindingTypeReadOnlyStorage)
}

// Dynamic lets the buffer added last take a further offset each time its table
// is set in a pass.
func (b LayoutBuilder) Dynamic() LayoutBuilder {
	last := len(b.entries) - 1
	if last < 0 || b.entries[last].Buffer.Type == 0 {
		b.misuse = "Dynamic must follow a buffer"
		return b
	}
	b.entries = slices.Clone(b.entries)
	b.entries[last].Buffer.HasDynamicOffset = 1
	return b
}

func (b LayoutBuilder) addBuffer(binding int, bindingType uint32) LayoutBuilder {
	return b.add(binding, wgpu.BindGroupLayoutEntry{Buffer: wgpu.BufferBindingLayout{Type: bindingType}})
}

// add fills in an entry's number and stages, and appends it.
func (b LayoutBuilder) add(binding int, entry wgpu.BindGroupLayoutEntry) LayoutBuilder {
	entry.Binding, entry.Visibility = uint32(binding), nativeFlags(b.stages, shaderStages)
	switch {
	case int(entry.Binding) != binding:
		b.misuse = "a binding's number is out of range"
	case b.stages == 0 || b.stages&^allStages != 0:
		b.misuse = "a binding needs a set of stages; begin with NewLayout"
	}
	b.entries = append(slices.Clip(b.entries), entry)
	return b
}

// BindLayout says which kinds of resource a [BindTable] holds. The device owns
// it, and everyone who asks for the same bindings gets the same one.
type BindLayout struct {
	shared  object
	entries []wgpu.BindGroupLayoutEntry
}

var bindLayoutKind = &objectKind{name: "bind layout", release: wgpu.BindGroupLayoutRelease}

// BindLayout returns the layout with the builder's bindings.
func (d *Device) BindLayout(builder LayoutBuilder) (*BindLayout, error) {
	if builder.misuse != "" {
		return nil, failure(CodeMisuse, "bind layout: %s", builder.misuse)
	}
	key := d.newKey()
	for _, e := range builder.entries {
		key.add(uint64(e.Binding), e.Visibility, uint64(e.Buffer.Type), uint64(e.Buffer.HasDynamicOffset), uint64(e.Sampler.Type),
			uint64(e.Texture.SampleType), uint64(e.Texture.ViewDimension), uint64(e.Texture.Multisampled),
			uint64(e.StorageTexture.Access), uint64(e.StorageTexture.Format), uint64(e.StorageTexture.ViewDimension))
	}
	if layout, found := d.layouts.get(*key); found && d.end() == nil {
		return layout, nil
	}
	defer d.ownAs(d.ownAs(&d.shared))
	layout := &BindLayout{entries: builder.entries}
	err := d.create(&layout.shared, bindLayoutKind, "", 0, func() wgpu.Handle {
		descriptor := wgpu.BindGroupLayoutDescriptor{EntryCount: uintptr(len(layout.entries)), Entries: wgpu.First(layout.entries)}
		return wgpu.DeviceCreateBindGroupLayout.Call(wgpu.N(d.raw), wgpu.P(&descriptor))
	})
	if err != nil {
		return nil, err
	}
	layout.shared.onClose = d.layouts.put(*key, layout)
	return layout, nil
}

// Raw returns the WGPUBindGroupLayout.
func (l *BindLayout) Raw() uintptr { return l.shared.Raw() }

func (l *BindLayout) base() *object {
	if l == nil {
		return nil
	}
	return &l.shared
}
