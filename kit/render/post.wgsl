// Bloom and tone mapping.

@group(1) @binding(0) var smooth_sampler: sampler;
@group(1) @binding(1) var source: texture_2d<f32>;
@group(1) @binding(2) var bloom_map: texture_2d<f32>;

fn tap(p: Pixel, x: f32, y: f32) -> vec3f {
	let uv = p.clip * vec2f(0.5, -0.5) + 0.5 + vec2f(x, y) / vec2f(textureDimensions(source));
	return textureSampleLevel(source, smooth_sampler, uv, 0.0).rgb;
}

// The light above 1. It is capped, or one glint would flicker across the picture.
fn excess(color: vec3f) -> vec3f {
	let exposed = max(color, vec3f()) * frame.exposure;
	let peak = max(max(exposed.r, exposed.g), max(exposed.b, 1.0));
	return exposed * min(peak - 1.0, 32.0) / peak;
}

@fragment fn bloom_first(p: Pixel) -> @location(0) vec4f {
	return vec4f((excess(tap(p, -1.0, -1.0)) + excess(tap(p, 1.0, -1.0)) + excess(tap(p, -1.0, 1.0)) + excess(tap(p, 1.0, 1.0))) / 4.0, 1.0);
}

@fragment fn bloom_down(p: Pixel) -> @location(0) vec4f {
	return vec4f((4.0 * tap(p, 0.0, 0.0) + tap(p, -1.0, -1.0) + tap(p, 1.0, -1.0) + tap(p, -1.0, 1.0) + tap(p, 1.0, 1.0)) / 8.0, 1.0);
}

// It is laid over the larger level by its alpha, so that the sum of light stays.
@fragment fn bloom_up(p: Pixel) -> @location(0) vec4f {
	let sides = tap(p, -1.0, 0.0) + tap(p, 1.0, 0.0) + tap(p, 0.0, -1.0) + tap(p, 0.0, 1.0);
	let corners = tap(p, -0.5, -0.5) + tap(p, 0.5, -0.5) + tap(p, -0.5, 0.5) + tap(p, 0.5, 0.5);
	return vec4f((sides + 2.0 * corners) / 12.0, 0.7);
}

@fragment fn tone_map(p: Pixel) -> @location(0) vec4f {
	let bloom = textureSampleLevel(bloom_map, smooth_sampler, p.clip * vec2f(0.5, -0.5) + 0.5, 0.0).rgb;
	let x = clamp(textureLoad(source, vec2u(p.position.xy), 0).rgb * frame.exposure + bloom * frame.bloom, vec3f(), vec3f(brightest));
	let mapped = saturate(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14)); // Narkowicz's fit of ACES.
	// Noise of less than one step of eight bits hides the bands in a sky.
	let noise = (fract(dot(p.position.xy, vec2f(0.7548777, 0.5698403))) - 0.5) * 0.9 / 255.0;
	let coded = saturate(select(1.055 * pow(mapped, vec3f(1.0 / 2.4)) - 0.055, mapped * 12.92, mapped <= vec3f(0.0031308)) + noise);
	if frame.srgb_output == 0u { return vec4f(coded, 1.0); }
	return vec4f(select(pow((coded + 0.055) / 1.055, vec3f(2.4)), coded / 12.92, coded <= vec3f(0.04045)), 1.0);
}
