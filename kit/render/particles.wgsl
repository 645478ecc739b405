// A particle is a square that faces the camera, or the sun for its shadow.

struct Dot { position: vec3f, radius: f32, color: vec3f }

@group(1) @binding(0) var<storage, read> particle_words: array<u32>;

struct ParticlePixel {
	@builtin(position) position: vec4f,
	@location(0) corner: vec2f,
	@location(1) @interpolate(flat) ball: vec4f,
	@location(2) @interpolate(flat) color: vec3f,
}

fn particle_square(vertex: u32, d: Dot, toward: vec3f, up: vec3f, projection: mat4x4f) -> ParticlePixel {
	let bit = 1u << (vertex % 6u);
	let corner = vec2f(select(-1.0, 1.0, (bit & 0x16u) != 0u), select(-1.0, 1.0, (bit & 0x34u) != 0u));
	let right = normalize(cross(up, toward));
	let position = d.position + (right * corner.x + cross(toward, right) * corner.y) * max(d.radius, 0.0);
	return ParticlePixel(projection * vec4f(position, 1.0), corner, vec4f(d.position, d.radius), d.color);
}

@vertex fn particle_vertex(@builtin(vertex_index) vertex: u32) -> ParticlePixel {
	let d = particle_at(vertex / 6u);
	return particle_square(vertex, d, toward_eye(d.position), frame.up, frame.view_projection);
}

@fragment fn particle_glow(p: ParticlePixel) -> @location(0) vec4f {
	let fade = max(1.0 - dot(p.corner, p.corner), 0.0);
	return vec4f(max(p.color, vec3f()) * fade * fade, 0.0);
}

@fragment fn particle_ball(p: ParticlePixel) -> Fragment {
	let height = 1.0 - dot(p.corner, p.corner);
	if height < 0.0 { discard; }
	let toward = toward_eye(p.ball.xyz);
	let right = normalize(cross(frame.up, toward));
	let normal = right * p.corner.x + cross(toward, right) * p.corner.y + toward * sqrt(max(height, 0.0));
	let position = p.ball.xyz + normal * p.ball.w;
	return Fragment(vec4f(shade(Point(position, normal, p.color, 0.0, particle_roughness, vec3f())), 1.0), depth_of(position));
}

@vertex fn particle_shadow_vertex(@builtin(vertex_index) vertex: u32) -> ParticlePixel {
	let toward = frame.suns[0].toward;
	let up = select(vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), abs(toward.y) > 0.9);
	var p = particle_square(vertex, particle_at(vertex / 6u), toward, up, frame.shadow_projection);
	p.position.z = max(p.position.z, 0.0); // The host does not know how near the sun they are.
	return p;
}

@fragment fn particle_shadow(p: ParticlePixel) {
	if dot(p.corner, p.corner) > 1.0 { discard; }
}
