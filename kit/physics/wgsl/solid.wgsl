
// The twin of package solid.
struct Touch { near: bool, gap: f32, normal: vec3f, velocity: vec3f, friction: f32 }

const kind_sphere = 1u;
const kind_box = 2u;

fn touch_solid(i: u32, at: vec3f, within: f32, ago: f32) -> Touch {
	let offset = at - solids(i).Box.Centre;
	let bound = solids(i).Reach + within;
	if dot(offset, offset) >= bound * bound { return Touch(); }
	let s = solids(i);
	let arm = offset + s.Linear * ago;
	var normal = s.Box.Axes[1];
	var gap = dot(arm, normal);
	if s.Kind == kind_sphere {
		gap = length(arm) - s.Box.Size.x;
		normal = select(vec3f(0, 1, 0), normalize(arm), length(arm) > 1e-12);
	} else if s.Kind == kind_box {
		let axes = mat3x3f(s.Box.Axes[0], s.Box.Axes[1], s.Box.Axes[2]);
		let local = arm * axes;
		let over = abs(local) - s.Box.Size;
		var way = max(over, vec3f());
		if dot(way, way) > 1e-24 {
			gap = length(way);
			way /= gap;
		} else {
			gap = max(over.x, max(over.y, over.z));
			way = select(select(vec3f(0, 0, 1), vec3f(1, 0, 0), over.x == gap), vec3f(0, 1, 0), over.y == gap);
		}
		normal = axes * select(way, -way, local < vec3f());
	}
	return Touch(gap < within, gap, normal, s.Linear + cross(s.Angular, arm), s.Friction);
}

fn rebound(touch: Touch, velocity: vec3f, restitution: f32) -> vec3f {
	let relative = velocity - touch.velocity;
	let parting = dot(relative, touch.normal);
	let pushed = -parting * (1 + restitution);
	if pushed <= 0 { return velocity; }
	let slip = relative - touch.normal * parting;
	return velocity + touch.normal * pushed - slip * min(touch.friction * pushed / max(length(slip), 1e-20), 1);
}
