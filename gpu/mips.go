package gpu

import "math/bits"

// FullMips returns the [TextureConfig.Mips] that end in one pixel.
func FullMips(width, height int) int { return bits.Len(uint(max(width, height, 1))) }

const mipSource = `
@group(0) @binding(0) var larger: texture_2d<f32>;
@group(0) @binding(1) var blend: sampler;

struct Pixel { @builtin(position) position: vec4f, @location(0) uv: vec2f }

@vertex fn corner(@builtin(vertex_index) i: u32) -> Pixel {
	let uv = vec2f(f32(i & 1u), f32(i >> 1u)) * 2.0;
	return Pixel(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

// Four taps, so that no pixel of an odd-sized mip is left out.
@fragment fn average(p: Pixel) -> @location(0) vec4f {
	let d = 0.25 * vec2f(dpdx(p.uv.x), dpdy(p.uv.y));
	return 0.25 * (textureSample(larger, blend, p.uv - d) + textureSample(larger, blend, p.uv + d)
		+ textureSample(larger, blend, p.uv + vec2f(d.x, -d.y)) + textureSample(larger, blend, p.uv + vec2f(-d.x, d.y)));
}`

// A mipmapper is what a device has for filling mips. It is made at first use.
type mipmapper struct {
	layout  *BindLayout
	shader  *Shader
	sampler *Sampler
}

func (m *mipmapper) open(d *Device) (err error) {
	defer d.ownAs(d.ownAs(&d.shared))
	m.layout, err = d.BindLayout(NewLayout(StageFragment).Texture(0).Sampler(1))
	if err == nil && m.shader == nil {
		m.shader, err = d.NewShader("mips", mipSource)
	}
	if err == nil && m.sampler == nil {
		m.sampler, err = d.NewSampler(SamplerConfig{Label: "mips"})
	}
	return err
}

// FillMips makes each mip of each layer the average of the one before, in linear
// light. The texture has a color format that a sampler can blend, and the usages
// [TextureSampled] and [TextureTarget].
func (e *Encoder) FillMips(t *Texture) {
	if !e.begin() || !e.use(t.base()) {
		return
	}
	m := &e.object.device.mipmapper
	e.fail(m.open(e.object.device))
	for layer := range t.config.Layers {
		for mip := 1; mip < t.config.Mips && e.err == nil; mip++ {
			e.fail(m.halve(e, t, mip, layer))
		}
	}
}

func (m *mipmapper) halve(e *Encoder, t *Texture, mip, layer int) error {
	d := e.object.device
	from, err := t.View(mip-1, layer)
	if err != nil {
		return err
	}
	to, err := t.View(mip, layer)
	if err != nil {
		return err
	}
	target, err := d.NewTargetOn("mips", nil, to)
	if err != nil {
		return err
	}
	defer target.Close()
	pipeline, err := d.RasterPipeline(RasterConfig{Label: "mips", Shader: m.shader, Layouts: []*BindLayout{m.layout}, Target: target.Format()})
	if err != nil {
		return err
	}
	table, err := d.NewBindTable(m.layout, from.Whole(), m.sampler.Whole())
	if err != nil {
		return err
	}
	defer table.Close()
	pass := e.BeginRender("mips", target, Load{})
	pass.SetPipeline(pipeline)
	pass.SetTable(PerFrame, table)
	pass.Draw(3, 1)
	pass.End()
	return nil
}
