// The twin of particles/particles.go.

fn in_ball(stream: ptr<function, RandomStream>) -> vec3f {
	let z = 2 * random_f32(stream) - 1;
	let angle = 3.14159265 * (2 * random_f32(stream) - 1);
	let ring = sqrt(1 - z * z);
	return vec3f(ring * cos(angle), ring * sin(angle), z) * max(random_f32(stream), max(random_f32(stream), random_f32(stream)));
}

fn pool_of(owner: vec2u) -> Pool {
	for (var i = 0u; i < pools_len(); i++) {
		if all(pools(i).Owner == owner) { return pools(i); }
	}
	return Pool();
}

fn update(row: u32) {
	let pool = pool_of(slot(row).Relation.Target);
	let emitter = pool.Emitter;
	let number = slot(row).Number.x;
	var p = particle(row);
	var seconds = tick.step;
	if pool.Count > 0u && (number + pool.Size - pool.First) % pool.Size < pool.Count {
		var stream = random_stream(pool.Purpose, vec2u(number, pool.Owner.x), vec2u(tick.number, 0u));
		p.Position = emitter.Position + in_ball(&stream) * emitter.Radius;
		p.Velocity = emitter.Velocity + in_ball(&stream) * emitter.Spread;
		p.Age = 0;
		p.Lifetime = emitter.Lifetime;
		seconds *= random_f32(&stream);
	} else if !(p.Age < p.Lifetime) {
		return;
	}
	let before = p.Velocity;
	p.Velocity = (before + gravity() * ((1 - emitter.Buoyancy) * seconds)) / (1 + emitter.Drag * seconds);
	p.Position += (before + p.Velocity) * (seconds / 2);
	p.Age += seconds;
	for (var i = 0u; i < solids_len(); i++) {
		let touch = touch_solid(i, p.Position, 0, 0);
		if touch.near {
			p.Position -= touch.normal * touch.gap;
			p.Velocity = rebound(touch, p.Velocity, emitter.Restitution);
		}
	}
	set_particle(row, p);
}
