// Compute shaders that draw specks by the rules of raster hardware. They follow solid.wgsl.

struct Job {
	stage: u32, two_sided: u32,
	size: vec2u,
	first_instance: u32, mesh_triangles: u32,
	first: u32, count: u32, // of its triangles, among those of all jobs
	samples: u32, occluded: u32,
}

const stage_shadow = 0u;
const stage_claim = 2u;

@group(2) @binding(0) var<uniform> job: Job;
@group(2) @binding(1) var<storage, read> vertices: array<f32>;
@group(2) @binding(2) var<storage, read> indices: array<u32>;
@group(2) @binding(3) var<storage, read> instances: array<f32>;
// In these, the greatest number wins and 0 is empty. So a shadow's depth and an
// owner's number have their bits flipped.
@group(2) @binding(4) var<storage, read_write> depths: array<atomic<u32>>;
@group(2) @binding(5) var<storage, read_write> owners: array<atomic<u32>>;
@group(2) @binding(6) var<storage, read_write> tiles: array<atomic<u32>>;
@group(2) @binding(7) var<storage, read_write> pixels: array<SpeckPixel>;
@group(2) @binding(8) var canvas_depth: CanvasDepth;

fn instance_row(at: u32) -> vec3f { return vec3f(instances[at], instances[at + 1u], instances[at + 2u]); }
fn vertex_row(at: u32) -> vec3f { return vec3f(vertices[at], vertices[at + 1u], vertices[at + 2u]); }

fn corner_of(triangle: u32, corner: u32) -> Corner {
	let i = 15u * (job.first_instance + triangle / job.mesh_triangles);
	let v = 8u * indices[3u * (triangle % job.mesh_triangles) + corner];
	return Corner(vertex_row(v), vertex_row(v + 3u), vec2f(), vec4f(instance_row(i), instances[i + 3u]),
		vec4f(instance_row(i + 4u), instances[i + 7u]), vec4f(instance_row(i + 8u), instances[i + 11u]), instance_row(i + 12u));
}

// Places on the target are in 256ths of a pixel, so that edges are exact.
struct Spot { at: vec2i, depth: f32, w: f32 }

fn project(c: Corner) -> Spot {
	var clip = frame.view_projection * placed(c);
	if job.stage == stage_shadow { clip = frame.shadow_projection * placed(c); }
	return Spot(vec2i(round((clip.xy / clip.w * vec2f(128.0, -128.0) + 128.0) * vec2f(job.size))), clip.z / clip.w, clip.w);
}

// The standard pattern of Vulkan, Metal and Direct3D.
fn sample_offset(i: u32) -> vec2i {
	return select(vec2i((vec2u(0xa020e060u, 0xe0a06020u) >> vec2u(8u * i)) & vec2u(255u)), vec2i(128), job.samples == 1u);
}

// Twice the area that p makes with the edge opposite each corner. The sum is
// positive for a triangle that shows its front.
fn areas(a: vec2i, b: vec2i, c: vec2i, p: vec2i) -> vec3i {
	let x = vec3i(a.x, b.x, c.x) - p.x;
	let y = vec3i(a.y, b.y, c.y) - p.y;
	return y.yzx * x.zxy - x.yzx * y.zxy;
}

// A sample on an edge belongs to the triangle below it, or to the right of it.
fn least_area(edge: vec2i) -> i32 { return select(1, 0, edge.y > 0 || (edge.y == 0 && edge.x < 0)); }

// One invocation draws one triangle. The depth and claim stages share this code,
// and so come to the same bits.
@compute @workgroup_size(64) fn speck_cover(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
	let triangle = id.y * groups.x * 64u + id.x;
	if triangle >= job.count { return; }
	let a = project(corner_of(triangle, 0u));
	let b = project(corner_of(triangle, 1u));
	let c = project(corner_of(triangle, 2u));
	let area = areas(a.at, b.at, c.at, a.at).x;
	if area == 0 || (area < 0 && job.two_sided == 0u) { return; }
	let side = sign(area);
	let least = vec3i(least_area((c.at - b.at) * side), least_area((a.at - c.at) * side), least_area((b.at - a.at) * side));
	let rise = vec3f(0.0, b.depth - a.depth, c.depth - a.depth) / f32(abs(area));
	var base = a.depth;
	if job.stage == stage_shadow {
		let across = dot(rise, vec3f(areas(a.at, b.at, c.at, a.at + vec2i(256, 0))));
		let down = dot(rise, vec3f(areas(a.at, b.at, c.at, a.at + vec2i(0, 256))));
		base = bitcast<f32>(bitcast<u32>(base) + shadow_bias) + shadow_slope_bias * max(abs(across), abs(down));
	}
	let low = max(min(a.at, min(b.at, c.at)) >> vec2u(8u), vec2i());
	let high = min(max(a.at, max(b.at, c.at)) >> vec2u(8u), vec2i(job.size) - 1);
	for (var y = low.y; y <= high.y; y++) {
		for (var x = low.x; x <= high.x; x++) {
			for (var i = 0u; i < job.samples; i++) {
				let weights = areas(a.at, b.at, c.at, vec2i(x, y) * 256 + sample_offset(i)) * side;
				if all(weights >= least) { cover(vec2u(vec2i(x, y)), i, base + dot(rise, vec3f(weights)), triangle); }
			}
		}
	}
}

fn tile_of(pixel: vec2u) -> u32 { return pixel.y / tile_side * tiles_across(job.size.x) + pixel.x / tile_side; }

fn cover(pixel: vec2u, i: u32, depth: f32, triangle: u32) {
	if !(depth > 0.0 && depth <= 1.0) { return; }
	let at = (pixel.y * job.size.x + pixel.x) * job.samples + i;
	let bits = bitcast<u32>(depth);
	if job.stage != stage_claim {
		atomicMax(&depths[at], select(bits, ~bits, job.stage == stage_shadow));
		if atomicLoad(&tiles[tile_of(pixel)]) == 0u { atomicStore(&tiles[tile_of(pixel)], 1u); }
	} else if atomicLoad(&depths[at]) == bits && (job.occluded == 0u || depth > textureLoad(canvas_depth, pixel, i32(i))) {
		atomicMax(&owners[at], ~(job.first + triangle));
	}
}

// As in mesh_fragment, the position is that at the pixel's middle, and the normal
// that at a place within the triangle.
fn speck_light(triangle: u32, middle: vec2i, within: vec2i) -> vec3f {
	let a = corner_of(triangle, 0u);
	let b = corner_of(triangle, 1u);
	let c = corner_of(triangle, 2u);
	let p = project(a);
	let q = project(b);
	let r = project(c);
	let at_middle = vec3f(areas(p.at, q.at, r.at, middle)) / vec3f(p.w, q.w, r.w);
	let at_within = vec3f(areas(p.at, q.at, r.at, within)) / vec3f(p.w, q.w, r.w);
	let corners = mat3x3f(placed(a).xyz, placed(b).xyz, placed(c).xyz);
	let edges = mat3x3f(vec3f(), corners[1] - corners[0], corners[2] - corners[0]);
	let blended = mat3x3f(turned(a), turned(b), turned(c)) * at_within / dot(at_within, vec3f(1.0));
	let normal = unit(select(blended, cross(edges[1], edges[2]), dot(blended, blended) < 1e-8)) * f32(sign(areas(p.at, q.at, r.at, p.at).x));
	let position = corners[0] + edges * at_middle / dot(at_middle, vec3f(1.0));
	return shade(Point(position, normal, material.color * a.tint, material.metallic, material.roughness, material.glow * a.tint));
}

// One invocation shades one pixel, once for each of the job's triangles in it.
@compute @workgroup_size(8, 8) fn speck_shade(@builtin(global_invocation_id) id: vec3u) {
	if any(id.xy >= job.size) || atomicLoad(&tiles[tile_of(id.xy)]) == 0u { return; }
	let at = id.y * job.size.x + id.x;
	var triangles = vec4u(job.count);
	for (var i = 0u; i < job.samples; i++) { triangles[i] = ~atomicLoad(&owners[at * job.samples + i]) - job.first; }
	var sum = pixels[at];
	for (var todo = 0u; todo < job.samples; todo++) {
		let triangle = min(min(triangles.x, triangles.y), min(triangles.z, triangles.w));
		if triangle >= job.count { break; }
		var offsets = vec2i();
		var count = 0;
		for (var i = 0u; i < job.samples; i++) {
			if triangles[i] != triangle { continue; }
			triangles[i] = job.count;
			offsets += sample_offset(i);
			count++;
			sum.cover = (max(sum.cover, atomicLoad(&depths[at * job.samples + i])) & ~15u) | (sum.cover & 15u) | (1u << i);
		}
		let corner = vec2i(id.xy) * 256;
		sum.light += f32(count) * speck_light(triangle, corner + 128, corner + offsets / count);
	}
	pixels[at] = sum;
}
