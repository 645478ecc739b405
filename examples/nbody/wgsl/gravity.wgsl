// All-pairs gravity. A workgroup takes the sources through its own memory a tile
// at a time, and each lane pulls four bodies at once, one in each component of
// its vectors, so a source is read once for four pairs.

const lanes = 128u;
var<workgroup> tile: array<vec4f, lanes>; // position and mass

struct Four { x: vec4f, y: vec4f, z: vec4f, depth: vec4f }

fn pull(sum: Four, at: Four, source: vec4f) -> Four {
	let x = source.x - at.x;
	let y = source.y - at.y;
	let z = source.z - at.z;
	let square = x * x + y * y + z * z;
	// The floor keeps a body's pull on itself finite, so that it is multiplied to zero.
	let inverse = inverseSqrt(max(square, vec4f(1e-20)));
	let strength = (source.w * inverse) * (inverse * inverse);
	return Four(sum.x + strength * x, sum.y + strength * y, sum.z + strength * z, sum.depth + strength * square);
}

fn update(first: u32, count: u32, lane: u32) {
	let rows = vec4u(0u, 1u, 2u, 3u) * lanes + lane;
	let places = transpose(mat4x3f(
		targets(first + min(rows.x, count - 1u)).Position, targets(first + min(rows.y, count - 1u)).Position,
		targets(first + min(rows.z, count - 1u)).Position, targets(first + min(rows.w, count - 1u)).Position));
	let at = Four(places[0], places[1], places[2], vec4f());

	var sum = Four();
	for (var start = 0u; start < sources_len(); start += lanes) {
		var source = vec4f(); // Past the end, a source has no mass.
		if start + lane < sources_len() {
			let body = sources(start + lane);
			source = vec4f(body.Position, body.Mass);
		}
		workgroupBarrier();
		tile[lane] = source;
		workgroupBarrier();
		// The driver does not unroll this by itself.
		for (var i = 0u; i < lanes; i += 16u) {
			sum = pullFour(pullFour(pullFour(pullFour(sum, at, i), at, i + 4u), at, i + 8u), at, i + 12u);
		}
	}
	for (var i = 0u; i < 4u; i++) {
		if rows[i] < count {
			set_fields(first + rows[i], Field(vec3f(sum.x[i], sum.y[i], sum.z[i]), sum.depth[i]));
		}
	}
}

fn pullFour(sum: Four, at: Four, i: u32) -> Four {
	return pull(pull(pull(pull(sum, at, tile[i]), at, tile[i + 1u]), at, tile[i + 2u]), at, tile[i + 3u]);
}
