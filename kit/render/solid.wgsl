// Meshes, their shadows and the sky.

struct Material { color: vec3f, metallic: f32, glow: vec3f, roughness: f32, repeat: vec2f, bumpy: u32 }

@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(1) var tiled: sampler;
@group(1) @binding(2) var color_map: texture_2d<f32>;
@group(1) @binding(3) var metal_roughness_map: texture_2d<f32>;
@group(1) @binding(4) var normal_map: texture_2d<f32>;

struct Corner {
	@location(0) position: vec3f, @location(1) normal: vec3f, @location(2) uv: vec2f,
	@location(3) x: vec4f, @location(4) y: vec4f, @location(5) z: vec4f, @location(6) tint: vec3f,
}

struct MeshPixel {
	@builtin(position) clip: vec4f,
	@location(0) position: vec3f,
	@location(1) @interpolate(perspective, centroid) normal: vec3f,
	@location(2) uv: vec2f,
	@location(3) @interpolate(flat) tint: vec3f,
}

fn placed(c: Corner) -> vec4f { return vec4f(vec4f(c.position, 1.0) * mat3x4f(c.x, c.y, c.z), 1.0); }

// The cofactors keep a normal upright at any scale, and on the triangle's front.
fn turned(c: Corner) -> vec3f { return unit(c.normal * mat3x3f(cross(c.y.xyz, c.z.xyz), cross(c.z.xyz, c.x.xyz), cross(c.x.xyz, c.y.xyz))); }

@vertex fn shadow_vertex(c: Corner) -> @builtin(position) vec4f { return frame.shadow_projection * placed(c); }

@vertex fn mesh_vertex(c: Corner) -> MeshPixel {
	let position = placed(c);
	return MeshPixel(frame.view_projection * position, position.xyz, turned(c), c.uv * material.repeat, c.tint);
}

fn unit(v: vec3f) -> vec3f { return v * inverseSqrt(max(dot(v, v), 1e-36)); }

@fragment fn mesh_fragment(p: MeshPixel, @builtin(front_facing) front: bool) -> @location(0) vec4f {
	let across = dpdx(p.position);
	let down = dpdy(p.position);
	let uv_across = dpdx(p.uv);
	let uv_down = dpdy(p.uv);
	var normal = unit(select(select(-p.normal, p.normal, front), cross(down, across), dot(p.normal, p.normal) < 1e-8));
	if material.bumpy != 0u {
		// The directions in which u and v grow follow from how they change on the screen.
		let side = sign(uv_across.x * uv_down.y - uv_across.y * uv_down.x);
		let u = unit(across * uv_down.y - down * uv_across.y) * side;
		let v = unit(down * uv_across.x - across * uv_down.x) * side;
		let bump = textureSample(normal_map, tiled, p.uv).xyz * 2.0 - 1.0;
		normal = unit(u * bump.x - v * bump.y + normal * bump.z);
	}
	let color = material.color * p.tint * textureSample(color_map, tiled, p.uv).rgb;
	let finish = textureSample(metal_roughness_map, tiled, p.uv);
	return vec4f(shade(Point(p.position, normal, color, material.metallic * finish.b, material.roughness * finish.g, material.glow * p.tint)), 1.0);
}

@fragment fn sky_fragment(p: Pixel) -> @location(0) vec4f {
	let direction = camera_ray(p.clip).direction;
	var color = sky_color(direction);
	if frame.parallel == 0u && frame.sun_count > 0u {
		let away = distance(direction, frame.suns[0].toward);
		color += frame.suns[0].color * (8.0 * (1.0 - smoothstep(0.012, 0.016, away)) + 0.15 * exp(-8.0 * away));
	}
	return vec4f(min(color, vec3f(brightest)), 1.0);
}
