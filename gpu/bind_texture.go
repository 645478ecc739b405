package gpu

import (
	"slices"

	"github.com/atoll/atoll/gpu/internal/wgpu"
)

// Texture adds a texture_2d<f32> that a sampler may blend.
func (b LayoutBuilder) Texture(binding int) LayoutBuilder {
	return b.addTexture(binding, wgpu.TextureSampleTypeFloat)
}

// UnfilteredTexture adds a texture_2d<f32> for textureLoad or a NearestSampler.
// Formats of 32-bit floats need it, without [FeatureFloat32Filtering].
func (b LayoutBuilder) UnfilteredTexture(binding int) LayoutBuilder {
	return b.addTexture(binding, wgpu.TextureSampleTypeUnfilterableFloat)
}

// UintTexture adds a texture_2d<u32>.
func (b LayoutBuilder) UintTexture(binding int) LayoutBuilder {
	return b.addTexture(binding, wgpu.TextureSampleTypeUint)
}

// DepthTexture adds a texture_depth_2d.
func (b LayoutBuilder) DepthTexture(binding int) LayoutBuilder {
	return b.addTexture(binding, wgpu.TextureSampleTypeDepth)
}

// StorageTexture adds a texture_storage_2d<format, write>.
func (b LayoutBuilder) StorageTexture(binding int, format TextureFormat) LayoutBuilder {
	if !format.isColor() {
		b.misuse = "a storage texture needs a color format, not " + format.String()
	}
	return b.add(binding, wgpu.BindGroupLayoutEntry{StorageTexture: wgpu.StorageTextureBindingLayout{
		Access: wgpu.StorageTextureAccessWriteOnly, Format: format.native(), ViewDimension: wgpu.TextureViewDimension2D,
	}})
}

// Shaped makes the texture added last an array or a cube.
func (b LayoutBuilder) Shaped(shape TextureShape) LayoutBuilder {
	switch last := editLastEntry(&b); {
	case shape > ShapeCube:
		b.misuse = "Shaped got no shape"
	case last.Texture.SampleType != 0:
		last.Texture.ViewDimension = viewDimensions[shape]
	case last.StorageTexture.Access != 0:
		last.StorageTexture.ViewDimension = viewDimensions[shape]
	default:
		b.misuse = "Shaped must follow a texture"
	}
	return b
}

// Multisampled lets a shader load each sample of the texture added last.
func (b LayoutBuilder) Multisampled() LayoutBuilder {
	last := &editLastEntry(&b).Texture
	switch last.SampleType {
	case 0:
		b.misuse = "Multisampled must follow a texture that is not for storage"
	case wgpu.TextureSampleTypeFloat:
		last.SampleType = wgpu.TextureSampleTypeUnfilterableFloat
	}
	last.Multisampled = 1
	return b
}

// Sampler adds a sampler.
func (b LayoutBuilder) Sampler(binding int) LayoutBuilder {
	return b.addSampler(binding, wgpu.SamplerBindingTypeFiltering)
}

// NearestSampler adds a sampler that must have [SamplerConfig.Nearest].
func (b LayoutBuilder) NearestSampler(binding int) LayoutBuilder {
	return b.addSampler(binding, wgpu.SamplerBindingTypeNonFiltering)
}

// ComparisonSampler adds a sampler_comparison.
func (b LayoutBuilder) ComparisonSampler(binding int) LayoutBuilder {
	return b.addSampler(binding, wgpu.SamplerBindingTypeComparison)
}

func (b LayoutBuilder) addTexture(binding int, sampleType uint32) LayoutBuilder {
	return b.add(binding, wgpu.BindGroupLayoutEntry{
		Texture: wgpu.TextureBindingLayout{SampleType: sampleType, ViewDimension: wgpu.TextureViewDimension2D},
	})
}

func (b LayoutBuilder) addSampler(binding int, samplerType uint32) LayoutBuilder {
	return b.add(binding, wgpu.BindGroupLayoutEntry{Sampler: wgpu.SamplerBindingLayout{Type: samplerType}})
}

// editLastEntry returns the last entry, which no other builder shares, or an empty one.
func editLastEntry(b *LayoutBuilder) *wgpu.BindGroupLayoutEntry {
	if len(b.entries) == 0 {
		return new(wgpu.BindGroupLayoutEntry)
	}
	b.entries = slices.Clone(b.entries)
	return &b.entries[len(b.entries)-1]
}
