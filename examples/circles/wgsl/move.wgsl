const radius = 2.0;

fn position_of(row: u32) -> vec3f { return position(row); }

// pull goes through the agents in the order of the grid, so that the lanes of a
// workgroup read the same candidates.
fn pull(place: u32) {
	let centre = grid_point(place);
	var sum = vec3f();
	var tally = vec2u();
	var runs = grid_runs(centre - radius, centre + radius);
	while grid_next_run(&runs) {
		tally.x += runs.end - runs.first;
		for (var other = runs.first; other < runs.end; other++) {
			let offset = grid_offset(centre, other);
			let squared = dot(offset, offset);
			if squared < radius * radius && squared > 0 {
				let inverse = inverseSqrt(squared);
				sum += offset * (0.05 * sin(-2 * 3.141 / radius * squared * inverse) * inverse);
				tally.y++;
			}
		}
	}
	moved[place] = vec4f(centre + sum / f32(max(tally.y, 1u)), 0);
	tallies[place] = tally;
}

fn update(row: u32) {
	let place = grid_place(row);
	set_position(row, moved[place].xyz);
	set_tally(row, Tally(tallies[place].x, tallies[place].y));
}
