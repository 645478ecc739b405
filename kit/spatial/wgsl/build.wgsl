// A counting sort. Atomics hand out the places within a cell in any order, so
// the last pass puts each cell in the order of its rows.

const grid_cell_count = grid_cells.x * grid_cells.y * grid_cells.z;

fn grid_is_finite(p: vec3f) -> bool {
	return all((bitcast<vec3u>(p) & vec3u(0x7f800000u)) != vec3u(0x7f800000u));
}

// grid_laps returns the whole periods in an offset, rounded down.
fn grid_laps(offset: vec3f) -> vec3f {
	return grid_period * floor(offset / select(grid_period, vec3f(1), grid_period == vec3f()));
}

fn grid_wrapped(p: vec3f) -> vec3f {
	if !grid_is_periodic { return p; }
	return p - grid_laps(p - grid_low);
}

fn grid_cell(p: vec3f) -> vec3u {
	return vec3u(clamp((p - grid_low) * grid_scale, vec3f(), vec3f(grid_cells - 1u)));
}

fn grid_count(row: u32) {
	var p = position_of(row);
	var cell = grid_cell_count;
	if grid_is_finite(p) {
		p = grid_wrapped(p);
		let at = grid_cell(p);
		cell = (at.z * grid_cells.y + at.y) * grid_cells.x + at.x;
	}
	grid_given[row_number(row)] = vec4u(bitcast<vec3u>(p), cell);
	grid_places[row_number(row)] = atomicAdd(&grid_counts[cell], 1u);
}

fn grid_copy_count(cell: u32) { grid_starts[cell] = atomicLoad(&grid_counts[cell]); }

fn grid_deal(number: u32) {
	grid_arrivals[grid_starts[grid_given[number].w] + grid_places[number]] = number;
}

fn grid_settle(arrival: u32) {
	let number = grid_arrivals[arrival];
	let given = grid_given[number];
	let end = grid_starts[given.w + 1u];
	var place = grid_starts[given.w];
	for (var other = place; other < end; other++) {
		place += u32(grid_arrivals[other] < number);
	}
	grid_points[place] = vec4f(bitcast<vec3f>(given.xyz), 0);
	grid_numbers[place] = number;
	grid_places[number] = place;
}

fn grid_place(row: u32) -> u32 { return grid_places[row_number(row)]; }
fn grid_point(place: u32) -> vec3f { return grid_points[place].xyz; }
fn grid_number(place: u32) -> u32 { return grid_numbers[place]; }
