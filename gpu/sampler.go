package gpu

import (
	"github.com/atoll/atoll/gpu/internal/wgpu"
)

// Compare is a test of a new depth against a stored one.
type Compare uint8

// The tests of depth. Each passes if the new value is so to the stored one.
const (
	CompareNever Compare = iota + 1
	CompareLess
	CompareEqual
	CompareLessEqual
	CompareGreater
	CompareNotEqual
	CompareGreaterEqual
	CompareAlways
)

var compareFunctions = [...]uint32{
	CompareNever:        wgpu.CompareFunctionNever,
	CompareLess:         wgpu.CompareFunctionLess,
	CompareEqual:        wgpu.CompareFunctionEqual,
	CompareLessEqual:    wgpu.CompareFunctionLessEqual,
	CompareGreater:      wgpu.CompareFunctionGreater,
	CompareNotEqual:     wgpu.CompareFunctionNotEqual,
	CompareGreaterEqual: wgpu.CompareFunctionGreaterEqual,
	CompareAlways:       wgpu.CompareFunctionAlways,
}

// Wrap says what lies beyond the edge of a texture.
type Wrap uint8

// The ways to wrap.
const (
	WrapClamp Wrap = iota
	WrapRepeat
	WrapMirror
)

var addressModes = [...]uint32{
	WrapClamp: wgpu.AddressModeClampToEdge, WrapRepeat: wgpu.AddressModeRepeat, WrapMirror: wgpu.AddressModeMirrorRepeat,
}

// SamplerConfig describes a [Sampler]. The zero value blends pixels and mips, and
// clamps at the edges.
type SamplerConfig struct {
	// Label names the sampler in errors.
	Label string
	// Nearest takes one pixel of one mip, and blends none.
	Nearest      bool
	WrapU, WrapV Wrap
	// Anisotropy is the most samples along a slanted surface, up to 16.
	Anisotropy int
	// Compare, if set, makes a sampler_comparison, as a shadow map needs.
	Compare Compare
}

// Sampler says how a shader reads a texture between and beyond its pixels.
type Sampler struct{ object object }

var samplerKind = &objectKind{
	name: "sampler", release: wgpu.SamplerRelease,
	bind: func(entry *wgpu.BindGroupEntry, raw wgpu.Handle) { entry.Sampler = raw },
}

// NewSampler makes a sampler.
func (d *Device) NewSampler(config SamplerConfig) (*Sampler, error) {
	switch {
	case max(config.WrapU, config.WrapV) > WrapMirror || config.Compare > CompareAlways:
		return nil, failure(CodeMisuse, "sampler %q: WrapU, WrapV or Compare is none of its constants", config.Label)
	case config.Anisotropy < 0 || config.Anisotropy > 16:
		return nil, failure(CodeLimit, "sampler %q: an anisotropy of %d is not between 0 and 16", config.Label, config.Anisotropy)
	}
	descriptor := wgpu.SamplerDescriptor{
		Label:        wgpu.String(config.Label),
		AddressModeU: addressModes[config.WrapU], AddressModeV: addressModes[config.WrapV], AddressModeW: wgpu.AddressModeClampToEdge,
		MagFilter: wgpu.FilterModeLinear, MinFilter: wgpu.FilterModeLinear, MipmapFilter: wgpu.MipmapFilterModeLinear,
		LodMaxClamp: 32, Compare: compareFunctions[config.Compare], MaxAnisotropy: uint16(max(1, config.Anisotropy)),
	}
	if config.Nearest {
		descriptor.MagFilter, descriptor.MinFilter = wgpu.FilterModeNearest, wgpu.FilterModeNearest
		descriptor.MipmapFilter = wgpu.MipmapFilterModeNearest
	}
	s := new(Sampler)
	err := d.create(&s.object, samplerKind, config.Label, 0, func() wgpu.Handle {
		return wgpu.DeviceCreateSampler.Call(wgpu.N(d.raw), wgpu.P(&descriptor))
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Whole binds the sampler.
func (s *Sampler) Whole() Binding {
	if s == nil {
		return Binding{}
	}
	return Binding{resource: &s.object}
}

// Raw returns the WGPUSampler, or 0 after Close.
func (s *Sampler) Raw() uintptr { return s.object.Raw() }

// Close frees the sampler, and closes the bind tables that hold it.
func (s *Sampler) Close() { s.object.Close() }
