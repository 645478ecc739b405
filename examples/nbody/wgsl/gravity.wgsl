// All-pairs gravity, for workgroups of 128 lanes and 128 bodies.
//
// The sources pass through workgroup memory in tiles of 128. The lanes form four
// teams, each of which takes a quarter of every tile, and each lane pulls four
// bodies at once, one in each component of its vectors. So a source is read once
// for four pairs, and there are still as many lanes as bodies to fill the GPU.

const lanes = 128u;
const team_size = 32u;

struct Four { x: vec4f, y: vec4f, z: vec4f, depth: vec4f }

var<workgroup> tile: array<array<vec4f, team_size>, 4>; // position and mass
var<workgroup> sums: array<Four, lanes>;

fn pull(sum: Four, at: Four, source: vec4f, careful: bool) -> Four {
	let x = source.x - at.x;
	let y = source.y - at.y;
	let z = source.z - at.z;
	let square = x * x + y * y + z * z;
	var inverse = inverseSqrt(square);
	if careful { inverse = select(inverse, vec4f(), square == vec4f()); }
	let depth = source.w * inverse;
	let strength = depth * (inverse * inverse);
	return Four(sum.x + strength * x, sum.y + strength * y, sum.z + strength * z, sum.depth + depth);
}

// These unroll the inner loop, which the driver does not do by itself.
fn pull2(sum: Four, at: Four, team: u32, i: u32) -> Four {
	return pull(pull(sum, at, tile[team][i], false), at, tile[team][i + 1u], false);
}

fn pull8(sum: Four, at: Four, team: u32, i: u32) -> Four {
	return pull2(pull2(pull2(pull2(sum, at, team, i), at, team, i + 2u), at, team, i + 4u), at, team, i + 6u);
}

fn pull32(sum: Four, at: Four, team: u32) -> Four {
	return pull8(pull8(pull8(pull8(sum, at, team, 0u), at, team, 8u), at, team, 16u), at, team, 24u);
}

fn update(first: u32, count: u32, lane: u32) {
	let team = lane / team_size;
	let member = lane % team_size;
	let rows = first + min(member + vec4u(0u, 1u, 2u, 3u) * team_size, vec4u(count - 1u));
	let places = transpose(mat4x3f(targets(rows.x).Position, targets(rows.y).Position, targets(rows.z).Position, targets(rows.w).Position));
	let at = Four(places[0], places[1], places[2], vec4f());

	var sum = Four();
	let own = targets_index(first);
	for (var start = 0u; start < sources_len(); start += lanes) {
		var source = vec4f(); // Past the end, a source has no mass.
		if start + lane < sources_len() {
			let body = sources(start + lane);
			source = vec4f(body.Position, body.Mass);
		}
		workgroupBarrier();
		tile[team][member] = source;
		workgroupBarrier();
		// A distance is zero only to the body itself, or to a source past the end.
		if start + lanes > sources_len() || (start < own + count && own < start + lanes) {
			for (var i = 0u; i < team_size; i++) { sum = pull(sum, at, tile[team][i], true); }
		} else {
			sum = pull32(sum, at, team);
		}
	}

	// Each lane adds up what the four teams found for one body.
	sums[lane] = sum;
	workgroupBarrier();
	var total = vec4f();
	for (var other = member; other < lanes; other += team_size) {
		total += vec4f(sums[other].x[team], sums[other].y[team], sums[other].z[team], sums[other].depth[team]);
	}
	if lane < count { set_fields(first + lane, Field(total.xyz, total.w)); }
}
