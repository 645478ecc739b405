// The sea and the clouds, as a field that rays find.

@group(1) @binding(0) var<uniform> seconds: f32;

const sea_level = -0.3;

fn field(ray: Ray) -> Point {
	if ray.direction.y >= 0.0 { return cloud(ray); }
	return sea(ray.origin + ray.direction * min((sea_level - ray.origin.y) / ray.direction.y, 900.0));
}

fn sea(p: vec3f) -> Point {
	let far = distance(p, frame.eye);
	var slope = vec2f();
	for (var i = 0.0; i < 7.0; i += 1.0) {
		let heading = vec2f(sin(2.4 * i), cos(2.4 * i));
		let k = 0.9 * pow(1.45, i);
		let phase = k * dot(heading, p.xz) + 4.0 * noise(p.xz * 0.3 + 7.0 * i) - sqrt(3.0 * k) * seconds;
		slope += heading * cos(phase) * 0.035 / (1.0 + k * far * far / 12000.0); // Small waves fade first.
	}
	let out = offshore(p.xz) + 0.07 * (noise(p.xz * 1.3) - 0.5);
	let shallow = mix(vec3f(0.3, 0.62, 0.45), vec3f(0.0, 0.42, 0.42), smoothstep(0.0, 0.22, out));
	let water = mix(shallow, vec3f(0.0, 0.075, 0.19), smoothstep(0.1, 1.1, out)) * (1.0 + 2.0 * slope.y);
	let wave = smoothstep(0.9, 0.98, sin(42.0 * out + 2.0 * seconds)) * smoothstep(0.35, 0.6, noise(p.xz * 0.9)) * (1.0 - smoothstep(0.1, 0.33, out));
	let foam = max(1.0 - smoothstep(0.035, 0.045, out), wave);
	let normal = normalize(vec3f(slope.x, 1.0, slope.y) + 0.16 * toward_eye(p)); // We see more of the sides that face us.
	return Point(p, normal, mix(water, vec3f(0.95), foam), 0.0, mix(0.2, 0.9, foam), vec3f());
}

// How far a place is from the beach, in radii of the island.
fn offshore(p: vec2f) -> f32 {
	let q = p / vec2f(8.2, 4.6);
	let angle = atan2(q.y, q.x);
	return length(q) / (1.0 + 0.045 * sin(3.0 * angle + 1.0) + 0.03 * sin(5.0 * angle) - 0.04 * cos(4.0 * angle)) - 1.12;
}

// Clouds are painted on a dome, and only glow.
fn cloud(ray: Ray) -> Point {
	let d = ray.direction;
	let p = d.xz / (d.y + 0.09) * vec2f(0.9, 1.0) + vec2f(3.0 - 0.03 * seconds, 1.0);
	let density = billows(p);
	let cover = smoothstep(0.5, 0.72, density) * smoothstep(0.0, 0.06, d.y);
	let lit = saturate(0.55 + 4.0 * (density - billows(p + vec2f(-0.1, -0.16))));
	let color = mix(vec3f(0.42, 0.3, 0.42), vec3f(1.5, 0.85, 0.55), lit);
	let sky = mix(frame.horizon, frame.zenith, 1.0 - exp(-11.0 * max(d.y, 0.0)));
	return Point(ray.origin + 60.0 * d, -d, vec3f(), 1.0, 1.0, mix(sky, color, 0.85 * cover));
}

fn billows(p: vec2f) -> f32 {
	return 0.53 * noise(p) + 0.27 * noise(2.1 * p + 5.0) + 0.13 * noise(4.3 * p + 9.0) + 0.07 * noise(8.9 * p);
}

// Smooth, from 0 to 1.
fn noise(p: vec2f) -> f32 {
	let cell = vec2i(floor(p));
	let t = smoothstep(vec2f(0.0), vec2f(1.0), fract(p));
	return mix(mix(hash(cell), hash(cell + vec2i(1, 0)), t.x), mix(hash(cell + vec2i(0, 1)), hash(cell + 1), t.x), t.y);
}

fn hash(cell: vec2i) -> f32 {
	let h = u32(cell.x) * 0x9e3779b1u + u32(cell.y) * 0x85ebca77u;
	return f32(((h ^ (h >> 15u)) * 0x2c1b3c6du) >> 8u) / 16777216.0;
}
