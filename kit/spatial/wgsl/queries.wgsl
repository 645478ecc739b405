// GridRuns walks the stretches of places, from first up to end, that hold every
// point of a box and some near it.
struct GridRuns { first: u32, end: u32, corner: vec3u, count: vec3u, y: u32, z: u32, wrapped: bool }

fn grid_runs(low: vec3f, high: vec3f) -> GridRuns {
	var runs = GridRuns();
	if !all(low <= high) { return runs; }
	// The margins are more than rounding can move a point.
	runs.corner = grid_cell(low - 1e-6 * abs(low));
	runs.count = grid_cell(high + 1e-6 * abs(high)) - runs.corner + 1u;
	if grid_is_periodic {
		let margin = 1e-6 * (grid_period + abs(grid_low) + abs(low));
		let cells = vec3f(grid_cells);
		let at = clamp((grid_wrapped(low - margin) - grid_low) * grid_scale, vec3f(), cells);
		let reach = min((high - low + 2 * margin) * grid_scale, cells);
		let repeats = grid_period > vec3f();
		runs.corner = select(runs.corner, vec3u(at) % grid_cells, repeats);
		runs.count = select(runs.count, min(vec3u(at + reach) - vec3u(at) + 1u, grid_cells), repeats);
	}
	return runs;
}

fn grid_next_run(runs: ptr<function, GridRuns>) -> bool {
	let r = *runs;
	if r.z >= r.count.z { return false; }
	var at = r.corner + vec3u(0, r.y, r.z);
	var end = at.x + r.count.x;
	if grid_is_periodic {
		at %= grid_cells;
		if r.wrapped { at.x = 0u; end -= grid_cells.x; }
		(*runs).wrapped = end > grid_cells.x;
		end = min(end, grid_cells.x);
	}
	let row = (at.z * grid_cells.y + at.y) * grid_cells.x;
	(*runs).first = grid_starts[row + at.x];
	(*runs).end = grid_starts[row + end];
	if !(*runs).wrapped {
		let last = r.y + 1u == r.count.y;
		(*runs).y = select(r.y + 1u, 0u, last);
		(*runs).z = r.z + u32(last);
	}
	return true;
}

// grid_offset leads from a centre to the nearest image of a point.
fn grid_offset(centre: vec3f, place: u32) -> vec3f {
	let offset = grid_point(place) - centre;
	if !grid_is_periodic { return offset; }
	return offset - grid_laps(offset + grid_period / 2);
}

struct GridHit { found: bool, place: u32, offset: vec3f, distance_squared: f32 }

// GridSearch finds the points that are in a sphere or a box.
struct GridSearch { hit: GridHit, runs: GridRuns, centre: vec3f, limit: f32, is_box: bool, low: vec3f, high: vec3f }

fn grid_within(centre: vec3f, radius: f32) -> GridSearch {
	var search = GridSearch();
	if grid_is_finite(centre) && radius >= 0 {
		search.runs = grid_runs(centre - radius * 1.000001, centre + radius * 1.000001);
	}
	search.centre = centre;
	search.limit = radius * radius;
	return search;
}

fn grid_in_box(low: vec3f, high: vec3f) -> GridSearch {
	return GridSearch(GridHit(), grid_runs(low, high), low / 2 + high / 2, 0, true, low, high);
}

fn grid_next(search: ptr<function, GridSearch>) -> bool {
	var runs = (*search).runs;
	var hit = GridHit();
	while !hit.found {
		if runs.first == runs.end {
			if !grid_next_run(&runs) { break; }
			continue;
		}
		let offset = grid_offset((*search).centre, runs.first);
		hit = GridHit(dot(offset, offset) <= (*search).limit, runs.first, offset, dot(offset, offset));
		if (*search).is_box {
			let p = grid_point(runs.first);
			let image = p - grid_laps(p - (*search).low);
			hit.found = all(image >= (*search).low) && all(image <= (*search).high);
		}
		runs.first++;
	}
	(*search).runs = runs;
	(*search).hit = hit;
	return hit.found;
}

fn grid_precedes(a: GridHit, b: GridHit) -> bool {
	if a.distance_squared != b.distance_squared { return a.distance_squared < b.distance_squared; }
	return grid_number(a.place) < grid_number(b.place);
}

// grid_nearest returns the nearest point within the radius that comes after an
// earlier result, by distance and then by row. Begin with GridHit().
fn grid_nearest(centre: vec3f, radius: f32, after: GridHit) -> GridHit {
	var best = GridHit();
	var reach = grid_cell_width / 2;
	for (var round = 0; round < 256; round++) {
		var searched = min(sqrt(after.distance_squared) + reach, radius);
		var near = grid_within(centre, searched);
		if all(near.runs.count == grid_cells) {
			searched = radius;
			near.limit = radius * radius;
		}
		while grid_next(&near) {
			if (!after.found || grid_precedes(after, near.hit)) && (!best.found || grid_precedes(near.hit, best)) {
				best = near.hit;
			}
		}
		if best.found || !(searched < radius) { break; }
		reach *= 2;
	}
	return best;
}

struct GridCast { found: bool, place: u32, t: f32 }

// grid_cast takes each point but the one at the place ignored as a sphere, and
// returns the first that a ray meets, at t from 0 up to a finite limit.
fn grid_cast(origin: vec3f, direction: vec3f, radius: f32, limit: f32, ignored: u32) -> GridCast {
	var best = GridCast(false, 0u, limit);
	let speed = length(direction);
	var strides = min(limit * speed / max(grid_cell_width, radius), f32(grid_cells.x + grid_cells.y + grid_cells.z));
	if grid_is_periodic {
		let laps = select(vec3f(), limit * abs(direction) / max(grid_period, vec3f(1e-30)), grid_period > vec3f());
		strides = max(strides, min(4 * max(laps.x, max(laps.y, laps.z)), 256));
	}
	strides = max(ceil(strides), 1);
	let reach = radius + 1e-5 * (length(origin) + limit * speed + radius);
	for (var i = 0.0; i < strides && best.t >= limit * i / strides; i += 1) {
		let a = origin + direction * (limit * i / strides);
		let b = origin + direction * (limit * (i + 1) / strides);
		var runs = grid_runs(min(a, b) - reach, max(a, b) + reach);
		while grid_next_run(&runs) {
			for (var place = runs.first; place < runs.end; place++) {
				let t = grid_meet((a + b) / 2 - origin + grid_offset((a + b) / 2, place), direction, radius);
				let first = t < best.t || (t == best.t && (!best.found || grid_number(place) < grid_number(best.place)));
				if t >= 0 && first && place != ignored { best = GridCast(true, place, t); }
			}
		}
	}
	return best;
}

// grid_meet returns where a ray from the origin meets a sphere, or less than 0.
fn grid_meet(centre: vec3f, direction: vec3f, radius: f32) -> f32 {
	if dot(centre, centre) <= radius * radius { return 0; }
	let square = dot(direction, direction);
	if square == 0 { return -1; }
	let closest = dot(centre, direction) / square;
	let aside = centre - direction * closest;
	let depth = radius * radius - dot(aside, aside);
	if depth < 0 { return -1; }
	return closest - sqrt(depth / square);
}
