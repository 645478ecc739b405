struct Corner {
	@location(0) position: vec2f,
	@location(1) color: vec3f,
}

// The columns of an entity's matrix, times the camera's.
struct Instance {
	@location(2) x: vec4f,
	@location(3) y: vec4f,
	@location(4) z: vec4f,
	@location(5) w: vec4f,
}

struct Varying {
	@builtin(position) position: vec4f,
	@location(0) color: vec3f,
}

@vertex
fn place(corner: Corner, m: Instance) -> Varying {
	return Varying(mat4x4f(m.x, m.y, m.z, m.w) * vec4f(corner.position, 0, 1), corner.color);
}

@fragment
fn paint(in: Varying) -> @location(0) vec4f {
	return vec4f(in.color, 1);
}
