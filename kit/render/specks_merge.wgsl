// Lays what specks.wgsl drew over a target, in those tiles that have any of it.

// Light is the sum over the samples whose bits are the low four of cover. The rest
// of that is the nearest depth.
struct SpeckPixel { light: vec3f, cover: u32 }

const tile_side = 32u;

fn tiles_across(pixels: u32) -> u32 { return (pixels + tile_side - 1u) / tile_side; }

@group(3) @binding(0) var<uniform> merged: Job;
@group(3) @binding(1) var<storage, read> merged_tiles: array<u32>;
@group(3) @binding(2) var<storage, read> merged_depths: array<u32>;
@group(3) @binding(3) var<storage, read> merged_pixels: array<SpeckPixel>;

@vertex fn tile_vertex(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
	let tile = vertex / 6u;
	let across = tiles_across(merged.size.x);
	let corner = (vec2u(0x16u, 0x34u) >> vec2u(vertex % 6u)) & vec2u(merged_tiles[tile]);
	let at = vec2f((vec2u(tile % across, tile / across) + corner) * tile_side) / vec2f(merged.size);
	return vec4f(at * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 0.0, 1.0);
}

fn merged_index(position: vec4f) -> u32 { return u32(position.y) * merged.size.x + u32(position.x); }

@fragment fn merge_shadow(@builtin(position) position: vec4f) -> @builtin(frag_depth) f32 {
	return bitcast<f32>(min(~merged_depths[merged_index(position)], bitcast<u32>(1.0f)));
}

struct Merged { @location(0) color: vec4f, @builtin(frag_depth) depth: f32, @builtin(sample_mask) mask: u32 }

@fragment fn merge_light(@builtin(position) position: vec4f) -> Merged {
	let p = merged_pixels[merged_index(position)];
	let mask = p.cover & 15u;
	if mask == 0u { discard; }
	return Merged(vec4f(p.light / f32(countOneBits(mask)), 1.0), bitcast<f32>(p.cover & ~15u), mask);
}

// These two draw straight on the mean of the canvas's samples. The sky is the same
// in all samples of a pixel, so blending is enough there.
@fragment fn merge_over_sky(@builtin(position) position: vec4f) -> @location(0) vec4f {
	let p = merged_pixels[merged_index(position)];
	return vec4f(p.light, f32(countOneBits(p.cover & 15u))) / f32(merged.samples);
}

@group(2) @binding(9) var canvas_samples: texture_multisampled_2d<f32>;

@fragment fn merge_over_solid(@builtin(position) position: vec4f) -> @location(0) vec4f {
	let p = merged_pixels[merged_index(position)];
	if (p.cover & 15u) == 0u { discard; }
	var sum = p.light;
	for (var i = 0u; i < 4u; i++) {
		if (p.cover & (1u << i)) == 0u { sum += textureLoad(canvas_samples, vec2u(position.xy), i32(i)).rgb; }
	}
	return vec4f(sum / 4.0, 1.0);
}
