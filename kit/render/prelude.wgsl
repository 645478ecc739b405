// What every pass of a renderer may use. Depth is reversed: 1 is near, 0 is far.

struct FrameSun { toward: vec3f, color: vec3f }
struct FrameLamp { position: vec3f, range: f32, color: vec3f }

struct Frame {
	view_projection: mat4x4f,
	shadow_projection: mat4x4f,
	eye: vec3f, alpha: f32,
	right: vec3f, exposure: f32,
	up: vec3f, bloom: f32,
	forward: vec3f, parallel: u32,
	zenith: vec3f, haze: f32,
	horizon: vec3f, shadow_texel: f32, // In the world; 0 if there are no shadows.
	ground: vec3f, srgb_output: u32,
	lens: vec2f, // Half the width and height of what is seen at a distance of 1.
	sun_count: u32, lamp_count: u32,
	suns: array<FrameSun, 4>, // The first casts the shadows.
	lamps: array<FrameLamp, 256>,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var shadow_map: texture_depth_2d;
@group(0) @binding(2) var shadow_sampler: sampler_comparison;

const pi = 3.14159265;
const brightest = 16384.0; // Sums of this still fit the canvas's 16-bit floats.

struct Pixel { @builtin(position) position: vec4f, @location(0) clip: vec2f }
struct Fragment { @location(0) color: vec4f, @builtin(frag_depth) depth: f32 }
struct Ray { origin: vec3f, direction: vec3f }
struct Point { position: vec3f, normal: vec3f, color: vec3f, metallic: f32, roughness: f32, glow: vec3f }

// Three vertices cover the screen, at the far plane.
@vertex fn screen_vertex(@builtin(vertex_index) i: u32) -> Pixel {
	let clip = vec2f(f32(i & 1u), f32(i >> 1u)) * 4.0 - 1.0;
	return Pixel(vec4f(clip, 0.0, 1.0), clip);
}

fn camera_ray(clip: vec2f) -> Ray {
	let aside = frame.right * clip.x * frame.lens.x + frame.up * clip.y * frame.lens.y;
	if frame.parallel != 0u { return Ray(frame.eye + aside, frame.forward); }
	return Ray(frame.eye, normalize(frame.forward + aside));
}

fn toward_eye(position: vec3f) -> vec3f {
	return select(normalize(frame.eye - position), -frame.forward, frame.parallel != 0u);
}

fn depth_of(position: vec3f) -> f32 {
	let clip = frame.view_projection * vec4f(position, 1.0);
	return clip.z / clip.w;
}

fn sky_color(direction: vec3f) -> vec3f {
	let low = 1.0 - abs(direction.y);
	let squared = low * low;
	if direction.y >= 0.0 { return mix(frame.zenith, frame.horizon, squared * squared); }
	return mix(frame.horizon, frame.ground, smoothstep(0.0, 0.4, -direction.y));
}

// The mean of the sky around a direction, roughly.
fn sky_light(direction: vec3f) -> vec3f {
	let far = mix(frame.ground, frame.zenith, 0.5 + 0.5 * direction.y);
	return mix(far, frame.horizon, 0.35 - 0.05 * direction.y * direction.y);
}

// The share of the first sun's light that reaches a surface.
fn sunlit(position: vec3f, normal: vec3f) -> f32 {
	if frame.shadow_texel == 0.0 { return 1.0; }
	let p = (frame.shadow_projection * vec4f(position + normal * frame.shadow_texel * 1.5, 1.0)).xyz;
	let beyond = max(abs(p.x), abs(p.y));
	if max(beyond, p.z) >= 1.0 { return 1.0; }
	let uv = p.xy * vec2f(0.5, -0.5) + 0.5;
	let texel = 1.0 / vec2f(textureDimensions(shadow_map));
	var sum = 0.0;
	for (var y = -1.0; y <= 1.0; y += 1.0) {
		for (var x = -1.0; x <= 1.0; x += 1.0) {
			sum += textureSampleCompareLevel(shadow_map, shadow_sampler, uv + vec2f(x, y) * texel, p.z);
		}
	}
	return mix(sum / 9.0, 1.0, smoothstep(0.95, 1.0, beyond));
}

// What a point sends to the eye of a unit of light: Lambert below, and GGX with
// Smith's correlated masking and Schlick's Fresnel above.
fn reflected(p: Point, eye: vec3f, light: vec3f) -> vec3f {
	let nl = dot(p.normal, light);
	if nl <= 0.0 { return vec3f(); }
	let halfway = normalize(eye + light);
	let nv = max(dot(p.normal, eye), 1e-4);
	let nh = saturate(dot(p.normal, halfway));
	let a = p.roughness * p.roughness;
	let a2 = a * a;
	let spread = nh * nh * a2 + (1.0 - nh * nh);
	let masking = 0.5 / (nl * sqrt(mix(nv * nv, 1.0, a2)) + nv * sqrt(mix(nl * nl, 1.0, a2)));
	let grazing = pow(saturate(1.0 - dot(eye, halfway)) + 1e-9, 5.0);
	let coat = mix(0.04, 1.0, grazing);
	let gloss = a2 / (pi * spread * spread) * masking;
	return nl * mix(mix(p.color / pi, vec3f(gloss), coat), gloss * mix(p.color, vec3f(1.0), grazing), p.metallic);
}

// The light that reaches the eye from a point, whose normal has length 1.
fn shade(point: Point) -> vec3f {
	var p = point;
	p.roughness = clamp(p.roughness, 0.06, 1.0);
	let eye = toward_eye(p.position);

	let grazing = pow(saturate(1.0 - dot(p.normal, eye)) + 1e-9, 5.0) * (1.0 - p.roughness);
	let mirrored = reflect(-eye, p.normal);
	let gloss = mix(sky_color(mirrored), sky_light(mirrored), smoothstep(0.1, 0.8, p.roughness));
	let matte = p.color * sky_light(p.normal);
	var sum = p.glow + mix(mix(matte, gloss, mix(0.04, 1.0, grazing)), gloss * mix(p.color, vec3f(1.0), grazing), p.metallic);

	var lit = sunlit(p.position, p.normal);
	for (var i = 0u; i < frame.sun_count; i++) {
		sum += reflected(p, eye, frame.suns[i].toward) * frame.suns[i].color * lit;
		lit = 1.0;
	}
	for (var i = 0u; i < frame.lamp_count; i++) {
		let offset = frame.lamps[i].position - p.position;
		let squared = max(dot(offset, offset), 1e-4);
		let reach = squared / (frame.lamps[i].range * frame.lamps[i].range);
		if reach < 1.0 {
			sum += reflected(p, eye, offset * inverseSqrt(squared)) * frame.lamps[i].color * (1.0 - reach * reach) / squared;
		}
	}
	let clear = exp(-frame.haze * distance(frame.eye, p.position));
	return clamp(mix(sky_color(vec3f(0.0, max(-eye.y, 0.0), 0.0)), sum, clear), vec3f(), vec3f(brightest));
}
