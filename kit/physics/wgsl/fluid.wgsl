// The twin of fluid/system.go and package sph. By place in the grid, walls is the
// way out of the shapes and the density, and motions is the velocity and the load.

fn position_of(row: u32) -> vec3f { return drops(row).Position; }

fn begin(i: u32) { begun[i] += 1; }
fn substep() -> f32 { return tick.step / substeps; }
fn time_left() -> f32 { return (substeps - begun[0]) * substep(); }

fn weigh(place: u32) {
	let at = grid_point(place);
	var sum = 0.0;
	var runs = grid_runs(at - reach, at + reach);
	while grid_next_run(&runs) {
		for (var other = runs.first; other < runs.end; other++) {
			let q = min(distance(at, grid_point(other)) / reach, 1);
			let squared = (1 - q) * (1 - q);
			sum += squared * squared * (1 + 4 * q);
		}
	}
	var away = vec3f();
	var total = 0.0;
	for (var i = 0u; i < solids_len(); i++) {
		let touch = touch_solid(i, at, reach, time_left());
		if touch.near {
			let u = clamp(wall_depth - 2 * touch.gap / reach, 0, 1);
			let fifth = u * u * u * u * u;
			let share = fifth * u * (3.5 + u * (1.5 * u - 4.5));
			away = away * (1 - share) + touch.normal * (2 * fifth * (21 + u * (12 * u - 31.5)) * (1 - total));
			total += share * (1 - total);
		}
	}
	walls[place] = vec4f(away, sum * volume + total);
}

fn publish(row: u32) {
	let density = walls[grid_place(row)].w;
	motions[grid_place(row)] = vec4f(drops(row).Velocity, max(density - 1, 0) / (density * density));
}

fn update(row: u32) {
	if tick.step == 0 { return; }
	let place = grid_place(row);
	let own = motions[place];
	let wall = walls[place];
	let sound = courant * spacing / substep();
	var at = grid_point(place);
	var force = vec3f();
	var runs = grid_runs(at - reach, at + reach);
	while grid_next_run(&runs) {
		for (var other = runs.first; other < runs.end; other++) {
			let away = at - grid_point(other);
			let squared = dot(away, away) / (reach * reach);
			if squared < 1 {
				let theirs = motions[other];
				let drag = dot(away, own.xyz - theirs.xyz) * (viscosity / (sound * 2 * reach)) / (squared + 0.0025);
				let u = 1 - sqrt(squared);
				force += away * ((own.w + theirs.w - drag) * 20 * u * u * u);
			}
		}
	}
	force = force * (volume / reach) + wall.xyz * own.w;
	var velocity = own.xyz + (gravity() + force * (sound * sound / reach)) * substep();
	if length(velocity) > mach * sound { velocity *= mach * sound / length(velocity); }
	at += velocity * substep();
	if any(wall.xyz != vec3f()) {
		for (var i = 0u; i < solids_len(); i++) {
			let touch = touch_solid(i, at, clearance, time_left());
			if touch.near {
				at += touch.normal * (clearance - touch.gap);
				velocity = rebound(touch, velocity, 0);
			}
		}
	}
	set_drops(row, Drop(at, wall.w * rest_density, velocity, max(wall.w - 1, 0) * rest_density * sound * sound));
}
